package terraform

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// MissingModules reports each called module that is not installed, and so may hide any barrier.
type MissingModules struct{}

// Name implements model.Rule.
func (MissingModules) Name() string { return "missing-modules" }

// Check implements model.Rule.
func (MissingModules) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, module := range m.Config().Modules() {
		if !module.Missing || !m.Forecast().IsCalled(module) {
			continue
		}

		findings = append(findings, model.Gap{
			Kind:   splitter.GapModule,
			At:     model.Location(module.Call.Range),
			Cause:  fmt.Sprintf("%s is not installed.", module.Call),
			Remedy: fmt.Sprintf("Run %q, which needs no backend.", m.Engine()+" get"),
		})
	}
	return findings
}
