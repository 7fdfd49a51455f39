package model

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// PendingCRD is a CustomResourceDefinition that a pending change installs.
type PendingCRD struct {
	Installer  *ClusterResource
	Definition *kubernetes.Definition
}

// PendingCRDs returns the CRDs for a kind that pending changes install, on any cluster. It renders charts.
func (m *Model) PendingCRDs(kind kubernetes.GroupKind) []PendingCRD { return m.pendingCRDs()[kind] }

func (m *Model) indexPendingCRDs() map[kubernetes.GroupKind][]PendingCRD {
	index := map[kubernetes.GroupKind][]PendingCRD{}
	for _, resource := range m.clusterResources {
		if !resource.Installs() {
			continue
		}

		for _, object := range m.AppliedObjects(resource) {
			if object.Defines == nil {
				continue
			}

			kind := object.Defines.GroupKind
			index[kind] = append(index[kind], PendingCRD{Installer: resource, Definition: object.Defines})
		}
	}
	return index
}

// ServedKind is evidence that a cluster has a custom kind already: the state holds its CRD or an object of that
// kind, or the cluster accepted such an object during the plan.
type ServedKind struct {
	// Definition is nil unless the evidence is the CRD itself.
	Definition *kubernetes.Definition

	provider *Provider
	versions []string
}

// ServedKinds returns the evidence that a provider's cluster has a kind in one version, or in any if version is "".
// It renders the charts of existing releases.
func (m *Model) ServedKinds(provider *Provider, kind kubernetes.GroupKind, version string) []ServedKind {
	return lists.Filter(m.servedKinds()[kind], func(served ServedKind) bool {
		return IncludesVersion(served.versions, version) &&
			m.CompareClusters(provider, served.provider) != kubeconfig.Different
	})
}

// IncludesVersion reports whether the versions of a CRD include one. It is true if either side is not known.
func IncludesVersion(versions []string, version string) bool {
	return version == "" || len(versions) == 0 || slices.Contains(versions, version)
}

func (m *Model) indexServedKinds() map[kubernetes.GroupKind][]ServedKind {
	index := map[kubernetes.GroupKind][]ServedKind{}
	addCustomResources := func(provider *Provider, objects []kubernetes.Object) {
		for _, object := range objects {
			if !kubernetes.IsBuiltIn(object.GroupKind) {
				served := ServedKind{provider: provider, versions: []string{object.Version}}
				index[object.GroupKind] = append(index[object.GroupKind], served)
			}
		}
	}

	for _, resource := range m.clusterResources {
		if resource.WasAccepted() {
			addCustomResources(resource.Provider, resource.Desired.Objects)
		}
		if !resource.Exists() || resource.Action() == splitter.Delete || resource.IsLost() {
			continue
		}

		existing := m.ExistingObjects(resource)
		addCustomResources(resource.Provider, existing)
		for _, object := range existing {
			crd := object.Defines
			if crd != nil {
				served := ServedKind{Definition: crd, provider: resource.Provider, versions: crd.Versions}
				index[crd.GroupKind] = append(index[crd.GroupKind], served)
			}
		}
	}
	return index
}

// CRDsDroppingVersionOf returns the pending CRDs that stop serving the API version in which the state holds a
// manifest. Once one is applied, the provider can no longer refresh that manifest.
func (m *Model) CRDsDroppingVersionOf(resource *ClusterResource) []PendingCRD {
	if resource.Type.ImportID == nil || len(resource.Stored.Objects) == 0 {
		return nil
	}

	stored := resource.Stored.Objects[0]
	if kubernetes.IsBuiltIn(stored.GroupKind) {
		return nil
	}

	return lists.Filter(m.PendingCRDs(stored.GroupKind), func(crd PendingCRD) bool {
		keepsVersion := IncludesVersion(crd.Definition.Versions, stored.Version)
		return !keepsVersion && !m.OnOtherCluster(crd.Installer.Instance, resource)
	})
}
