package barrier

import (
	"slices"

	"tfsplit/internal/kube"
	"tfsplit/splitter"
)

// readinessTies keeps a release that waits for a LoadBalancer Service from
// going before the address pools that give the Service its address.
func (b *builder) readinessTies() {
	pools := slices.DeleteFunc(slices.Clone(b.members), func(m *member) bool {
		return !m.installs() || !isNew(m.Instance) || !slices.ContainsFunc(b.made(m), func(o kube.Object) bool { return kube.IsAddressPool(o.GroupKind) })
	})
	if len(pools) == 0 {
		return
	}
	for _, m := range b.releases {
		if !m.installs() || !m.after.release.Wait || !slices.ContainsFunc(b.made(m), func(o kube.Object) bool { return o.LoadBalancer }) {
			continue
		}
		tie := splitter.Tie{Kind: splitter.ScopeReadiness, Sources: []splitter.Node{b.instances[m.Instance]}}
		for _, pool := range pools {
			if pool != m && !b.isElsewhere(pool.Instance, m) {
				tie.Followers = append(tie.Followers, b.instances[pool.Instance])
			}
		}
		b.graph.AddTie(tie)
	}
}
