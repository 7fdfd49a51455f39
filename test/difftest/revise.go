package difftest

import "slices"

// revise turns the configuration into its second revision.
func (g *generator) revise() {
	edits := []func(){
		g.changeVariable, g.changeValue, g.changeValue, g.changeKeys, g.changeCall,
		g.replace, g.addAnywhere, g.remove, g.remove, g.changeTriggerSource, g.removeArgument, g.removeArgument,
	}
	existing := g.nodes(resource, call)
	for range 2 + g.IntN(4) {
		pick(g, edits)()
	}
	if g.chance(90) {
		g.changeSupplier()
	}
	hazards := []func(){
		g.addImport, g.addCreatesFirst, g.addSharedValue,
		func() { g.addRefusal(existing) },
		// This comes last, because a new resource that read its value would never settle.
		g.addReplacedByEveryPlan,
	}
	for _, add := range hazards {
		if g.chance(12) {
			add()
		}
	}
	for _, n := range g.nodes(resource) {
		if n.triggeredBy != nil && !g.mayHaveTrigger(n) {
			n.triggeredBy = nil
		}
	}
	// Moves come last: no expression may be generated from a stale address.
	movable := filter(g.nodes(resource, call), func(n *node) bool { return slices.Contains(existing, n) && !g.mayBeBlocked(n) })
	if len(movable) > 0 && g.chance(40) {
		g.move(pick(g, movable))
	}
}

// withOne edits one of the nodes, if there is any.
func (g *generator) withOne(nodes []*node, edit func(*node)) {
	if len(nodes) > 0 {
		edit(pick(g, nodes))
	}
}

func (g *generator) changeVariable() {
	g.withOne(g.root.ofKind(variable), func(v *node) { v.value = g.literal(v.shape, v.size) })
}

func (g *generator) changeValue() { g.withOne(g.nodes(local, output, resource, data), g.rewrite) }

func (g *generator) rewrite(n *node) {
	s := n.scope()
	s.static = n.kind == local && !n.dynamic
	n.value = g.expr(s, n.shape, n.size)
}

// changeKeys keeps the style and the size, which references to the block rely on.
func (g *generator) changeKeys() {
	repeated := filter(g.nodes(resource, data, call), func(n *node) bool {
		return n.repeat.style != single && n.repeat.style != chained
	})
	g.withOne(repeated, func(n *node) {
		s, size := g.keyScope(n), n.repeat.keys.size
		// A static each.key may have gone to a variable that must stay known.
		s.static = s.static || n.kind == call && !n.repeat.keys.dynamic
		n.repeat.keys = g.keys(s, n.repeat.style, size)
		n.repeat.keys.size = size
	})
}

func (g *generator) changeCall() {
	g.withOne(g.nodes(call), func(n *node) {
		g.setArguments(n)
		g.setDependsOn(n)
	})
}

func (g *generator) replace() { g.withOne(g.nodes(resource), markReplaced) }

func markReplaced(n *node) { n.replaceOn = expr{text: `"second"`} }

// change updates or replaces a resource.
func (g *generator) change(n *node) {
	if g.chance(70) {
		markReplaced(n)
		return
	}
	g.rewrite(n)
}

func (g *generator) changeSupplier() {
	suppliers := g.suppliers()
	g.withOne(suppliers, g.change)
	g.withOne(filter(suppliers, func(n *node) bool { return slices.Contains(g.planted, n) }), markReplaced)
}

func (g *generator) changeTriggerSource() {
	triggered := filter(g.nodes(resource), func(n *node) bool { return n.triggeredBy != nil })
	g.withOne(triggered, func(n *node) { g.change(n.triggeredBy) })
}

// addAnywhere adds calls only to the root, which no module can call back.
func (g *generator) addAnywhere() {
	m := pick(g, append(g.modules(), g.root))
	k := resource
	if m == g.root {
		k = pick(g, []kind{resource, resource, data, call})
	}
	first := len(m.ofKind(variable))
	g.addBlock(m, first+g.IntN(len(m.nodes)-first+1), k, maxHeight-1)
}

// remove takes out a block, and with it all that refers to it. Outputs stay for
// their callers, and get another value.
func (g *generator) remove() {
	g.withOne(g.nodes(resource, data, call), func(n *node) {
		m, gone := n.module, []*node{n}
		var outputs []*node
		for _, later := range m.nodes {
			switch {
			case !slices.ContainsFunc(later.refs(), func(ref *node) bool { return slices.Contains(gone, ref) }):
			case later.kind == output:
				outputs = append(outputs, later)
			default:
				gone = append(gone, later)
			}
		}
		if len(gone) > 3 {
			return
		}
		m.nodes = filter(m.nodes, func(kept *node) bool { return !slices.Contains(gone, kept) })
		if n.kind == resource && g.chance(30) {
			m.removals = append(m.removals, block("removed", "from = "+n.address(), pick(g, []string{"", nested("lifecycle", "destroy = false")})))
		}
		for _, o := range outputs {
			g.rewrite(o)
		}
	})
}

const renamed = "_renamed"

// move renames a block, or gives a single resource a count or a for_each.
func (g *generator) move(n *node) {
	m, old := n.module, n.address()
	isTrigger := slices.ContainsFunc(m.nodes, func(other *node) bool { return other.triggeredBy == n })
	switch {
	case n.kind == call || n.repeat.style != single || isTrigger || n.typ == localFile || g.chance(50):
		m.renames = append(m.renames, move{old, old + renamed})
		n.name += renamed
		m.moves = append(m.moves, move{old, n.address()})
	case g.chance(50):
		// Terraform makes this move with no moved block.
		n.repeat = repetition{counted, expr{text: "1"}}
		m.renames = append(m.renames, move{old + ".", old + "[0]."})
	default:
		n.repeat = repetition{keyed, expr{text: `toset(["a", "b"])`}}
		m.renames = append(m.renames, move{old + ".", old + `["a"].`})
		m.moves = append(m.moves, move{old, old + `["a"]`})
	}
}
