package kubernetes

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// Reinstalls deletes and creates a CRD or a namespace in an earlier stage than the objects that go with it.
//
// Suppose that the release that holds a CRD is renamed. Uninstalling it deletes the CRD, and Kubernetes then deletes
// every object of that kind. One apply ends without them, because it planned while they were still there. A later
// stage finds that they are gone, and creates them again.
type Reinstalls struct{}

// Name implements model.Rule.
func (Reinstalls) Name() string { return "reinstalls" }

// Check implements model.Rule.
func (Reinstalls) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, reinstall := range m.Reinstalls() {
		for _, resource := range m.Bystanders(reinstall) {
			switch {
			case resource.IsLost() && reinstall.Holds(resource.OnCluster()):
				findings = append(findings, reinstallBarrier(reinstall, resource))

			case resource.Installs() && reinstall.Holds(resource.Desired):
				// An object that is created before the delete is lost too.
				barrier := reinstallBarrier(reinstall, resource)
				barrier.Suppliers = m.Racing(resource.Instance, barrier.Suppliers)
				barrier.Priority = model.Preferred
				findings = append(findings, barrier)

			case resource.IsRelease() && !resource.IsPending():
				findings = append(findings, warnOfObjectsInRelease(m, reinstall, resource)...)
			}
		}
	}
	return findings
}

func reinstallBarrier(reinstall model.Reinstall, resource *model.ClusterResource) model.Barrier {
	barrier := model.Barrier{
		Consumer:  resource.Consumer(),
		Suppliers: model.Proven(reinstall.Changes()...),
		Kind:      splitter.BarrierNamespace,
		Cause:     "is in a namespace that is deleted and created again",
	}

	if crd := reinstall.Object.Defines; crd != nil {
		barrier.Kind = splitter.BarrierCRD
		barrier.Cause = fmt.Sprintf("needs the kind %s, whose CRD is deleted and installed again", crd.GroupKind)
		barrier.Awaits = splitter.Awaited{Group: crd.Group, Kind: crd.Kind}
	}
	return barrier
}

// warnOfObjectsInRelease is for a release that loses some of its objects. No later plan brings those back, because
// the provider compares only the release's own arguments. One apply loses them in the same way.
func warnOfObjectsInRelease(
	m *model.Model, reinstall model.Reinstall, release *model.ClusterResource,
) []model.Finding {
	if !reinstall.Holds(model.Content{Objects: m.ExistingObjects(release)}) {
		return nil
	}

	return []model.Finding{model.Warning{
		Kind: splitter.WarnHarm,
		At:   model.InstanceLocation(release.Instance),
		Cause: fmt.Sprintf("Some objects of %s are lost when %s deletes their CRD or namespace, as they would be in "+
			"one apply. No plan shows that.", release.Address, reinstall.Remover.Address),
		Remedy: fmt.Sprintf("To install them again, add --replace %s.", shell.Quote(release.Address.String())),
	}}
}
