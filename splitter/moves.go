package splitter

import (
	"fmt"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Terraform refuses a targeted plan that leaves out either address of a pending move. So
// the first stage normally targets them all. That is impossible for a move behind a
// barrier, and for a destroy stage. A refresh-only stage then records the moves first. It
// takes every value from the state, where nothing is unknown.

// BlockedMoveError reports pending moves that no first stage can plan.
type BlockedMoveError struct {
	// Moves are the moved instances, each with its MovedFrom.
	Moves []Instance
	// At is the block of the first move whose location is known.
	At Location
}

func (e *BlockedMoveError) Error() string {
	return fmt.Sprintf("the move of %s to %s must be in the first stage, which cannot plan it",
		e.Moves[0].MovedFrom, e.Moves[0].Address)
}

// pendingMoves returns the instances that have a pending move.
func (g *Graph) pendingMoves() []Node {
	var moves []Node
	for i := range g.nodes {
		if !g.nodes[i].MovedFrom.IsZero() {
			moves = append(moves, Node(i))
		}
	}

	return moves
}

// pinnedToFirstStage returns both ends of each move.
func (s *Schedule) pinnedToFirstStage() []Node {
	pinned := slices.Clone(s.moves)
	for _, moved := range s.moves {
		if oldBlock, ok := s.graph.blockMovedFrom(moved); ok {
			pinned = append(pinned, oldBlock)
		}
	}

	return pinned
}

// diagnoseCycle returns the error for a graph whose constraints have no solution.
// If the barriers have one by themselves, then the moves are the cause.
func (s *Schedule) diagnoseCycle() error {
	earliest, err := computeEarliestStages(s.graph, s.barriers, nil, nil)
	if err != nil {
		return err
	}

	var blocked BlockedMoveError
	for _, moved := range s.moves {
		oldBlock, hasOldBlock := s.graph.blockMovedFrom(moved)
		oldBlockIsLate := hasOldBlock && earliest.of(oldBlock) > 1
		if earliest.of(moved) == 1 && !oldBlockIsLate {
			continue
		}

		blocked.Moves = append(blocked.Moves, s.graph.nodes[moved].Instance)
		if blocked.At == (Location{}) {
			blocked.At = s.graph.location(moved)
		}
	}

	return &blocked
}

// canRecordMoves reports whether there are moves, and a refresh-only plan of them works.
//
// Such a plan knows nothing about an object that is not in the state yet. It fails if a
// barrier, a count or a for_each needs one, or if a reference picks one by its key.
func (g *Graph) canRecordMoves() bool {
	moves := g.pendingMoves()
	if !g.allowsRefreshOnly || len(moves) == 0 {
		return false
	}

	// The plan holds the blocks at both addresses, and all that they depend on.
	var blocks []Node
	for _, moved := range moves {
		blocks = append(blocks, g.nodes[moved].block)
		if oldBlock, ok := g.blockMovedFrom(moved); ok {
			blocks = append(blocks, oldBlock)
		}
	}

	dependencies := map[Node]bool{}
	for _, block := range blocks {
		walk(block, g.dependenciesOf, dependencies, func(Node) bool { return true })
	}

	for _, barrier := range g.barriers {
		consumer := barrier.Consumer
		if g.nodes[consumer].kind == instanceNode {
			consumer = g.nodes[consumer].block
		}

		isPlanned := dependencies[consumer] || slices.Contains(blocks, consumer)
		if isPlanned && g.isMissingFromState(barrier.Supplier) {
			return false
		}
	}

	keySources := map[Node]bool{}
	for n := range dependencies {
		if g.nodes[n].providesKeys {
			keySources[n] = true
			walk(n, g.dependenciesOf, keySources, func(Node) bool { return true })
		}
	}

	for n := range dependencies {
		for _, instance := range g.nodes[n].instances {
			address := g.nodes[instance].Address
			hasKey := !address.Key.IsZero() || address.Module != address.Module.Module().Unkeyed()
			if (keySources[n] || hasKey) && g.isMissingFromState(instance) {
				return false
			}
		}
	}

	return true
}

// isMissingFromState reports whether an instance is new. One with an unknown key is not, if
// its block has objects: with the values in the state, the block has their keys.
func (g *Graph) isMissingFromState(instance Node) bool {
	isNew := func(n Node) bool { return g.nodes[n].Action == Create || g.nodes[n].Action == Import }
	if !isNew(instance) || !g.hasUnknownKey(instance) {
		return isNew(instance)
	}

	siblings := g.nodes[g.nodes[instance].block].instances

	return !slices.ContainsFunc(siblings, func(sibling Node) bool { return !isNew(sibling) })
}

// afterMoves returns a copy of the graph as it is once the moves are recorded.
func (g *Graph) afterMoves() *Graph {
	after := *g
	after.nodes = slices.Clone(g.nodes)

	for _, moved := range g.pendingMoves() {
		after.nodes[moved].MovedFrom = Address{}
		if after.nodes[moved].Action == Move {
			after.nodes[moved].Action = NoOp
		}
	}

	after.barriers = nil
	for _, barrier := range g.barriers {
		after.AddBarrier(barrier)
	}

	return &after
}

// describeRefreshOnlyStage returns the stage that records the pending moves of a graph.
func (g *Graph) describeRefreshOnlyStage() *Stage {
	stage := &Stage{Kind: RefreshOnlyStage, Changes: []Change{}, Reasons: []Reason{}}

	var targets []addrs.Target
	for _, moved := range g.sortByAddress(g.pendingMoves()) {
		node := &g.nodes[moved]

		// A refresh changes nothing, so a target may select more than the move.
		targets = append(targets, wholeResource(node.Address.Target()), wholeResource(node.MovedFrom.Target()))

		if g.isManagedBlock(node.block) {
			stage.Changes = append(stage.Changes, Change{
				Address:   g.name(moved),
				Action:    Move,
				MovedFrom: node.MovedFrom.String(),
			})
		}
	}

	slices.SortFunc(targets, addrs.Target.Compare)
	for _, target := range slices.Compact(targets) {
		stage.Targets = append(stage.Targets, target.String())
	}

	return stage
}
