package kubernetes

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// ControllersOnDestroy keeps a controller until a stage after the one that deletes the objects that it serves.
// Otherwise the load balancers and disks that it made for them would stay in the cloud.
type ControllersOnDestroy struct{}

// Name implements model.Rule.
func (ControllersOnDestroy) Name() string { return "controllers-on-destroy" }

// Check implements model.Rule.
func (ControllersOnDestroy) Check(m *model.Model) []model.Finding {
	index := indexReadiness(m)

	// Two controllers may serve each other, which is no reason to refuse the destroy.
	barrier := model.Barrier{
		Kind:     splitter.BarrierOrder,
		Cause:    "runs a controller that must clean up when its objects are deleted",
		Priority: model.Preferred,
	}

	var findings []model.Finding
	for _, resource := range lists.Filter(m.ClusterResources(), (*model.ClusterResource).Installs) {
		controllers := model.Suppliers{Instances: index.needsOf(resource).controllers, Evidence: splitter.Known}
		racing := m.Racing(resource.Instance, controllers)
		findings = append(findings, m.DestroyBarriers(resource.Instance, racing, barrier)...)
	}
	return findings
}
