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
	// supplies lists the barriers of each supplier, and awaits the suppliers of each consumer.
	supplies map[Node][]*Barrier
	awaits   map[Node][]Node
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
	s.schedule()
	return s, nil
}

// index fills the lookup tables, and returns the ties that the scope honours.
func (s *Schedule) index() []Tie {
	g := s.graph
	ties := slices.DeleteFunc(slices.Clone(g.ties), func(t Tie) bool { return t.Kind == ScopeReadiness && s.scope == Minimal })
	s.tiesOf, s.supplies, s.awaits = map[Node][]*Tie{}, map[Node][]*Barrier{}, map[Node][]Node{}
	for i := range ties {
		for _, source := range ties[i].Sources {
			s.tiesOf[source] = append(s.tiesOf[source], &ties[i])
		}
	}
	for i, barrier := range s.barriers {
		s.supplies[barrier.Supplier] = append(s.supplies[barrier.Supplier], &s.barriers[i])
		s.awaits[barrier.Consumer] = append(s.awaits[barrier.Consumer], barrier.Supplier)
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

// StageOf returns the stage, counted from 1, that first plans a node.
func (s *Schedule) StageOf(n Node) int { return cmp.Or(s.first[n], s.levels.last) }

// BrokenTies returns the ties that no order of stages can hold.
func (s *Schedule) BrokenTies() []BrokenTie { return s.broken }
