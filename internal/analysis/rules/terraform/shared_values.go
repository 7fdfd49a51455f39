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
			blocks := blocksReading(m, node)
			if node.IsManaged() {
				blocks = append(blocks, readingBlock{node: node, inArguments: true, inProvisioners: true})
			}
			planTimeUsers = append(planTimeUsers, usersOfResult(m, blocks)...)
		}

		switch {
		case node.Kind == config.Resource && node.Resource.Mode == addrs.Ephemeral:
			for _, users := range usersOfEphemeral(m, node) {
				findings = append(findings, tiesWithin(node.Module.Path, users)...)
			}
		case node.IsManaged(), slices.ContainsFunc(calls[syntax], differsInEachCall):
			findings = append(findings, tiesWithin(node.Module.Path, usersOfResult(m, blocksReading(m, node)))...)
		case node.Kind != config.Call && slices.ContainsFunc(calls[syntax], rendersTemplate):
			users := usersOfResult(m, blocksReading(m, node))
			if len(users) > 0 && m.Forecast().DiffersInEachRun(node) {
				findings = append(findings, tiesWithin(node.Module.Path, users)...)
			}
		}
	}

	return append(findings, tiesWithin(m.Config().Root.Path, lists.Distinct(planTimeUsers))...)
}

func differsInEachCall(function string) bool {
	return function == "uuid" || function == "timestamp" || function == "bcrypt"
}

// rendersTemplate reports whether a function may call any other.
func rendersTemplate(function string) bool {
	return function == "templatefile" || function == "templatestring"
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
			names = append(names, eval.FunctionName(call))
		}
		return nil
	})
	return names
}

// usersOfResult returns the changes that keep the result of a function for good. Any other user changes again in the
// last stage, where all of them get one value.
func usersOfResult(m *model.Model, blocks []readingBlock) []*eval.Instance {
	var users []*eval.Instance
	for _, block := range blocks {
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

	provisionerSources := func(user *eval.Instance) eval.Sources {
		return user.ExpressionSources(provisionerExpressions(block.node))
	}

	// What a plan has read from a data source does not show where it came from.
	return (block.inProvisioners && (block.isThroughRead || mayDiffer(instance, provisionerSources))) ||
		mayHoldResult(instance, writeOnly) ||
		mayHoldResult(instance, lists.Filter(arguments, block.node.IgnoresPartOf)) ||
		mayHoldResult(instance, argumentsReadThroughSelf(block.node))
}

func mayBeCreated(instance *eval.Instance) bool {
	return instance.Action() == splitter.Create || model.MayReplace(instance)
}

// mayHoldResult reports whether one of some arguments may hold a result that differs in each run.
func mayHoldResult(instance *eval.Instance, arguments []string) bool {
	argumentSources := func(user *eval.Instance) eval.Sources { return user.ArgumentSources(arguments...) }

	return len(arguments) > 0 && mayDiffer(instance, argumentSources)
}

// mayDiffer reports whether some values of an instance may differ in each run.
func mayDiffer(instance *eval.Instance, sourcesOf func(*eval.Instance) eval.Sources) bool {
	differs := func(user *eval.Instance) bool {
		sources := sourcesOf(user)
		return sources.DiffersInEachRun() || len(sources.Doubts) > 0
	}
	if !differs(instance) {
		return false
	}

	// All of the output of a terraform_data is unknown if a part of its input is. A sample tells the parts apart.
	sampled := instance.InSample()

	return len(sampled) == 0 || slices.ContainsFunc(sampled, differs)
}

// argumentsReadThroughSelf returns the arguments that a provisioner may read when the object is created. That is all
// of them if it refers to self, because an attribute such as the output of terraform_data can repeat an argument.
func argumentsReadThroughSelf(resource *config.Node) []string {
	if !resource.HasCreateProvisioner() {
		return nil
	}

	isSelf := func(traversal hcl.Traversal) bool { return traversal.RootName() == "self" }
	for _, expression := range provisionerExpressions(resource) {
		if slices.ContainsFunc(expression.Variables(), isSelf) {
			return resource.Arguments()
		}
	}
	return nil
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
