package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
)

// RootOutputs describes the root outputs that can make a stage fail. A targeted plan evaluates each output whose
// resources it includes.
type RootOutputs struct{}

// Name implements model.Rule.
func (RootOutputs) Name() string { return "root-outputs" }

// Check implements model.Rule.
func (RootOutputs) Check(m *model.Model) []model.Finding {
	// On OpenTofu, and on Terraform before 1.10, a precondition that refers to something untargeted crashes the
	// apply, which can lose a local state.
	preconditionsCrash := !m.IsTerraformAtLeast("1.10.0")
	indexing := indexingCache{}

	var findings []model.Finding
	for _, node := range m.Nodes(config.Output) {
		if node.Module.Parent != nil {
			continue
		}

		output := model.Output{Node: node, Indexes: indexing.picksInstances(node), Calls: unknownCallsRead(m, node)}
		if preconditionsCrash {
			output.Checks = node.Module.References(node.Conditions()...)
		}
		findings = append(findings, output)
	}
	return findings
}

// unknownCallsRead returns the module calls with unknown keys that an output reads, other than through a resource.
func unknownCallsRead(m *model.Model, output *config.Node) []*config.Node {
	var calls []*config.Node
	config.WalkDependencies(output.Dependencies, func(node *config.Node) bool {
		if node.Kind == config.Call && m.HasUnknownExpansion(node) {
			calls = append(calls, node)
		}
		return node.Kind != config.Resource
	})
	return calls
}

// indexingCache remembers the answers of picksInstances.
type indexingCache map[*config.Node]bool

// picksInstances reports whether a value, or any value between it and the blocks that it reads, picks an element by
// key or position.
func (cache indexingCache) picksInstances(node *config.Node) bool {
	if node.Kind == config.Resource || node.Kind == config.Provider {
		return false
	}

	picks, isCached := cache[node]
	if !isCached {
		picks = valueIndexes(node) || slices.ContainsFunc(node.Dependencies, cache.picksInstances)
		cache[node] = picks
	}
	return picks
}

// indexingFunctions are the functions whose result depends on a key or a position.
var indexingFunctions = []string{"element", "lookup", "one", "index", "slice", "zipmap"}

// valueIndexes reports whether the expression of a variable, local value or output picks an element.
func valueIndexes(node *config.Node) bool {
	expr := node.Attribute("value")
	scope := node.Module
	if node.Argument != nil {
		expr = node.Argument.Expr
		scope = node.Module.Parent
	}
	if expr == nil || node.Kind == config.Call || node.Kind == config.Completion {
		return false
	}

	found := false
	_ = hclsyntax.VisitAll(expr, func(syntax hclsyntax.Node) hcl.Diagnostics {
		found = found || isIndexing(syntax, scope)
		return nil
	})
	return found
}

func isIndexing(syntax hclsyntax.Node, scope *config.Module) bool {
	switch expr := syntax.(type) {
	case *hclsyntax.IndexExpr:
		return true
	case *hclsyntax.RelativeTraversalExpr:
		return slices.ContainsFunc(expr.Traversal, func(step hcl.Traverser) bool {
			_, isIndex := step.(hcl.TraverseIndex)
			return isIndex
		})
	case *hclsyntax.FunctionCallExpr:
		return slices.Contains(indexingFunctions, expr.Name)
	case *hclsyntax.ScopeTraversalExpr:
		return referenceIndexes(expr.Traversal, scope)
	default:
		return false
	}
}

// referenceIndexes reports whether a reference goes further than an attribute of a single resource, or an output of
// a single module. A step directly after a block with count or for_each is a key, however it is written.
func referenceIndexes(reference hcl.Traversal, scope *config.Module) bool {
	node, steps := scope.Lookup(reference)
	if node == nil || len(steps) == 0 {
		return false
	}

	repetition, _ := node.Repetition()
	switch node.Kind {
	case config.Resource:
		return repetition != ""
	case config.Call:
		return repetition != "" || len(steps) > 1
	default:
		return true
	}
}
