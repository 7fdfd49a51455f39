package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// RequiredArgument is an argument whose value Terraform must know in order to plan a node.
type RequiredArgument struct {
	// Argument is "count", "for_each", "enabled", "import" or "provider".
	Argument string
	At       hcl.Range

	// Sources says why the required part of the argument is unknown. For the map of
	// a for_each, that part is its keys.
	Sources

	// AllSources says why any part of the argument is unknown, required or not.
	AllSources func() Sources

	// Secret is set if Terraform rejects the argument because it is sensitive or
	// ephemeral. No earlier stage can fix that.
	Secret bool
}

// RequiredArguments returns the arguments that must be known to plan a block, action or module
// call, each combined over all instances of the node's module. An argument only
// prevents the plan if it Defers or is Secret.
//
// It returns nil for a node that Terraform has planned.
func (f *Forecast) RequiredArguments(node *config.Node) []RequiredArgument {
	if f.Planned(node) {
		return nil
	}

	var waits []RequiredArgument
	if argument, expr := node.Repetition(); expr != nil {
		waits = append(waits, f.repetitionWait(node, argument, expr.Range()))
	}

	if node.Kind != config.Resource {
		return waits
	}

	for _, imported := range node.Imports {
		waits = append(waits, f.importWait(node, imported))
	}
	if node.ProviderKey != nil {
		waits = append(waits, f.providerKeyWait(node))
	}

	return waits
}

// repetitionWait evaluates count, for_each or enabled.
func (f *Forecast) repetitionWait(node *config.Node, argument string, at hcl.Range) RequiredArgument {
	wait := RequiredArgument{Argument: argument, At: at}

	var origins *originSet
	var values []*value
	for _, s := range f.scopesOf(node.Module) {
		expanded := s.expand(node)

		origins = origins.union(expanded.origins)
		values = append(values, expanded.argument)
		wait.Secret = wait.Secret || expanded.isSecret
	}

	wait.Sources = f.reportSources(origins)
	wait.AllSources = func() Sources { return allOriginsOf(values...).sources() }

	return wait
}

// importWait evaluates the id, identity and for_each of an import block.
func (f *Forecast) importWait(node *config.Node, imported config.Import) RequiredArgument {
	var values []*value
	for _, s := range f.scopesOf(imported.Module) {
		v := s.evalTopLevel(node, nil, func() *value { return s.evalImport(imported.Block.Body) })
		values = append(values, v)
	}

	return f.whollyKnownWait("import", imported.Block.DefRange(), values)
}

// evalImport returns, as one list, all values of an import block that must be known.
func (s *scope) evalImport(body *hclsyntax.Body) *value {
	var required []*value

	addIdentifiers := func(ev evaluator) {
		for _, name := range []string{"id", "identity"} {
			if v := ev.evalArgument(body, name); v != nil {
				required = append(required, v)
			}
		}
	}

	ev := evaluator{scope: s}

	forEach := ev.evalArgument(body, "for_each")
	if forEach == nil {
		addIdentifiers(ev)
	} else {
		// Unlike the for_each of a resource, that of an import must be wholly known.
		required = append(required, forEach)

		s.forecast.iterate(forEach, func(key, element *value) {
			data := repetitionData{key: key, value: element}
			addIdentifiers(evaluator{scope: s, repetition: func() repetitionData { return data }})
		})
	}

	return listValue(required).addMarks(ownMarksOf(required...))
}

// providerKeyWait evaluates the key in OpenTofu's "provider = NAME.ALIAS[KEY]".
func (f *Forecast) providerKeyWait(node *config.Node) RequiredArgument {
	var keys []*value
	for _, instance := range f.Instances(node) {
		if instance.IsConfigured() {
			keys = append(keys, instance.evalProviderKey())
		}
	}

	return f.whollyKnownWait("provider", node.ProviderKey.Expr.Range(), keys)
}

// whollyKnownWait returns the Wait for values of which every part must be known.
// Terraform allows such values to be secret, while OpenTofu does not.
func (f *Forecast) whollyKnownWait(argument string, at hcl.Range, values []*value) RequiredArgument {
	origins := allOriginsOf(values...)

	return RequiredArgument{
		Argument:   argument,
		At:         at,
		Sources:    f.reportSources(origins),
		AllSources: origins.sources,
		Secret:     f.config.Tofu && ownMarksOf(values...) != 0,
	}
}
