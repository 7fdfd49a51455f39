package splitter

import (
	"slices"

	"tfsplit/internal/addrs"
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

// dueStages gives each supplier its stage: the earliest, unless a later stage
// applies it anyway and still in time, which would make its target redundant.
// It goes from the last stage to the first, since a consumer's stage decides
// what "in time" is.
func (s *Schedule) dueStages() []int {
	s.first, s.done = make([]int, len(s.graph.nodes)), make([]int, len(s.graph.nodes))
	planned := slices.Repeat([]int{s.levels.last}, len(s.graph.nodes))
	due := slices.Clone(planned)
	candidates := s.suppliersBy(s.levels.of)
	for number := s.levels.last - 1; number >= 1; number-- {
		late := slices.DeleteFunc(candidates[number], func(supplier Node) bool {
			return !slices.ContainsFunc(s.supplies[supplier], func(b *Barrier) bool { return planned[b.Consumer] <= due[supplier] })
		})
		stage := s.selectStage(number, late)
		for _, n := range stage.order {
			if planned[n] = number; stage.sure[n] {
				due[n] = number
			}
		}
	}
	return due
}

// assign builds the targeted stages in order.
func (s *Schedule) assign(due func(Node) int) {
	s.first, s.causes = make([]int, len(s.graph.nodes)), make([]cause, len(s.graph.nodes))
	s.done, s.targets, s.broken = make([]int, len(s.graph.nodes)), nil, nil
	suppliers := s.suppliersBy(due)
	for number := 1; number < s.levels.last; number++ {
		stage := s.selectStage(number, suppliers[number])
		s.targets = append(s.targets, stage.targets())
		s.broken = append(s.broken, stage.broken...)
		for _, n := range stage.order {
			if s.first[n] == 0 {
				s.first[n], s.causes[n] = number, stage.planned[n]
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
