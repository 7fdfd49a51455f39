package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// assignStages chooses a stage for each supplier, and builds the targeted stages.
//
// Putting each supplier in its earliest stage always works, but can give a stage an
// unnecessary target: one that a later stage would apply anyway, and still in time.
// So assignStages first tries to postpone such suppliers.
func (s *Schedule) assignStages() {
	if s.scope != Eager && s.buildStagesWithPostponedSuppliers() {
		return
	}

	s.buildStages(s.earliest.of)
}

// buildStagesWithPostponedSuppliers reports whether the stages that it built are
// valid. They may not be, because what a scope adds to a stage depends on what
// earlier stages have applied, and postponeSuppliers can only estimate that.
func (s *Schedule) buildStagesWithPostponedSuppliers() bool {
	assigned := s.postponeSuppliers()

	for {
		s.buildStages(func(supplier Node) int { return assigned[supplier] })
		if !s.stagesAreValid() {
			return false
		}

		if !s.postponeToWiderTargets(assigned) {
			return true
		}
	}
}

// buildStages builds the targeted stages in order, given the stage of each supplier.
// It replaces the result of any earlier call.
func (s *Schedule) buildStages(stageOf func(supplier Node) int) {
	size := len(s.graph.nodes)
	s.firstPlannedIn = make([]int, size)
	s.firstAppliedIn = make([]int, size)
	s.settledIn = make([]int, size)
	s.changedAgainIn = map[Node][]int{}
	s.inclusions = make([]inclusion, size)
	s.targets = nil
	s.broken = nil
	s.keptObjects = nil

	suppliers := s.groupSuppliers(stageOf)
	for number := 1; number < s.lastStage(); number++ {
		s.recordStage(s.selectStage(number, suppliers[number]))
	}
}

// recordStage adds a stage to the schedule, where the next stages can see it.
func (s *Schedule) recordStage(stage *selection) {
	targets := stage.chooseTargets()
	s.targets = append(s.targets, targets)
	s.keptObjects = append(s.keptObjects, stage.reportDeletedTooSoon(targets)...)
	s.broken = append(s.broken, stage.broken...)

	for _, n := range stage.plannedOrder {
		if s.firstPlannedIn[n] == 0 {
			s.firstPlannedIn[n] = stage.number
			s.inclusions[n] = stage.planned[n]
		} else if s.graph.nodes[n].EveryPlan != NoOp {
			s.changedAgainIn[n] = append(s.changedAgainIn[n], stage.number)
		}

		if s.firstAppliedIn[n] == 0 && stage.applies[n] {
			s.firstAppliedIn[n] = stage.number
		}
	}
}

// groupSuppliers returns the suppliers of each stage, in the order of the graph. The
// result is indexed by stage number.
func (s *Schedule) groupSuppliers(stageOf func(supplier Node) int) [][]Node {
	groups := make([][]Node, s.lastStage()+1)
	for i := range s.graph.nodes {
		if !s.isSupplier(Node(i)) {
			continue
		}

		stage := stageOf(Node(i))
		groups[stage] = append(groups[stage], Node(i))
	}

	return groups
}

// stagesAreValid reports whether every supplier is applied before its consumers are
// planned, and every stage but the last has a target.
func (s *Schedule) stagesAreValid() bool {
	for _, barrier := range s.barriers {
		if s.appliedBy(barrier.Supplier) >= s.plannedBy(barrier.Consumer) {
			return false
		}
	}

	for _, targets := range s.targets {
		if len(targets) == 0 {
			return false
		}
	}

	return true
}

// postponeSuppliers returns a stage for each supplier, indexed by Node. That is the
// supplier's earliest stage, unless a later stage applies it anyway and still before
// its consumers are planned.
//
// It works from the last stage to the first, because the stage of a consumer decides
// how late its supplier may be.
func (s *Schedule) postponeSuppliers() []int {
	byEarliestStage := s.groupSuppliers(s.earliest.of)
	critical := s.criticalSuppliers(byEarliestStage)

	// The critical suppliers cannot move. With their stages built first, the loop
	// below does not have to walk their dependencies again for each later stage.
	s.buildStages(func(supplier Node) int {
		if critical[supplier] {
			return s.earliest.of(supplier)
		}
		return s.lastStage()
	})

	plannedIn := make([]int, len(s.graph.nodes))
	appliedIn := make([]int, len(s.graph.nodes))
	for i := range s.graph.nodes {
		plannedIn[i] = s.plannedBy(Node(i))
		appliedIn[i] = s.appliedBy(Node(i))
	}

	isTooLate := func(barrier *Barrier) bool {
		return appliedIn[barrier.Supplier] >= plannedIn[barrier.Consumer]
	}

	for number := s.lastStage() - 1; number >= 1; number-- {
		var neededNow []Node
		for _, supplier := range byEarliestStage[number] {
			if critical[supplier] || slices.ContainsFunc(s.barriersBySupplier[supplier], isTooLate) {
				neededNow = append(neededNow, supplier)
			}
		}

		stage := s.selectStage(number, neededNow)
		for _, n := range stage.plannedOrder {
			plannedIn[n] = min(plannedIn[n], number)
			if stage.applies[n] {
				appliedIn[n] = min(appliedIn[n], number)
			}
		}
	}

	return appliedIn
}

// criticalSuppliers returns the suppliers that lie on a longest chain of barriers.
// Postponing one of them would add a stage.
func (s *Schedule) criticalSuppliers(byEarliestStage [][]Node) map[Node]bool {
	critical := map[Node]bool{}
	// fixed holds the nodes that must be planned in exactly their earliest stage.
	fixed := map[Node]bool{}

	for number := s.lastStage() - 1; number >= 1; number-- {
		next := number + 1
		isNeededByNextStage := func(barrier *Barrier) bool {
			return s.earliest.of(barrier.Consumer) == next && (next == s.lastStage() || fixed[barrier.Consumer])
		}

		for _, supplier := range byEarliestStage[number] {
			if !slices.ContainsFunc(s.barriersBySupplier[supplier], isNeededByNextStage) {
				continue
			}

			critical[supplier] = true
			s.markFixed(supplier, number, fixed)
			s.markFixed(s.graph.nodes[supplier].block, number, fixed)
		}
	}

	return critical
}

// markFixed is called for a node that a stage must plan. It adds the node and its
// dependencies to fixed, as far as no earlier stage can plan them.
func (s *Schedule) markFixed(n Node, stage int, fixed map[Node]bool) {
	if fixed[n] || s.earliest.of(n) != stage {
		return
	}
	fixed[n] = true

	for _, dependency := range s.graph.nodes[n].dependencies {
		s.markFixed(dependency, stage, fixed)
		for _, instance := range s.graph.nodes[dependency].instances {
			s.markFixed(instance, stage, fixed)
		}
	}
}

// postponeToWiderTargets moves a supplier to a later stage that targets its whole
// resource or module anyway, if that is still before its consumers are planned. It
// updates assigned, and reports whether it moved any supplier.
func (s *Schedule) postponeToWiderTargets(assigned []int) bool {
	stagesByTarget := map[addrs.Target][]int{}
	for i, targets := range s.targets {
		for _, target := range targets {
			stagesByTarget[target] = append(stagesByTarget[target], i+1)
		}
	}

	postponed := false
	for supplier, barriers := range s.barriersBySupplier {
		firstConsumerStage := s.lastStage()
		for _, barrier := range barriers {
			firstConsumerStage = min(firstConsumerStage, s.plannedBy(barrier.Consumer))
		}

		address := s.graph.nodes[supplier].Address
		widerTargets := append(enclosingModules(address.Module), wholeResource(address.Target()))
		for _, target := range widerTargets {
			for _, stage := range stagesByTarget[target] {
				if assigned[supplier] < stage && stage < firstConsumerStage {
					assigned[supplier] = stage
					postponed = true
				}
			}
		}
	}

	return postponed
}
