package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// DeclaredTogether keeps each group under "together" in .tfsplit.yaml in one stage.
type DeclaredTogether struct{}

// Name implements model.Rule.
func (DeclaredTogether) Name() string { return "declared-together" }

// Check implements model.Rule.
func (DeclaredTogether) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, group := range m.Hints().Together {
		changes := m.PendingMatching(group...)
		if len(changes) > 1 {
			findings = append(findings, model.Tie{Kind: splitter.TieTogether, Sources: changes, Dependents: changes})
		}
	}
	return findings
}
