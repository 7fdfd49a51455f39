package splitter

import (
	"tfsplit/internal/terraform/addrs"
)

// cause says why a stage plans a node.
type cause struct {
	kind causeKind
	// by is the dependent, the instance, or the source of the addition.
	by       Node
	addition AdditionKind
}

type causeKind uint8

const (
	supplies causeKind = iota
	dependedOn
	hasInstance
	inBlock
	gone
	added
	eager
)

const nobody Node = -1

// selection is what one targeted stage plans.
type selection struct {
	*Schedule
	number int
	// planned holds every node of the stage's plan, and order the same in the order they came.
	planned map[Node]cause
	order   []Node
	// pulled are the nodes that the stage depends on, and so plans whole.
	pulled map[Node]bool
	// skipped are settled dependencies that are in none of the three yet, and
	// unsettled the nodes that were found not to be such.
	skipped   []dependency
	unsettled map[Node]bool
	// roots are the instances that the stage must apply. taken says why, and follows which of them a tie holds.
	roots          []Node
	taken, follows map[Node]cause
	// origins are the blocks that the old address of a move names.
	origins []Node
	// named are the instances that targets name, and sure those that the stage is sure to apply.
	named, sure map[Node]bool
	// changes are the pending instances that the stage applies. The ties of
	// the first tied of them have been followed.
	changes []Node
	tied    int
	fired   map[*Tie]bool
	broken  []BrokenTie
}

// selectStage closes the suppliers of a stage under dependencies, ties and the scope.
func (s *Schedule) selectStage(number int, suppliers []Node) *selection {
	stage := &selection{
		Schedule: s, number: number, planned: map[Node]cause{}, pulled: map[Node]bool{},
		taken: map[Node]cause{}, follows: map[Node]cause{}, fired: map[*Tie]bool{}, unsettled: map[Node]bool{},
	}
	for _, supplier := range suppliers {
		if !stage.applied(supplier) {
			stage.take(supplier, cause{kind: supplies})
		}
	}
	if number == 1 {
		stage.takeMoves()
	}
	stage.followTies()
	scope := newWidener(stage)
	for size := -1; size != len(stage.order); {
		size = len(stage.order)
		scope.widen()
		stage.followTies()
		stage.completeOutputs()
	}
	stage.name()
	stage.reportOutputs()
	stage.reportLeftBehind()
	return stage
}

func (s *selection) has(n Node) bool {
	s.lookBehind(n)
	_, ok := s.planned[n]
	return ok
}

func (s *selection) pulls(n Node) bool {
	s.lookBehind(n)
	return s.pulled[n]
}

// isEarlier reports whether a stage, which is 0 for none, comes before this one.
func (s *selection) isEarlier(stage int) bool { return stage != 0 && stage < s.number }

func (s *selection) applied(n Node) bool { return s.isEarlier(s.done[n]) }
func (s *selection) blocked(n Node) bool { return s.levels.of(n) > s.number }

// waiting reports whether an instance has a change that no stage so far applies.
func (s *selection) waiting(n Node) bool { return s.graph.pending(n) && !s.applied(n) && !s.has(n) }

// take makes the stage apply an instance.
func (s *selection) take(instance Node, why cause) {
	if _, ok := s.taken[instance]; ok {
		return
	}
	s.roots, s.taken[instance] = append(s.roots, instance), why
	s.plan(instance, why)
	node := &s.graph.nodes[instance]
	s.plan(node.block, cause{kind: hasInstance, by: instance})
	for _, sibling := range s.graph.inseparableFrom(instance, s.graph.nodes[node.block].instances) {
		s.take(sibling, why)
	}
}

func (s *selection) plan(n Node, why cause) {
	if _, ok := s.planned[n]; ok {
		return
	}
	s.planned[n], s.order = why, append(s.order, n)
	if s.graph.pending(n) && !s.applied(n) {
		s.changes = append(s.changes, n)
	}
	for _, instance := range s.graph.nodes[n].instances {
		if s.graph.nodes[instance].ModuleGone && !s.applied(instance) {
			s.plan(instance, cause{kind: gone, by: n})
		}
	}
	for _, on := range s.graph.nodes[n].dependencies {
		if s.isSettled(on) {
			s.skipped = append(s.skipped, dependency{n, on})
		} else {
			s.pull(dependency{n, on})
		}
	}
}

type dependency struct{ dependent, on Node }

// pull plans all of a dependency.
func (s *selection) pull(d dependency) {
	if s.pulled[d.on] {
		return
	}
	s.pulled[d.on] = true
	s.plan(d.on, cause{kind: dependedOn, by: d.dependent})
	for _, instance := range s.graph.nodes[d.on].instances {
		s.plan(instance, cause{kind: inBlock, by: d.dependent})
	}
}

// takeMoves takes both ends of each move. The old address is a target too, and
// selects whatever is there now.
func (s *selection) takeMoves() {
	why := cause{kind: added, by: nobody, addition: TieMove}
	for _, move := range s.moves {
		s.take(move, why)
		from := s.graph.nodes[move].MovedFrom
		origin, configured := s.graph.blocks[from.Block()]
		if !configured {
			continue
		}
		s.origins = append(s.origins, origin)
		s.plan(origin, cause{kind: hasInstance, by: move})
		if !from.Key.IsZero() {
			continue
		}
		for _, instance := range s.graph.nodes[origin].instances {
			if addrs.Target(from).Contains(s.graph.nodes[instance].Address) && !s.blocked(instance) {
				s.take(instance, why)
			}
		}
	}
}

// Each stage's plan holds all that lies behind its targets, so a long chain of
// stages would be walked once for each. A node is settled when earlier stages
// have applied it and all behind it. A stage walks there only if it is asked
// whether it holds such a node.

func (s *selection) isSettled(n Node) bool { return s.isEarlier(s.settlingStage(n)) }

// settlingStage returns the stage that settles a node, or 0 if none does so far.
func (s *selection) settlingStage(n Node) int {
	if s.settledBy[n] != 0 || s.first[n] == 0 || s.unsettled[n] {
		return s.settledBy[n]
	}
	node, stage := &s.graph.nodes[n], s.first[n]
	if s.graph.pending(n) {
		stage = s.done[n]
	}
	if stage == 0 || node.EveryPlan != NoOp {
		return 0
	}
	s.unsettled[n] = true
	for _, behind := range [][]Node{node.instances, node.dependencies} {
		for _, other := range behind {
			by := s.settlingStage(other)
			if by == 0 {
				return 0
			}
			stage = max(stage, by)
		}
	}
	s.settledBy[n] = stage
	return stage
}

// lookBehind plans the skipped dependencies, if n may be among them.
func (s *selection) lookBehind(n Node) {
	if len(s.skipped) == 0 || !s.isSettled(n) {
		return
	}
	for len(s.skipped) > 0 {
		next := s.skipped[0]
		s.skipped = s.skipped[1:]
		s.pull(next)
	}
}
