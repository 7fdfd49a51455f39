package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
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
		// A plan that targets the update evaluates a root output too, so no stage keeps that out.
		if node.Kind == config.Output && node.Module.Parent == nil {
			continue
		}

		consumer := model.NodeConsumer(node)
		for _, filled := range m.Forecast().FilledByUpdates(node) {
			planErrors := m.ErrorsOf(consumer, planjson.Unrecognized, planjson.Mistake)

			findings = append(findings, model.Barrier{
				Consumer:  consumer,
				Suppliers: model.Inferred(filled.Updates...),
				Kind:      splitter.BarrierUnknown,
				Cause:     "uses an attribute that is empty until an update is applied",
				At:        model.Location(filled.At),
				Explains: lists.Filter(planErrors, func(planError *model.PlanError) bool {
					return filled.At.Start.Line <= planError.Range.Line && planError.Range.Line <= filled.At.End.Line
				}),
				NeedsValue: true,
			})
		}
	}
	return findings
}
