package difftest

import "slices"

// upstream returns the given nodes and all that they may depend on. It errs on
// the side of more: a node depends on every call of its module with all its
// arguments, and a reference to a call on everything inside it.
func (g *generator) upstream(start ...*node) map[*node]bool {
	seen := map[*node]bool{}
	var visit, refer func(n *node)
	refer = func(n *node) {
		visit(n)
		if n.kind == call {
			for _, inner := range n.source.nodes {
				refer(inner)
			}
		}
	}
	visit = func(n *node) {
		if seen[n] {
			return
		}
		seen[n] = true
		for _, ref := range n.refs() {
			refer(ref)
		}
		for _, caller := range g.nodes(call) {
			if caller.source == n.module {
				visit(caller)
			}
		}
	}
	for _, n := range start {
		refer(n)
	}
	return seen
}

// mayBeBlocked reports whether a first plan could fail on n or skip it.
func (g *generator) mayBeBlocked(n *node) bool {
	for dependency := range g.upstream(n) {
		if dependency.repeat.keys.dynamic {
			return true
		}
	}
	return false
}

// suppliers returns the resources that may reach some count or for_each.
func (g *generator) suppliers() []*node {
	var keys []*node
	for _, n := range g.nodes(resource, data, call) {
		keys = append(keys, n.repeat.keys.refs...)
	}
	reach := g.upstream(keys...)
	return filter(g.nodes(resource), func(n *node) bool { return reach[n] })
}

type edge struct{ dependent, dependency *node }

// wiring returns the references upstream of each resource with create_before_destroy.
func (g *generator) wiring() map[*node]map[edge]bool {
	all := map[*node]map[edge]bool{}
	for _, n := range filter(g.nodes(resource), func(n *node) bool { return n.createsFirst }) {
		all[n] = map[edge]bool{}
		for dependent := range g.upstream(n) {
			for _, dependency := range append(dependent.refs(), dependent) {
				all[n][edge{dependent, dependency}] = true
			}
		}
	}
	return all
}

func holdsFile(wiring map[edge]bool) bool {
	for e := range wiring {
		if e.dependency.typ == localFile {
			return true
		}
	}
	return false
}

// modules returns the root and all that it calls, each once.
func (g *generator) modules() []*module {
	found := []*module{g.root}
	for i := 0; i < len(found); i++ {
		for _, n := range found[i].nodes {
			if n.kind == call && !slices.Contains(found, n.source) {
				found = append(found, n.source)
			}
		}
	}
	return found
}

func (g *generator) nodes(kinds ...kind) []*node {
	var found []*node
	for _, m := range g.modules() {
		found = append(found, m.ofKind(kinds...)...)
	}
	return found
}
