package model

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Reinstall is a CRD or a namespace that the apply deletes and then creates again, for example because the release
// that holds it is renamed. Kubernetes deletes every object of that kind, or in that namespace, along with it.
// Terraform does not know that, and plans no change for those objects.
type Reinstall struct {
	// Object is the CRD or the namespace.
	Object kubernetes.Object
	// Remover deletes it. Installers create it again, and may include Remover.
	Remover    *ClusterResource
	Installers []*eval.Instance
}

// Changes returns the changes that must be applied before the CRD or the namespace is there to stay.
func (r Reinstall) Changes() []*eval.Instance {
	return lists.Distinct(append([]*eval.Instance{r.Remover.Instance}, r.Installers...))
}

// Holds reports whether some content is deleted along with the CRD or the namespace. For a release, that means the
// release itself, and not only some of its objects.
func (r Reinstall) Holds(content Content) bool {
	isNamespace := r.Object.GroupKind == kubernetes.NamespaceKind
	if content.Release != nil {
		return isNamespace && content.Release.Namespace == r.Object.Name
	}

	return slices.ContainsFunc(content.Objects, func(object kubernetes.Object) bool {
		if isNamespace {
			return object.Namespace == r.Object.Name
		}
		return object.GroupKind == r.Object.Defines.GroupKind
	})
}

// Reinstalls returns the CRDs and namespaces that the apply deletes and creates again. It renders charts if a cluster
// resource is deleted or replaced.
func (m *Model) Reinstalls() []Reinstall {
	var reinstalls []Reinstall
	for _, remover := range m.clusterResources {
		if remover.Action() != splitter.Delete && remover.Action() != splitter.Replace {
			continue
		}

		for _, object := range m.removedObjects(remover) {
			installers := m.installersOf(object, remover)
			if len(installers) > 0 {
				reinstalls = append(reinstalls, Reinstall{Object: object, Remover: remover, Installers: installers})
			}
		}
	}
	return reinstalls
}

// Bystanders returns the other configured resources on the cluster of a reinstall.
func (m *Model) Bystanders(reinstall Reinstall) []*ClusterResource {
	changes := reinstall.Changes()

	return lists.Filter(m.clusterResources, func(resource *ClusterResource) bool {
		isManaged := resource.Node != nil && resource.Address.Resource.Mode == addrs.Managed
		if !isManaged || resource.Action() == splitter.Delete || slices.Contains(changes, resource.Instance) {
			return false
		}
		return !m.OnOtherCluster(resource.Instance, reinstall.Remover)
	})
}

// OnCluster returns what a resource has on its cluster now. A log alone has no values from the state, and the
// configuration is then the best evidence.
func (r *ClusterResource) OnCluster() Content {
	if r.Exists() && r.Before() == nil {
		return r.Desired
	}
	return r.Stored
}

// removedObjects returns what deleting a resource takes off its cluster. Helm leaves the chart's crds directory alone.
func (m *Model) removedObjects(resource *ClusterResource) []kubernetes.Object {
	content := resource.OnCluster()
	if content.Release == nil {
		return content.Objects
	}

	// The old version of a remote chart is seldom in the cache. The new one is then the best evidence.
	chart := m.RenderChart(*content.Release)
	if !chart.Readable && resource.IsRelease() {
		chart = m.Chart(resource)
	}

	return lists.Filter(chart.Objects, func(object kubernetes.Object) bool { return !object.OutlivesRelease })
}

// installersOf returns the changes that create a CRD or a namespace on the cluster from which remover deletes it. It
// returns none for any other object.
func (m *Model) installersOf(removed kubernetes.Object, remover *ClusterResource) []*eval.Instance {
	isNamespace := removed.GroupKind == kubernetes.NamespaceKind
	if removed.Name == "" || (!isNamespace && removed.Defines == nil) {
		return nil
	}

	isSame := func(object kubernetes.Object) bool {
		return object.GroupKind == removed.GroupKind && object.Name == removed.Name
	}

	var installers []*eval.Instance
	for _, resource := range m.clusterResources {
		if !resource.Installs() || m.OnOtherCluster(resource.Instance, remover) {
			continue
		}
		if slices.ContainsFunc(m.AppliedObjects(resource), isSame) {
			installers = append(installers, resource.Instance)
		}
	}
	return installers
}
