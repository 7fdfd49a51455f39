package splitter

import (
	"cmp"
	"slices"
)

// The earliest stages are the least solution of a system of inequalities. Each
// unknown is a point. Each inequality is a constraint, "stage(a) >= stage(b)", or
// "stage(a) > stage(b)" for a barrier.
//
// Read as a graph, the system is solved by its strongly connected components. The
// points of a component share a stage, so a barrier within a component has no
// solution. Otherwise a component's stage follows from those that it is
// constrained by.

// point is an unknown of the system. Each node has two, given by ownPoint and
// wholePoint. Auxiliary points, which belong to no node, come after all of those.
type point int

// ownPoint is the earliest stage that can plan a node.
func ownPoint(n Node) point { return point(2 * n) }

// wholePoint is the earliest stage that can plan a node and all of its instances,
// which is what a dependent of the node needs.
func wholePoint(n Node) point { return point(2*n + 1) }

// node returns the node that a point belongs to. For an auxiliary point, the result
// is past the end of the graph.
func (p point) node() Node { return Node(p / 2) }

// constraint says that the point that has it is no earlier than another point.
type constraint struct {
	after point
	// barrier is set if the point must be strictly later.
	barrier *Barrier
	// tie is set if the constraint may be dropped to open a cycle.
	tie     AdditionKind
	dropped bool
}

// These kinds of tie only constrain the earliest stages. No Addition has them.
const (
	// tieSibling postpones an instance with unknown keys until the existing
	// instances that its target also selects can be planned.
	tieSibling AdditionKind = "sibling"
	// tieModuleGone postpones a block until its instances in removed module
	// instances can be planned.
	tieModuleGone AdditionKind = "gone"
)

// tiesByImportance is the order in which ties are kept when not all of them can be.
// tieModuleGone comes after the ties of other deletes, because Terraform plans that
// delete with the block but seldom applies it.
var tiesByImportance = []AdditionKind{
	tieSibling, TieShared, TieTogether, TieCreatesFirst, TieTrigger, TieDelete, TieFormerUse,
	TieRead, tieModuleGone, TieUpdate, ScopeReadiness,
}

// earliestStages holds the system and its solution.
type earliestStages struct {
	graph *Graph
	// constraints and stage are indexed by point.
	constraints [][]constraint
	stage       []int
	// last is the highest stage of any point, and so the number of stages.
	last int
}

// of returns the earliest stage that can plan a node.
func (e *earliestStages) of(n Node) int { return e.stage[ownPoint(n)] }

// ofWhole returns the earliest stage that can plan all the instances of a block.
func (e *earliestStages) ofWhole(block Node) int { return e.stage[wholePoint(block)] }

// computeEarliestStages returns the earliest stage of every node. It fails with a
// *CycleError if there is a cycle through a barrier that dropping ties does not
// open, or if a pinned node cannot be in the first stage.
func computeEarliestStages(g *Graph, barriers []Barrier, ties []Tie, pinned []Node) (*earliestStages, error) {
	e := &earliestStages{graph: g, constraints: make([][]constraint, 2*len(g.nodes))}

	for i := range g.nodes {
		e.constrainNode(Node(i))
		e.constrainSiblings(Node(i))
	}
	for i := range barriers {
		barrier := &barriers[i]
		e.add(ownPoint(barrier.Consumer), constraint{after: ownPoint(barrier.Supplier), barrier: barrier})
	}
	for _, tie := range ties {
		e.constrainTie(tie)
	}
	e.pinToFirstStage(pinned, barriers)

	found := e.findComponents()
	if e.dropTiesInCycles(found) {
		found = e.findComponents()
	}

	if err := e.solve(found); err != nil {
		return nil, err
	}

	return e, nil
}

func (e *earliestStages) add(p point, c constraint) {
	e.constraints[p] = append(e.constraints[p], c)
}

func (e *earliestStages) newAuxiliaryPoint() point {
	e.constraints = append(e.constraints, nil)
	return point(len(e.constraints) - 1)
}

// constrainNode puts a node no earlier than its dependencies, and its instances
// between its two points.
func (e *earliestStages) constrainNode(n Node) {
	e.add(wholePoint(n), constraint{after: ownPoint(n)})

	for _, dependency := range e.graph.nodes[n].dependencies {
		e.add(ownPoint(n), constraint{after: wholePoint(dependency)})
	}

	for _, instance := range e.graph.nodes[n].instances {
		e.add(ownPoint(instance), constraint{after: ownPoint(n)})
		e.add(wholePoint(n), constraint{after: ownPoint(instance)})
	}
}

// constrainSiblings covers the deletes that a target for another instance of the
// same block also plans. That instance comes no earlier than those deletes.
func (e *earliestStages) constrainSiblings(block Node) {
	g := e.graph

	var mayBeDeleted []Node
	for _, instance := range g.nodes[block].instances {
		if g.nodes[instance].ModuleGone {
			e.add(ownPoint(block), constraint{after: ownPoint(instance), tie: tieModuleGone})
		}

		action := g.nodes[instance].Action
		if action.Destroys() || action == Undecided {
			mayBeDeleted = append(mayBeDeleted, instance)
		}
	}

	for _, instance := range g.nodes[block].instances {
		for _, sibling := range g.inseparableSiblings(instance, mayBeDeleted) {
			e.add(ownPoint(instance), constraint{after: ownPoint(sibling), tie: tieSibling})
		}
	}
}

// constrainTie puts each source no earlier than each instance that is tied to it.
//
// A large tie goes through an auxiliary point, so that the number of constraints
// stays linear. It can then be dropped only for all of its sources at once.
func (e *earliestStages) constrainTie(tie Tie) {
	const maxPairs = 256

	sources := make([]point, len(tie.Sources))
	for i, source := range tie.Sources {
		sources[i] = ownPoint(source)
	}

	if len(sources) > 1 && len(sources)*len(tie.Dependents) > maxPairs {
		hub := e.newAuxiliaryPoint()
		for _, source := range sources {
			e.add(source, constraint{after: hub})
		}
		sources = []point{hub}
	}

	for _, source := range sources {
		for _, tied := range tie.Dependents {
			e.add(source, constraint{after: ownPoint(tied), tie: tie.Kind})
		}
	}
}

// pinToFirstStage puts the pinned nodes no later than any supplier, which means in
// the first stage. A tie that would postpone a pinned node then closes a cycle, and
// is dropped like any other.
func (e *earliestStages) pinToFirstStage(pinned []Node, barriers []Barrier) {
	if len(pinned) == 0 {
		return
	}

	firstStage := e.newAuxiliaryPoint()
	for _, n := range pinned {
		e.add(firstStage, constraint{after: ownPoint(n)})
	}
	for _, barrier := range barriers {
		e.add(ownPoint(barrier.Supplier), constraint{after: firstStage})
	}
}

// solve gives every point the lowest stage that satisfies its constraints.
func (e *earliestStages) solve(found components) error {
	e.stage = make([]int, len(e.constraints))
	e.last = 1

	for _, component := range found.list {
		stage := 1
		for _, p := range component {
			for _, c := range e.constraints[p] {
				switch {
				case c.dropped:
					continue
				case c.barrier == nil:
					stage = max(stage, e.stage[c.after])
				case found.together(p, c.after):
					return e.cycleError(p, c)
				default:
					stage = max(stage, e.stage[c.after]+1)
				}
			}
		}

		for _, p := range component {
			e.stage[p] = stage
		}
		e.last = max(e.last, stage)
	}

	return nil
}

// components are the strongly connected components of the system.
type components struct {
	// list has each component after all those that it is constrained by.
	list [][]point
	// indexOf gives, for each point, the index of its component in list.
	indexOf []int
}

func (c components) together(a, b point) bool {
	return c.indexOf[a] == c.indexOf[b]
}

// findComponents runs Tarjan's algorithm on the constraints that are not dropped.
func (e *earliestStages) findComponents() components {
	const onStack = -1

	var (
		found      = components{indexOf: make([]int, len(e.constraints))}
		visitOrder = make([]int, len(e.constraints)) // Counted from 1.
		visited    int
		stack      []point
		// Most components have one point, so they all share one backing array.
		finished = make([]point, 0, len(e.constraints))
	)

	// visit returns the lowest visitOrder on the stack that can be reached from p.
	var visit func(p point) int
	visit = func(p point) int {
		visited++
		visitOrder[p] = visited
		lowest := visited

		stackStart := len(stack)
		stack = append(stack, p)
		found.indexOf[p] = onStack

		for _, c := range e.constraints[p] {
			switch {
			case c.dropped:
				continue
			case visitOrder[c.after] == 0:
				lowest = min(lowest, visit(c.after))
			case found.indexOf[c.after] == onStack:
				lowest = min(lowest, visitOrder[c.after])
			}
		}

		if lowest < visitOrder[p] {
			return lowest
		}

		// p is the first point of a component, and the rest is above it on the stack.
		componentStart := len(finished)
		finished = append(finished, stack[stackStart:]...)
		stack = stack[:stackStart]

		component := finished[componentStart:]
		for _, other := range component {
			found.indexOf[other] = len(found.list)
		}
		found.list = append(found.list, component)

		return lowest
	}

	for p := range e.constraints {
		if visitOrder[p] == 0 {
			visit(point(p))
		}
	}

	return found
}

// tieConstraint is a constraint that may be dropped, with the point that has it.
type tieConstraint struct {
	source point
	*constraint
}

// dropTiesInCycles drops the ties that close a cycle through a barrier, and reports
// whether there was such a cycle. In each component that contains a barrier it drops
// every tie, and then restores as many as it can, the most important first.
func (e *earliestStages) dropTiesInCycles(found components) bool {
	// Restoring a tie costs a search of its component. After this many steps the
	// remaining ties stay dropped. That is safe, because a stage that breaks a tie
	// reports it.
	budget := 20_000_000

	inUnknownModule := e.graph.instancesOfBlocksInUnknownModules()
	foundCycle := false

	for _, component := range found.list {
		ties, hasBarrier := e.constraintsWithin(component, found)
		if !hasBarrier {
			continue
		}
		foundCycle = true

		for _, tie := range ties {
			tie.dropped = true
		}

		slices.SortStableFunc(ties, func(a, b tieConstraint) int {
			return cmp.Compare(a.rank(inUnknownModule), b.rank(inUnknownModule))
		})
		for _, tie := range ties {
			budget -= len(component)
			if budget > 0 {
				tie.dropped = e.isStrictlyLater(tie.after, tie.source, found)
			}
		}
	}

	return foundCycle
}

// constraintsWithin returns the ties between the points of one component, and
// whether there is a barrier between any two of them.
func (e *earliestStages) constraintsWithin(component []point, found components) ([]tieConstraint, bool) {
	var ties []tieConstraint
	hasBarrier := false

	for _, p := range component {
		for i := range e.constraints[p] {
			c := &e.constraints[p][i]
			if !found.together(p, c.after) {
				continue
			}

			if c.barrier != nil {
				hasBarrier = true
			}
			if c.tie != "" {
				ties = append(ties, tieConstraint{source: p, constraint: c})
			}
		}
	}

	return ties, hasBarrier
}

// rank is lower for a more important tie. Among ties of one kind, those inside
// modules with unknown keys come first, because such a module can be a target only
// if all of it is in one stage.
func (t tieConstraint) rank(inUnknownModule map[Node]bool) int {
	rank := 2 * slices.Index(tiesByImportance, t.tie)
	if inUnknownModule[t.source.node()] && inUnknownModule[t.after.node()] {
		return rank
	}

	return rank + 1
}

// instancesOfBlocksInUnknownModules returns all the instances of each block that has
// one in a module instance whose key is not known yet.
func (g *Graph) instancesOfBlocksInUnknownModules() map[Node]bool {
	result := map[Node]bool{}
	for _, block := range g.blocks {
		instances := g.nodes[block].instances
		if !slices.ContainsFunc(instances, g.isInUnknownModule) {
			continue
		}

		for _, instance := range instances {
			result[instance] = true
		}
	}

	return result
}

// isStrictlyLater reports whether a chain of constraints that includes a barrier
// leads from one point to another point of the same component.
func (e *earliestStages) isStrictlyLater(later, earlier point, found components) bool {
	type state struct {
		point          point
		crossedBarrier bool
	}

	seen := map[state]bool{}
	queue := []state{{point: later}}
	for len(queue) > 0 {
		current := queue[0]
		queue = queue[1:]

		for _, c := range e.constraints[current.point] {
			next := state{point: c.after, crossedBarrier: current.crossedBarrier || c.barrier != nil}
			if c.dropped || !found.together(c.after, later) || seen[next] {
				continue
			}
			if next.point == earlier && next.crossedBarrier {
				return true
			}

			seen[next] = true
			queue = append(queue, next)
		}
	}

	return false
}
