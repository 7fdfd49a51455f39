package difftest

import "slices"

// Hazards are what staging can get wrong although every plan and apply succeeds,
// and what one apply refuses.

// addSideEffects gives a resource what runs along with its changes.
func (g *generator) addSideEffects(n *node) {
	n.provisions, n.acts = g.chance(10), g.chance(3)
	if n.acts {
		n.actionInput = g.expr(scope{nodes: n.earlier()}, str, 1)
	}
	if g.chance(8) {
		n.precondition = combine(`%s != "never"`, 1, g.referring(n.scope()))
	}
	n.postcondition = g.chance(4)
}

// referring returns a string that refers to something, as a condition must.
func (g *generator) referring(s scope) expr {
	if e, ok := g.reference(s, str); ok {
		return e
	}
	return expr{text: "path.module"}
}

// addTriggers adds replace_triggered_by. In most seeds every first plan sees
// both ends: a triggered resource behind its own source's barrier is refused.
func (g *generator) addTriggers() {
	for _, n := range g.nodes(resource) {
		g.addTrigger(n, 45)
	}
}

func (g *generator) addTrigger(n *node, percent int) {
	sources := filter(n.earlier(), func(e *node) bool { return e.kind == resource && e.repeat.style == single && g.mayHaveTrigger(e) })
	if len(sources) == 0 || !g.chance(percent) || !g.mayHaveTrigger(n) {
		return
	}
	n.triggeredBy, n.triggerAttribute = pick(g, sources), pick(g, []string{"", "", ".id"})
	if n.triggeredBy.typ == terraformData && g.chance(25) {
		n.triggerAttribute = ".output"
	}
}

func (g *generator) mayHaveTrigger(n *node) bool {
	return g.triggersBehindBarriers || !g.mayBeBlocked(n)
}

// removeArgument takes an optional argument, or a key of a map, from a resource.
func (g *generator) removeArgument() {
	g.withOne(filter(g.nodes(resource), func(n *node) bool { return n.hasOption || n.replaceOn.text != "" }), func(n *node) {
		if !n.hasOption {
			n.replaceOn = expr{}
		}
		n.hasOption = false
	})
}

// appendResource adds a terraform_data to the end of the root module.
func (g *generator) appendResource() *node {
	n := g.insert(g.root, len(g.root.nodes), resource)
	n.value = g.expr(n.scope(), str, 1)
	return n
}

func (g *generator) addImport() {
	n := g.appendResource()
	n.imported = true
	g.addTrigger(n, 50)
}

// addCreatesFirst adds a dependent that passes create_before_destroy on to a replacement.
func (g *generator) addCreatesFirst() {
	g.withOne(filter(g.root.ofKind(resource), func(n *node) bool { return slices.Contains(g.planted, n) }), func(used *node) {
		n := g.insert(g.root, len(g.root.nodes), resource)
		n.value, n.createsFirst = pick(g, used.views(str)), !slices.Contains(g.rewired, n.name)
		markReplaced(used)
	})
}

// addReplacedByEveryPlan puts such a resource before another, which only depends
// on it. No data source may come behind it: that would be deferred for ever.
func (g *generator) addReplacedByEveryPlan() {
	read := g.upstream(g.nodes(data)...)
	g.withOne(filter(g.root.ofKind(resource), func(n *node) bool { return !read[n] }), func(dependent *node) {
		n := g.insert(g.root, slices.Index(g.root.nodes, dependent), resource)
		n.value, n.replaceOn, n.provisions = g.literal(str, 1), expr{text: "uuid()"}, true
		dependent.dependsOn = append(dependent.dependsOn, n)
	})
}

// addRefusal adds what may make one apply refuse the revision, behind a barrier if it can.
func (g *generator) addRefusal(existing []*node) {
	candidates := filter(g.nodes(resource), func(n *node) bool { return slices.Contains(existing, n) })
	if blocked := filter(candidates, g.mayBeBlocked); len(blocked) > 0 {
		candidates = blocked
	}
	g.withOne(candidates, func(n *node) {
		switch roll := g.IntN(10); {
		case roll < 6:
			if n.protected = true; g.chance(50) {
				markReplaced(n)
			}
		case roll < 9 || n.module != g.root:
			// The single apply would know from its pins what no real plan can: whether a condition on unknown keys holds.
			known := filter(n.earlier(), func(e *node) bool { return !g.mayBeBlocked(e) || e.kind == variable && !e.dynamic })
			n.precondition = combine(`%s == "never"`, 1, g.referring(scope{nodes: known}))
		default:
			keyed := g.appendResource()
			keyed.repeat, keyed.dependsOn = repetition{maybeKeyed, expr{text: "toset([var.secret])"}}, []*node{n}
		}
	})
}
