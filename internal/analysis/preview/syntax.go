package preview

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// nodeSet is a set of nodes of the configuration.
type nodeSet map[*config.Node]bool

func (s nodeSet) containsAny(nodes []*config.Node) bool {
	return slices.ContainsFunc(nodes, func(node *config.Node) bool { return s[node] })
}

// valuesMadeFrom returns the origins, and every node whose value is made from one of them. Unlike
// [config.WalkDependents], it follows neither depends_on nor providers.
func valuesMadeFrom(cfg *config.Config, isOrigin func(*config.Node) bool) nodeSet {
	found := nodeSet{}

	// One pass is enough, because each node comes after its dependencies.
	for _, node := range cfg.Nodes {
		if isOrigin(node) || (len(found) > 0 && found.containsAny(inputsOf(node))) {
			found[node] = true
		}
	}

	return found
}

// inputsOf returns the nodes that a node's value is made from.
func inputsOf(node *config.Node) []*config.Node {
	return append(referencesIn(scopeOf(node), valueSyntax(node)...), implicitInputsOf(node)...)
}

// implicitInputsOf returns the inputs that a value gets through a module call, with no reference.
func implicitInputsOf(node *config.Node) []*config.Node {
	if node.Kind == config.Completion {
		return slices.AppendSeq([]*config.Node{node.Child.Call}, maps.Values(node.Child.Outputs))
	}

	isModuleOutput := node.Kind == config.Output && node.Module.Call != nil
	isSetFromKey := node.Argument != nil && usesInstanceKey(node.Argument)
	if isModuleOutput || isSetFromKey {
		return []*config.Node{node.Module.Call}
	}

	return nil
}

// scopeOf returns the module in which a node's value is written. For a variable that a module call
// sets, that is the calling module.
func scopeOf(node *config.Node) *config.Module {
	if node.Argument != nil {
		return node.Module.Parent
	}

	return node.Module
}

func referencesIn(module *config.Module, syntax ...hclsyntax.Node) []*config.Node {
	var nodes []*config.Node
	for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](syntax...) {
		nodes = append(nodes, module.References(reference)...)
	}

	return nodes
}

// anyEnclosingCall reports whether one of the module calls around a node matches.
func anyEnclosingCall(node *config.Node, matches func(call *config.Node) bool) bool {
	for module := node.Module; module.Parent != nil; module = module.Parent {
		if matches(module.Call) {
			return true
		}
	}

	return false
}

// isBlockOrCall reports whether a node can have count, for_each or enabled.
func isBlockOrCall(node *config.Node) bool {
	return node.Kind == config.Resource || node.Kind == config.Call
}

// findAll returns every piece of syntax of type T within the given syntax, outer ones first.
func findAll[T hclsyntax.Node](within ...hclsyntax.Node) []T {
	var found []T
	for _, syntax := range within {
		_ = hclsyntax.VisitAll(syntax, func(candidate hclsyntax.Node) hcl.Diagnostics {
			if match, ok := candidate.(T); ok {
				found = append(found, match)
			}

			return nil
		})
	}

	return found
}

// argumentSyntax returns the attribute, or the nested blocks, that set one of a node's arguments.
func argumentSyntax(node *config.Node, name string) []hclsyntax.Node {
	var syntax []hclsyntax.Node
	if attr := node.Body.Attributes[name]; attr != nil {
		syntax = append(syntax, attr)
	}

	for _, block := range node.Body.Blocks {
		if config.BlockName(block) == name {
			syntax = append(syntax, block)
		}
	}

	return syntax
}

// lifecycleAttribute returns nil if the node does not set the attribute.
func lifecycleAttribute(node *config.Node, name string) *hclsyntax.Attribute {
	for _, block := range node.Body.Blocks {
		if attr := block.Body.Attributes[name]; attr != nil && block.Type == "lifecycle" {
			return attr
		}
	}

	return nil
}

// mainAttribute returns the expression of a variable, local or output, or the count, for_each or
// enabled of a block or module call. It returns nil if there is none.
func mainAttribute(node *config.Node) *hclsyntax.Attribute {
	switch node.Kind {
	case config.Variable:
		return node.Argument

	case config.Local, config.Output:
		return node.Body.Attributes["value"]

	case config.Resource, config.Call:
		name, _ := node.Repetition()
		if name == "enabled" {
			return lifecycleAttribute(node, name)
		}

		return node.Body.Attributes[name]

	default:
		return nil
	}
}

// valueSyntax returns all that a node's value is made from. That excludes depends_on and conditions.
func valueSyntax(node *config.Node) []hclsyntax.Node {
	var syntax []hclsyntax.Node
	if attr := mainAttribute(node); attr != nil {
		syntax = append(syntax, attr)
	}
	if node.Kind != config.Resource && node.Kind != config.Provider {
		return syntax
	}

	for _, name := range node.Arguments() {
		syntax = append(syntax, argumentSyntax(node, name)...)
	}
	if attr := lifecycleAttribute(node, "replace_triggered_by"); attr != nil {
		syntax = append(syntax, attr)
	}

	return syntax
}

// conditionsOf returns the conditions of a resource or an output, or the validations of a variable.
func conditionsOf(node *config.Node) []hclsyntax.Expression {
	if node.Kind == config.Variable {
		return node.Preconditions()
	}

	return node.Conditions()
}

// triggersOf returns the blocks that a node's replace_triggered_by names.
func triggersOf(node *config.Node) []*config.Node {
	return node.Module.References(node.Lifecycle("replace_triggered_by"))
}

// isFileFunction reports whether the first argument of a call is a path.
func isFileFunction(call *hclsyntax.FunctionCallExpr) bool {
	name := eval.FunctionName(call)

	return strings.HasPrefix(name, "file") || name == "templatefile"
}

// fileReads returns the calls of file functions in a node's value.
func fileReads(node *config.Node) []*hclsyntax.FunctionCallExpr {
	var calls []*hclsyntax.FunctionCallExpr
	for _, call := range findAll[*hclsyntax.FunctionCallExpr](valueSyntax(node)...) {
		if isFileFunction(call) {
			calls = append(calls, call)
		}
	}

	return calls
}

// usesInstanceKey reports whether some syntax refers to each or count.
func usesInstanceKey(syntax ...hclsyntax.Node) bool {
	for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](syntax...) {
		root := reference.Traversal.RootName()
		if root == "each" || root == "count" {
			return true
		}
	}

	return false
}
