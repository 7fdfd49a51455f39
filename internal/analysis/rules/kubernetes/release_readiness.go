package kubernetes

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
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
	isLate := behindUnknownKeys(m)

	var findings []model.Finding
	for _, release := range releases {
		// Wiring is recognized only by its name, which is not worth a further stage.
		wiring := lists.Filter(m.WiringOf(release.Node), func(block *config.Node) bool { return !isLate[block] })

		// A module that holds the cluster too is a whole environment, and most of it is not for this release.
		inModule := func(instance *eval.Instance) bool { return isInModuleOf(instance, release) }
		hasOwnModule := !slices.ContainsFunc(m.ClustersOf(release.Provider), inModule)

		nearby := lists.Filter(infrastructure, func(instance *eval.Instance) bool {
			return hasOwnModule && inModule(instance) || runsPodsOf(m, instance, release) ||
				slices.Contains(wiring, instance.Node)
		})
		needed := lists.Distinct(slices.Concat(index.clusterNeedsOf(release), nearby))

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
