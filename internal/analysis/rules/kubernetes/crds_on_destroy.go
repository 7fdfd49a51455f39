package kubernetes

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// CRDsOnDestroy keeps a CRD until a stage after the one that deletes the objects of its kind.
type CRDsOnDestroy struct{}

// Name implements model.Rule.
func (CRDsOnDestroy) Name() string { return "crds-on-destroy" }

// Check implements model.Rule.
func (CRDsOnDestroy) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		for _, kind := range neededKinds(m, resource) {
			owners := crdOwners(m, resource, kind)
			findings = append(findings, m.DestroyBarriers(resource.Instance, owners, model.Barrier{
				Kind:  splitter.BarrierCRD,
				Cause: "must keep the CRD of " + kind.String() + " until the objects of that kind are deleted",
			})...)
		}
	}
	return findings
}

// crdOwners returns the resources whose delete may remove a kind from a resource's cluster.
func crdOwners(m *model.Model, resource *model.ClusterResource, kind neededKind) model.Suppliers {
	search := likelyKindSuppliers
	if resource.IsRelease() || comesWithCluster(m, resource, kind) || kind.isDeclaredInstalled(m) {
		search = knownKindSuppliers
	}

	owners := search(m, resource, kind)
	if owners.Evidence != splitter.Proven {
		return owners
	}

	// One installer is enough for an apply, but deleting any of them may remove the CRD.
	for _, crd := range m.PendingCRDs(kind.GroupKind) {
		if !m.OnOtherCluster(crd.Installer.Instance, resource) {
			owners.Instances = append(owners.Instances, crd.Installer.Instance)
		}
	}
	return owners
}
