package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// readingBlock is a resource block that reads a value, and where it does so.
type readingBlock struct {
	node           *config.Node
	inArguments    bool
	inProvisioners bool
	// isIndirect is set if the value also comes through something else, such as a local value.
	isIndirect bool
	// isThroughRead is set if it comes through a data source.
	isThroughRead bool
}

// blocksReading returns the resource blocks that a node's value reaches. It does not follow depends_on or a provider,
// which pass no value on. It follows a resource only if that changes in every plan, because any other keeps its value
// in the state.
func blocksReading(m *model.Model, origin *config.Node) []readingBlock {
	passesValueOn := func(node *config.Node) bool {
		return node.Kind != config.Provider && (!node.IsManaged() || changesInEveryPlan(m, node))
	}
	if !passesValueOn(origin) {
		return nil
	}

	carriers := map[*config.Node]bool{origin: true}
	isCarrier := func(node *config.Node) bool { return carriers[node] }
	isOtherCarrier := func(node *config.Node) bool { return carriers[node] && node != origin }

	var downstream []*config.Node
	config.WalkDependents(origin.Dependents, func(node *config.Node) bool {
		downstream = append(downstream, node)
		return passesValueOn(node)
	})
	slices.SortFunc(downstream, func(a, b *config.Node) int { return a.ID - b.ID })

	behindRead := map[*config.Node]bool{origin: origin.Resource.Mode == addrs.Data}
	isBehindRead := func(node *config.Node) bool { return carriers[node] && behindRead[node] }

	var blocks []readingBlock
	for _, node := range downstream {
		arguments, provisioners := valueReferences(node)
		block := readingBlock{
			node:           node,
			inArguments:    slices.ContainsFunc(arguments, isCarrier),
			inProvisioners: slices.ContainsFunc(provisioners, isCarrier),
			isIndirect:     slices.ContainsFunc(slices.Concat(arguments, provisioners), isOtherCarrier),
			isThroughRead:  slices.ContainsFunc(slices.Concat(arguments, provisioners), isBehindRead),
		}
		behindRead[node] = block.isThroughRead || node.Resource.Mode == addrs.Data

		carriers[node] = block.inArguments && passesValueOn(node)
		if node.IsManaged() && (block.inArguments || block.inProvisioners) {
			blocks = append(blocks, block)
		}
	}
	return blocks
}

func changesInEveryPlan(m *model.Model, block *config.Node) bool {
	return slices.ContainsFunc(m.InstancesOf(block), func(instance *eval.Instance) bool {
		function, _ := instance.ChangesOnEveryPlan()
		return function != ""
	})
}

// provisionerExpressions returns the expressions in the provisioners and the connection of a resource.
func provisionerExpressions(resource *config.Node) []hclsyntax.Expression {
	var expressions []hclsyntax.Expression
	for _, block := range resource.Body.Blocks {
		if block.Type == "provisioner" || block.Type == "connection" {
			expressions = append(expressions, expressionsIn(block.Body)...)
		}
	}

	// The keywords of when and on_failure are no references.
	return lists.Filter(expressions, func(expression hclsyntax.Expression) bool {
		return hcl.ExprAsKeyword(expression) == ""
	})
}

// valueReferences returns the nodes whose values a node reads in its arguments, and those in its provisioners.
func valueReferences(node *config.Node) (arguments, provisioners []*config.Node) {
	switch {
	case node.Kind == config.Provider:
		return nil, nil
	case node.Kind == config.Completion:
		// A reference to a whole module reads its outputs.
		isOutput := func(other *config.Node) bool { return other.Kind == config.Output }
		return lists.Filter(node.Dependencies, isOutput), nil
	case node.Kind == config.Call:
		_, repetition := node.Repetition()
		return node.Module.References(repetition), nil
	case node.Argument != nil:
		// The argument of a module call may read each.value, which comes from the call.
		return append(node.Module.Parent.References(node.Argument.Expr), node.Module.Call), nil
	case node.Kind == config.Variable:
		return nil, nil
	}

	for name, attribute := range node.Body.Attributes {
		if name != "depends_on" {
			arguments = append(arguments, node.Module.References(attribute.Expr)...)
		}
	}

	for _, block := range node.Body.Blocks {
		references := node.Module.References(expressionsIn(block.Body)...)
		switch block.Type {
		case "lifecycle", "precondition":
			continue
		case "provisioner", "connection":
			provisioners = append(provisioners, references...)
		default:
			arguments = append(arguments, references...)
		}
	}
	return arguments, provisioners
}

func expressionsIn(body *hclsyntax.Body) []hclsyntax.Expression {
	var expressions []hclsyntax.Expression
	for _, attribute := range body.Attributes {
		expressions = append(expressions, attribute.Expr)
	}
	for _, block := range body.Blocks {
		expressions = append(expressions, expressionsIn(block.Body)...)
	}
	return expressions
}
