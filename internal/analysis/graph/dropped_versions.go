package graph

import (
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/model"
)

// DroppedVersions returns, for the safety checks, the manifests in the state whose API version a pending change stops
// serving.
func (r *Result) DroppedVersions() []checks.DroppedVersion {
	m := r.planned

	var dropped []checks.DroppedVersion
	for _, resource := range m.ClusterResources() {
		if !resource.IsConfigured() {
			continue
		}

		for _, crd := range m.CRDsDroppingVersionOf(resource) {
			dropped = append(dropped, droppedVersionOf(m, resource, crd))
		}
	}
	return dropped
}

func droppedVersionOf(m *model.Model, resource *model.ClusterResource, crd model.PendingCRD) checks.DroppedVersion {
	stored := resource.Stored.Objects[0]
	configuredVersion := resource.Desired.Objects[0].Version
	isConfigured := model.IncludesVersion(crd.Definition.Versions, configuredVersion)

	upgraded := stored
	upgraded.Version = crd.Definition.Versions[0]
	if isConfigured && configuredVersion != "" {
		upgraded.Version = configuredVersion
	}

	dropped := checks.DroppedVersion{
		Address:      resource.Address.String(),
		At:           model.InstanceLocation(resource.Instance),
		Kind:         stored.String(),
		Version:      stored.Version,
		Upgrade:      crd.Installer.Address.String(),
		NewVersion:   upgraded.Version,
		IsConfigured: isConfigured,
		Apply:        m.Commands().Apply(),
		Remove:       m.StateRemoveCommand(resource),
	}
	if !resource.IsLost() {
		dropped.Import = m.ImportCommand(resource, upgraded)
	}
	return dropped
}
