package splitter

import (
	"fmt"
	"maps"
	"slices"

	"tfsplit/internal/lists"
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

// refresh is what a refresh-only stage holds besides the moves.
//
// A move does not update the dependencies in the state, which are all that orders the deletes of a
// destroy stage. Suppose that an attachment is renamed, and that a server uses it. Unless the server is
// refreshed too, a destroy stage would delete both at the same time.
type refresh struct {
	// users are the instances that may be deleted, and that depend on a renamed one that may be too.
	// Those from which a refreshed block inherits create_before_destroy come after them.
	users []Node
	// leavesUsersOut is set if the stage cannot plan the first of the two.
	leavesUsersOut bool
}

// RuleOutRefresh records that a refresh-only plan with these targets fails, so that Split does without it.
func (g *Graph) RuleOutRefresh(targets []string) {
	g.failedRefreshes = append(g.failedRefreshes, targets)
}

// planRefresh returns the refresh-only stage that records the pending moves. It returns false if there
// are none, or if its plan would fail.
func (g *Graph) planRefresh() (refresh, bool) {
	moves := g.pendingMoves()
	if !g.AllowsRefreshOnlyStage || len(moves) == 0 {
		return refresh{}, false
	}

	forMoves := g.sourcesOfCreatesFirst(moves)
	if !g.canRefresh(slices.Concat(moves, forMoves)) {
		return refresh{}, false
	}

	isUser := func(instance Node) bool { return g.mayBeDeleted(instance) && !g.isInUnknownModule(instance) }

	var users []Node
	seen := map[Node]bool{}
	for _, renamed := range g.renamedDeletes() {
		walk(g.nodes[renamed].block, g.dependentsOf, seen, func(dependent Node) bool {
			users = append(users, lists.Filter(g.nodes[dependent].instances, isUser)...)
			return true
		})
	}

	users = append(users, g.sourcesOfCreatesFirst(slices.Concat(moves, users))...)
	if !g.canRefresh(slices.Concat(moves, users)) {
		return refresh{users: forMoves, leavesUsersOut: true}, true
	}

	return refresh{users: users}, true
}

// sourcesOfCreatesFirst returns what else a refresh of some instances must hold, so that the state keeps
// each inherited create_before_destroy.
//
// A refresh records the setting as it is within that plan. Suppose that a server inherits it from a
// DNS record, and is about to lose its key. A refresh without the record would take the setting out of
// the state, which is all that orders that delete.
func (g *Graph) sourcesOfCreatesFirst(instances []Node) []Node {
	isRefreshed := g.blocksWithDependencies(instances)
	followsState := func(instance Node) bool {
		node := &g.nodes[instance]
		return node.DeletesLast && (node.Action == Delete || node.KeyUndecided)
	}

	var sources []Node
	for _, block := range slices.Sorted(maps.Keys(isRefreshed)) {
		if g.nodes[block].setsCreatesFirst || !slices.ContainsFunc(g.nodes[block].instances, followsState) {
			continue
		}

		var candidates []Node
		isKept := false
		walk(block, g.dependentsOf, map[Node]bool{}, func(dependent Node) bool {
			if g.nodes[dependent].setsCreatesFirst {
				isKept = isKept || isRefreshed[dependent]
				candidates = append(candidates, g.nodes[dependent].instances...)
			}
			return true
		})

		first := slices.IndexFunc(candidates, func(instance Node) bool { return !g.isInUnknownModule(instance) })
		if !isKept && first >= 0 {
			sources = append(sources, candidates[first])
		}
	}

	return sources
}

// blocksWithDependencies returns all that a refresh of some instances plans.
func (g *Graph) blocksWithDependencies(instances []Node) map[Node]bool {
	planned := map[Node]bool{}
	for _, block := range g.blocksToRefresh(instances) {
		walk(block, g.dependenciesOf, planned, func(Node) bool { return true })
		planned[block] = true
	}

	return planned
}

// renamedDeletes returns the instances that move to another block, and may be deleted.
func (g *Graph) renamedDeletes() []Node {
	return lists.Filter(g.pendingMoves(), func(moved Node) bool {
		node := &g.nodes[moved]
		return g.mayBeDeleted(moved) && node.MovedFrom.Block() != node.Address.Block()
	})
}

// blocksToRefresh returns the blocks of some instances, at both addresses of those that move.
func (g *Graph) blocksToRefresh(instances []Node) []Node {
	var blocks []Node
	for _, instance := range instances {
		blocks = append(blocks, g.nodes[instance].block)
		if oldBlock, ok := g.blockMovedFrom(instance); ok {
			blocks = append(blocks, oldBlock)
		}
	}

	return lists.Distinct(blocks)
}

// canRefresh reports whether a refresh-only plan of some instances works.
//
// Such a plan knows nothing about an object that is not in the state yet. It fails if a
// barrier, a count, a for_each or a postcondition needs one, or if a reference picks one by its key.
// Terraform may refuse to apply it if an output needs one.
func (g *Graph) canRefresh(instances []Node) bool {
	targets := g.refreshTargets(instances)
	hasFailed := func(failed []string) bool { return slices.Equal(failed, targetNames(targets)) }
	if slices.ContainsFunc(g.failedRefreshes, hasFailed) {
		return false
	}

	blocks := g.blocksToRefresh(instances)

	dependencies := map[Node]bool{}
	for _, block := range blocks {
		walk(block, g.dependenciesOf, dependencies, func(Node) bool { return true })
	}

	isPlanned := func(n Node) bool { return dependencies[n] || slices.Contains(blocks, n) }
	isLeftOut := func(n Node) bool { return !isPlanned(n) }

	// The plan also evaluates each root output of which it has all the blocks.
	for _, output := range g.outputs {
		read := g.nearestBlocks([]Node{output.Node}, map[Node]bool{})
		if len(read) == 0 || slices.ContainsFunc(read, isLeftOut) {
			continue
		}

		if slices.ContainsFunc(g.nearestBlocks(output.Checks, map[Node]bool{}), isLeftOut) {
			return false
		}
		walk(output.Node, g.dependenciesOf, dependencies, func(Node) bool { return true })
	}

	if g.checksMissingInstance(blocks, targets) {
		return false
	}

	for _, barrier := range g.barriers {
		consumer := barrier.Consumer
		if g.nodes[consumer].kind == instanceNode {
			consumer = g.nodes[consumer].block
		}

		if isPlanned(consumer) && g.isMissingFromState(barrier.Supplier) {
			return false
		}
	}

	// The rest is a guess on the safe side, which a real plan can do without.
	return g.TriesRefresh || !g.mayNeedMissingKeys(dependencies)
}

// mayNeedMissingKeys reports whether some of these nodes are not in the state yet, and give keys or are picked by one.
func (g *Graph) mayNeedMissingKeys(dependencies map[Node]bool) bool {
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
				return true
			}
		}
	}

	return false
}

// refreshTargets returns the sorted targets that refresh some instances, at both addresses of those that move.
//
// A refresh changes nothing, so a target may select the whole resource. The exception is a resource whose
// postcondition would fail on a new instance. The instances that exist are then named one by one.
func (g *Graph) refreshTargets(instances []Node) []addrs.Target {
	var targets []addrs.Target

	isNamedByKey := map[addrs.Block]bool{}
	for _, block := range g.blocksToRefresh(instances) {
		if len(g.newInstancesWithPostcondition(block)) == 0 {
			continue
		}

		isNamedByKey[g.nodes[block].blockAddress] = true
		for _, instance := range g.nodes[block].instances {
			if !g.isNew(instance) && !g.hasUnknownKey(instance) {
				targets = append(targets, g.nodes[instance].Address.Target())
			}
		}
	}

	for _, instance := range instances {
		for _, address := range []Address{g.nodes[instance].Address, g.nodes[instance].MovedFrom} {
			switch {
			case address.IsZero():
			case isNamedByKey[address.Block()]:
				targets = append(targets, address.Target())
			default:
				targets = append(targets, wholeResource(address.Target()))
			}
		}
	}

	slices.SortFunc(targets, addrs.Target.Compare)

	return slices.Compact(targets)
}

func targetNames(targets []addrs.Target) []string {
	var names []string
	for _, target := range targets {
		names = append(names, target.String())
	}

	return names
}

// newInstancesWithPostcondition returns the instances of a block on whose postcondition a refresh-only plan
// may fail. One without a key is safe, because its self is merely unknown.
func (g *Graph) newInstancesWithPostcondition(block Node) []Node {
	if !g.nodes[block].hasPostcondition {
		return nil
	}

	return lists.Filter(g.nodes[block].instances, func(instance Node) bool {
		return g.isNew(instance) && !g.nodes[instance].Address.Key.IsZero()
	})
}

// checksMissingInstance reports whether the targets of a refresh select a missing instance with a postcondition.
// That cannot be avoided where a resource gains a count, because its old address selects every instance.
func (g *Graph) checksMissingInstance(blocks []Node, targets []addrs.Target) bool {
	for _, block := range blocks {
		for _, instance := range g.newInstancesWithPostcondition(block) {
			resource := wholeResource(g.nodes[instance].Address.Target())
			if g.isMissingFromState(instance) && slices.Contains(targets, resource) {
				return true
			}
		}
	}

	return false
}

// isNew reports whether an apply adds an instance to the state.
func (g *Graph) isNew(instance Node) bool {
	return g.nodes[instance].Action == Create || g.nodes[instance].Action == Import
}

// isMissingFromState reports whether an instance is new. One with an unknown key is not, if
// its block has objects: with the values in the state, the block has their keys.
func (g *Graph) isMissingFromState(instance Node) bool {
	if !g.isNew(instance) || !g.hasUnknownKey(instance) {
		return g.isNew(instance)
	}

	siblings := g.nodes[g.nodes[instance].block].instances

	return !slices.ContainsFunc(siblings, func(sibling Node) bool { return !g.isNew(sibling) })
}

// afterRefresh returns a copy of the graph as it is once the moves are recorded.
func (g *Graph) afterRefresh(stage refresh) *Graph {
	after := *g
	after.nodes = slices.Clone(g.nodes)
	after.storedUsers = g.storedUsersAfter(stage)

	if stage.leavesUsersOut {
		for _, renamed := range g.renamedDeletes() {
			after.nodes[renamed].NoEarlyDelete = true
		}
	}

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

// storedUsersAfter adds the users that a refresh records. It records those of the configuration: under the new name
// of a block, and also where a reference is new.
func (g *Graph) storedUsersAfter(stage refresh) map[Node][]Node {
	isRefreshed := g.blocksWithDependencies(slices.Concat(g.pendingMoves(), stage.users))
	exists := func(instance Node) bool { return !g.isNew(instance) }

	users := map[Node][]Node{}
	maps.Copy(users, g.storedUsers)

	losesObjects := func(block Node) bool { return slices.ContainsFunc(g.nodes[block].instances, g.mayBeDeleted) }
	used := lists.Filter(slices.Sorted(maps.Keys(isRefreshed)), losesObjects)

	for _, block := range lists.Distinct(slices.Concat(used, g.blocksToRefresh(g.renamedDeletes()))) {
		users[block] = slices.Clone(users[block])

		walk(block, g.dependentsOf, map[Node]bool{}, func(dependent Node) bool {
			if isRefreshed[dependent] && g.isManagedBlock(dependent) {
				users[block] = append(users[block], lists.Filter(g.nodes[dependent].instances, exists)...)
			}
			return isRefreshed[dependent]
		})
	}

	return users
}

// describeRefreshOnlyStage returns the stage that records the pending moves of a graph.
func (g *Graph) describeRefreshOnlyStage(refreshed refresh) *Stage {
	stage := &Stage{Kind: RefreshOnlyStage, Changes: []Change{}, Reasons: []Reason{}}

	for _, moved := range g.sortByAddress(g.pendingMoves()) {
		node := &g.nodes[moved]
		if g.isManagedBlock(node.block) {
			stage.Changes = append(stage.Changes, Change{
				Address:   g.name(moved),
				Action:    Move,
				MovedFrom: node.MovedFrom.String(),
			})
		}
	}

	stage.Targets = targetNames(g.refreshTargets(slices.Concat(g.pendingMoves(), refreshed.users)))

	return stage
}
