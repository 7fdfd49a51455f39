package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// ImportTargets excuses the error that the target of an import does not exist, if the target only waits for an earlier
// stage. OpenTofu reports that for any block that it did not get through.
type ImportTargets struct{}

// Name implements model.Rule.
func (ImportTargets) Name() string { return "import-targets" }

// Check implements model.Rule.
func (ImportTargets) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, planError := range m.Errors() {
		if planError.Class.Cause != planjson.MissingImportTarget || len(planError.Nodes) != 1 {
			continue
		}

		block := planError.Nodes[0]
		mayExist := block.IsManaged() && slices.ContainsFunc(m.InstancesOf(block), func(instance *eval.Instance) bool {
			return instance.IsConfigured() && instance.Address.MayEqual(planError.Address)
		})
		waits := !m.Forecast().Reached(block) || m.HasUnknownExpansion(block) ||
			len(m.Provider(block.Provider).WaitsOn) > 0

		if mayExist && waits {
			findings = append(findings, model.TransientErrors{Errors: []*model.PlanError{planError}})
		}
	}
	return findings
}
