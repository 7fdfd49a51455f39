package terraform

import (
	"tfsplit/internal/analysis/model"
)

// FailingExpressions warns of expressions that fail on known values. It is only for "tfsplit check", which has no
// plan to confirm the error.
type FailingExpressions struct{}

// Name implements model.Rule.
func (FailingExpressions) Name() string { return "failing-expressions" }

// Check implements model.Rule.
func (FailingExpressions) Check(m *model.Model) []model.Finding {
	if m.Plan() != nil {
		return nil
	}

	var findings []model.Finding
	for _, failure := range m.Forecast().Failures() {
		findings = append(findings, model.OpenQuestion{
			Question: "whether " + failure.Node.String() + " can be planned",
			Reason:   failure.Doubt,
		})
	}
	return findings
}
