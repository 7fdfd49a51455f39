package splitter

import (
	"cmp"
	"fmt"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Schedule says which stage applies what.
type Schedule struct {
	graph    *Graph
	scope    Scope
	barriers []Barrier
	levels   *levels
	// tiesOf lists the binding ties of each source, and wishesOf its others.
	tiesOf, wishesOf map[Node][]*Tie
	// byModule lists the blocks in and below each module.
	byModule map[addrs.Module][]Node
	// supplies lists the barriers of each supplier, and awaits the suppliers of each consumer.
	supplies map[Node][]*Barrier
	awaits   map[Node][]Node
	moves    []Node
	// alwaysReplaced are the instances that every plan replaces.
	alwaysReplaced []Node
	// mustFinish holds the instances of which more is needed than a new value.
	mustFinish map[Node]bool

	// byInstance lists a block's instances by module instance, once it is asked for.
	byInstance map[Node]map[addrs.ModuleInstance][]Node

	// first is the first targeted stage that plans each node, and done the
	// first that is sure to apply it. Each is 0 if there is none.
	first, done []int
	// again lists the later targeted stages that reach what every plan changes.
	again map[Node][]int
	// settledBy holds what isSettled has found out.
	settledBy []int
	causes    []cause
	targets   [][]addrs.Target
	broken    []BrokenTie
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
	s.index()
	ties := s.indexTies()
	var err error
	if s.levels, err = newLevels(g, s.barriers, ties, s.pinned()); err != nil {
		// The cycle may be no more than a move that cannot be in the first stage.
		if s.levels, err = newLevels(g, s.barriers, nil, nil); err == nil {
			err = s.blockedMoves()
		}
		return nil, err
	}
	s.schedule()
	return s, nil
}

// index fills the lookup tables.
func (s *Schedule) index() {
	g := s.graph
	s.byInstance, s.mustFinish = map[Node]map[addrs.ModuleInstance][]Node{}, map[Node]bool{}
	s.supplies, s.awaits = map[Node][]*Barrier{}, map[Node][]Node{}
	for i, barrier := range s.barriers {
		s.supplies[barrier.Supplier] = append(s.supplies[barrier.Supplier], &s.barriers[i])
		s.awaits[barrier.Consumer] = append(s.awaits[barrier.Consumer], barrier.Supplier)
		s.mustFinish[barrier.Supplier] = s.mustFinish[barrier.Supplier] || !barrier.NeedsValue
	}
	for n := range g.nodes {
		if !g.nodes[n].MovedFrom.IsZero() {
			s.moves = append(s.moves, Node(n))
		}
		if g.nodes[n].EveryPlan == Replace {
			s.alwaysReplaced = append(s.alwaysReplaced, Node(n))
		}
	}
}

// pinned returns what the first stage must plan: both ends of each move.
func (s *Schedule) pinned() []Node {
	pinned := slices.Clone(s.moves)
	for _, move := range s.moves {
		if origin, configured := s.graph.blocks[s.graph.nodes[move].MovedFrom.Block()]; configured {
			pinned = append(pinned, origin)
		}
	}
	return pinned
}

func (s *Schedule) blockedMoves() error {
	var blocked BlockedMoveError
	for _, move := range s.moves {
		origin, configured := s.graph.blocks[s.graph.nodes[move].MovedFrom.Block()]
		if s.levels.of(move) > 1 || configured && s.levels.of(origin) > 1 {
			blocked.Moves = append(blocked.Moves, s.graph.nodes[move].Instance)
			blocked.At = cmp.Or(blocked.At, s.graph.location(move))
		}
	}
	return &blocked
}

// StageOf returns the stage, counted from 1, that first plans a node.
func (s *Schedule) StageOf(n Node) int { return cmp.Or(s.first[n], s.levels.last) }

// doneIn returns the stage by which an instance is sure to be applied.
func (s *Schedule) doneIn(n Node) int { return cmp.Or(s.done[n], s.levels.last) }
