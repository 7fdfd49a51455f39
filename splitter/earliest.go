package splitter

import (
	"cmp"
	"slices"
	"strings"
)

// point is a place in the system of inequalities that gives each node its
// earliest stage. A node has two: head, at which it can be planned, and whole,
// at which all of its instances can be too.
type point int

func head(n Node) point  { return point(2 * n) }
func whole(n Node) point { return point(2*n + 1) }

// bound says that a point is no earlier than another, or later if barrier is set.
type bound struct {
	after   point
	barrier *Barrier
	// tie is set on a bound that may be given up. lifted means that it was.
	tie    AdditionKind
	lifted bool
}

// These ties only bound the stages, and are no additions to any.
const (
	// tieSibling holds an instance with unknown keys back for the existing ones that its target selects too.
	tieSibling AdditionKind = "sibling"
	// tieGone holds a block back for an instance whose module is gone. The engine
	// seldom applies that delete with the block, so any other delete's tie is graver.
	tieGone AdditionKind = "gone"
)

// levels holds the earliest stage of every point.
type levels struct {
	graph  *Graph
	bounds [][]bound
	stage  []int
	last   int
}

func (l *levels) of(n Node) int { return l.stage[head(n)] }

// newLevels fails on a cycle through a barrier, and where a pinned node cannot be in the first stage.
func newLevels(g *Graph, barriers []Barrier, ties []Tie, pinned []Node) (*levels, error) {
	l := &levels{graph: g, bounds: make([][]bound, 2*len(g.nodes))}
	for i := range g.nodes {
		n, node := Node(i), &g.nodes[i]
		l.bind(whole(n), bound{after: head(n)})
		for _, dependency := range node.dependencies {
			l.bind(head(n), bound{after: whole(dependency)})
		}
		for _, instance := range node.instances {
			l.bind(head(instance), bound{after: head(n)})
			l.bind(whole(n), bound{after: head(instance)})
		}
		l.bindSiblings(n)
	}
	for i := range barriers {
		l.bind(head(barriers[i].Consumer), bound{after: head(barriers[i].Supplier), barrier: &barriers[i]})
	}
	for _, tie := range ties {
		l.bindTie(tie)
	}
	if len(pinned) > 0 {
		// No later than any supplier is the first stage. A tie that would delay
		// a pinned node then closes a cycle, and is given up like any other.
		start := l.newPoint()
		for _, n := range pinned {
			l.bind(start, bound{after: head(n)})
		}
		for _, barrier := range barriers {
			l.bind(head(barrier.Supplier), bound{after: start})
		}
	}

	groups, groupOf := l.components()
	if l.liftTies(groups, groupOf) {
		groups, groupOf = l.components()
	}
	l.stage, l.last = make([]int, len(l.bounds)), 1
	for id, group := range groups {
		stage := 1
		for _, p := range group {
			for _, b := range l.bounds[p] {
				switch {
				case b.lifted:
				case b.barrier == nil:
					stage = max(stage, l.stage[b.after])
				case groupOf[b.after] == id:
					return nil, l.cycle(p, b)
				default:
					stage = max(stage, l.stage[b.after]+1)
				}
			}
		}
		for _, p := range group {
			l.stage[p] = stage
		}
		l.last = max(l.last, stage)
	}
	return l, nil
}

func (l *levels) newPoint() point {
	l.bounds = append(l.bounds, nil)
	return point(len(l.bounds) - 1)
}

func (l *levels) bind(p point, b bound) { l.bounds[p] = append(l.bounds[p], b) }

// bindSiblings makes instances wait for the deletes in their block that their targets bring along.
func (l *levels) bindSiblings(block Node) {
	g := l.graph
	var leaving []Node
	for _, instance := range g.nodes[block].instances {
		if g.nodes[instance].ModuleGone {
			l.bind(head(block), bound{after: head(instance), tie: tieGone})
		}
		if action := g.nodes[instance].Action; action.Destroys() || action == Undecided {
			leaving = append(leaving, instance)
		}
	}
	for _, instance := range g.nodes[block].instances {
		for _, sibling := range g.inseparableFrom(instance, leaving) {
			l.bind(head(instance), bound{after: head(sibling), tie: tieSibling})
		}
	}
}

// bindTie makes each source wait for each follower. A large tie goes through
// one extra point, to stay linear, and is then given up follower by follower.
func (l *levels) bindTie(tie Tie) {
	const maxPairs = 256
	sources := make([]point, len(tie.Sources))
	for i, source := range tie.Sources {
		sources[i] = head(source)
	}
	if len(sources) > 1 && len(sources)*len(tie.Followers) > maxPairs {
		hub := l.newPoint()
		for _, source := range sources {
			l.bind(source, bound{after: hub})
		}
		sources = []point{hub}
	}
	for _, source := range sources {
		for _, follower := range tie.Followers {
			l.bind(source, bound{after: head(follower), tie: tie.Kind})
		}
	}
}

// components returns the strongly connected components, each after all that it
// is bound to (Tarjan's algorithm).
func (l *levels) components() (groups [][]point, groupOf []int) {
	const open = -1
	order := make([]int, len(l.bounds))
	groupOf = make([]int, len(l.bounds))
	done := make([]point, 0, len(l.bounds))
	var stack []point
	var count int
	var visit func(point) int
	visit = func(p point) int {
		count++
		order[p], groupOf[p] = count, open
		low, base := count, len(stack)
		stack = append(stack, p)
		for _, b := range l.bounds[p] {
			switch {
			case b.lifted:
			case order[b.after] == 0:
				low = min(low, visit(b.after))
			case groupOf[b.after] == open:
				low = min(low, order[b.after])
			}
		}
		if low == order[p] {
			for _, member := range stack[base:] {
				groupOf[member] = len(groups)
			}
			done = append(done, stack[base:]...)
			groups, stack = append(groups, done[len(done)-len(stack)+base:]), stack[:base]
		}
		return low
	}
	for p := range l.bounds {
		if order[p] == 0 {
			visit(point(p))
		}
	}
	return groups, groupOf
}

// liftTies gives up the ties that close a cycle through a barrier, and reports
// whether there were any. It keeps as many as it can, the gravest first.
func (l *levels) liftTies(groups [][]point, groupOf []int) bool {
	type place struct {
		source point
		bound  *bound
	}
	gravity := []AdditionKind{tieSibling, TieTrigger, TieDelete, TieCreatesFirst, TieTogether, tieGone, TieUpdate, ScopeReadiness}
	unnamed := l.graph.inUnnamedModules()
	rank := func(tie place) int {
		rank := 2 * slices.Index(gravity, tie.bound.tie)
		// A module whose keys are not known can be a target only while it stays in one stage.
		if !unnamed[Node(tie.source/2)] || !unnamed[Node(tie.bound.after/2)] {
			rank++
		}
		return rank
	}
	// Keeping a tie costs a search. Past this many steps the rest stay lifted,
	// which is safe: a stage that breaks one says so.
	budget := 20_000_000
	lifted := false
	for id, group := range groups {
		var ties []place
		cyclic := false
		for _, p := range group {
			for i := range l.bounds[p] {
				if b := &l.bounds[p][i]; groupOf[b.after] == id {
					cyclic = cyclic || b.barrier != nil
					if b.tie != "" {
						ties = append(ties, place{p, b})
					}
				}
			}
		}
		if !cyclic {
			continue
		}
		lifted = true
		for _, tie := range ties {
			tie.bound.lifted = true
		}
		slices.SortStableFunc(ties, func(a, b place) int { return cmp.Compare(rank(a), rank(b)) })
		for _, tie := range ties {
			if budget -= len(group); budget > 0 {
				tie.bound.lifted = l.isLater(tie.bound.after, tie.source, groupOf)
			}
		}
	}
	return lifted
}

// isLater reports whether a chain of bounds with a barrier in it leads from one
// point to another of the same component.
func (l *levels) isLater(later, earlier point, groupOf []int) bool {
	type state struct {
		at      point
		crossed bool
	}
	seen := map[state]bool{}
	for queue := []state{{at: later}}; len(queue) > 0; queue = queue[1:] {
		for _, b := range l.bounds[queue[0].at] {
			next := state{b.after, queue[0].crossed || b.barrier != nil}
			if b.lifted || groupOf[b.after] != groupOf[later] || seen[next] {
				continue
			}
			if next == (state{earlier, true}) {
				return true
			}
			seen[next], queue = true, append(queue, next)
		}
	}
	return false
}

// CycleError is a cycle through a barrier: something must be applied in an
// earlier stage than itself.
type CycleError struct {
	// Steps go once round the cycle.
	Steps []Step
}

func (e *CycleError) Error() string {
	var b strings.Builder
	b.WriteString("these wait for each other, so no order of stages works:")
	for _, step := range e.Steps {
		b.WriteString("\n  " + step.String())
	}
	return b.String()
}

// cycle returns the shortest cycle that starts with a barrier's bound.
func (l *levels) cycle(consumer point, first bound) error {
	path := l.search(first.after, func(bound) bool { return true }, func(b bound) bool { return b.after == consumer })
	if first.after == consumer {
		path = nil
	}
	return &CycleError{Steps: l.describe(consumer, append([]bound{first}, path...))}
}

// search returns the shortest chain of allowed bounds from start whose last
// one arrives, or nil.
func (l *levels) search(start point, allowed, arrives func(bound) bool) []bound {
	type trail struct {
		previous point
		via      bound
	}
	trails := map[point]trail{start: {}}
	for queue := []point{start}; len(queue) > 0; queue = queue[1:] {
		for _, b := range l.bounds[queue[0]] {
			if _, seen := trails[b.after]; seen || b.lifted || !allowed(b) {
				continue
			}
			trails[b.after], queue = trail{queue[0], b}, append(queue, b.after)
			if !arrives(b) {
				continue
			}
			var path []bound
			for p := b.after; p != start; p = trails[p].previous {
				path = append(path, trails[p].via)
			}
			slices.Reverse(path)
			return path
		}
	}
	return nil
}
