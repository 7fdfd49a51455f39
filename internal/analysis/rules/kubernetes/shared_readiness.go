package kubernetes

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// readinessIndex finds what the objects on a cluster need in order to become ready, such as a secret, a storage
// class, or the controller that gives a Service its address.
type readinessIndex struct {
	model *model.Model
	// objectsByKind holds every configured object.
	objectsByKind map[string][]providedObject
	// controllers holds the pending releases and add-ons.
	controllers []controller
}

type providedObject struct {
	kubernetes.Object
	owner *model.ClusterResource
}

type controller struct {
	*eval.Instance
	// names are those under which it may be published, to look up in the table of well-known controllers.
	names []string
}

func indexReadiness(m *model.Model) *readinessIndex {
	index := &readinessIndex{model: m, objectsByKind: map[string][]providedObject{}}

	for _, resource := range m.ClusterResources() {
		if !resource.IsConfigured() || !resource.Node.IsManaged() || resource.IsRelease() && !resource.Installs() {
			continue
		}

		for _, object := range namespacedObjects(m, resource) {
			kind := object.Kind
			if kubernetes.IsAddressPool(object.GroupKind) {
				kind = kubernetes.LoadBalancerClass
				object.IsDefault = true
			}

			provided := providedObject{Object: object, owner: resource}
			index.objectsByKind[kind] = append(index.objectsByKind[kind], provided)
		}

		if resource.IsRelease() {
			names := []string{resource.Desired.Release.Chart, m.Chart(resource).Name}
			index.controllers = append(index.controllers, controller{Instance: resource.Instance, names: names})
		}
	}

	for _, instance := range m.Instances() {
		nameArgument := providers.ForResource(instance.Address.Resource).AddOnName
		if nameArgument != "" && instance.IsPending() {
			names := []string{model.ArgumentText(instance, nameArgument)}
			index.controllers = append(index.controllers, controller{Instance: instance, names: names})
		}
	}
	return index
}

// namespacedObjects returns the objects that a resource applies. Those that name no namespace get their release's.
func namespacedObjects(m *model.Model, resource *model.ClusterResource) []kubernetes.Object {
	objects := slices.Clone(m.AppliedObjects(resource))
	for i := range objects {
		if objects[i].Namespace == "" {
			objects[i].Namespace = releaseNamespace(resource)
		}
	}
	return objects
}

// requirement is something that an object in a namespace refers to.
type requirement struct {
	kubernetes.Reference
	namespace string
}

func requirementsOf(object kubernetes.Object) []requirement {
	var requirements []requirement
	for _, reference := range object.Uses {
		requirements = append(requirements, requirement{Reference: reference, namespace: object.Namespace})
	}
	return requirements
}

// isMetBy reports whether an object of the required kind is the one that is referred to. A requirement without a
// name refers to the default.
func (r requirement) isMetBy(object kubernetes.Object) bool {
	isNamespaced := !kubernetes.IsClusterWide(object.GroupKind) && r.Kind != kubernetes.LoadBalancerClass
	if isNamespaced && object.Namespace != "" && r.namespace != "" && object.Namespace != r.namespace {
		return false
	}
	return object.Name == r.Name || r.Name == "" && object.IsDefault
}

// readinessNeeds holds the pending changes that a resource's objects need, directly or not.
type readinessNeeds struct {
	// objects provide what the resource's objects refer to.
	objects []*eval.Instance
	// controllers act on the resource's objects.
	controllers []*eval.Instance
}

func (index *readinessIndex) needsOf(resource *model.ClusterResource) readinessNeeds {
	var queue []requirement
	for _, object := range namespacedObjects(index.model, resource) {
		// A storage class needs its driver only once a claim uses it.
		if object.Kind != kubernetes.StorageClass {
			queue = append(queue, requirementsOf(object)...)
		}
	}

	var needs readinessNeeds
	seen := map[requirement]bool{}
	for ; len(queue) > 0; queue = queue[1:] {
		required := queue[0]
		if seen[required] {
			continue
		}
		seen[required] = true

		provided := index.objectsFor(resource, required)
		for _, object := range provided {
			queue = append(queue, requirementsOf(object.Object)...)
			needs.objects = append(needs.objects, object.owner.Instance)

			// A release that installs an ingress class or a driver is its controller.
			namesController := required.Kind == kubernetes.IngressClass || required.Kind == kubernetes.CSIDriver
			if namesController && object.owner.IsRelease() {
				needs.controllers = append(needs.controllers, object.owner.Instance)
			}
		}

		// A storage class from outside the configuration may have any driver.
		if required.Kind == kubernetes.StorageClass && len(provided) == 0 {
			queue = append(queue, requirement{Reference: kubernetes.Reference{Kind: kubernetes.CSIDriver}})
		}
		needs.controllers = append(needs.controllers, index.wellKnownControllersFor(resource, required)...)
	}

	isOtherChange := func(instance *eval.Instance) bool { return instance != resource.Instance && instance.IsPending() }
	return readinessNeeds{
		objects:     lists.Filter(lists.Distinct(needs.objects), isOtherChange),
		controllers: lists.Filter(lists.Distinct(needs.controllers), isOtherChange),
	}
}

func (index *readinessIndex) objectsFor(resource *model.ClusterResource, required requirement) []providedObject {
	return lists.Filter(index.objectsByKind[required.Kind], func(object providedObject) bool {
		return required.isMetBy(object.Object) && !index.model.OnOtherCluster(object.owner.Instance, resource)
	})
}

func (index *readinessIndex) wellKnownControllersFor(
	resource *model.ClusterResource, required requirement,
) []*eval.Instance {
	serves := func(name string) bool { return kubernetes.KnownToServe(name, required.Reference) }

	var instances []*eval.Instance
	for _, candidate := range index.controllers {
		if slices.ContainsFunc(candidate.names, serves) && !index.model.OnOtherCluster(candidate.Instance, resource) {
			instances = append(instances, candidate.Instance)
		}
	}
	return instances
}

// clusterNeedsOf returns the pending changes on a release's cluster without which the release cannot become ready.
func (index *readinessIndex) clusterNeedsOf(release *model.ClusterResource) []*eval.Instance {
	m := index.model
	needs := index.needsOf(release)

	return slices.Concat(needs.objects, needs.controllers, nodePoolsFor(m, release), networkReleasesFor(m, release))
}

// networkReleasesFor returns the new releases that give the pods of a release their network or their DNS.
func networkReleasesFor(m *model.Model, release *model.ClusterResource) []*eval.Instance {
	return instancesOf(lists.Filter(m.Releases(), func(other *model.ClusterResource) bool {
		return other != release && kubernetes.KnownToRunNetwork(other.Desired.Release.Chart) &&
			model.IsNew(other.Instance) && !m.OnOtherCluster(other.Instance, release)
	}))
}

// nodePoolsFor returns the new objects that start nodes, such as Karpenter's, if a release is on a new cluster that
// has no other nodes. The release that installs the kind of those objects cannot wait for them.
func nodePoolsFor(m *model.Model, release *model.ClusterResource) []*eval.Instance {
	if hasNodeGroups(m) || !slices.ContainsFunc(m.ClustersOf(release.Provider), model.IsNew) {
		return nil
	}

	var pools []*eval.Instance
	for _, resource := range m.ClusterResources() {
		isCreated := resource.Installs() && model.IsNew(resource.Instance)
		if resource == release || !isCreated || m.OnOtherCluster(resource.Instance, release) {
			continue
		}

		for _, kind := range neededKinds(m, resource) {
			if !kubernetes.IsNodePool(kind.GroupKind) {
				continue
			}

			installsKind := kubernetes.KnownToSupply(release.Desired.Release.Chart, kind.GroupKind) ||
				slices.Contains(knownKindSuppliers(m, resource, kind).Instances, release.Instance)
			if !installsKind {
				pools = append(pools, resource.Instance)
			}
		}
	}
	return pools
}

// hasNodeGroups reports whether the configuration has nodes that run any pod, and not only selected ones.
func hasNodeGroups(m *model.Model) bool {
	return slices.ContainsFunc(m.Config().Nodes, func(block *config.Node) bool {
		facts := providers.ForResource(block.Resource)
		return block.IsManaged() && facts.IsNodes && !facts.IsServerless && len(m.InstancesOf(block)) > 0
	})
}

// waitingReleases returns the pending releases whose apply waits for their objects to become ready.
func waitingReleases(m *model.Model) []*model.ClusterResource {
	return lists.Filter(m.Releases(), func(release *model.ClusterResource) bool {
		return release.Installs() && release.Desired.Release.Wait
	})
}

// behindUnknownKeys returns the blocks and module calls whose keys are not known yet, and all that depends on them.
func behindUnknownKeys(m *model.Model) map[*config.Node]bool {
	unexpanded := lists.Filter(m.Config().Nodes, func(node *config.Node) bool {
		return (node.Kind == config.Resource || node.Kind == config.Call) && m.HasUnknownExpansion(node)
	})
	return model.WithDependents(unexpanded...)
}

// newInfrastructure returns the creates that depend on no pending release or custom resource, and are not one.
func newInfrastructure(m *model.Model) []*eval.Instance {
	var workloadBlocks []*config.Node
	for _, resource := range m.ClusterResources() {
		if resource.Installs() && (resource.IsRelease() || len(neededKinds(m, resource)) > 0) {
			workloadBlocks = append(workloadBlocks, resource.Node)
		}
	}

	needsWorkload := model.WithDependents(workloadBlocks...)
	return lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
		return instance.Action() == splitter.Create && instance.IsPending() && !needsWorkload[instance.Node]
	})
}

// runsPodsOf reports whether an instance is among the nodes and add-ons of a release's cluster. If tfsplit does not
// know the cluster's resource type, that may be anything outside the cluster that depends on it.
func runsPodsOf(m *model.Model, instance *eval.Instance, release *model.ClusterResource) bool {
	facts := providers.ForResource(instance.Address.Resource)
	provider := release.Provider
	clusters := m.ClustersOf(provider)
	isDependency := func(cluster *eval.Instance) bool { return m.DependsOn(instance.Node, cluster.Node) }

	if facts.IsNodes || facts.AddOnName != "" {
		return len(clusters) == 0 || slices.ContainsFunc(clusters, isDependency)
	}
	if len(clusters) > 0 || len(provider.NewClusters) == 0 {
		return false
	}

	isOnCluster := m.DependsOn(instance.Node, provider.Node) || providers.TalksToCluster(instance.Address.Resource)
	return !isOnCluster && slices.ContainsFunc(provider.ConfiguredBy, isDependency)
}
