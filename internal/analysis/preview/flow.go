package preview

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// flow is a set of nodes that holds, with each, all whose value is made from it.
type flow map[*config.Node]bool

// flowFrom follows values, where the configuration's graph also follows depends_on and providers.
func flowFrom(c *config.Config, isOrigin func(*config.Node) bool) flow {
	f := flow{}
	for _, node := range c.Nodes {
		if isOrigin(node) || len(f) > 0 && f.holdsAny(inputsOf(node)) {
			f[node] = true
		}
	}
	return f
}

func (f flow) holdsAny(nodes []*config.Node) bool {
	return slices.ContainsFunc(nodes, func(n *config.Node) bool { return f[n] })
}

// inputsOf returns the nodes that a node's value is made from.
func inputsOf(node *config.Node) []*config.Node {
	return append(referencesIn(scopeOf(node), valueSyntax(node)...), unnamedInputsOf(node)...)
}

// scopeOf returns the module in which a node's value is written.
func scopeOf(node *config.Node) *config.Module {
	if node.Argument != nil {
		return node.Module.Parent
	}
	return node.Module
}

// unnamedInputsOf returns the inputs that a value has through the call of a module.
func unnamedInputsOf(node *config.Node) []*config.Node {
	switch {
	case node.Kind == config.Done:
		return slices.AppendSeq([]*config.Node{node.Child.Call}, maps.Values(node.Child.Outputs))
	case node.Kind == config.Output && node.Module.Call != nil, node.Argument != nil && readsKey(node.Argument):
		return []*config.Node{node.Module.Call}
	default:
		return nil
	}
}

func referencesIn(module *config.Module, syntax ...hclsyntax.Node) (nodes []*config.Node) {
	each(syntax, func(e *hclsyntax.ScopeTraversalExpr) { nodes = append(nodes, module.References(e)...) })
	return nodes
}
