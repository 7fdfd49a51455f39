package forecast

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
)

func wholeWait(argument string, at hcl.Range, from *trail) Wait {
	return Wait{argument, at, from.sources(), from.sources}
}

// importWaits evaluates the id, identity and for_each of a resource's import blocks.
func (f *Forecast) importWaits(node *config.Node) []Wait {
	var waits []Wait
	for _, imported := range node.Imports {
		var from *trail
		for _, s := range f.scopesOf(imported.Module) {
			from = from.and(s.settle(node, nil, func() *value { return s.importNeeds(imported.Block.Body) }).deep())
		}
		waits = append(waits, wholeWait("import", imported.Block.DefRange(), from))
	}
	return waits
}

// importNeeds returns all that must be known of an import block, as one list.
func (s *scope) importNeeds(body *hclsyntax.Body) *value {
	var needs []*value
	identify := func(fr frame) {
		for _, name := range []string{"id", "identity"} {
			if v := fr.argument(body, name); v != nil {
				needs = append(needs, v)
			}
		}
	}
	collection := frame{scope: s}.argument(body, "for_each")
	if collection == nil {
		identify(frame{scope: s})
		return listValue(needs)
	}
	// Unlike that of a resource, an import's for_each must be wholly known.
	needs = append(needs, collection)
	s.forecast.iterate(collection, func(key, element *value) {
		identify(frame{scope: s, repeat: func() repetition { return repetition{key, element} }})
	})
	return listValue(needs)
}

// providerKeyWaits evaluates the key in OpenTofu's provider = name.alias[key].
func (f *Forecast) providerKeyWaits(node *config.Node) []Wait {
	keyed, ok := node.Attribute("provider").(*hclsyntax.IndexExpr)
	if !ok {
		return nil
	}
	var from *trail
	for _, instance := range f.Instances(node) {
		if instance.IsConfigured() {
			from = from.and(instance.evaluate(func(fr frame) *value { return fr.eval(keyed.Key) }).deep())
		}
	}
	return []Wait{wholeWait("provider", keyed.Range(), from)}
}

// isImported reports whether an import block is sure, or meant, to cover the instance.
func (i *Instance) isImported() bool {
	return slices.ContainsFunc(i.Node.Imports, func(imported config.Import) bool {
		to, err := addrs.FromParts(config.Parts(imported.Block.Body.Attributes["to"].Expr))
		address := i.Address
		address.Module = address.Module.Rebase(imported.Module.Path.Depth(), addrs.ModuleInstance{})
		return err == nil && addrs.Instance(to).MayEqual(address)
	})
}
