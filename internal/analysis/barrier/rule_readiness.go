package barrier

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// readiness gives a release that waits for its pods, claims and load balancers all that one apply would
// make alongside. On the way down, a controller outlives what it serves, or the cloud keeps that.
var readiness = rule{up: awaitNodes, ties: tieNeeds, down: controllersOutliveObjects}

func waitingReleases(f *facts) []*member {
	return slices.DeleteFunc(slices.Clone(f.releases), func(m *member) bool { return !m.installs() || !m.after.release.Wait })
}

func tieNeeds(f *facts, out *findings) {
	releases := waitingReleases(f)
	if len(releases) == 0 {
		return
	}
	needs, groundwork := f.indexNeeds(), groundworkOf(f)
	for _, m := range releases {
		named, serving := needs.of(m)
		followers := slices.Concat(named, serving, nodePools(f, m))
		for _, instance := range groundwork {
			inModule := !m.Address.Module.IsRoot() && instance.Address.Module.Ancestor(m.Address.Module.Depth()) == m.Address.Module
			if inModule || runsPods(f, instance, m) {
				followers = append(followers, instance)
			}
		}
		// One apply cannot make what comes after the release any sooner.
		followers = slices.DeleteFunc(lists.Distinct(followers), func(i *eval.Instance) bool { return f.dependsOn(i.Node, m.Node) || mayDestroy(i) })
		if len(followers) > 0 {
			out.ties = append(out.ties, tie{kind: splitter.ScopeReadiness, sources: []*eval.Instance{m.Instance}, followers: followers})
		}
	}
}

// groundworkOf returns the new things that wait for no release and no custom resource.
func groundworkOf(f *facts) (groundwork []*eval.Instance) {
	var operated []*config.Node
	for _, m := range f.members {
		if m.installs() && (m.after.release != nil || len(f.kindsUsed(m)) > 0) {
			operated = append(operated, m.Node)
		}
	}
	behind := map[*config.Node]bool{}
	config.Downstream(operated, func(n *config.Node) bool {
		behind[n] = true
		return true
	})
	for instance := range f.allInstances {
		if instance.Action() == planjson.Create && instance.IsPending() && !behind[instance.Node] {
			groundwork = append(groundwork, instance)
		}
	}
	return groundwork
}

// runsPods reports whether an instance is among the nodes and add-ons of a release's cluster. Of a
// type of cluster that is not known, that may be anything outside it that is made from it.
func runsPods(f *facts, instance *eval.Instance, m *member) bool {
	known, clusters := providers.For(instance.Address.Resource), f.clustersBehind(m.provider)
	madeFrom := func(cluster *eval.Instance) bool { return f.dependsOn(instance.Node, cluster.Node) }
	if known.IsNodes || known.AddOnName != "" {
		return len(clusters) == 0 || slices.ContainsFunc(clusters, madeFrom)
	}
	return len(clusters) == 0 && m.provider.isReplaced && !f.dependsOn(instance.Node, m.provider.node) &&
		!providers.TalksToCluster(instance.Address.Resource) && slices.ContainsFunc(m.provider.configuredBy, madeFrom)
}

// nodePools returns the new objects that start nodes, where the configuration has no others for a release to run on.
func nodePools(f *facts, m *member) (pools []*eval.Instance) {
	if slices.ContainsFunc(f.Config.Nodes, func(n *config.Node) bool {
		known := providers.For(n.Resource)
		return n.IsManaged() && known.IsNodes && !known.IsServerless && len(f.forecast.Instances(n)) > 0
	}) || !slices.ContainsFunc(f.clustersBehind(m.provider), isNew) {
		return nil
	}
	for _, other := range f.members {
		if other == m || !other.installs() || !isNew(other.Instance) || f.isElsewhere(other.Instance, m) {
			continue
		}
		for _, need := range f.kindsUsed(other) {
			if kubernetes.IsNodePool(need.GroupKind) && !kubernetes.KnownToSupply(m.after.release.Chart, need.GroupKind) && !slices.Contains(f.kindSuppliers(other, need, false).suppliers, m.Instance) {
				pools = append(pools, other.Instance)
			}
		}
	}
	return pools
}

// awaitNodes keeps an early release for a later stage than nodes that cannot go up with their cluster.
// Nodes take longer than a release waits.
func awaitNodes(f *facts, out *findings) {
	releases := waitingReleases(f)
	if f.Scope == splitter.Minimal || len(releases) == 0 {
		return
	}
	var blocked []*config.Node
	for _, node := range f.Config.Nodes {
		if (node.Kind == config.Resource || node.Kind == config.Call) && slices.ContainsFunc(f.forecast.Waits(node), eval.Wait.Defers) {
			blocked = append(blocked, node)
		}
	}
	if len(blocked) == 0 {
		return
	}
	late := slices.DeleteFunc(groundworkOf(f), func(i *eval.Instance) bool {
		return providers.For(i.Address.Resource).IsAddOn || !slices.ContainsFunc(blocked, func(n *config.Node) bool { return n == i.Node || f.dependsOn(i.Node, n) })
	})
	for _, m := range releases {
		nodes := inferred(late...).unless(func(i *eval.Instance) bool { return !runsPods(f, i, m) || f.dependsOn(m.Node, i.Node) })
		out.prefer(m.consumer(), nodes, splitter.Reason{Kind: splitter.BarrierOrder, Detail: "waits for its pods, which need the cluster's nodes"}, m.Instance)
	}
}

func controllersOutliveObjects(f *facts, out *findings) {
	needs := f.indexNeeds()
	for _, m := range f.members {
		if !m.installs() {
			continue
		}
		_, serving := needs.of(m)
		var parted findings
		parted.outlive(f, f.unordered(m, found{suppliers: serving, evidence: splitter.Known}), m.Instance, splitter.BarrierOrder,
			"is the controller that must clean up after that")
		for _, b := range parted.barriers {
			out.prefer(b.consumer, b.found, b.reason)
		}
	}
}
