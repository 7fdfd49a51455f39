package splitter

import (
	"cmp"
	"fmt"
	"slices"

	"tfsplit/internal/addrs"
)

// Schedule says which stage applies what.
type Schedule struct {
	graph    *Graph
	scope    Scope
	barriers []Barrier
	levels   *levels
	// tiesOf lists the ties of each source, and byModule the blocks in and below each module.
	tiesOf   map[Node][]*Tie
	byModule map[addrs.Module][]Node
	// supplies lists the barriers of each supplier.
	supplies map[Node][]*Barrier
	moves    []Node

	// first is the first targeted stage that plans each node, or 0.
	first   []int
	causes  []cause
	targets [][]addrs.Target
	broken  []BrokenTie
}

// BrokenTie is a follower that cannot be planned until a later stage than its
// source is needed in.
type BrokenTie struct {
	Kind AdditionKind
	// Stage is the source's, counted from 1.
	Stage            int
	Source, Follower string
	FollowerAt       Location
	// Action is the source's.
	Action Action
}

// BlockedMoveError is a pending move, which every targeted plan must hold,
// whose destination cannot be planned in the first stage.
type BlockedMoveError struct {
	// Moves are the instances, each with its MovedFrom.
	Moves []Instance
	At    Location
}

func (e *BlockedMoveError) Error() string {
	return fmt.Sprintf("the move of %s to %s must be in the first stage, which cannot plan it",
		e.Moves[0].MovedFrom, e.Moves[0].Address)
}

// Split schedules a graph in the fewest stages. It fails with a *CycleError or
// a *BlockedMoveError where no staging works. One graph always gives one result.
func Split(g *Graph, scope Scope) (*Schedule, error) {
	if scope != Minimal && scope != Safe && scope != Eager {
		return nil, fmt.Errorf("unknown scope %q: use minimal, safe or eager", scope)
	}
	s := &Schedule{graph: g, scope: scope, barriers: slices.Clone(g.barriers), byModule: g.blocksByModule()}
	if scope == Safe {
		s.barriers = append(s.barriers, g.providerWaits()...)
	}
	ties := s.index()
	var err error
	if s.levels, err = newLevels(g, s.barriers, ties); err != nil {
		return nil, err
	}
	if err := s.checkMoves(); err != nil {
		return nil, err
	}
	if s.assign(s.dueStages()); !s.holds() {
		// What the scope adds depends on what is applied by then, which the
		// backward pass can only estimate. The earliest stages always work.
		s.assign(s.levels.of)
	}
	return s, nil
}

// index fills the lookup tables, and returns the ties that the scope honours.
func (s *Schedule) index() []Tie {
	g := s.graph
	ties := slices.DeleteFunc(slices.Clone(g.ties), func(t Tie) bool { return t.Kind == ScopeReadiness && s.scope == Minimal })
	s.tiesOf, s.supplies = map[Node][]*Tie{}, map[Node][]*Barrier{}
	for i := range ties {
		for _, source := range ties[i].Sources {
			s.tiesOf[source] = append(s.tiesOf[source], &ties[i])
		}
	}
	for i, barrier := range s.barriers {
		s.supplies[barrier.Supplier] = append(s.supplies[barrier.Supplier], &s.barriers[i])
	}
	for n := range g.nodes {
		if !g.nodes[n].MovedFrom.IsZero() {
			s.moves = append(s.moves, Node(n))
		}
	}
	return ties
}

func (s *Schedule) checkMoves() error {
	var blocked BlockedMoveError
	for _, move := range s.moves {
		origin, configured := s.graph.blocks[s.graph.nodes[move].MovedFrom.Block()]
		if s.levels.of(move) > 1 || configured && s.levels.of(origin) > 1 {
			blocked.Moves = append(blocked.Moves, s.graph.nodes[move].Instance)
			blocked.At = cmp.Or(blocked.At, s.graph.location(move))
		}
	}
	if len(blocked.Moves) > 0 {
		return &blocked
	}
	return nil
}

// suppliersBy groups the suppliers by a stage, in the order of the graph.
func (s *Schedule) suppliersBy(stageOf func(Node) int) [][]Node {
	groups := make([][]Node, s.levels.last+1)
	for n := range s.graph.nodes {
		if len(s.supplies[Node(n)]) > 0 {
			stage := stageOf(Node(n))
			groups[stage] = append(groups[stage], Node(n))
		}
	}
	return groups
}

// dueStages gives each supplier its stage: the earliest, unless a later stage
// applies it anyway and still in time, which would make its target redundant.
// It goes from the last stage to the first, since a consumer's stage decides
// what "in time" is.
func (s *Schedule) dueStages() func(Node) int {
	if s.scope == Eager {
		return s.levels.of
	}
	s.first = make([]int, len(s.graph.nodes))
	estimate := slices.Repeat([]int{s.levels.last}, len(s.graph.nodes))
	candidates := s.suppliersBy(s.levels.of)
	for number := s.levels.last - 1; number >= 1; number-- {
		late := slices.DeleteFunc(candidates[number], func(supplier Node) bool {
			return !slices.ContainsFunc(s.supplies[supplier], func(b *Barrier) bool { return estimate[b.Consumer] <= estimate[supplier] })
		})
		for _, n := range s.selectStage(number, late).order {
			estimate[n] = number
		}
	}
	return func(supplier Node) int { return estimate[supplier] }
}

// assign builds the targeted stages in order.
func (s *Schedule) assign(due func(Node) int) {
	s.first, s.causes = make([]int, len(s.graph.nodes)), make([]cause, len(s.graph.nodes))
	s.targets, s.broken = nil, nil
	suppliers := s.suppliersBy(due)
	for number := 1; number < s.levels.last; number++ {
		stage := s.selectStage(number, suppliers[number])
		s.targets = append(s.targets, stage.targets())
		s.broken = append(s.broken, stage.broken...)
		for _, n := range stage.order {
			if s.first[n] == 0 {
				s.first[n], s.causes[n] = number, stage.planned[n]
			}
		}
	}
}

// holds reports whether every barrier holds, and every targeted stage has a target.
func (s *Schedule) holds() bool {
	return !slices.ContainsFunc(s.barriers, func(b Barrier) bool { return s.StageOf(b.Supplier) >= s.StageOf(b.Consumer) }) &&
		!slices.ContainsFunc(s.targets, func(targets []addrs.Target) bool { return len(targets) == 0 })
}

// StageOf returns the stage, counted from 1, that first plans a node.
func (s *Schedule) StageOf(n Node) int { return cmp.Or(s.first[n], s.levels.last) }

// BrokenTies returns the ties that no order of stages can hold.
func (s *Schedule) BrokenTies() []BrokenTie { return s.broken }
