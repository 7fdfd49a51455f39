package preview

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Before the plan, all that is made from a stand-in is doubtful. The plan shows
// where that ends: at an object that stays as it is, or that is replaced in any case.

func (r *reading) isStillDoubtful(node *config.Node) bool {
	return r.addsUnknowns(node) || r.doubtful.holdsAny(unnamedInputsOf(node)) || r.isDoubtful(node, valueSyntax(node)...)
}

// settleDoubt is called on each node once its changes have been judged.
func (r *reading) settleDoubt(node *config.Node) {
	if node.Kind != config.Resource || !r.planned[node] || r.pinned[node.Declaration] || r.isOpaque(node) || withinCall(node, r.isOpaque) || r.unsure[node] {
		return
	}
	only := func(actions ...planjson.Action) bool {
		return !slices.ContainsFunc(r.changes[node], func(c planjson.Change) bool { return !slices.Contains(actions, c.Action) })
	}
	// With no changes it is a data source that was read, or it failed and nothing was planned from it.
	if only(planjson.NoOp, planjson.Delete) && (len(r.changes[node]) > 0 || !node.IsManaged()) {
		r.doubtful[node] = false
	}
	r.renewed[node] = only(planjson.NoOp, planjson.Delete, planjson.Create, planjson.Replace)
}

// isDoubtful reports whether some of a node's syntax may be unknown in the copy alone.
func (p *Plan) isDoubtful(node *config.Node, syntax ...hclsyntax.Node) bool {
	scope, doubtful := scopeOf(node), p.pinned[node.Declaration] && readsKey(syntax...)
	each(syntax, func(call *hclsyntax.FunctionCallExpr) { doubtful = doubtful || p.unknown[call] })
	each(syntax, func(e *hclsyntax.ScopeTraversalExpr) {
		doubtful = doubtful || p.doubtful.holdsAny(scope.References(e)) && !p.isComputed(scope.Lookup(e.Traversal))
	})
	return doubtful
}

func (p *Plan) isComputed(named *config.Node, rest hcl.Traversal) bool {
	for _, step := range rest {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return p.renewed[named] && len(argument(named, attribute.Name)) == 0
		}
	}
	return false
}
