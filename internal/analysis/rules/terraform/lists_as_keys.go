package terraform

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// ListsAsKeys warns of a for_each that is given a list. Terraform rejects that only once it knows the list, which may
// be after earlier stages have been applied.
type ListsAsKeys struct{}

// Name implements model.Rule.
func (ListsAsKeys) Name() string { return "lists-as-keys" }

// Check implements model.Rule.
func (ListsAsKeys) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, node := range m.Config().Nodes {
		if node.Kind != config.Resource && node.Kind != config.Call {
			continue
		}

		argument, expr := node.Repetition()
		if argument != "for_each" || m.Forecast().Planned(node) || !isList(m, node, node.Module, expr) {
			continue
		}
		if !m.Forecast().IsCalled(node.Module) {
			continue
		}

		warning := model.Warning{
			Kind:   splitter.WarnUnsure,
			At:     model.Location(expr.Range()),
			Cause:  fmt.Sprintf("The for_each of %s is a list, and Terraform takes only a map or a set.", node),
			Remedy: "Wrap the list in toset().",
		}
		if m.Plan() != nil {
			warning.LikelyToFail = node
		}

		findings = append(findings, warning)
	}
	return findings
}

// listFunctions are the functions that return a list or a tuple, whatever they are given.
var listFunctions = []string{
	"compact", "concat", "distinct", "flatten", "formatlist", "keys", "range", "reverse", "slice", "sort", "split",
	"tolist", "values",
}

// isList reports whether the form of an expression shows that it is a list or a tuple. Its value could not show that,
// because the JSON of a plan writes a set in the same way.
func isList(m *model.Model, user *config.Node, scope *config.Module, expr hclsyntax.Expression) bool {
	switch expr := expr.(type) {
	case *hclsyntax.ParenthesesExpr:
		return isList(m, user, scope, expr.Expression)
	case *hclsyntax.TupleConsExpr, *hclsyntax.SplatExpr:
		return true
	case *hclsyntax.ForExpr:
		return expr.KeyExpr == nil
	case *hclsyntax.FunctionCallExpr:
		return slices.Contains(listFunctions, eval.FunctionName(expr))
	case *hclsyntax.ScopeTraversalExpr:
		// A dependency has a lower ID, unless the references form a cycle.
		named, rest := scope.Lookup(expr.Traversal)
		return named != nil && named.ID < user.ID && len(rest) == 0 && holdsList(m, named)
	default:
		return false
	}
}

// holdsList is isList for a local value or a variable.
func holdsList(m *model.Model, node *config.Node) bool {
	if node.Kind == config.Local {
		return isList(m, node, node.Module, node.Attribute("value"))
	}
	if node.Kind != config.Variable {
		return false
	}

	switch declaredType := node.Attribute("type"); {
	case declaredType != nil && hcl.ExprAsKeyword(declaredType) != "any":
		call, isCall := declaredType.(*hclsyntax.FunctionCallExpr)
		return isCall && (call.Name == "list" || call.Name == "tuple")
	case node.Argument != nil:
		return isList(m, node, node.Module.Parent, node.Argument.Expr)
	case node.Module.Parent != nil:
		return isList(m, node, node.Module, node.Attribute("default"))
	default:
		// A variable file cannot hold a set.
		return m.Plan() != nil && isArray(m.Plan().Variables[node.Name])
	}
}

func isArray(decoded any) bool {
	_, isArray := decoded.([]any)
	return isArray
}
