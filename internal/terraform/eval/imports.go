package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

// importWaits evaluates the id, identity and for_each of a resource's import blocks.
func (f *Forecast) importWaits(node *config.Node) []Wait {
	var waits []Wait
	for _, imported := range node.Imports {
		var needs []*value
		for _, s := range f.scopesOf(imported.Module) {
			needs = append(needs, s.settle(node, nil, func() *value { return s.importNeeds(imported.Block.Body) }))
		}
		waits = append(waits, f.wholeWait("import", imported.Block.DefRange(), needs))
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
		return listValue(needs).marked(ownMarks(needs...))
	}
	// Unlike that of a resource, an import's for_each must be wholly known.
	needs = append(needs, collection)
	s.forecast.iterate(collection, func(key, element *value) {
		identify(frame{scope: s, repeat: func() repetition { return repetition{key, element} }})
	})
	return listValue(needs).marked(ownMarks(needs...))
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
