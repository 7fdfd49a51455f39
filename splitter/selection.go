package splitter

import "tfsplit/internal/addrs"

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
	// roots are the instances that the stage must apply, and follows those of them that a tie holds.
	roots   []Node
	isRoot  map[Node]bool
	follows map[Node]cause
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
		isRoot: map[Node]bool{}, follows: map[Node]cause{}, fired: map[*Tie]bool{},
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
	stage.reportOutputs()
	stage.name()
	return stage
}

func (s *selection) has(n Node) bool {
	_, ok := s.planned[n]
	return ok
}

func (s *selection) applied(n Node) bool { return s.done[n] != 0 }
func (s *selection) blocked(n Node) bool { return s.levels.of(n) > s.number }

// waiting reports whether an instance has a change that no stage so far applies.
func (s *selection) waiting(n Node) bool { return s.graph.pending(n) && !s.applied(n) && !s.has(n) }

// take makes the stage apply an instance.
func (s *selection) take(instance Node, why cause) {
	if s.isRoot[instance] {
		return
	}
	s.roots, s.isRoot[instance] = append(s.roots, instance), true
	s.plan(instance, why)
	node := &s.graph.nodes[instance]
	s.plan(node.block, cause{kind: hasInstance, by: instance})
	for _, sibling := range s.graph.inseparableFrom(instance, s.graph.nodes[node.block].instances) {
		s.take(sibling, why)
	}
}

func (s *selection) plan(n Node, why cause) {
	if s.has(n) {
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
	for _, dependency := range s.graph.nodes[n].dependencies {
		if s.pulled[dependency] {
			continue
		}
		s.pulled[dependency] = true
		s.plan(dependency, cause{kind: dependedOn, by: n})
		for _, instance := range s.graph.nodes[dependency].instances {
			s.plan(instance, cause{kind: inBlock, by: n})
		}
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

func (s *selection) followTies() {
	for ; s.tied < len(s.changes); s.tied++ {
		source := s.changes[s.tied]
		for _, tie := range s.tiesOf[source] {
			if tie.Kind == TieTrigger {
				// Planned and then left out, the source would replace its follower twice.
				s.take(source, s.planned[source])
			}
			if s.fired[tie] {
				continue
			}
			s.fired[tie] = true
			for _, follower := range tie.Followers {
				switch {
				case s.graph.pending(follower) && s.applied(follower):
				case s.blocked(follower):
					s.breakTie(tie.Kind, source, follower)
				default:
					why := cause{kind: added, by: source, addition: tie.Kind}
					if follower != source {
						s.follows[follower] = why
					}
					s.take(follower, why)
				}
			}
		}
	}
}

func (s *selection) breakTie(kind AdditionKind, source, follower Node) {
	g := s.graph
	s.broken = append(s.broken, BrokenTie{
		Kind: kind, Stage: s.number, Source: g.name(source), Action: g.nodes[source].Action,
		Follower: g.name(follower), FollowerAt: g.location(follower),
	})
}
