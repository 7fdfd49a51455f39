package splitter

import (
	"maps"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// providerWaits returns the barriers by which, under Safe, all that uses a
// provider waits for a supplier that configures it.
func (g *Graph) providerWaits() []Barrier {
	type pair struct{ supplier, consumer Node }
	isSupplier, exists := map[Node]bool{}, map[pair]bool{}
	for _, barrier := range g.barriers {
		isSupplier[barrier.Supplier], exists[pair{barrier.Supplier, barrier.Consumer}] = true, true
	}
	var waits []Barrier
	for _, p := range g.providers {
		for _, supplier := range p.configuredBy {
			if isSupplier[supplier] && !exists[pair{supplier, p.node}] && len(g.nodes[p.node].dependents) > 0 {
				waits = append(waits, Barrier{Supplier: supplier, Consumer: p.node, Reason: Reason{
					Kind: BarrierProvider, Evidence: Proven, Detail: "has a configuration that waits for an earlier stage, and so does all that uses it",
				}})
			}
		}
	}
	return waits
}

// widener adds to a stage what its scope asks for.
type widener struct {
	*selection
	// harmful is what would pull in a delete or trigger that the stage cannot
	// hold a tie for, or what every plan replaces. The scope never does that.
	harmful map[Node]bool
	islands map[Node]bool
	modules map[addrs.Module]bool
	// searched holds, for each module, the nodes already searched from its blocks.
	searched map[addrs.Module]map[Node]bool
	// widened and served count the changes whose modules and needs have been taken.
	widened, served int
}

func newWidener(stage *selection) *widener {
	w := &widener{
		selection: stage, harmful: map[Node]bool{}, islands: map[Node]bool{},
		modules: map[addrs.Module]bool{}, searched: map[addrs.Module]map[Node]bool{},
	}
	w.findHarmful()
	return w
}

func (w *widener) findHarmful() {
	g := w.graph
	binding := slices.DeleteFunc(slices.Clone(g.ties), func(tie Tie) bool { return !tie.binds() })
	var unsafe []Node
	for _, tie := range binding {
		if slices.ContainsFunc(tie.Followers, w.blocked) {
			unsafe = append(unsafe, tie.Sources...)
		}
	}
	// What an earlier stage planned has had its warning.
	unsafe = slices.DeleteFunc(unsafe, func(source Node) bool { return w.blocked(source) || !w.waiting(source) || w.isEarlier(w.first[source]) })
	if unsafe = append(unsafe, w.alwaysReplaced...); len(unsafe) == 0 {
		return
	}
	sourcesOf := map[Node][]Node{}
	for _, tie := range binding {
		for _, follower := range tie.Followers {
			sourcesOf[follower] = append(sourcesOf[follower], tie.Sources...)
		}
	}
	seen, spoilt := map[Node]bool{}, map[Node]bool{}
	for ; len(unsafe) > 0; unsafe = unsafe[1:] {
		instance := unsafe[0]
		if w.harmful[instance] || w.has(instance) {
			continue
		}
		w.harmful[instance] = true
		if g.nodes[instance].ModuleGone && !spoilt[g.nodes[instance].block] {
			spoilt[g.nodes[instance].block] = true
			unsafe = append(unsafe, g.nodes[g.nodes[instance].block].instances...)
		}
		unsafe = append(unsafe, slices.DeleteFunc(slices.Clone(sourcesOf[instance]), func(n Node) bool { return !w.waiting(n) })...)
		walk(g.nodes[instance].block, g.dependentsOf, seen, func(dependent Node) bool {
			unsafe = append(unsafe, g.nodes[dependent].instances...)
			return true
		})
	}
}

// offer takes the changes of a block that the stage can apply without harm.
func (w *widener) offer(block Node, why cause) {
	for _, instance := range w.graph.nodes[block].instances {
		if w.graph.pending(instance) && !w.applied(instance) && !w.blocked(instance) && !w.harmful[instance] && w.graph.nodes[instance].Address.Module.IsKnown() {
			w.take(instance, why)
		}
	}
}

func (w *widener) widen() {
	switch w.scope {
	case Safe:
		for _, p := range w.graph.providers {
			w.takeIsland(p)
		}
		for ; w.widened < len(w.changes); w.widened++ {
			w.takeModulesBehind(w.changes[w.widened])
		}
	case Eager:
		for n := range w.graph.nodes {
			w.offer(Node(n), cause{kind: eager})
		}
	case Minimal:
	}
	for ; w.scope != Minimal && w.served < len(w.changes); w.served++ {
		w.takeNeeds(w.changes[w.served])
	}
	w.takeUnnamedModules()
}

// takeNeeds takes what a release waits for.
func (w *widener) takeNeeds(release Node) {
	for _, tie := range w.wishesOf[release] {
		for _, need := range tie.Followers {
			if tie.Kind == ScopeReadiness && w.graph.pending(need) && !w.applied(need) && !w.blocked(need) && !w.harmful[need] {
				w.follow(tie, release, need)
			}
		}
	}
}

// takeIsland takes all that is connected to what configures a provider, once
// the stage supplies that provider or uses it.
func (w *widener) takeIsland(p provider) {
	g := w.graph
	supplied := slices.ContainsFunc(p.configuredBy, func(n Node) bool { return len(w.supplies[n]) > 0 && w.has(n) && !w.applied(n) })
	if w.islands[p.node] || !supplied && !w.has(p.node) {
		return
	}
	w.islands[p.node] = true
	inside := map[Node]bool{}
	for _, other := range g.providers {
		if slices.ContainsFunc(other.configuredBy, func(n Node) bool { return slices.Contains(p.configuredBy, n) }) {
			walk(other.node, g.dependentsOf, inside, func(Node) bool { return true })
		}
	}
	// Each direction has its own seen set, so that two blocks that merely read
	// the same value are not connected by it.
	up, down := map[Node]bool{}, map[Node]bool{}
	for _, cluster := range p.configuredBy {
		why := cause{kind: added, by: cluster, addition: ScopeIsland}
		for queue := []Node{g.nodes[cluster].block}; len(queue) > 0; queue = queue[1:] {
			visit := func(n Node) bool {
				if !g.managedBlock(n) {
					return true
				}
				if !inside[n] && slices.ContainsFunc(g.nodes[n].instances, func(i Node) bool { return g.pending(i) && !w.blocked(i) }) {
					w.offer(n, why)
					queue = append(queue, n)
				}
				return false
			}
			walk(queue[0], g.dependentsOf, up, visit)
			walk(queue[0], g.dependenciesOf, down, visit)
		}
	}
}

// takeModulesBehind takes the rest of each module that a change depends on from outside.
func (w *widener) takeModulesBehind(change Node) {
	g := w.graph
	block := g.nodes[change].block
	home := g.nodes[block].address.Module
	if w.searched[home] == nil {
		w.searched[home] = map[Node]bool{}
	}
	walk(block, g.dependenciesOf, w.searched[home], func(n Node) bool {
		if !g.managedBlock(n) {
			return true
		}
		module := g.nodes[n].address.Module
		if module.Contains(home) {
			return false
		}
		for !module.Parent().Contains(home) {
			module = module.Parent()
		}
		if !w.modules[module] {
			w.modules[module] = true
			for _, other := range w.byModule[module] {
				w.offer(other, cause{kind: added, by: change, addition: ScopeModule})
			}
		}
		return false
	})
}

// takeUnnamedModules takes all of a module call whose keys are not known, when
// the stage needs part of it and none of it is blocked. The call can then be the target.
func (w *widener) takeUnnamedModules() {
	g := w.graph
	if !slices.ContainsFunc(w.changes, func(n Node) bool { return !g.nodes[n].Address.Module.IsKnown() }) {
		return
	}
	w.followTies()
	w.name()
	tried := map[addrs.Module]bool{}
	for _, root := range slices.Sorted(maps.Keys(w.named)) {
		call := g.nodes[root].Address.Module
		if call.IsKnown() {
			continue
		}
		for !call.Parent().IsKnown() {
			call = call.Parent()
		}
		if tried[call.Module()] {
			continue
		}
		tried[call.Module()] = true
		var instances []Node
		for _, block := range w.byModule[call.Module()] {
			instances = append(instances, g.nodes[block].instances...)
		}
		if slices.ContainsFunc(w.byModule[call.Module()], w.blocked) ||
			slices.ContainsFunc(instances, func(i Node) bool { return w.blocked(i) || w.harmful[i] }) {
			continue
		}
		for _, instance := range instances {
			w.take(instance, cause{kind: added, by: root, addition: ScopeModule})
		}
	}
}
