package splitter

import (
	"maps"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// providerBarriers returns the barriers that the Safe scope adds. If an instance that
// configures a provider is a supplier anyway, then everything that uses the provider
// is planned after that instance is applied.
func (g *Graph) providerBarriers() []Barrier {
	type pair struct{ supplier, consumer Node }

	isSupplier := map[Node]bool{}
	hasBarrier := map[pair]bool{}
	for _, barrier := range g.barriers {
		isSupplier[barrier.Supplier] = true
		hasBarrier[pair{supplier: barrier.Supplier, consumer: barrier.Consumer}] = true
	}

	reason := Reason{
		Kind:     BarrierProvider,
		Evidence: Proven,
		Detail:   "is configured from a resource in an earlier stage, so its own resources are planned later",
	}

	var barriers []Barrier
	for _, provider := range g.providers {
		if len(g.nodes[provider.node].dependents) == 0 {
			continue
		}

		for _, instance := range provider.configuredBy {
			if isSupplier[instance] && !hasBarrier[pair{supplier: instance, consumer: provider.node}] {
				barriers = append(barriers, Barrier{Supplier: instance, Consumer: provider.node, Reason: reason})
			}
		}
	}

	return barriers
}

// widener adds to a stage what the scope asks for, beyond barriers and required ties.
// It keeps its progress between calls of widen.
type widener struct {
	*selection

	// harmful holds the instances that the scope must not add. See findHarmful.
	harmful map[Node]bool

	completedProviders map[Node]bool
	completedModules   map[addrs.Module]bool
	// searchedFrom holds, for each module, the dependencies of its blocks that
	// completeModulesUsedBy has already visited.
	searchedFrom map[addrs.Module]map[Node]bool

	// These count the elements of changes that each rule has seen.
	changesWithModulesCompleted int
	changesWithReadinessAdded   int
	// keptWithDependentAdded counts the elements of kept in the same way.
	keptWithDependentAdded int
}

func newWidener(stage *selection) *widener {
	return &widener{
		selection:          stage,
		harmful:            stage.findHarmful(),
		completedProviders: map[Node]bool{},
		completedModules:   map[addrs.Module]bool{},
		searchedFrom:       map[addrs.Module]map[Node]bool{},
	}
}

// widen applies each rule of the scope once.
func (w *widener) widen() {
	switch w.scope {
	case Safe:
		for _, provider := range w.graph.providers {
			w.completeServers(provider)
		}
		w.completeModules()
		w.addReadinessDependencies()

	case Eager:
		for i := range w.graph.nodes {
			w.addBlock(Node(i), inclusion{kind: byEagerScope})
		}
		w.addReadinessDependencies()

	case Minimal:
		// This scope has no rules of its own.
	}

	w.completeModulesWithUnknownKeys()
}

// findHarmful returns the instances that are outside the stage, and that would do
// harm if a scope added them. There are two kinds of harm: breaking a required tie,
// and replacing once more an instance that every plan replaces. An instance is also
// harmful if adding it would bring a harmful one into the stage.
func (s *selection) findHarmful() map[Node]bool {
	g := s.graph

	queue := append(s.sourcesOfBlockedTies(), s.alwaysReplaced...)
	if len(queue) == 0 {
		return nil
	}

	sourcesByTied := g.sourcesOfRequiredTies()
	harmful := map[Node]bool{}
	queuedBlocks := map[Node]bool{}
	seenDependents := map[Node]bool{}

	for len(queue) > 0 {
		instance := queue[0]
		queue = queue[1:]

		if harmful[instance] || s.plans(instance) {
			continue
		}
		harmful[instance] = true

		// Any target in a block plans its instances in removed modules.
		block := g.nodes[instance].block
		if g.nodes[instance].ModuleGone && !queuedBlocks[block] {
			queuedBlocks[block] = true
			queue = append(queue, g.nodes[block].instances...)
		}

		for _, source := range sourcesByTied[instance] {
			if s.isLeftForLater(source) {
				queue = append(queue, source)
			}
		}

		walk(block, g.dependentsOf, seenDependents, func(dependent Node) bool {
			queue = append(queue, g.nodes[dependent].instances...)
			return true
		})
	}

	return harmful
}

// sourcesOfBlockedTies returns the instances that the stage could add, but that have
// a required tie to an instance that it cannot plan.
func (s *selection) sourcesOfBlockedTies() []Node {
	var sources []Node
	for _, tie := range s.graph.ties {
		if !tie.isRequired() || !slices.ContainsFunc(tie.Dependents, s.isBlocked) {
			continue
		}

		for _, source := range tie.Sources {
			// If an earlier stage planned the source, it has reported the broken tie.
			if !s.isBlocked(source) && s.isLeftForLater(source) && !s.wasPlanned(source) {
				sources = append(sources, source)
			}
		}
	}

	return sources
}

// sourcesOfRequiredTies lists, for each instance, the sources whose ties ask for it.
func (g *Graph) sourcesOfRequiredTies() map[Node][]Node {
	sources := map[Node][]Node{}
	for _, tie := range g.ties {
		if !tie.isRequired() {
			continue
		}

		for _, tied := range tie.Dependents {
			sources[tied] = append(sources[tied], tie.Sources...)
		}
	}

	return sources
}

// canAdd reports whether an instance has a change that the stage can apply without harm.
func (w *widener) canAdd(instance Node) bool {
	return w.isPending(instance) && !w.isBlocked(instance) && !w.harmful[instance]
}

// addBlock adds the changes of a block that the stage can apply without harm, and
// for which a target can be written.
func (w *widener) addBlock(block Node, why inclusion) {
	for _, instance := range w.graph.nodes[block].instances {
		if w.canAdd(instance) && !w.graph.isInUnknownModule(instance) {
			w.require(instance, why)
		}
	}
}

// addReadinessDependencies adds what the stage's Helm releases need in order to
// become ready, such as a storage class.
func (w *widener) addReadinessDependencies() {
	for w.changesWithReadinessAdded < len(w.changes) {
		release := w.changes[w.changesWithReadinessAdded]
		w.changesWithReadinessAdded++

		for _, tie := range w.optionalTies[release] {
			if tie.Kind != ScopeReadiness {
				continue
			}

			for _, needed := range tie.Dependents {
				if w.canAdd(needed) {
					w.requireForTie(tie.Kind, release, needed)
				}
			}
		}
	}
}

// completeServers adds what a provider's cluster or server needs in order to work,
// once the stage applies it as a supplier or uses the provider. A cluster is of little
// use without its node groups, which it does not depend on.
func (w *widener) completeServers(provider provider) {
	if w.completedProviders[provider.node] {
		return
	}

	suppliesProvider := slices.ContainsFunc(provider.configuredBy, func(instance Node) bool {
		return w.isSupplier(instance) && w.plans(instance) && !w.wasApplied(instance)
	})
	if !suppliesProvider && !w.plans(provider.node) {
		return
	}
	w.completedProviders[provider.node] = true

	for _, server := range provider.servers {
		for _, block := range server.Needs {
			w.addBlock(block, addedBy(server.Instance, ScopeConnected))
		}
	}
}

// completeModules adds the rest of each module that a change of the stage depends on
// from outside. A resource that refers to module.network's subnet usually needs the
// module's routes as well, although it has no reference to them.
func (w *widener) completeModules() {
	for w.changesWithModulesCompleted < len(w.changes) {
		change := w.changes[w.changesWithModulesCompleted]
		w.changesWithModulesCompleted++

		w.completeModulesUsedBy(change)
	}
}

func (w *widener) completeModulesUsedBy(change Node) {
	g := w.graph

	block := g.nodes[change].block
	home := g.nodes[block].blockAddress.Module
	if w.searchedFrom[home] == nil {
		w.searchedFrom[home] = map[Node]bool{}
	}

	walk(block, g.dependenciesOf, w.searchedFrom[home], func(dependency Node) bool {
		if !g.isManagedBlock(dependency) {
			return true
		}

		module := g.nodes[dependency].blockAddress.Module
		if module.Contains(home) {
			return false
		}

		// Use the outermost module that contains the dependency and not the change.
		for !module.Parent().Contains(home) {
			module = module.Parent()
		}

		if !w.completedModules[module] {
			w.completedModules[module] = true
			for _, other := range w.blocksByModule[module] {
				w.addBlock(other, addedBy(change, ScopeModule))
			}
		}
		return false
	})
}

// completeModulesWithUnknownKeys applies in every scope. No target can be written for
// module.site[*].aws_route53_zone.this, but module.site is a valid target. So if the
// stage needs part of such a module call, and can apply all of it, it does.
func (w *widener) completeModulesWithUnknownKeys() {
	g := w.graph
	if !slices.ContainsFunc(w.changes, g.isInUnknownModule) {
		return
	}

	// Only an instance that needs a target of its own matters.
	w.followTies()
	w.chooseTargetedInstances()

	tried := map[addrs.Module]bool{}
	for _, instance := range slices.Sorted(maps.Keys(w.targeted)) {
		if !g.isInUnknownModule(instance) {
			continue
		}

		outermost := g.nodes[instance].Address.Module
		for !outermost.Parent().IsKnown() {
			outermost = outermost.Parent()
		}

		module := outermost.Module()
		if !tried[module] {
			tried[module] = true
			w.addWholeModule(module, addedBy(instance, ScopeModule))
		}
	}
}

// addWholeModule adds every instance in a module, or nothing if any part of the
// module is blocked or harmful.
func (w *widener) addWholeModule(module addrs.Module, why inclusion) {
	var instances []Node
	for _, block := range w.blocksByModule[module] {
		if w.isBlocked(block) {
			return
		}
		instances = append(instances, w.graph.nodes[block].instances...)
	}

	for _, instance := range instances {
		if w.isBlocked(instance) || w.harmful[instance] {
			return
		}
	}

	for _, instance := range instances {
		w.require(instance, why)
	}
}
