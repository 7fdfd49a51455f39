package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
)

// fallbackBarriers tries to explain an error by a barrier on each node that may have caused it. It stops at the
// first group of suspects in which any barrier has suppliers.
func fallbackBarriers(
	m *model.Model, planError *model.PlanError, barrierFor func(*config.Node) model.Barrier,
) []model.Finding {
	for _, suspects := range m.Suspects(planError) {
		var findings []model.Finding
		for _, node := range suspects {
			barrier := barrierFor(node)
			if barrier.Suppliers.IsEmpty() {
				continue
			}

			barrier.At = planError.Location()
			barrier.Explains = []*model.PlanError{planError}
			barrier.Priority = model.Fallback
			findings = append(findings, barrier)
		}

		if len(findings) > 0 {
			return findings
		}
	}
	return nil
}
