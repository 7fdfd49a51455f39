package preview

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// each calls visit on every piece of syntax of type T within some others.
func each[T hclsyntax.Node](within []hclsyntax.Node, visit func(T)) {
	for _, syntax := range within {
		_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
			if found, ok := n.(T); ok {
				visit(found)
			}
			return nil
		})
	}
}

// argument returns the attribute, or the nested blocks, that set one of a node's arguments.
func argument(node *config.Node, name string) []hclsyntax.Node {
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

func lifecycle(node *config.Node, name string) *hclsyntax.Attribute {
	for _, block := range node.Body.Blocks {
		if attr := block.Body.Attributes[name]; attr != nil && block.Type == "lifecycle" {
			return attr
		}
	}
	return nil
}

// mainAttribute returns a named value's expression, or the count, for_each or enabled of a block or call. It may be nil.
func mainAttribute(node *config.Node) *hclsyntax.Attribute {
	switch name, _ := node.Repetition(); {
	case node.Kind == config.Variable:
		return node.Argument
	case node.Kind == config.Local, node.Kind == config.Output:
		return node.Body.Attributes["value"]
	case node.Kind != config.Resource && node.Kind != config.Call:
		return nil
	case name == "enabled":
		return lifecycle(node, name)
	default:
		return node.Body.Attributes[name]
	}
}

// valueSyntax returns all that a node's value is made from: neither depends_on nor its conditions.
func valueSyntax(node *config.Node) []hclsyntax.Node {
	var syntax []hclsyntax.Node
	if attr := mainAttribute(node); attr != nil {
		syntax = append(syntax, attr)
	}
	if node.Kind == config.Resource || node.Kind == config.Provider {
		for _, name := range node.Arguments() {
			syntax = append(syntax, argument(node, name)...)
		}
		if attr := lifecycle(node, "replace_triggered_by"); attr != nil {
			syntax = append(syntax, attr)
		}
	}
	return syntax
}

// conditionsOf returns the conditions of a resource, of an output, or of a variable's validations.
func conditionsOf(node *config.Node) []hclsyntax.Expression {
	if node.Kind == config.Variable {
		return node.Preconditions()
	}
	return node.Conditions()
}

func triggersOf(node *config.Node) []*config.Node {
	return node.Module.References(node.Lifecycle("replace_triggered_by"))
}

func functionName(call *hclsyntax.FunctionCallExpr) string {
	return strings.TrimPrefix(call.Name, "core::")
}

func takesPath(call *hclsyntax.FunctionCallExpr) bool {
	return strings.HasPrefix(functionName(call), "file") || functionName(call) == "templatefile"
}

// fileReads returns the calls in a node's value that look at files.
func fileReads(node *config.Node) (calls []*hclsyntax.FunctionCallExpr) {
	each(valueSyntax(node), func(call *hclsyntax.FunctionCallExpr) {
		if takesPath(call) {
			calls = append(calls, call)
		}
	})
	return calls
}

// readsKey reports whether some syntax uses each or count.
func readsKey(syntax ...hclsyntax.Node) (found bool) {
	each(syntax, func(e *hclsyntax.ScopeTraversalExpr) {
		found = found || slices.Contains([]string{"each", "count"}, e.Traversal.RootName())
	})
	return found
}
