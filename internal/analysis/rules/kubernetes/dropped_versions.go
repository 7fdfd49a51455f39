package kubernetes

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// DroppedVersions gives the remedy for a manifest in the state whose API version the cluster no longer serves. The
// provider refreshes the manifest in that version, so no stage helps. The safety check dropped-version refuses an
// upgrade that would lead to this.
//
// A manifest that is being removed needs no refusal. Its delete only must not be left until after the upgrade.
type DroppedVersions struct{}

// Name implements model.Rule.
func (DroppedVersions) Name() string { return "dropped-versions" }

// Check implements model.Rule.
func (DroppedVersions) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, failure := range m.ClusterErrors(planjson.Mistake) {
		resource := failure.Resource
		if !failure.Class.DroppedVersion || resource.Type.ImportID == nil || len(resource.Desired.Objects) == 0 {
			continue
		}

		findings = append(findings, model.Diagnosis{
			Errors: []*model.PlanError{failure.PlanError},
			Cause: fmt.Sprintf("The state holds %s in an API version that the cluster no longer serves.",
				resource.Address),
			Remedy: "Take it out of the state, and import it in a version that is served. " +
				"First check that the cluster serves the apiVersion below, which comes from the manifest. " +
				"The object itself stays as it is:\n\n" +
				"  " + m.StateRemoveCommand(resource) + "\n" +
				"  " + m.ImportCommand(resource, resource.Desired.Objects[0]),
			IsFinal: true,
		})
	}
	return append(findings, deletesWithUpgrade(m)...)
}

// deletesWithUpgrade keeps the delete of a manifest in the stage of the upgrade that drops its version.
func deletesWithUpgrade(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		if !resource.Action().Removes() || resource.IsConfigured() {
			continue
		}

		for _, crd := range m.CRDsDroppingVersionOf(resource) {
			findings = append(findings, model.Tie{
				Kind:       splitter.TieUpdate,
				Sources:    []*eval.Instance{crd.Installer.Instance},
				Dependents: []*eval.Instance{resource.Instance},
			})
		}
	}
	return findings
}
