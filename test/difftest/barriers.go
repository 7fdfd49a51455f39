package difftest

import "strings"

// Random expressions alone seldom chain two barriers, so some are planted.

// plantedKeys are repetitions that are unknown while their first part is. The
// second part is any string.
var plantedKeys = []struct {
	style  style
	size   int
	format string
}{
	{keyed, 1, `toset([%[1]s])%.0[2]s`},
	{keyed, 2, `toset([%s, %s])`},
	{keyed, 1, `{ (%s) = %s }`},
	{keyed, 1, `zipmap([%s], [%s])`},
	{keyed, 2, `merge({ a = %[2]s }, { for s in [%[1]s] : s => s })`},
	{keyed, 2, `toset(formatlist("%%s-%%s", %s, ["a", %s]))`},
	{counted, 2, `length(distinct([%s, %s]))`},
	{maybeCounted, 1, `%s != %s ? 1 : 0`},
}

// addBarrier appends a resource whose keys need the supplier's id, and returns it.
func (g *generator) addBarrier(supplier *node) *node {
	m := supplier.module
	g.planted = append(g.planted, supplier)
	id := pick(g, filter(supplier.views(str), func(e expr) bool {
		return strings.Contains(e.text, ".id") && !strings.Contains(e.text, `["b"]`)
	}))
	if g.chance(25) {
		id = g.throughLocal(m, id)
	}
	if m == g.root && g.chance(25) {
		id = g.throughModule(m, id)
	}
	n := g.insert(m, len(m.nodes), resource)
	keys := pick(g, plantedKeys)
	n.repeat = repetition{keys.style, combine(keys.format, keys.size, id, g.expr(g.keyScope(n), str, 1))}
	g.setValue(n)
	return n
}

func (g *generator) throughLocal(m *module, id expr) expr {
	n := g.insert(m, len(m.nodes), local)
	n.value, n.dynamic = combine(`"${%s}-l"`, 1, id), true
	return n.views(str)[0]
}

// throughModule passes the id to a new module, where a resource takes it as its input.
func (g *generator) throughModule(m *module, id expr) expr {
	inner := g.newModule()
	inner.flat = true
	v := g.insert(inner, 0, variable)
	v.value, v.dynamic = g.literal(str, 1), true
	holder := g.insert(inner, 1, resource)
	holder.value = v.views(str)[0]
	g.addBlock(inner, 2, resource, 0)
	g.insert(inner, 3, output).value = pick(g, holder.views(str)[:2])
	g.sources = append(g.sources, inner)

	n := g.insert(m, len(m.nodes), call)
	n.source, n.arguments = inner, map[*node]expr{v: id}
	n.repeat = g.repetition(g.keyScope(n), pick(g, []style{single, counted, keyed, keyedWithA}), 2)
	return n.views(str)[0]
}

func (g *generator) addUnnameableBarrier() {
	overID := func(m *module, k kind) *node {
		supplier := g.insert(m, len(m.nodes), resource)
		supplier.value = g.literal(str, 1)
		consumer := g.insert(m, len(m.nodes), k)
		consumer.repeat = repetition{keyed, expr{"toset([" + supplier.address() + ".id])", 1, true, []*node{supplier}}}
		return consumer
	}
	inner := g.newModule()
	overID(inner, resource).value = g.literal(str, 1)
	overID(g.root, call).source = inner
}
