package barrier

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// rootOutput is an output that a targeted plan can trip over.
type rootOutput struct {
	node    *config.Node
	indexes bool
	// checks are what its preconditions refer to, where the engine crashes without them.
	checks []*config.Node
}

var rootOutputs = rule{ties: func(f *facts, out *findings) {
	// A precondition that refers to something untargeted crashes the apply on
	// OpenTofu and on Terraform before 1.10, and can lose a local state.
	crashes := !f.isTerraformSince("1.10.0")
	picks := map[*config.Node]bool{}
	for _, node := range f.Config.Nodes {
		if node.Kind != config.Output || node.Module.Parent != nil {
			continue
		}
		output := rootOutput{node: node, indexes: picksInstances(node, picks)}
		if crashes {
			output.checks = node.Module.References(node.Conditions()...)
		}
		out.outputs = append(out.outputs, output)
		if call := expandedTooSoon(f, node); call != nil {
			out.warn(splitter.WarnUnsure, location(node.Range), "", "%s reads %s, whose keys are not known yet, but none of its resources. A stage that holds all "+
				"that the keys come from evaluates the output too, and its plan fails. Add depends_on = [%[2]s] to the output.", node, call)
		}
	}
}}

// expandedTooSoon returns a module call with unknown keys that an output takes into the stage
// of their suppliers: a targeted plan evaluates each output whose resources it holds.
func expandedTooSoon(f *facts, output *config.Node) *config.Node {
	var calls, blocks []*config.Node
	config.Upstream(output.Dependencies, func(n *config.Node) bool {
		if n.Kind == config.Resource {
			blocks = append(blocks, n)
		} else if n.Kind == config.Call && slices.ContainsFunc(f.forecast.Waits(n), eval.Wait.Defers) {
			calls = append(calls, n)
		}
		return n.Kind != config.Resource
	})
	for _, call := range calls {
		if !slices.ContainsFunc(blocks, func(block *config.Node) bool { return !f.dependsOn(call, block) }) {
			return call
		}
	}
	return nil
}

// picksInstances reports whether a value, or one on its way from the blocks
// that it reads, picks an element by key or position.
func picksInstances(node *config.Node, memo map[*config.Node]bool) bool {
	if node.Kind == config.Resource || node.Kind == config.Provider {
		return false
	}
	picks, ok := memo[node]
	if !ok {
		expr, scope := node.Attribute("value"), node.Module
		if node.Argument != nil {
			expr, scope = node.Argument.Expr, node.Module.Parent
		}
		picks = expr != nil && node.Kind != config.Call && node.Kind != config.Done && indexes(expr, scope) ||
			slices.ContainsFunc(node.Dependencies, func(d *config.Node) bool { return picksInstances(d, memo) })
		memo[node] = picks
	}
	return picks
}

func indexes(expr hclsyntax.Expression, scope *config.Module) bool {
	found := false
	_ = hclsyntax.VisitAll(expr, func(syntax hclsyntax.Node) hcl.Diagnostics {
		switch e := syntax.(type) {
		case *hclsyntax.IndexExpr:
			found = true
		case *hclsyntax.RelativeTraversalExpr:
			found = found || slices.ContainsFunc(e.Traversal, func(step hcl.Traverser) bool { _, ok := step.(hcl.TraverseIndex); return ok })
		case *hclsyntax.FunctionCallExpr:
			found = found || slices.Contains([]string{"element", "lookup", "one", "index", "slice", "zipmap"}, e.Name)
		case *hclsyntax.ScopeTraversalExpr:
			// A step straight after a repeated block is a key, however it is written.
			if node, rest := scope.Lookup(e.Traversal); node != nil && len(rest) > 0 {
				argument, _ := node.Repetition()
				found = found || argument != "" || node.Kind != config.Resource && node.Kind != config.Call || node.Kind == config.Call && len(rest) > 1
			}
		}
		return nil
	})
	return found
}
