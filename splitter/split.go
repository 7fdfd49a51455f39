package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Schedule is the result of Split. It says which stage applies each node of a Graph.
type Schedule struct {
	graph    *Graph
	scope    Scope
	approach approach
	// barriers are those of the graph, and those that the scope and the approach add.
	barriers []Barrier
	earliest *earliestStages

	// The fields of this group are indexes of the graph.

	barriersBySupplier  map[Node][]*Barrier
	suppliersByConsumer map[Node][]Node
	// requiredTies and optionalTies list the ties of each source. See Tie.isRequired.
	requiredTies map[Node][]*Tie
	optionalTies map[Node][]*Tie
	// blocksByModule lists the blocks in each module and its descendants.
	blocksByModule map[addrs.Module][]Node
	// instancesByModule is the cache of instancesIn.
	instancesByModule map[Node]map[addrs.ModuleInstance][]Node
	// moves are the instances that have a pending move.
	moves []Node
	// alwaysReplaced are the instances that every plan replaces.
	alwaysReplaced []Node
	// mustFinish holds the instances whose whole change is needed by a barrier or a
	// tie, including the delete that ends a create_before_destroy replacement.
	mustFinish map[Node]bool
	// mustDelete holds those of them for whose delete a barrier may be waiting.
	mustDelete map[Node]bool

	// The fields of this group describe the targeted stages, and buildStages sets
	// them. The slices of stage numbers are indexed by Node, and hold 0 for none.

	// firstPlannedIn is the first targeted stage that plans each node.
	firstPlannedIn []int
	// firstAppliedIn is the first targeted stage that is sure to apply each node. A
	// stage can plan more than it applies: see implied.go.
	firstAppliedIn []int
	// settledIn is the cache of selection.settlingStage.
	settledIn []int
	// changedAgainIn lists, for an instance that changes in every plan, the targeted
	// stages after the first that reach it.
	changedAgainIn map[Node][]int
	// inclusions says why the stage in firstPlannedIn plans each node.
	inclusions []inclusion
	// targets has an element for each stage but the last.
	targets     [][]addrs.Target
	broken      []brokenTie
	keptObjects []keptObject

	// The fields of this group describe the stages that are not ordinary applies. All
	// stage numbers in this package leave those out, until numberInPlan counts them in.

	// destroyStages is indexed by the number of the stage that each comes before, and
	// destroyedBefore gives that number for each instance that they delete.
	destroyStages   map[int]*destroyStage
	destroyedBefore map[Node]int
	// holdsBackDelete holds instances that no destroy stage may delete. See findFormerUsersOfOldObjects.
	holdsBackDelete map[Node]bool
	// refreshOnlyStage comes first of all, if there is one.
	refreshOnlyStage *Stage
}

// RefreshTargets returns the targets of the refresh-only stage, and nil if there is no such stage.
func (s *Schedule) RefreshTargets() []string {
	if s.refreshOnlyStage == nil {
		return nil
	}

	return s.refreshOnlyStage.Targets
}

// split makes one schedule.
func split(g *Graph, scope Scope, choices approach) (*Schedule, error) {
	s := &Schedule{
		graph:             g,
		scope:             scope,
		barriers:          slices.Concat(g.barriers, choices.barriers),
		approach:          choices,
		blocksByModule:    g.groupBlocksByModule(),
		instancesByModule: map[Node]map[addrs.ModuleInstance][]Node{},
		moves:             g.pendingMoves(),
		mustFinish:        map[Node]bool{},
		mustDelete:        map[Node]bool{},
	}
	if scope == Safe {
		s.barriers = append(s.barriers, g.providerBarriers()...)
	}

	s.indexBarriers()
	s.indexInstances()
	enforcedTies := s.indexTies()

	earliest, err := computeEarliestStages(g, s.barriers, enforcedTies, s.pinnedToFirstStage())
	if err != nil {
		return nil, s.diagnoseCycle()
	}
	s.earliest = earliest

	s.assignStages()
	s.addDestroyStages()
	s.reportCycles()

	return s, nil
}

// StageOf returns the ordinary stage of the stage plan, counted from 1, that first plans a node.
func (s *Schedule) StageOf(n Node) int {
	return s.numberInPlan(s.plannedBy(n))
}

// numberInPlan returns the number that an ordinary stage has among all kinds of stage.
func (s *Schedule) numberInPlan(stage int) int {
	number := stage
	if s.refreshOnlyStage != nil {
		number++
	}

	for before := range s.destroyStages {
		if before <= stage {
			number++
		}
	}

	return number
}

// plannedBy returns the stage that first plans a node.
func (s *Schedule) plannedBy(n Node) int {
	if s.firstPlannedIn[n] == 0 {
		return s.lastStage()
	}

	return s.firstPlannedIn[n]
}

// appliedBy returns the stage by the end of which an instance is sure to be applied.
func (s *Schedule) appliedBy(instance Node) int {
	if s.firstAppliedIn[instance] == 0 {
		return s.lastStage()
	}

	return s.firstAppliedIn[instance]
}

// lastStage returns the number of the last stage, which has no targets.
func (s *Schedule) lastStage() int {
	return s.earliest.last
}

func (s *Schedule) isSupplier(n Node) bool {
	return len(s.barriersBySupplier[n]) > 0
}

func (s *Schedule) indexBarriers() {
	s.barriersBySupplier = map[Node][]*Barrier{}
	s.suppliersByConsumer = map[Node][]Node{}

	for i := range s.barriers {
		barrier := &s.barriers[i]
		s.barriersBySupplier[barrier.Supplier] = append(s.barriersBySupplier[barrier.Supplier], barrier)
		s.suppliersByConsumer[barrier.Consumer] = append(s.suppliersByConsumer[barrier.Consumer], barrier.Supplier)

		// A plain delete has no new object, so what waits for it waits for the delete itself.
		// For example, Terraform defers the read of a data source for as long as that is pending.
		isDelete := s.graph.nodes[barrier.Supplier].Action == Delete
		if barrier.NeedsValue && !isDelete {
			continue
		}

		s.mustFinish[barrier.Supplier] = true
		if isDelete || barrier.Reason.Kind == BarrierOrder || barrier.Reason.Kind == BarrierHandover {
			s.mustDelete[barrier.Supplier] = true
		}
	}
}

func (s *Schedule) indexInstances() {
	for i := range s.graph.nodes {
		if s.graph.nodes[i].EveryPlan == Replace {
			s.alwaysReplaced = append(s.alwaysReplaced, Node(i))
		}
	}
}

// indexTies groups the ties by source. It returns the ties that the scope
// enforces, which are those for which a source may be postponed.
func (s *Schedule) indexTies() (enforced []Tie) {
	s.requiredTies = map[Node][]*Tie{}
	s.optionalTies = map[Node][]*Tie{}

	for i := range s.graph.ties {
		tie := &s.graph.ties[i]
		if tie.Kind == TieCycle {
			continue
		}

		bySource := s.optionalTies
		if tie.isRequired() {
			bySource = s.requiredTies
		}
		for _, source := range tie.Sources {
			bySource[source] = append(bySource[source], tie)
		}

		enforcedByScope := tie.Kind == ScopeReadiness && s.scope != Minimal
		if !tie.isRequired() && !enforcedByScope {
			continue
		}

		if s.approach.postponesFor(s.graph, tie) {
			enforced = append(enforced, *tie)
		}
		for _, tied := range tie.Dependents {
			s.mustFinish[tied] = true
		}
	}

	return enforced
}

// instancesIn returns the instances of a block that lie in one module instance.
func (s *Schedule) instancesIn(block Node, module addrs.ModuleInstance) []Node {
	if byModule, ok := s.instancesByModule[block]; ok {
		return byModule[module]
	}

	byModule := map[addrs.ModuleInstance][]Node{}
	for _, instance := range s.graph.nodes[block].instances {
		home := s.graph.nodes[instance].Address.Module
		byModule[home] = append(byModule[home], instance)
	}
	s.instancesByModule[block] = byModule

	return byModule[module]
}
