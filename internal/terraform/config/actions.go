package config

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"
)

// broughtBy returns what the action_trigger blocks of a resource name.
func broughtBy(resource *Node) []*Node {
	var brought []*Node
	for _, lifecycle := range blocksOf(resource.Body, "lifecycle") {
		for _, trigger := range blocksOf(lifecycle.Body, "action_trigger") {
			brought = append(brought, resource.Module.References(attribute(trigger.Body, "condition"))...)
			for _, expr := range List(attribute(trigger.Body, "actions")) {
				brought = append(brought, resource.Module.action(expr)...)
			}
		}
	}
	return slices.DeleteFunc(brought, func(n *Node) bool { return n == resource })
}

// action returns the node of action.TYPE.NAME[KEY], with what the key refers to.
func (m *Module) action(expr hclsyntax.Expression) []*Node {
	nodes := m.References(expr)
	if parts := Parts(expr); len(parts) == 3 {
		if action := m.Actions[parts[1].Name+"."+parts[2].Name]; action != nil {
			nodes = append(nodes, action)
		}
	}
	return nodes
}
