package splitter

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"tfsplit/internal/addrs"
)

// model is a small graph in a form of its own, with an engine to run stages on.
// It shares no logic with the package. Sets of instances are bit masks.
type model struct {
	instances []Instance
	blockOf   []int
	// dependencies of each block, which are all earlier blocks.
	dependencies [][]int
	barriers     []modelBarrier
	ties         [][2]int
}

type modelBarrier struct {
	supplier, consumer int
	wholeBlock         bool
}

func randomModel(r *rand.Rand) *model {
	m := &model{}
	modules := []addrs.ModuleInstance{{}, addrs.ModuleInstance{}.Child("plain", addrs.Key{})}
	repeated := []addrs.ModuleInstance{addrs.ModuleInstance{}.Child("each", addrs.IntKey(0)), addrs.ModuleInstance{}.Child("each", addrs.IntKey(1))}
	for block := 0; len(m.instances) < 7; block++ {
		resource := addrs.Resource{Type: "t", Name: fmt.Sprint("r", block)}
		module := modules[r.IntN(3)/2]
		addresses := [][]Address{
			{{Module: module, Resource: resource}},
			{{Module: module, Resource: resource}},
			{{Module: module, Resource: resource, Key: addrs.IntKey(0)}, {Module: module, Resource: resource, Key: addrs.IntKey(1)}},
			{{Module: repeated[0], Resource: resource}, {Module: repeated[1], Resource: resource}},
		}[r.IntN(4)]
		for _, address := range addresses {
			action := []Action{Create, Create, Replace, Update, NoOp}[r.IntN(5)]
			m.instances, m.blockOf = append(m.instances, Instance{Address: address, Action: action}), append(m.blockOf, block)
		}
		var dependencies []int
		for other := range block {
			if r.IntN(4) == 0 {
				dependencies = append(dependencies, other)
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
			m.barriers = append(m.barriers, modelBarrier{supplier, consumer, r.IntN(2) == 0})
		}
	}
	for range r.IntN(3) {
		if source, follower := r.IntN(n), r.IntN(n); m.pending()&(1<<source) != 0 && m.pending()&(1<<follower) != 0 {
			m.ties = append(m.ties, [2]int{source, follower})
		}
	}
	return m
}

func (m *model) graph() *Graph {
	g := &Graph{}
	var blocks, instances []Node
	for i, instance := range m.instances {
		if m.blockOf[i] == len(blocks) {
			blocks = append(blocks, g.AddBlock(instance.Address, Location{}))
		}
		instances = append(instances, g.AddInstance(blocks[m.blockOf[i]], instance))
	}
	for block, dependencies := range m.dependencies {
		for n, dependency := range dependencies {
			through := blocks[dependency]
			if n%2 == 1 {
				through = g.AddValue(fmt.Sprint("local.v", block, n), Location{})
				g.AddDependency(through, blocks[dependency])
			}
			g.AddDependency(blocks[block], through)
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
		g.AddTie(Tie{Kind: TieDelete, Sources: []Node{instances[tie[0]]}, Followers: []Node{instances[tie[1]]}})
	}
	return g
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
func (m *model) works(applied, planned uint, withTies bool) bool {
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
		return planned&^applied&(1<<tie[0]) != 0 && (planned|applied)&(1<<tie[1]) == 0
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
			if m.works(applied, m.all(), withTies) {
				return stages
			}
			for planned := range closures {
				if after := applied | planned&m.pending(); !seen[after] && m.works(applied, planned, withTies) {
					seen[after], next = true, append(next, after)
				}
			}
		}
		states = next
	}
	return 0
}

// run applies stages as the engine would, and returns what each changes, or nil if one fails.
func (m *model) run(t *testing.T, stages [][]string, withTies bool) []uint {
	t.Helper()
	var applied uint
	var changed []uint
	for n, targets := range stages {
		var named uint
		for _, text := range targets {
			target, err := addrs.ParseTarget(text)
			if err != nil {
				t.Fatal(err)
			}
			named |= m.mask(func(i int) bool { return target.Contains(m.instances[i].Address) })
		}
		planned := m.closure(named)
		// The engine plans a block that is named only in the instances that are.
		for block := range m.dependencies {
			if named&m.block(block) != 0 {
				planned = planned&^m.block(block) | named&m.block(block)
			}
		}
		if n == len(stages)-1 {
			planned = m.all()
		}
		if !m.works(applied, planned, withTies) {
			return nil
		}
		changed = append(changed, planned&m.pending()&^applied)
		applied |= planned & m.pending()
	}
	return changed
}

func (m *model) describe() []string {
	var lines []string
	for i, instance := range m.instances {
		lines = append(lines, fmt.Sprintf("%d:%s=%s", i, instance.Address, instance.Action))
	}
	return lines
}
