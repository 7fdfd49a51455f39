package eval

import (
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Provider is the evaluated configuration of a provider. It leaves out the settings
// whose names start with "default_", such as default_tags, because those do not
// affect where the provider connects.
type Provider struct {
	// Settings has kubernetes.Placeholder in place of unknown text.
	Settings planjson.Values

	// Sources says why any of the settings is unknown.
	Sources
}

// Provider evaluates a provider block. If the block has OpenTofu's for_each, the
// result covers all of its instances at once.
func (f *Forecast) Provider(node *config.Node) Provider {
	return f.ProviderAt(node, addrs.UnknownKey())
}

// ProviderAt evaluates one instance of a provider block. The unknown key means all
// of its instances.
func (f *Forecast) ProviderAt(node *config.Node, key addrs.Key) Provider {
	settings := planjson.Values{}
	var origins *originSet

	for _, s := range f.scopesOf(node.Module) {
		ev := s.providerEvaluator(node, key)

		for _, name := range node.Arguments() {
			if strings.HasPrefix(name, "default_") {
				continue
			}

			v := s.evalTopLevel(node, nil, func() *value { return ev.evalArgument(node.Body, name) })
			origins = origins.union(v.allOrigins())
			settings[name] = f.toJSONWithPlaceholders(v, node.Range)
		}
	}

	return Provider{Settings: settings, Sources: f.reportSources(origins)}
}

// providerEvaluator returns the evaluator for the settings of a provider instance.
func (s *scope) providerEvaluator(node *config.Node, key addrs.Key) evaluator {
	expanded := s.expand(node)
	if expanded == singleInstance {
		return evaluator{scope: s}
	}

	data := repetitionData{
		key:   unknownScalar(nil),
		value: unknownChoice(nil, expanded.argument.elements()...),
	}
	if _, isKnown := key.Text(); isKnown {
		data = expanded.repetitionFor(key)
	}

	return evaluator{scope: s, repetition: func() repetitionData { return data }}
}

// SettingSources says why the named settings of a provider are unknown. Unlike
// Provider, it also accepts names that start with "default_".
func (f *Forecast) SettingSources(node *config.Node, names []string) Sources {
	var origins *originSet

	for _, name := range names {
		for _, s := range f.scopesOf(node.Module) {
			if !slices.Contains(node.Arguments(), name) {
				continue
			}

			v := s.evalTopLevel(node, nil, func() *value { return evaluator{scope: s}.evalArgument(node.Body, name) })
			origins = origins.union(v.allOrigins())
		}
	}

	return f.reportSources(origins)
}

// ProviderKey returns the key of the provider instance that this instance uses. It
// is the zero key if the provider has no for_each, and the unknown key if the
// forecast cannot tell.
func (i *Instance) ProviderKey() addrs.Key {
	if i.Node == nil || i.Node.ProviderKey == nil {
		return addrs.Key{}
	}

	// Only the state says which provider instance created an object that is no longer
	// configured.
	if !i.IsConfigured() {
		return addrs.UnknownKey()
	}

	v := i.evalProviderKey()

	text, ok := v.asString()
	if !ok || v.marks != 0 {
		return addrs.UnknownKey()
	}

	return addrs.StringKey(text)
}

// evalProviderKey evaluates the key in OpenTofu's NAME.ALIAS[KEY]. The key is written
// either in the resource block or in the providers argument of a module call around it.
func (i *Instance) evalProviderKey() *value {
	key := i.Node.ProviderKey

	ev := i.evaluator()
	for key.In != i.Node && ev.module != key.In.Module {
		ev = ev.callEvaluator()
	}

	return ev.evalTopLevel(i.Node, i, func() *value { return ev.eval(key.Expr) })
}
