package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// evalOnce keeps the result of an expression that is the same for every instance
// of a block and every round of a loop. Else the splat in
// element(a[*].id, count.index) would take quadratic time.
func (fr frame) evalOnce(expr hclsyntax.Expression) *value {
	if !fr.isInvariant(expr) {
		return fr.evalNode(expr)
	}
	if v := fr.invariants[expr]; v != nil {
		return v
	}
	f := fr.forecast
	opened := len(f.opened)
	v := fr.evalNode(expr)
	// Each instance must be seen to read its files, and has a budget of its own.
	if v.kind != failed && len(f.opened) == opened && f.spend(0) {
		if fr.invariants == nil {
			fr.invariants = map[hclsyntax.Expression]*value{}
		}
		fr.invariants[expr] = v
	}
	return v
}

// isInvariant reports whether an expression may be costly, is evaluated
// repeatedly, and refers to nothing that differs from one time to the next.
func (fr frame) isInvariant(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.SplatExpr, *hclsyntax.ForExpr, *hclsyntax.FunctionCallExpr:
	default:
		return false
	}
	// Variables does not list the item of a splat, nor does a template's syntax say what it is given.
	if fr.repeat == nil && fr.names == nil || fr.names != nil && fr.names.symbol != nil || fr.templates > 0 {
		return false
	}
	invariant, ok := fr.forecast.invariant[expr]
	if !ok {
		invariant = !slices.ContainsFunc(expr.Variables(), func(t hcl.Traversal) bool {
			return t.RootName() == "count" || t.RootName() == "each" || fr.bound(t.RootName()) != nil
		})
		fr.forecast.invariant[expr] = invariant
	}
	return invariant
}
