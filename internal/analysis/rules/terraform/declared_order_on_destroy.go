package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// DeclaredOrderOnDestroy reverses the "order" entries of .tfsplit.yaml: a "first" is deleted after its "then".
type DeclaredOrderOnDestroy struct{}

// Name implements model.Rule.
func (DeclaredOrderOnDestroy) Name() string { return "declared-order-on-destroy" }

// Check implements model.Rule.
func (DeclaredOrderOnDestroy) Check(m *model.Model) []model.Finding {
	barrier := model.Barrier{
		Kind:  splitter.BarrierOrder,
		Cause: "is applied first by an order in .tfsplit.yaml, so it is deleted last",
	}

	var findings []model.Finding
	for _, order := range m.Hints().Order {
		first := model.Suppliers{Instances: m.PendingMatching(order.First...), Evidence: splitter.Declared}
		for _, then := range m.PendingMatching(order.Then...) {
			findings = append(findings, m.DestroyBarriers(then, first, barrier)...)
		}
	}
	return findings
}
