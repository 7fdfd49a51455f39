package model

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/providers"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// ClusterResource is an instance that manages or looks up a Kubernetes object or a Helm release.
type ClusterResource struct {
	*eval.Instance
	// Type is what tfsplit knows about the resource type.
	Type     providers.Resource
	Provider *Provider
	// Desired is what the configuration asks for, and Stored is what the state holds.
	Desired Content
	Stored  Content
}

// Content is an object or a release. At most one field is set.
type Content struct {
	// Objects has the Group, Kind, Version, Namespace and Name of each object, which are "" where not known. The
	// Defines field is set on a CRD.
	Objects []kubernetes.Object
	Release *kubernetes.Release
}

// Consumer returns the resource as the consumer of a barrier.
func (r *ClusterResource) Consumer() Consumer { return InstanceConsumer(r.Instance) }

// IsRelease reports whether the resource is configured as a Helm release.
func (r *ClusterResource) IsRelease() bool { return r.Desired.Release != nil }

// Installs reports whether applying the resource puts something on its cluster.
func (r *ClusterResource) Installs() bool {
	return r.IsPending() && (r.IsRelease() || len(r.Desired.Objects) > 0)
}

// NeedsKindAtPlan reports whether a missing kind fails the resource's plan, and not only its apply.
func (r *ClusterResource) NeedsKindAtPlan() bool {
	if r.Type.ManifestArgument != "" || r.Address.Resource.Mode == addrs.Data {
		return true
	}
	return r.IsRelease() && r.Type.DryRuns(r.Provider.Settings)
}

// WasAccepted reports whether the resource's own cluster accepted its kind during the plan.
func (r *ClusterResource) WasAccepted() bool {
	return r.Address.Resource.Mode == addrs.Managed && r.NeedsKindAtPlan() && r.Change != nil &&
		len(r.Provider.WaitsOn) == 0
}

// ClusterResources returns all instances that are Kubernetes objects or Helm releases, in dependency order.
func (m *Model) ClusterResources() []*ClusterResource { return m.clusterResources }

// ClusterResource returns an instance as a cluster resource, or nil if it is not one.
func (m *Model) ClusterResource(instance *eval.Instance) *ClusterResource {
	return m.clusterResourceOf[instance]
}

// Releases returns the cluster resources that are configured as Helm releases.
func (m *Model) Releases() []*ClusterResource { return m.releases }

// PendingReleases returns the Helm releases that the apply installs or upgrades.
func (m *Model) PendingReleases() []kubernetes.Release {
	var releases []kubernetes.Release
	for _, release := range m.releases {
		if release.Installs() {
			releases = append(releases, *release.Desired.Release)
		}
	}
	return releases
}

func (m *Model) collectClusterResources() {
	m.clusterResourceOf = map[*eval.Instance]*ClusterResource{}
	for _, instance := range m.Instances() {
		if providers.ForResource(instance.Address.Resource).ReadAttributes == nil {
			continue
		}

		resource := m.newClusterResource(instance)
		m.clusterResources = append(m.clusterResources, resource)
		m.clusterResourceOf[instance] = resource
		if resource.IsRelease() {
			m.releases = append(m.releases, resource)
		}
	}
}

func (m *Model) newClusterResource(instance *eval.Instance) *ClusterResource {
	resource := &ClusterResource{
		Instance: instance,
		Type:     providers.ForResource(instance.Address.Resource),
		Provider: m.providerInstance(m.ProviderBlockOf(instance), instance.ProviderKey()),
	}

	after := instance.After(resource.Type.ReadAttributes)
	if instance.IsConfigured() || len(after) > 0 {
		resource.Desired = resource.decode(after)
	}

	before := instance.Before()
	if before != nil && instance.Address.Resource.Mode == addrs.Managed {
		resource.Stored = resource.decode(before)
	} else if instance.Exists() && instance.Action() == splitter.NoOp {
		resource.Stored = resource.Desired
	}
	return resource
}

func (r *ClusterResource) decode(attributes kubernetes.Attributes) Content {
	if r.Type.Release != nil {
		return Content{Release: new(r.Type.Release(attributes, r.Provider.Settings))}
	}
	return Content{Objects: []kubernetes.Object{r.Type.Object(attributes)}}
}

// ClusterError is an error of the plan together with the cluster resource that it is about.
type ClusterError struct {
	*PlanError
	Resource *ClusterResource
}

// ClusterErrors returns the errors with one cause that are about a cluster resource. If the keys of the block could
// not be predicted, the resource is the instance that represents all of them.
func (m *Model) ClusterErrors(cause planjson.Cause) []ClusterError {
	var matches []ClusterError
	for _, planError := range m.planErrors {
		if planError.Class.Cause != cause {
			continue
		}

		resource := m.failedClusterResource(planError)
		if resource != nil {
			matches = append(matches, ClusterError{PlanError: planError, Resource: resource})
		}
	}
	return matches
}

func (m *Model) failedClusterResource(planError *PlanError) *ClusterResource {
	exact := m.ClusterResource(m.FailedInstance(planError))
	if exact != nil {
		return exact
	}

	for _, resource := range m.clusterResources {
		if resource.Address.MayEqual(planError.Address) {
			return resource
		}
	}
	return nil
}

// OnOtherCluster reports whether an instance is known to be on another cluster than a resource. It is false for an
// instance that is not a cluster resource.
func (m *Model) OnOtherCluster(instance *eval.Instance, resource *ClusterResource) bool {
	other := m.ClusterResource(instance)
	return other != nil && m.CompareClusters(other.Provider, resource.Provider) == kubeconfig.Different
}

// Chart renders the chart of a release that is in the configuration. If that fails, Readable is false and Why has
// the reason. The first call renders the charts of all pending releases concurrently.
func (m *Model) Chart(release *ClusterResource) helm.Contents {
	m.preloadCharts()
	return m.RenderChart(*release.Desired.Release)
}

// RenderChart renders one chart and no others, such as that of a release as the state holds it.
func (m *Model) RenderChart(release kubernetes.Release) helm.Contents {
	return m.input.Reader.Chart(release)
}

// AppliedObjects returns the objects that applying a resource puts on its cluster. It renders a release's chart.
func (m *Model) AppliedObjects(resource *ClusterResource) []kubernetes.Object {
	if !resource.IsRelease() {
		return resource.Desired.Objects
	}

	chart := m.Chart(resource)
	if IsNew(resource.Instance) || resource.IsLost() {
		return slices.Concat(chart.Objects, chart.CRDs)
	}

	// An upgrade leaves the chart's crds directory alone.
	return chart.Objects
}

// ExistingObjects returns the objects that a resource has on its cluster now, as far as they are known. It renders
// a release's chart.
func (m *Model) ExistingObjects(resource *ClusterResource) []kubernetes.Object {
	stored := resource.Stored.Release
	if stored == nil {
		return resource.Stored.Objects
	}

	// A local chart that was edited in place no longer shows what it installed.
	desired := resource.Desired.Release
	isSameLocalChart := desired != nil && stored.Repository == "" && stored.Chart == desired.Chart
	if isSameLocalChart && resource.IsPending() && stored.Version != desired.Version {
		return nil
	}

	chart := m.RenderChart(*stored)
	return slices.Concat(chart.Objects, chart.CRDs)
}

// IsOpaque reports whether a configured instance may install anything, because tfsplit cannot read what it does: a
// provisioner, a cloud add-on, an unreadable chart, or a manifest of unknown kind. It renders a release's chart.
func (m *Model) IsOpaque(instance *eval.Instance) bool {
	runsProvisioner := instance.Node.HasCreateProvisioner() && instance.Action() != splitter.Update
	if runsProvisioner || providers.ForResource(instance.Address.Resource).IsAddOn {
		return true
	}

	resource := m.ClusterResource(instance)
	if resource == nil {
		return false
	}
	if resource.IsRelease() {
		return !m.Chart(resource).Readable
	}
	return slices.ContainsFunc(resource.Desired.Objects, func(object kubernetes.Object) bool {
		return object.Kind == ""
	})
}

// StartsOperator reports whether an instance can be read, but starts code that may register kinds or make objects:
// a release with a workload, or a custom resource for an operator. It renders a release's chart.
func (m *Model) StartsOperator(instance *eval.Instance) bool {
	resource := m.ClusterResource(instance)
	if resource == nil {
		return false
	}
	if resource.IsRelease() && m.Chart(resource).RunsCode {
		return true
	}

	return slices.ContainsFunc(m.AppliedObjects(resource), func(object kubernetes.Object) bool {
		return !kubernetes.IsBuiltIn(object.GroupKind)
	})
}

// StateRemoveCommand returns the command that takes a resource out of the state, and leaves its object as it is.
func (m *Model) StateRemoveCommand(resource *ClusterResource) string {
	return m.Commands().OnState("state rm") + " " + shell.Quote(resource.Address.String())
}

// ImportCommand returns the command that imports an object as a resource whose type has an ImportID. A name that is
// secret is left for the user to fill in.
func (m *Model) ImportCommand(resource *ClusterResource, object kubernetes.Object) string {
	if object.Name != "" && m.forecast.IsSecret(object.Name) {
		object.Name = "NAME"
	}
	if object.Namespace != "" && m.forecast.IsSecret(object.Namespace) {
		object.Namespace = "NAMESPACE"
	}

	address := shell.Quote(resource.Address.String())
	return m.Commands().WithVariables("import") + " " + address + " " + shell.Quote(resource.Type.ImportID(object))
}
