package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// FilledByUpdates applies an update before an expression that fails on an attribute which is empty until then.
// A provider should plan such an attribute as unknown, but many keep its old value.
type FilledByUpdates struct{}

// Name implements model.Rule.
func (FilledByUpdates) Name() string { return "filled-by-updates" }

// Check implements model.Rule.
func (FilledByUpdates) Check(m *model.Model) []model.Finding {
	if len(m.Errors()) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, node := range m.Config().Nodes {
		for _, filled := range m.Forecast().FilledByUpdates(node) {
			findings = append(findings, awaitUpdates(m, node, filled))
		}
	}
	return findings
}

// awaitUpdates returns the barrier for a failing expression, or a final diagnosis if no stage can leave it out.
func awaitUpdates(m *model.Model, node *config.Node, filled eval.FilledValue) model.Finding {
	consumer := model.NodeConsumer(node)
	isOnItsLines := func(planError *model.PlanError) bool {
		return filled.At.Start.Line <= planError.Range.Line && planError.Range.Line <= filled.At.End.Line
	}
	planErrors := lists.Filter(m.ErrorsOf(consumer, planjson.Unrecognized, planjson.Mistake), isOnItsLines)

	if output := outputPlannedWith(m, node, filled.Updates); output != nil {
		return model.Diagnosis{
			Errors: planErrors,
			At:     model.Location(filled.At),
			Cause: fmt.Sprintf("This expression uses an attribute that is empty until %s is updated. Because "+
				"of %s, even a plan that targets only the update evaluates the expression.",
				filled.Updates[0].Address, output),
			Remedy: "Wrap the expression in try(), or make the output depend, with depends_on, on a resource " +
				"that can wait for the next stage.",
			IsFinal: true,
		}
	}

	return model.Barrier{
		Consumer:   consumer,
		Suppliers:  model.Inferred(filled.Updates...),
		Kind:       splitter.BarrierUnknown,
		Cause:      "uses an attribute that is empty until an update is applied",
		At:         model.Location(filled.At),
		Explains:   planErrors,
		NeedsValue: true,
	}
}

// outputPlannedWith returns a root output that brings a node into any plan that targets the updates, or nil. Terraform
// evaluates a root output as soon as all the resources that it depends on are in the plan.
func outputPlannedWith(m *model.Model, node *config.Node, updates []*eval.Instance) *config.Node {
	isTargeted := func(block *config.Node) bool {
		return slices.ContainsFunc(updates, func(update *eval.Instance) bool {
			return update.Node == block || m.DependsOn(update.Node, block)
		})
	}

	for _, output := range m.Nodes(config.Output) {
		if output.Module.Parent != nil || output != node && !m.DependsOn(output, node) {
			continue
		}

		isPlanned := true
		config.WalkDependencies(output.Dependencies, func(dependency *config.Node) bool {
			if dependency.Kind == config.Resource && !isTargeted(dependency) {
				isPlanned = false
			}
			return isPlanned
		})
		if isPlanned {
			return output
		}
	}
	return nil
}
