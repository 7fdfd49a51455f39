package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Triggers keeps a resource in the same stage as the changes that its replace_triggered_by names.
//
// Suppose b has replace_triggered_by = [a]. If a stage updates a and does not target b, Terraform never replaces b,
// because by the next plan a has no change.
//
// A change that does not fire the trigger now is only reported: a later run of the same stages may make a change
// that does, and would find it reviewed.
type Triggers struct{}

// Name implements model.Rule.
func (Triggers) Name() string { return "triggers" }

// Check implements model.Rule.
func (Triggers) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, trigger := range m.Triggers() {
		tie := model.Tie{
			Kind:       splitter.TieRerun,
			Sources:    trigger.Sources,
			Dependents: []*eval.Instance{trigger.Dependent},
		}
		if trigger.Fires {
			tie.Kind = splitter.TieTrigger
		}
		findings = append(findings, tie)
	}
	return findings
}
