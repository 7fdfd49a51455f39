package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// schedule puts each supplier in its stage, and closes the stages over them.
func (s *Schedule) schedule() {
	if s.scope != Eager {
		due := s.dueStages()
		for {
			if s.assign(func(supplier Node) int { return due[supplier] }); !s.holds() {
				break
			}
			if !s.leaveToWiderTargets(due) {
				return
			}
		}
	}
	// What a scope adds depends on what is applied by then, which the due stages
	// can only estimate. The earliest stages always work.
	s.assign(s.levels.of)
}

// leaveToWiderTargets postpones each supplier that a later stage's target for a
// whole block or module selects too, and in time. It reports whether there was one.
func (s *Schedule) leaveToWiderTargets(due []int) bool {
	stagesOf := map[addrs.Target][]int{}
	for i, targets := range s.targets {
		for _, target := range targets {
			stagesOf[target] = append(stagesOf[target], i+1)
		}
	}
	postponed := false
	for supplier, barriers := range s.supplies {
		address := s.graph.nodes[supplier].Address
		for _, target := range append(enclosing(address.Module), withoutKey(address.Target())) {
			for _, stage := range stagesOf[target] {
				inTime := !slices.ContainsFunc(barriers, func(b *Barrier) bool { return s.StageOf(b.Consumer) <= stage })
				if stage > due[supplier] && inTime {
					due[supplier], postponed = stage, true
				}
			}
		}
	}
	return postponed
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

// assign builds the targeted stages in order.
func (s *Schedule) assign(due func(Node) int) {
	size := len(s.graph.nodes)
	s.first, s.done, s.settledBy, s.causes = make([]int, size), make([]int, size), make([]int, size), make([]cause, size)
	s.targets, s.broken, s.again = nil, nil, map[Node][]int{}
	suppliers := s.suppliersBy(due)
	for number := 1; number < s.levels.last; number++ {
		stage := s.selectStage(number, suppliers[number])
		s.targets = append(s.targets, stage.targets())
		s.broken = append(s.broken, stage.broken...)
		for _, n := range stage.order {
			if s.first[n] == 0 {
				s.first[n], s.causes[n] = number, stage.planned[n]
			} else if s.graph.nodes[n].EveryPlan != NoOp {
				s.again[n] = append(s.again[n], number)
			}
			if s.done[n] == 0 && stage.sure[n] {
				s.done[n] = number
			}
		}
	}
}

// holds reports whether every barrier holds, and every targeted stage has a target.
func (s *Schedule) holds() bool {
	return !slices.ContainsFunc(s.barriers, func(b Barrier) bool { return s.doneIn(b.Supplier) >= s.StageOf(b.Consumer) }) &&
		!slices.ContainsFunc(s.targets, func(targets []addrs.Target) bool { return len(targets) == 0 })
}

// dueStages gives each supplier its stage: the earliest, unless a later stage
// applies it anyway and still in time, which would make its target redundant.
// It goes from the last stage to the first, since a consumer's stage decides
// what "in time" is.
func (s *Schedule) dueStages() []int {
	candidates := s.suppliersBy(s.levels.of)
	critical := s.criticalSuppliers(candidates)
	// What those apply is certain, and need not be looked at again in each later stage.
	s.assign(func(supplier Node) int {
		if critical[supplier] {
			return s.levels.of(supplier)
		}
		return s.levels.last
	})
	planned, due := make([]int, len(s.graph.nodes)), make([]int, len(s.graph.nodes))
	for n := range s.graph.nodes {
		planned[n], due[n] = s.StageOf(Node(n)), s.doneIn(Node(n))
	}
	for number := s.levels.last - 1; number >= 1; number-- {
		late := slices.DeleteFunc(candidates[number], func(supplier Node) bool {
			return !critical[supplier] && !slices.ContainsFunc(s.supplies[supplier], func(b *Barrier) bool { return planned[b.Consumer] <= due[supplier] })
		})
		stage := s.selectStage(number, late)
		for _, n := range stage.order {
			if planned[n] = min(planned[n], number); stage.sure[n] {
				due[n] = min(due[n], number)
			}
		}
	}
	return due
}

// criticalSuppliers returns those that lie on a longest chain of barriers, and so have no stage but their earliest.
func (s *Schedule) criticalSuppliers(byStage [][]Node) map[Node]bool {
	l := s.levels
	critical, urgent := map[Node]bool{}, map[Node]bool{}
	for number := l.last - 1; number >= 1; number-- {
		// hurry marks what this stage must plan and no earlier one can.
		var hurry func(Node)
		hurry = func(n Node) {
			if urgent[n] || l.of(n) != number {
				return
			}
			urgent[n] = true
			for _, dependency := range s.graph.nodes[n].dependencies {
				hurry(dependency)
				for _, instance := range s.graph.nodes[dependency].instances {
					hurry(instance)
				}
			}
		}
		for _, supplier := range byStage[number] {
			critical[supplier] = slices.ContainsFunc(s.supplies[supplier], func(b *Barrier) bool {
				return l.of(b.Consumer) == number+1 && (number+1 == l.last || urgent[b.Consumer])
			})
			if critical[supplier] {
				hurry(supplier)
				hurry(s.graph.nodes[supplier].block)
			}
		}
	}
	return critical
}
