package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// DeclaredOrder applies the "order" entries of .tfsplit.yaml. It excuses the errors of a "then" for as long as
// something that it waits for is still to be applied.
type DeclaredOrder struct{}

// Name implements model.Rule.
func (DeclaredOrder) Name() string { return "declared-order" }

// Check implements model.Rule.
func (DeclaredOrder) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, order := range m.Hints().Order {
		first := m.PendingMatching(order.First...)

		// An order with a step excuses errors even when nothing in "first" is pending, and so there is no barrier.
		excused := lists.Filter(m.Errors(), func(planError *model.PlanError) bool {
			return m.OrderExcuses(order, planError)
		})
		findings = append(findings, model.TransientErrors{Errors: excused})

		for _, then := range order.Then {
			explained := lists.Filter(excused, func(planError *model.PlanError) bool {
				return planError.IsWithin(then.Target)
			})

			keepsOld := func(supplier *eval.Instance) bool { return keepsOldObjectFor(m, supplier, then.Target) }
			for _, suppliers := range lists.GroupBy(first, keepsOld) {
				for _, consumer := range consumersOf(m, then.Target) {
					findings = append(findings, model.Barrier{
						Consumer:   consumer,
						Suppliers:  model.Suppliers{Instances: suppliers, Evidence: splitter.Declared},
						Kind:       splitter.BarrierOrder,
						Cause:      orderCause(order, then),
						Explains:   explained,
						NeedsValue: keepsOld(suppliers[0]),
					})
				}
			}
		}
	}
	return findings
}

// keepsOldObjectFor reports whether a replacement deletes its old object only after a "then" has changed. Suppose that
// a step migrates to a new database under create_before_destroy. The app that waits for the step needs the old
// database until then, so the order cannot be asking for that delete.
func keepsOldObjectFor(m *model.Model, supplier *eval.Instance, then addrs.Target) bool {
	if supplier.Node == nil || !model.MayReplace(supplier) || m.DeleteOrder(supplier) != model.DeletedLast {
		return false
	}

	return slices.ContainsFunc(m.DependentInstances(supplier.Node), func(dependent *eval.Instance) bool {
		return then.Matches(dependent.Address)
	})
}

func orderCause(order settings.Order, then settings.Address) string {
	if order.Step == "" {
		return fmt.Sprintf("must come later, as %s:%d asks", settings.FileName, then.Line)
	}
	return fmt.Sprintf("waits for the step %s (%s:%d)", order.Step, settings.FileName, then.Line)
}

// consumersOf returns what a "then" delays: a whole block or module call, or the instances that it names by key.
func consumersOf(m *model.Model, target addrs.Target) []model.Consumer {
	module := m.Config().Module(target.Module.Module())
	if module != nil && !model.HasKey(target) {
		if target.IsModule() {
			return []model.Consumer{model.NodeConsumer(module.Call)}
		}

		block := module.Resources[target.Resource]
		if block != nil {
			return []model.Consumer{model.NodeConsumer(block)}
		}
	}

	var consumers []model.Consumer
	for _, instance := range m.Matching(target) {
		consumers = append(consumers, model.InstanceConsumer(instance))
	}
	return consumers
}
