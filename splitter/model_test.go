package splitter

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tfsplit/internal/terraform/addrs"
)

// model is a small graph in a form of its own, with a simulation of Terraform to run
// stages on. It shares no logic with the package, so that it can check it. A set of
// instances is a bit mask, in which bit i stands for instances[i].
type model struct {
	instances []Instance
	blockOf   []int
	// dependencies of each block, which are all earlier blocks.
	dependencies [][]int
	// keyed marks, by block and dependency, a reference to the key [0] alone.
	keyed    map[[2]int]bool
	barriers []modelBarrier
	ties     [][2]int
}

type modelBarrier struct {
	supplier, consumer int
	wholeBlock         bool
}

func randomModel(r *rand.Rand) *model {
	m := &model{keyed: map[[2]int]bool{}}
	modules := []addrs.ModuleInstance{{}, addrs.ModuleInstance{}.Child("plain", addrs.Key{})}
	repeated := []addrs.ModuleInstance{
		addrs.ModuleInstance{}.Child("each", addrs.IntKey(0)),
		addrs.ModuleInstance{}.Child("each", addrs.IntKey(1)),
	}

	for block := 0; len(m.instances) < 7; block++ {
		resource := addrs.Resource{Type: "t", Name: fmt.Sprint("r", block)}
		module := modules[r.IntN(3)/2]
		addresses := [][]Address{
			{{Module: module, Resource: resource}},
			{{Module: module, Resource: resource}},
			{
				{Module: module, Resource: resource, Key: addrs.IntKey(0)},
				{Module: module, Resource: resource, Key: addrs.IntKey(1)},
			},
			{{Module: repeated[0], Resource: resource}, {Module: repeated[1], Resource: resource}},
		}[r.IntN(4)]
		for _, address := range addresses {
			action := []Action{Create, Create, Replace, Update, NoOp}[r.IntN(5)]
			m.instances = append(m.instances, Instance{Address: address, Action: action})
			m.blockOf = append(m.blockOf, block)
		}

		var dependencies []int
		for other := range block {
			if r.IntN(4) == 0 {
				dependencies = append(dependencies, other)
				hasKeys := !m.instances[slices.Index(m.blockOf, other)].Address.Key.IsZero()
				m.keyed[[2]int{block, other}] = r.IntN(2) == 0 && hasKeys
			}
		}
		m.dependencies = append(m.dependencies, dependencies)
	}

	n := len(m.instances)
	for range 1 + r.IntN(4) {
		supplier, consumer := r.IntN(n), r.IntN(n)
		if supplier > consumer && r.IntN(8) > 0 {
			supplier, consumer = consumer, supplier
		}
		if m.instances[supplier].Action != NoOp && supplier != consumer {
			m.barriers = append(m.barriers, modelBarrier{
				supplier:   supplier,
				consumer:   consumer,
				wholeBlock: r.IntN(2) == 0,
			})
		}
	}

	for range r.IntN(3) {
		source, tied := r.IntN(n), r.IntN(n)
		if m.pending()&(1<<source) != 0 && m.pending()&(1<<tied) != 0 {
			m.ties = append(m.ties, [2]int{source, tied})
		}
	}
	return m
}

func (m *model) graph() *Graph {
	g := &Graph{}
	var blocks, instances []Node
	for i, instance := range m.instances {
		if m.blockOf[i] == len(blocks) {
			blocks = append(blocks, g.AddBlock(Block{Address: instance.Address}))
		}
		instances = append(instances, g.AddInstance(blocks[m.blockOf[i]], instance))
	}
	for block, dependencies := range m.dependencies {
		for n, dependency := range dependencies {
			dependent := blocks[block]
			if throughValue(n) {
				dependent = g.AddValue(fmt.Sprint("local.v", block, n), Location{})
				g.AddDependency(blocks[block], dependent)
			}
			var only []Address
			if m.keyed[[2]int{block, dependency}] {
				only = []Address{{Key: addrs.IntKey(0)}}
			}
			g.AddDependency(dependent, blocks[dependency], only...)
		}
	}
	for _, b := range m.barriers {
		consumer := instances[b.consumer]
		if b.wholeBlock {
			consumer = blocks[m.blockOf[b.consumer]]
		}
		g.AddBarrier(Barrier{Supplier: instances[b.supplier], Consumer: consumer})
	}
	for _, tie := range m.ties {
		g.AddTie(Tie{Kind: TieTogether, Sources: []Node{instances[tie[0]]}, Dependents: []Node{instances[tie[1]]}})
	}
	return g
}

// throughValue reports whether a block's nth dependency goes through a local value.
func throughValue(n int) bool { return n%2 == 1 }

// applies returns what a targeted apply of the named instances applies, on the versions
// of Terraform that apply the least.
func (m *model) applies(named, applied uint) uint {
	result, reached := named, named&m.pending()&^applied
	for block, dependencies := range slices.Backward(m.dependencies) {
		for n, dependency := range dependencies {
			for from, dependent := range m.instances {
				if reached&m.block(block)&(1<<from) == 0 {
					continue
				}
				next := m.block(dependency) & m.mask(func(i int) bool {
					module := m.instances[i].Address.Module
					home := dependent.Address.Module
					return throughValue(n) || module.Module() != home.Module() || module == home
				})
				reached |= next
				result |= next & m.mask(func(i int) bool {
					return !m.keyed[[2]int{block, dependency}] || m.instances[i].Address.Key == addrs.IntKey(0)
				})
			}
		}
	}
	return result
}

func (m *model) mask(holds func(i int) bool) (set uint) {
	for i := range m.instances {
		if holds(i) {
			set |= 1 << i
		}
	}
	return set
}

func (m *model) all() uint { return 1<<len(m.instances) - 1 }
func (m *model) pending() uint {
	return m.mask(func(i int) bool { return m.instances[i].Action != NoOp })
}
func (m *model) block(block int) uint {
	return m.mask(func(i int) bool { return m.blockOf[i] == block })
}

// closure adds every instance of every block that the named instances depend on.
func (m *model) closure(named uint) uint {
	for block, dependencies := range slices.Backward(m.dependencies) {
		for _, dependency := range dependencies {
			if named&m.block(block) != 0 {
				named |= m.block(dependency)
			}
		}
	}
	return named
}

// works reports whether a stage that plans these instances passes every barrier and, if asked, every tie.
func (m *model) works(applied, planned, applies uint, withTies bool) bool {
	for _, b := range m.barriers {
		consumer := uint(1) << b.consumer
		if b.wholeBlock {
			consumer = m.block(m.blockOf[b.consumer])
		}
		if planned&consumer != 0 && applied&(1<<b.supplier) == 0 {
			return false
		}
	}
	return !withTies || !slices.ContainsFunc(m.ties, func(tie [2]int) bool {
		return planned&^applied&(1<<tie[0]) != 0 && (applies|applied)&(1<<tie[1]) == 0
	})
}

// fewestStages tries every list of targets in every stage. It returns 0 if nothing works.
func (m *model) fewestStages(withTies bool) int {
	closures := map[uint]bool{}
	for named := range m.all() + 1 {
		closures[m.closure(named)] = true
	}
	seen := map[uint]bool{0: true}
	for stages, states := 1, []uint{0}; len(states) > 0; stages++ {
		var next []uint
		for _, applied := range states {
			if m.works(applied, m.all(), m.all(), withTies) {
				return stages
			}
			for planned := range closures {
				after := applied | planned&m.pending()
				if !seen[after] && m.works(applied, planned, planned, withTies) {
					seen[after] = true
					next = append(next, after)
				}
			}
		}
		states = next
	}
	return 0
}

// effect is the changes that a stage is the first to plan, and those that it applies.
type effect struct{ planned, applied uint }

// run applies stages as Terraform would, and returns what each changes, or nil if one fails.
func (m *model) run(t *testing.T, stages [][]string, withTies bool) []effect {
	t.Helper()
	var shown, applied uint
	var effects []effect
	for n, targets := range stages {
		var named uint
		for _, text := range targets {
			target, err := addrs.ParseTarget(text)
			if err != nil {
				t.Fatal(err)
			}
			named |= m.mask(func(i int) bool { return target.Contains(m.instances[i].Address) })
		}
		if n == len(stages)-1 {
			named = m.all()
		}

		planned := m.closure(named)
		applies := m.applies(named, applied)

		// Terraform plans only the named instances of a named block. The plan then fails if
		// something depends on a change in the other instances.
		for block := range m.dependencies {
			part := named & m.block(block)
			if part != 0 && planned&m.block(block)&m.pending()&^applied&^part != 0 {
				return nil
			}
		}
		if !m.works(applied, planned, applies, withTies) {
			return nil
		}

		effects = append(effects, effect{
			planned: planned & m.pending() &^ shown,
			applied: applies & m.pending() &^ applied,
		})
		shown |= planned
		applied |= applies & m.pending()
	}
	return effects
}

func (m *model) describe() []string {
	var lines []string
	for i, instance := range m.instances {
		lines = append(lines, fmt.Sprintf("%d:%s=%s", i, instance.Address, instance.Action))
	}
	return lines
}
