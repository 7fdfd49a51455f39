package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// The engine applies less than it plans. A targeted plan holds every instance
// of each block that a target depends on, but its apply walks a graph of
// instances, and leaves out in silence:
//
//   - the siblings of an instance that is referred to by a literal key;
//   - on OpenTofu and before Terraform 1.10, all that lies behind a target that is unchanged
//     or deleted, and a block's instances in other instances of the dependent's own module;
//   - the delete of what has create_before_destroy.
//
// So a target implies another only along the edges that the engine is known to follow.

// name decides which instances need a target of their own, and which the stage is sure to apply.
func (s *selection) name() {
	g := s.graph
	// A supplier that is left behind fails the next plan, which does no harm.
	// A follower that is left behind does, so it does not rely on a forecast.
	var likelyFrom, certainFrom []place
	for _, root := range s.roots {
		node := &g.nodes[root]
		own := place{node: node.block, module: node.Address.Module}
		changes := (node.Action == Create || node.Action == Update || node.Action == Replace) && !s.applied(root)
		if g.nodes[node.block].appliesDependencies {
			likelyFrom = append(likelyFrom, place{node: node.block, all: true})
		} else if changes {
			likelyFrom = append(likelyFrom, own)
		}
		isKnown := !node.Forecast || node.Action == Create && !node.Address.Key.IsUnknown() && node.Address.Module.IsKnown()
		if changes && isKnown && len(s.follows) > 0 {
			certainFrom = append(certainFrom, own)
		}
	}
	likely, certain := s.appliedBehind(likelyFrom), s.appliedBehind(certainFrom)
	s.named = map[Node]bool{}
	var blocks []Node
	for _, root := range s.roots {
		_, follows := s.follows[root]
		implied := likely[root] && (certain[root] || !follows) || (!g.pending(root) || s.applied(root)) && s.pulls(g.nodes[root].block)
		if !implied || s.number == 1 && !g.nodes[root].MovedFrom.IsZero() {
			s.named[root], blocks = true, append(blocks, g.nodes[root].block)
			if follows && (s.pulls(g.nodes[root].block) || s.planned[root].kind == gone) {
				s.planned[root] = s.follows[root]
			} else if s.taken[root].addition == TieOutput {
				s.planned[root] = s.taken[root]
			}
		}
	}
	s.sure = likely
	s.leaveNewModules(blocks)
	// A block that any target names is planned only in the instances that
	// targets name, even when another target depends on all of it. So a pulled
	// block is named not at all, or else in all that the state cannot stand in for.
	full := map[Node]bool{}
	for _, block := range append(blocks, s.origins...) {
		if s.pulls(block) && !full[block] {
			full[block] = true
			for _, instance := range g.nodes[block].instances {
				if !s.has(instance) {
					continue
				}
				if !g.managedBlock(block) || g.pending(instance) && !s.applied(instance) || g.nodes[instance].EveryPlan != NoOp {
					s.named[instance] = true
				}
			}
		}
	}
	for instance := range s.named {
		s.sure[instance] = true
	}
}

// place is a node in one module instance, or in all of them.
type place struct {
	node   Node
	module addrs.ModuleInstance
	all    bool
}

// appliedBehind returns the instances that the engine applies because one of these places depends on them.
func (s *selection) appliedBehind(targets []place) map[Node]bool {
	g := s.graph
	applied, visited, taken := map[Node]bool{}, map[place]bool{}, map[place]bool{}
	var visit func(place)
	visit = func(from place) {
		if visited[from] {
			return
		}
		visited[from] = true
		dependent := &g.nodes[from.node]
		for _, dependency := range dependent.dependencies {
			if s.isSettled(dependency) {
				continue
			}
			to := place{node: dependency, all: true}
			if !from.all && g.nodes[dependency].kind == blockNode && g.nodes[dependency].address.Module == dependent.address.Module {
				to = place{node: dependency, module: from.module}
			}
			visit(to)
			keys, keyed := g.keys[[2]Node{from.node, dependency}]
			keyed = keyed && !slices.ContainsFunc(keys, func(key addrs.Key) bool { return g.lacks(dependency, key) })
			if taken[to] {
				continue
			}
			taken[to] = !keyed
			instances := g.nodes[dependency].instances
			if !to.all {
				instances = s.instancesIn(dependency, to.module)
			}
			for _, n := range instances {
				instance := &g.nodes[n].Instance
				endsInDelete := instance.Action == Delete || instance.Action == Forget || instance.CreatesFirst && s.mustFinish[n]
				if !endsInDelete && (!keyed || slices.Contains(keys, instance.Address.Key)) {
					applied[n] = true
				}
			}
		}
	}
	for _, target := range targets {
		visit(target)
	}
	return applied
}

// lacks reports whether a block is sure to have no instance of a key. The
// engine takes a reference to one, as in try, for a reference to the whole block.
func (g *Graph) lacks(block Node, key addrs.Key) bool {
	return !slices.ContainsFunc(g.nodes[block].instances, func(n Node) bool {
		return g.nodes[n].Address.Key == key || g.nodes[n].Address.Key.IsUnknown()
	})
}

func (s *Schedule) instancesIn(block Node, module addrs.ModuleInstance) []Node {
	if s.byInstance[block] == nil {
		s.byInstance[block] = map[addrs.ModuleInstance][]Node{}
		for _, n := range s.graph.nodes[block].instances {
			in := s.graph.nodes[n].Address.Module
			s.byInstance[block][in] = append(s.byInstance[block][in], n)
		}
	}
	return s.byInstance[block][module]
}

// leaveNewModules takes the new module instances that nothing needs out of a minimal stage.
// A dependency brings a block in every instance of its module, but the engine
// plans a block that targets name only where they name it.
func (s *selection) leaveNewModules(named []Node) {
	if s.scope != Minimal {
		return
	}
	g := s.graph
	blocks := s.readOnlyBeside(named)
	needed := map[addrs.ModuleInstance]bool{}
	for _, root := range s.roots {
		needed[g.nodes[root].Address.Module] = true
	}
	for block := range blocks {
		for _, n := range g.nodes[block].instances {
			if g.nodes[n].Action != Create || s.applied(n) || len(s.tiesOf[n]) > 0 {
				needed[g.nodes[n].Address.Module] = true
			}
		}
	}
	isLeft := func(n Node) bool {
		return g.nodes[n].kind == instanceNode && blocks[g.nodes[n].block] && !needed[g.nodes[n].Address.Module]
	}
	for _, n := range s.order {
		if isLeft(n) {
			delete(s.planned, n)
			delete(s.sure, n)
		}
	}
	s.order, s.changes = slices.DeleteFunc(s.order, isLeft), slices.DeleteFunc(s.changes, isLeft)
}

// readOnlyBeside returns those of the named blocks that only others of them read, each in its own
// module instance. A value, a count or a for_each is evaluated in every instance of its module.
func (s *selection) readOnlyBeside(named []Node) map[Node]bool {
	g := s.graph
	blocks := map[Node]bool{}
	for _, block := range named {
		blocks[block] = true
	}
	var exclude func(block Node)
	exclude = func(block Node) {
		if blocks[block] {
			delete(blocks, block)
			for _, dependency := range g.nodes[block].dependencies {
				exclude(dependency)
			}
		}
	}
	for block := range blocks {
		node := &g.nodes[block]
		isElsewhere := func(dependent Node) bool {
			return s.has(dependent) && (!blocks[dependent] || g.nodes[dependent].address.Module != node.address.Module)
		}
		inUnknownModule := func(n Node) bool { return !g.nodes[n].Address.Module.IsKnown() }
		if node.address.Module == (addrs.Module{}) || node.givesKeys || slices.Contains(s.origins, block) ||
			slices.ContainsFunc(node.dependents, isElsewhere) || slices.ContainsFunc(node.instances, inUnknownModule) {
			exclude(block)
		}
	}
	return blocks
}
