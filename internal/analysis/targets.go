package analysis

import (
	"fmt"
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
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
