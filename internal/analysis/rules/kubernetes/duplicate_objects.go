package kubernetes

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// DuplicateObjects warns if a chart and a resource make the same object, which goes wrong whatever the stages.
type DuplicateObjects struct{}

// Name implements model.Rule.
func (DuplicateObjects) Name() string { return "duplicate-objects" }

// Check implements model.Rule.
func (DuplicateObjects) Check(m *model.Model) []model.Finding {
	managedBy := map[objectID][]*model.ClusterResource{}
	for _, resource := range m.ClusterResources() {
		isManaged := resource.IsConfigured() && resource.Node.IsManaged() && len(resource.Node.Imports) == 0
		if !isManaged || len(resource.Desired.Objects) == 0 || resource.Desired.Objects[0].Name == "" {
			continue
		}

		id := idOf(resource.Desired.Objects[0], "")
		managedBy[id] = append(managedBy[id], resource)
	}
	if len(managedBy) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, release := range lists.Filter(m.Releases(), (*model.ClusterResource).Installs) {
		for _, object := range m.Chart(release).Objects {
			for _, resource := range managedBy[idOf(object, release.Desired.Release.Namespace)] {
				eitherIsNew := model.IsNew(resource.Instance) || model.IsNew(release.Instance)
				if !eitherIsNew || m.OnOtherCluster(resource.Instance, release) {
					continue
				}

				findings = append(findings, model.Warning{
					Kind: splitter.WarnHarm,
					At:   model.InstanceLocation(resource.Instance),
					Cause: fmt.Sprintf("%s and the chart of %s both create the same %s. The second to be "+
						"applied fails, or overwrites the first.", resource.Address, release.Address, object.Kind),
					Remedy: "Remove the object from one of them.",
				})
			}
		}
	}
	return findings
}
