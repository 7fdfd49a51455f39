package terraform

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// SharedValues keeps the changing users of a value that differs in each run of Terraform in one stage.
//
// Suppose that two secrets take their password from one ephemeral random_password. Terraform opens that again in
// each apply, so two stages would store two passwords. The same goes for a local value that calls uuid().
type SharedValues struct{}

// Name implements model.Rule.
func (SharedValues) Name() string { return "shared-values" }

// Check implements model.Rule.
func (SharedValues) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	var planTimeUsers []*eval.Instance

	calls := map[hclsyntax.Node][]string{}
	for _, node := range m.Config().Nodes {
		syntax := syntaxOf(node)
		if _, isCached := calls[syntax]; !isCached {
			calls[syntax] = functionsCalledIn(syntax)
		}

		// Unlike the other functions, plantimestamp gives all its calls in one plan the same result.
		if slices.Contains(calls[syntax], "plantimestamp") {
			planTimeUsers = append(planTimeUsers, usersOfResult(m, node)...)
		}

		switch {
		case node.Kind == config.Resource && node.Resource.Mode == addrs.Ephemeral:
			for _, users := range usersOfEphemeral(m, node) {
				findings = append(findings, tiesWithin(node.Module.Path, users)...)
			}
		case !node.IsManaged() && slices.ContainsFunc(calls[syntax], differsInEachCall):
			findings = append(findings, tiesWithin(node.Module.Path, usersOfResult(m, node))...)
		}
	}

	return append(findings, tiesWithin(m.Config().Root.Path, lists.Distinct(planTimeUsers))...)
}

func differsInEachCall(function string) bool {
	return function == "uuid" || function == "timestamp" || function == "bcrypt"
}

// syntaxOf returns the source text that gives a node its value, or nil if the node passes no value on.
func syntaxOf(node *config.Node) hclsyntax.Node {
	switch {
	case node.Argument != nil:
		return node.Argument.Expr
	case node.Kind == config.Call:
		_, repetition := node.Repetition()
		return repetition
	case node.Kind == config.Local, node.Kind == config.Output, node.Kind == config.Resource:
		return node.Body
	default:
		return nil
	}
}

func functionsCalledIn(syntax hclsyntax.Node) []string {
	if syntax == nil {
		return nil
	}

	var names []string
	_ = hclsyntax.VisitAll(syntax, func(visited hclsyntax.Node) hcl.Diagnostics {
		if call, isCall := visited.(*hclsyntax.FunctionCallExpr); isCall {
			names = append(names, call.Name)
		}
		return nil
	})
	return names
}

// usersOfResult returns the changes that keep the result of a function for good. Any other user changes again in the
// last stage, where all of them get one value.
func usersOfResult(m *model.Model, caller *config.Node) []*eval.Instance {
	var users []*eval.Instance
	for _, block := range blocksReading(caller) {
		for _, instance := range m.InstancesOf(block.node) {
			_, isAlwaysReplaced := instance.ChangesOnEveryPlan()
			if !isAlwaysReplaced && keepsResult(instance, block) {
				users = append(users, instance)
			}
		}
	}
	return users
}

// keepsResult reports whether a change puts a result where no later plan compares it: in a write-only argument, in an
// argument under ignore_changes, or in a provisioner.
func keepsResult(instance *eval.Instance, block readingBlock) bool {
	arguments := block.node.Arguments()
	writeOnly := lists.Filter(arguments, func(name string) bool { return strings.HasSuffix(name, "_wo") })

	if !mayBeCreated(instance) {
		return instance.Action() == splitter.Update && mayHoldResult(instance, writeOnly)
	}

	return block.inProvisioners ||
		mayHoldResult(instance, writeOnly) ||
		mayHoldResult(instance, lists.Filter(arguments, block.node.IgnoresPartOf)) ||
		mayHoldResult(instance, argumentsReadThroughSelf(block.node))
}

func mayBeCreated(instance *eval.Instance) bool {
	return instance.Action() == splitter.Create || model.MayReplace(instance)
}

// mayHoldResult reports whether one of some arguments may hold a result that differs in each run.
func mayHoldResult(instance *eval.Instance, arguments []string) bool {
	if len(arguments) == 0 {
		return false
	}

	sources := instance.ArgumentSources(arguments...)
	return sources.ImpureFunction != "" || sources.PerPlanFunction != "" || len(sources.Doubts) > 0
}

// argumentsReadThroughSelf returns the arguments that a provisioner may read when the object is created. That is all
// of them if it refers to self, because an attribute such as the output of terraform_data can repeat an argument.
func argumentsReadThroughSelf(resource *config.Node) []string {
	if !resource.HasCreateProvisioner() {
		return nil
	}

	isSelf := func(traversal hcl.Traversal) bool { return traversal.RootName() == "self" }
	for _, block := range resource.Body.Blocks {
		if block.Type != "provisioner" {
			continue
		}

		for _, expression := range expressionsIn(block.Body) {
			if slices.ContainsFunc(expression.Variables(), isSelf) {
				return resource.Arguments()
			}
		}
	}
	return nil
}

// readingBlock is a resource block that reads a value, and where it does so.
type readingBlock struct {
	node           *config.Node
	inArguments    bool
	inProvisioners bool
	// isIndirect is set if the value also comes through something else, such as a local value.
	isIndirect bool
}

// blocksReading returns the resource blocks that a node's value reaches. It does not follow depends_on or a provider,
// which pass no value on, nor a resource, whose value is in the state.
func blocksReading(origin *config.Node) []readingBlock {
	if origin.IsManaged() {
		return []readingBlock{{node: origin, inArguments: true}}
	}

	carriers := map[*config.Node]bool{origin: true}
	isCarrier := func(node *config.Node) bool { return carriers[node] }
	isOtherCarrier := func(node *config.Node) bool { return carriers[node] && node != origin }

	var downstream []*config.Node
	config.WalkDependents(origin.Dependents, func(node *config.Node) bool {
		downstream = append(downstream, node)
		return !node.IsManaged() && node.Kind != config.Provider
	})
	slices.SortFunc(downstream, func(a, b *config.Node) int { return a.ID - b.ID })

	var blocks []readingBlock
	for _, node := range downstream {
		arguments, provisioners := valueReferences(node)
		block := readingBlock{
			node:           node,
			inArguments:    slices.ContainsFunc(arguments, isCarrier),
			inProvisioners: slices.ContainsFunc(provisioners, isCarrier),
			isIndirect:     slices.ContainsFunc(slices.Concat(arguments, provisioners), isOtherCarrier),
		}

		switch {
		case !node.IsManaged():
			carriers[node] = block.inArguments
		case block.inArguments || block.inProvisioners:
			blocks = append(blocks, block)
		}
	}
	return blocks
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

// tiesWithin ties the users of a value to each other. Each instance of the module that makes the value has a value
// of its own, so users in different instances are not tied.
func tiesWithin(module addrs.Module, users []*eval.Instance) []model.Finding {
	instanceOfModule := func(user *eval.Instance) addrs.ModuleInstance {
		return user.Address.Module.Ancestor(module.Depth())
	}

	isInside := func(user *eval.Instance) bool {
		return module.Contains(user.Address.Module.Module()) && instanceOfModule(user).IsKnown()
	}
	inside := lists.Filter(users, isInside)
	outside := lists.Filter(users, func(user *eval.Instance) bool { return !isInside(user) })

	groups := lists.GroupBy(inside, instanceOfModule)
	if len(groups) == 0 {
		groups = append(groups, nil)
	}

	var findings []model.Finding
	for _, group := range groups {
		tied := slices.Concat(group, outside)

		// One instance with an unknown key stands for several.
		standsForSeveral := len(tied) == 1 && tied[0].Address.Key.IsUnknown()
		if len(tied) > 1 || standsForSeveral {
			findings = append(findings, model.Tie{Kind: splitter.TieShared, Sources: tied, Dependents: tied})
		}
	}
	return findings
}
