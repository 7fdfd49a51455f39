package difftest

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
)

// Files is a root module: contents by slash-separated path.
type Files map[string]string

// Generate returns the two revisions of a seed. They depend on nothing else.
func Generate(seed uint64) [2]Files {
	// Terraform can find a cycle in a plain plan where the dependencies of a
	// resource with create_before_destroy are not those in the state, and a
	// local_file that inherits the setting deletes the file that it has just
	// written. A dry run finds such resources, which then go without the setting.
	g := newGenerator(seed, nil)
	before := g.wiring()
	g.revise()
	after := g.wiring()
	var rewired []string
	for _, wiring := range []map[*node]map[edge]bool{before, after} {
		for n := range wiring {
			if before[n] != nil && !maps.Equal(before[n], after[n]) || holdsFile(wiring[n]) {
				rewired = append(rewired, n.firstName())
			}
		}
	}

	g = newGenerator(seed, rewired)
	first := g.print()
	g.revise()
	return [2]Files{first, g.print()}
}

// newGenerator builds the first revision.
func newGenerator(seed uint64, rewired []string) *generator {
	g := &generator{Rand: rand.New(rand.NewPCG(seed, 0)), root: &module{}, rewired: rewired}
	g.triggersBehindBarriers = g.chance(12)
	g.fill(g.root, 4+g.IntN(5), pick(g, []int{0, 1, 1, 1, 1, 1, 2, 2, 2, 3}), maxHeight)
	if onlyApplyFinishes(seed) {
		g.addUnnameableBarrier()
	}
	g.addTriggers()
	return g
}

// onlyApplyFinishes reports whether the seed has a barrier inside module
// instances whose keys are unknown, which no target written beforehand can name.
func onlyApplyFinishes(seed uint64) bool { return seed%333 == 0 }

// maxHeight is how deep modules nest below the root.
const maxHeight = 3

type generator struct {
	*rand.Rand
	root *module
	// sources are the finished modules, which may be called again.
	sources []*module
	// planted are the resources whose ids were led to a count or for_each on purpose.
	planted []*node
	// rewired names the resources that must not have create_before_destroy.
	rewired []string
	// triggersBehindBarriers allows replace_triggered_by behind a barrier.
	triggersBehindBarriers bool
	names                  int
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func pick[T any](g *generator, from []T) T { return from[g.IntN(len(from))] }

// insert puts a new node at an index of the module.
func (g *generator) insert(m *module, at int, k kind) *node {
	g.names++
	n := &node{kind: k, name: fmt.Sprintf("%c%d", "vlordm"[k], g.names), module: m, size: 1}
	if k == resource {
		n.typ = terraformData
	}
	m.nodes = slices.Insert(m.nodes, at, n)
	return n
}

func (g *generator) shape() shape { return pick(g, []shape{str, str, str, list, list, dict, record}) }

// fill gives a module its variables, the given number of random blocks, a
// chain of barriers among them, and its outputs. The modules that it calls are
// at most height deep.
func (g *generator) fill(m *module, blocks, barriers, height int) {
	for range 1 + g.IntN(3) {
		v := g.insert(m, len(m.nodes), variable)
		v.shape, v.size = g.shape(), 2
		if g.chance(15) {
			v.shape = boolean
		}
		if v.shape == str || v.shape == boolean {
			v.size = 1
		}
		v.value = g.literal(v.shape, v.size)
		v.dynamic = m != g.root && g.chance(70)
		v.setInTfvars = m == g.root && g.chance(30)
	}
	supplier := g.addBlock(m, len(m.nodes), resource, height)
	for blocks--; blocks+barriers > 0; {
		if g.IntN(blocks+barriers) < barriers {
			supplier = g.addBarrier(supplier)
			barriers--
			continue
		}
		blocks--
		k := pick(g, []kind{resource, resource, resource, resource, resource, local, local, data, call, call})
		if k == call && (height == 0 || len(m.ofKind(call)) >= height) {
			k = resource
		}
		g.addBlock(m, len(m.nodes), k, height)
	}
	for range 1 + g.IntN(2) {
		g.addBlock(m, len(m.nodes), output, height)
	}
}

func (g *generator) addBlock(m *module, at int, k kind, height int) *node {
	n := g.insert(m, at, k)
	if k == call {
		n.source = g.source(m, height)
		m.height = max(m.height, n.source.height+1)
	}
	if k >= resource {
		styles := []style{single, single, single, single, single, single, counted, maybeCounted, keyed, keyed, keyed, keyedWithA, maybeKeyed, chained}
		size := maxSize
		if k == call {
			size = 2
		}
		n.repeat = g.repetition(g.keyScope(n), pick(g, styles), size)
		g.setDependsOn(n)
	}
	g.setValue(n)
	return n
}

func (g *generator) setValue(n *node) {
	if n.kind == call {
		g.setArguments(n)
		return
	}
	if n.kind == resource {
		n.typ = g.resourceType(n.module)
	}
	if n.kind != resource || n.typ == terraformData {
		n.shape = g.shape()
	}
	n.value = g.expr(n.scope(), n.shape, maxSize)
	n.size, n.dynamic = n.value.size, n.value.dynamic
	if n.kind == resource {
		n.createsFirst = g.chance(15) && !slices.Contains(g.rewired, n.name)
		n.ignoresInput = g.chance(8) && n.typ == terraformData
		n.hasOption = g.chance(60) && n.typ.option != ""
		// The content of a file is read back whole, and would be sensitive.
		n.holdsSecret = g.chance(30) && n.module == g.root && n.typ != localFile
		n.overridden = g.chance(6)
		g.addSideEffects(n)
		if g.chance(25) {
			n.replaceOn = g.expr(n.scope(), str, 1)
		}
	}
}

// source returns a module for parent to call, new or called before.
func (g *generator) source(parent *module, height int) *module {
	fitting := filter(g.sources, func(m *module) bool { return m.height <= height && (m.flat || !parent.flat) })
	if len(fitting) > 0 && g.chance(50) {
		return pick(g, fitting)
	}
	m := g.newModule()
	m.flat = parent.flat || g.chance(45)
	barriers := 0
	if !m.flat && g.chance(60) {
		barriers = 1
	}
	g.fill(m, 1+g.IntN(3), barriers, height-1)
	g.sources = append(g.sources, m)
	return m
}

func (g *generator) newModule() *module {
	g.names++
	return &module{dir: fmt.Sprintf("s%d", g.names), height: 1}
}

func (n *node) scope() scope { return scope{nodes: n.earlier(), own: n.repeat.own()} }

// keyScope is what the count or for_each of n may use.
func (g *generator) keyScope(n *node) scope {
	return scope{nodes: n.earlier(), static: n.module.flat || n.kind == call && !n.source.flat || g.chance(15)}
}

func (g *generator) setDependsOn(n *node) {
	blocks := filter(n.earlier(), func(e *node) bool { return e.kind >= resource })
	n.dependsOn = nil
	if len(blocks) > 0 && (g.chance(18) || n.kind == data && g.chance(30)) {
		n.dependsOn = []*node{pick(g, blocks)}
	}
}

func (g *generator) setArguments(n *node) {
	n.arguments = map[*node]expr{}
	for _, v := range n.source.ofKind(variable) {
		s := n.scope()
		s.static = !v.dynamic
		switch {
		case g.chance(10): // Left to its default.
		case v.shape == record && g.chance(30):
			n.arguments[v] = combine(`{ name = %s }`, 1, g.expr(s, str, 1))
		default:
			n.arguments[v] = g.expr(s, v.shape, v.size)
		}
	}
}
