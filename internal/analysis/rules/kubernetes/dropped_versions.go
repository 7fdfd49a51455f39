package kubernetes

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/shell"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// DroppedVersions gives the remedy for a manifest in the state whose API version the cluster no longer serves, or is
// about to stop serving. The provider refreshes the manifest in that version, so no stage helps.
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
			Remedy:  reimportRemedy(m, resource),
			IsFinal: true,
		})
	}

	for _, resource := range m.ClusterResources() {
		findings = append(findings, warnOfDroppedVersion(m, resource)...)
	}
	return findings
}

func warnOfDroppedVersion(m *model.Model, resource *model.ClusterResource) []model.Finding {
	if resource.Type.ImportID == nil || !resource.IsConfigured() || len(resource.Stored.Objects) == 0 {
		return nil
	}
	stored := resource.Stored.Objects[0]
	if kubernetes.IsBuiltIn(stored.GroupKind) {
		return nil
	}

	var findings []model.Finding
	for _, crd := range m.PendingCRDs(stored.GroupKind) {
		keepsVersion := model.IncludesVersion(crd.Definition.Versions, stored.Version)
		if keepsVersion || m.OnOtherCluster(crd.Installer.Instance, resource) {
			continue
		}

		findings = append(findings, model.Warning{
			Kind: splitter.WarnHarm,
			At:   model.InstanceLocation(resource.Instance),
			Cause: fmt.Sprintf("%s stops serving %s in %s, in which the state holds %s. No plan works from then on.",
				crd.Installer.Address, stored.GroupKind, stored.Version, resource.Address),
			Remedy: reimportRemedy(m, resource),
		})
	}
	return findings
}

func reimportRemedy(m *model.Model, resource *model.ClusterResource) string {
	object := resource.Desired.Objects[0]
	if object.Name != "" && m.Forecast().IsSecret(object.Name) {
		object.Name = "NAME"
	}
	if object.Namespace != "" && m.Forecast().IsSecret(object.Namespace) {
		object.Namespace = "NAMESPACE"
	}

	address := shell.Quote(resource.Address.String())
	importID := shell.Quote(resource.Type.ImportID(object))

	return "Take it out of the state, and import it in a version that is served. " +
		"The object itself stays as it is:\n\n" +
		fmt.Sprintf("  %s state rm %s\n", m.Engine(), address) +
		fmt.Sprintf("  %s import %s %s", m.Engine(), address, importID)
}
