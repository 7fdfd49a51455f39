package analysis

import (
	"fmt"
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// TargetAddresses returns the addresses given to --target, as Terraform takes them.
func (r Request) TargetAddresses() []string {
	var addresses []string
	for _, target := range r.Targets {
		addresses = append(addresses, target.String())
	}

	return addresses
}

// narrowToTargets drops from the graph all that the user's targets leave out.
func (a *Analysis) narrowToTargets() error {
	if len(a.request.Targets) == 0 {
		return nil
	}

	// Terraform succeeds with no changes on such a target, and the user would believe that all is well.
	for _, target := range a.request.Targets {
		if !a.graph.Graph.Selects(target) && !a.isDeclared(target) {
			return fmt.Errorf("--target %s matches nothing in the configuration or the state\n"+
				"Correct the address. Within a module that has count or for_each, give the module's key too", target)
		}
	}

	var failures diag.List
	for _, reason := range lists.Distinct(a.graph.Graph.Narrow(a.request.Targets)) {
		finding := fmt.Sprintf("%s %s, and waits for %s, which --target leaves out.",
			reason.Consumer, reason.Detail, reason.Supplier)
		remedy := fmt.Sprintf("To apply that first, add --target %s.", shell.Quote(reason.Supplier))

		if reason.Observed {
			failures = append(failures, diag.Diagnostic{Summary: finding, Detail: remedy, Range: reason.ConsumerAt})
			continue
		}

		a.graph.Warnings = append(a.graph.Warnings, splitter.Warning{
			Kind:    splitter.WarnHarm,
			Message: finding + " " + remedy,
			At:      reason.ConsumerAt,
		})
	}

	return unfixable(failures)
}

// untargetedNodes returns the nodes that a plan with the user's targets never evaluates. Terraform does not object
// to anything in those.
func (a *Analysis) untargetedNodes() map[*config.Node]bool {
	if len(a.request.Targets) == 0 {
		return nil
	}

	untargeted := map[*config.Node]bool{}
	for _, node := range a.config.Nodes {
		untargeted[node] = true
	}
	include := func(node *config.Node) bool {
		untargeted[node] = false
		return true
	}

	config.WalkDependencies(lists.Filter(a.config.Nodes, a.request.isTargeted), include)

	// A root output is evaluated too, if every resource behind it is.
	outputs := lists.Filter(a.config.Nodes, func(node *config.Node) bool {
		isEvaluated := node.Kind == config.Output && node.Module.Parent == nil
		if isEvaluated {
			config.WalkDependencies(node.Dependencies, func(dependency *config.Node) bool {
				isEvaluated = isEvaluated && (dependency.Kind != config.Resource || !untargeted[dependency])
				return untargeted[dependency]
			})
		}

		return isEvaluated
	})
	config.WalkDependencies(outputs, include)

	return untargeted
}

// isTargeted reports whether one of the user's targets names a node or its module, whatever the keys.
func (r Request) isTargeted(node *config.Node) bool {
	return slices.ContainsFunc(r.Targets, func(target addrs.Target) bool {
		return target.Touches(addrs.Block{Module: node.Module.Path, Resource: node.Resource})
	})
}

// isDeclared reports whether a target without keys names a block or a module call of the configuration. Such a
// target is no mistake even if there are no instances, as with count = 0, or in a destroy that has already run.
func (a *Analysis) isDeclared(target addrs.Target) bool {
	path := target.Module.Module()
	if !target.Key.IsZero() || target.Module != path.Unkeyed() {
		return false
	}

	if target.IsModule() {
		module := a.config.Module(path)
		return module != nil && (module.Parent.Call == nil || !isRepeated(module.Parent.Call))
	}

	node := a.config.ResourceNode(addrs.Instance(target).Block())

	return node != nil && (node.Module.Call == nil || !isRepeated(node.Module.Call))
}

// giveLastStageTargets makes the last stage apply what is left of the user's targets, and not of everything.
func giveLastStageTargets(plan *splitter.Plan) {
	if len(plan.Run.Targets) > 0 {
		plan.Stages[len(plan.Stages)-1].Targets = slices.Clone(plan.Run.Targets)
	}
}
