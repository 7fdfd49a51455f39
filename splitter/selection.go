package splitter

import "tfsplit/internal/terraform/addrs"

// selection is what one targeted stage plans and applies. It sees the earlier
// stages through the embedded Schedule.
//
// A node can be in the stage in three ways. It is required if the stage must apply
// it. It is pulled in if something in the stage depends on it. It is planned if it
// is in the stage's plan for either reason, or any other.
type selection struct {
	*Schedule
	// number is the number of the stage, counted from 1.
	number int

	// planned says why each node is in the stage's plan, and plannedOrder lists the
	// same nodes in the order in which they were added.
	planned      map[Node]inclusion
	plannedOrder []Node
	// changes are the planned instances whose change no earlier stage has applied.
	changes []Node

	// required says why the stage must apply each instance, and requiredOrder lists
	// the same instances in the order in which they were added.
	required      map[Node]inclusion
	requiredOrder []Node
	// requiredByTie holds the required instances that a tie asks for.
	requiredByTie map[Node]inclusion

	// pulledIn holds the dependencies, of which the stage plans every instance.
	pulledIn map[Node]bool
	// deferred are references to settled nodes that are not pulled in yet. See isSettled.
	deferred []edge
	// settlingChecked holds the nodes that settlingStage has already descended into.
	settlingChecked map[Node]bool

	// blocksMovedFrom are the blocks at the old addresses of the stage's moves.
	blocksMovedFrom []Node

	// changesWithTiesFollowed counts the elements of changes that followTies has seen.
	changesWithTiesFollowed int
	followedTies            map[*Tie]bool
	broken                  []brokenTie

	// kept are the old objects that must outlast the stage, and isKept holds their
	// instances. See deposed.go.
	kept   []keptObject
	isKept map[Node]bool
	// awaitedDeletes holds the instances whose delete must come before another change of
	// the stage.
	awaitedDeletes map[Node]bool
	// blockedTies is the cache of mustKeepOldObject.
	blockedTies map[*Tie]bool

	// targeted holds the instances that need a target, and applies those that the
	// stage is sure to apply. chooseTargetedInstances sets both.
	targeted map[Node]bool
	applies  map[Node]bool
}

// inclusion says why a stage plans a node.
type inclusion struct {
	kind inclusionKind
	// by is the node that caused the inclusion. Each kind says which node that is.
	by Node
	// addition is set if kind is asAddition.
	addition AdditionKind
}

type inclusionKind uint8

const (
	// asSupplier is an instance that a barrier asks for.
	asSupplier inclusionKind = iota
	// asDependency is a dependency, or an instance of one. by is the dependent.
	asDependency
	// asBlockOfInstance is a block. by is the instance that the stage applies.
	asBlockOfInstance
	// inRemovedModule is an instance that has ModuleGone set. by is its block.
	inRemovedModule
	// asAddition is an instance that a tie or the scope asks for. by is the node
	// that it is applied with, or noNode.
	asAddition
	// byEagerScope is an instance that the stage applies only because it can.
	byEagerScope
)

func addedBy(cause Node, kind AdditionKind) inclusion {
	return inclusion{kind: asAddition, by: cause, addition: kind}
}

// nameOfCause returns the name of the node that caused an inclusion, if there is one.
func (g *Graph) nameOfCause(why inclusion) string {
	if why.by == noNode {
		return ""
	}

	return g.name(why.by)
}

// selectStage computes a targeted stage from its suppliers. It adds dependencies,
// ties, what the scope asks for and what root outputs need. Each of those can ask
// for more of the others, so it repeats until the stage stops growing.
func (s *Schedule) selectStage(number int, suppliers []Node) *selection {
	stage := &selection{
		Schedule:        s,
		number:          number,
		planned:         map[Node]inclusion{},
		required:        map[Node]inclusion{},
		requiredByTie:   map[Node]inclusion{},
		pulledIn:        map[Node]bool{},
		settlingChecked: map[Node]bool{},
		followedTies:    map[*Tie]bool{},
		isKept:          map[Node]bool{},
		awaitedDeletes:  map[Node]bool{},
		blockedTies:     map[*Tie]bool{},
	}
	stage.inheritKeptObjects()

	for _, supplier := range suppliers {
		if !stage.wasApplied(supplier) {
			stage.require(supplier, inclusion{kind: asSupplier})
		}
	}
	if number == 1 {
		stage.requireMoves()
	}
	stage.followTies()

	scope := newWidener(stage)
	for {
		sizeBefore := len(stage.plannedOrder)

		scope.widen()
		stage.followTies()
		stage.requireOutputDependencies()
		scope.addDependentsOfKeptObjects()

		if len(stage.plannedOrder) == sizeBefore {
			break
		}
	}

	stage.chooseTargetedInstances()
	stage.reportIncompleteOutputs()
	stage.reportInstancesLeftOutOfOutputs()
	stage.reportBrokenOptionalTies()

	return stage
}

// plans reports whether a node is in the stage's plan.
func (s *selection) plans(n Node) bool {
	s.pullInDeferredFor(n)

	_, ok := s.planned[n]
	return ok
}

// pullsIn reports whether something in the stage depends on a node.
func (s *selection) pullsIn(n Node) bool {
	s.pullInDeferredFor(n)

	return s.pulledIn[n]
}

// comesAfter reports whether this stage comes after another, which is 0 for none.
func (s *selection) comesAfter(stage int) bool {
	return stage != 0 && stage < s.number
}

// wasPlanned reports whether an earlier stage has planned a node.
func (s *selection) wasPlanned(n Node) bool {
	return s.comesAfter(s.firstPlannedIn[n])
}

// wasApplied reports whether an earlier stage is sure to have applied a node.
func (s *selection) wasApplied(n Node) bool {
	return s.comesAfter(s.firstAppliedIn[n])
}

// isBlocked reports whether a node cannot be planned until a later stage.
func (s *selection) isBlocked(n Node) bool {
	return s.earliest.of(n) > s.number
}

// isPending reports whether an instance has a change that no earlier stage has applied.
func (s *selection) isPending(instance Node) bool {
	return s.graph.hasChange(instance) && !s.wasApplied(instance)
}

// isLeftForLater reports whether an instance is pending, and not in this stage either.
func (s *selection) isLeftForLater(instance Node) bool {
	return s.isPending(instance) && !s.plans(instance)
}

// require makes the stage apply an instance.
func (s *selection) require(instance Node, why inclusion) {
	if _, ok := s.required[instance]; ok {
		return
	}
	s.required[instance] = why
	s.requiredOrder = append(s.requiredOrder, instance)

	block := s.graph.nodes[instance].block
	s.addToPlan(instance, why)
	s.addToPlan(block, inclusion{kind: asBlockOfInstance, by: instance})

	for _, sibling := range s.graph.inseparableSiblings(instance, s.graph.nodes[block].instances) {
		s.require(sibling, why)
	}
}

// addToPlan adds a node to the stage's plan, with all that Terraform plans because of it.
func (s *selection) addToPlan(n Node, why inclusion) {
	if _, ok := s.planned[n]; ok {
		return
	}
	s.planned[n] = why
	s.plannedOrder = append(s.plannedOrder, n)

	if s.isPending(n) {
		s.changes = append(s.changes, n)
	}

	for _, instance := range s.graph.nodes[n].instances {
		if s.graph.nodes[instance].ModuleGone && !s.wasApplied(instance) {
			s.addToPlan(instance, inclusion{kind: inRemovedModule, by: n})
		}
	}

	for _, dependency := range s.graph.nodes[n].dependencies {
		reference := edge{dependent: n, dependency: dependency}
		if s.isSettled(dependency) {
			s.deferred = append(s.deferred, reference)
		} else {
			s.pullIn(reference)
		}
	}
}

// pullIn adds a dependency and all of its instances to the stage's plan.
func (s *selection) pullIn(reference edge) {
	if s.pulledIn[reference.dependency] {
		return
	}
	s.pulledIn[reference.dependency] = true

	why := inclusion{kind: asDependency, by: reference.dependent}
	s.addToPlan(reference.dependency, why)
	for _, instance := range s.graph.nodes[reference.dependency].instances {
		s.addToPlan(instance, why)
	}
}

// requireMoves makes the stage include both ends of each move. The old address
// becomes a target too, so the stage also applies whatever that address selects in
// the new configuration.
func (s *selection) requireMoves() {
	g := s.graph
	why := addedBy(noNode, TieMove)

	for _, moved := range s.moves {
		s.require(moved, why)

		oldBlock, ok := g.blockMovedFrom(moved)
		if !ok {
			continue
		}
		s.blocksMovedFrom = append(s.blocksMovedFrom, oldBlock)
		s.addToPlan(oldBlock, inclusion{kind: asBlockOfInstance, by: moved})

		// Only an address with no key selects other instances than the moved one.
		oldAddress := g.nodes[moved].MovedFrom
		if !oldAddress.Key.IsZero() {
			continue
		}

		for _, instance := range g.nodes[oldBlock].instances {
			if addrs.Target(oldAddress).Contains(g.nodes[instance].Address) && !s.isBlocked(instance) {
				s.require(instance, why)
			}
		}
	}
}

// isSettled reports whether earlier stages have applied a node, its instances and
// all of its dependencies, so that planning it again changes nothing.
//
// This exists for speed. A stage's plan includes every dependency of its targets, so
// a long chain of stages would be walked once for each stage. Instead, addToPlan
// defers a settled dependency, and the stage walks there only if it is asked about a
// settled node.
func (s *selection) isSettled(n Node) bool {
	return s.comesAfter(s.settlingStage(n))
}

// settlingStage returns the stage after which a node is settled, or 0 if it is not
// settled after any of the stages so far.
func (s *selection) settlingStage(n Node) int {
	if s.settledIn[n] != 0 || s.firstPlannedIn[n] == 0 || s.settlingChecked[n] {
		return s.settledIn[n]
	}

	node := &s.graph.nodes[n]
	stage := s.firstPlannedIn[n]
	if s.graph.hasChange(n) {
		stage = s.firstAppliedIn[n]
	}
	if stage == 0 || node.EveryPlan != NoOp {
		return 0
	}

	s.settlingChecked[n] = true
	for _, others := range [][]Node{node.instances, node.dependencies} {
		for _, other := range others {
			otherStage := s.settlingStage(other)
			if otherStage == 0 {
				return 0
			}
			stage = max(stage, otherStage)
		}
	}
	s.settledIn[n] = stage

	return stage
}

// pullInDeferredFor pulls in all the deferred dependencies, if they may lead to n.
func (s *selection) pullInDeferredFor(n Node) {
	if len(s.deferred) == 0 || !s.isSettled(n) {
		return
	}

	// Pulling one in defers its own dependencies, so the list grows meanwhile.
	for len(s.deferred) > 0 {
		reference := s.deferred[0]
		s.deferred = s.deferred[1:]
		s.pullIn(reference)
	}
}
