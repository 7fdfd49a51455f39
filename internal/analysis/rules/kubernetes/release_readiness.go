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

// ReleaseReadiness gives a release that waits for its pods, claims and load balancers all that one apply would create
// alongside it. Without that, a release in an early stage would wait until it times out.
type ReleaseReadiness struct{}

// Name implements model.Rule.
func (ReleaseReadiness) Name() string { return "release-readiness" }

// Check implements model.Rule.
func (ReleaseReadiness) Check(m *model.Model) []model.Finding {
	releases := waitingReleases(m)
	if len(releases) == 0 {
		return nil
	}

	index := indexReadiness(m)
	infrastructure := newInfrastructure(m)

	var findings []model.Finding
	for _, release := range releases {
		needs := index.needsOf(release)
		nearby := lists.Filter(infrastructure, func(instance *eval.Instance) bool {
			return isInModuleOf(instance, release) || runsPodsOf(m, instance, release)
		})
		needed := lists.Distinct(slices.Concat(needs.objects, needs.controllers, nodePoolsFor(m, release), nearby))

		// One apply could not create a dependent of the release any sooner.
		needed = lists.Filter(needed, func(instance *eval.Instance) bool {
			return !m.DependsOn(instance.Node, release.Node) && !model.MayDestroy(instance)
		})
		if len(needed) == 0 {
			continue
		}

		findings = append(findings, model.Tie{
			Kind:       splitter.ScopeReadiness,
			Sources:    []*eval.Instance{release.Instance},
			Dependents: needed,
		})
	}
	return findings
}

// isInModuleOf reports whether an instance is in, or below, the child module that holds a release.
func isInModuleOf(instance *eval.Instance, release *model.ClusterResource) bool {
	module := release.Address.Module
	return !module.IsRoot() && instance.Address.Module.Ancestor(module.Depth()) == module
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
