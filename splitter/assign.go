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
