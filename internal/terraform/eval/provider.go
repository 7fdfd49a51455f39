package eval

import (
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Provider is the evaluated configuration of a provider.
type Provider struct {
	// Settings has kube.Placeholder for what is not known.
	Settings planjson.Values
	Sources
}

// Provider evaluates a provider block. One with OpenTofu's for_each is
// evaluated for all of its instances at once.
func (f *Forecast) Provider(node *config.Node) Provider {
	return f.ProviderAt(node, addrs.UnknownKey())
}

// ProviderKeys returns the keys of a provider's instances. Without for_each that is the zero key.
func (f *Forecast) ProviderKeys(node *config.Node) []addrs.Key {
	// A module that holds a provider block cannot be repeated.
	for _, s := range f.scopesOf(node.Module) {
		return s.expand(node).keys
	}
	return nil
}

// ProviderAt evaluates one instance of a provider block. The unknown key stands for all.
func (f *Forecast) ProviderAt(node *config.Node, key addrs.Key) Provider {
	provider := Provider{Settings: planjson.Values{}}
	var from *trail
	for _, s := range f.scopesOf(node.Module) {
		fr := frame{scope: s}
		if e := s.expand(node); e != single {
			each := repetition{scalarFrom(nil), pending(nil, e.given.elements(), nil)}
			if _, isKnown := key.Text(); isKnown {
				each = e.of(key)
			}
			fr.repeat = func() repetition { return each }
		}
		for _, name := range node.Arguments() {
			if strings.HasPrefix(name, "default_") {
				// Default tags and labels say nothing of where the provider connects.
				continue
			}
			v := s.settle(node, nil, func() *value { return fr.argument(node.Body, name) })
			from, provider.Settings[name] = from.and(v.deep()), f.sketchJSON(v, node.Range)
		}
	}
	provider.Sources = f.answer(from)
	return provider
}

// ProviderKey returns the key of the provider instance that the instance uses.
// It is zero where the provider has no for_each, and unknown where it cannot be told.
func (i *Instance) ProviderKey() addrs.Key {
	if i.Node == nil || i.Node.ProviderKey == nil {
		return addrs.Key{}
	}
	if !i.IsConfigured() {
		// Only the state says which one it was made with.
		return addrs.UnknownKey()
	}
	v := i.providerKey()
	if text, ok := v.text(); ok && v.marks == 0 {
		return addrs.StringKey(text)
	}
	return addrs.UnknownKey()
}

func (i *Instance) providerKey() *value {
	key := i.Node.ProviderKey
	s := i.forecast.scopeAt(i.Node.Module, i.Address.Module)
	fr := i.frame()
	for ; key.In != i.Node && fr.module != key.In.Module; s = s.parent {
		fr = frame{scope: s.parent, repeat: s.repetition}
	}
	return fr.settle(i.Node, i, func() *value { return fr.eval(key.Expr) })
}

// providerKeyWaits evaluates the key in OpenTofu's NAME.ALIAS[KEY].
func (f *Forecast) providerKeyWaits(node *config.Node) []Wait {
	if node.ProviderKey == nil {
		return nil
	}
	var keys []*value
	for _, instance := range f.Instances(node) {
		if instance.IsConfigured() {
			keys = append(keys, instance.providerKey())
		}
	}
	return []Wait{f.wholeWait("provider", node.ProviderKey.Expr.Range(), keys)}
}
