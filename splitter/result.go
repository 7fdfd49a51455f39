package splitter

import (
	"cmp"
	"slices"
	"strings"
)

// Plan returns the stage plan. The caller adds Basis, Run and its own warnings.
func (s *Schedule) Plan() *Plan {
	plan := &Plan{FormatVersion: FormatVersion, Complete: true, Scope: s.scope, Stages: make([]Stage, s.levels.last)}
	for i := range plan.Stages {
		plan.Stages[i] = Stage{Targets: []string{}, Changes: []Change{}, Reasons: []Reason{}}
	}
	for i, targets := range s.targets {
		stage := &plan.Stages[i]
		for _, target := range targets {
			stage.Targets = append(stage.Targets, target.String())
			stage.Incomplete = stage.Incomplete || !target.Module.IsKnown()
		}
		plan.Complete = plan.Complete && !stage.Incomplete
	}
	s.listChanges(plan)
	s.listReasons(plan)
	return plan
}

func (s *Schedule) listChanges(plan *Plan) {
	g := s.graph
	var instances []Node
	for n := range g.nodes {
		if g.nodes[n].Action != NoOp || s.first[n] != 0 && s.causes[n].kind == added {
			instances = append(instances, Node(n))
		}
	}
	slices.SortFunc(instances, func(a, b Node) int { return g.nodes[a].Address.Compare(g.nodes[b].Address) })
	for _, n := range instances {
		node, stage := &g.nodes[n], &plan.Stages[s.StageOf(n)-1]
		change := Change{Address: g.name(n), Action: node.Action, Forecast: node.Forecast}
		if !node.MovedFrom.IsZero() {
			change.MovedFrom = node.MovedFrom.String()
		}
		if change.Action != NoOp {
			stage.Changes = append(stage.Changes, change)
		}
		for _, number := range s.stagesAgain(n) {
			later := &plan.Stages[number-1]
			later.Changes = append(later.Changes, Change{Address: change.Address, Action: node.EveryPlan, Forecast: true})
		}
		if why := s.causes[n]; why.kind == added {
			addition := Addition{Kind: why.addition, Address: change.Address, At: g.location(n)}
			if why.by != nobody {
				addition.With = g.name(why.by)
			}
			stage.Additions = append(stage.Additions, addition)
		}
	}
}

func (s *Schedule) listReasons(plan *Plan) {
	g := s.graph
	barriers := slices.Clone(s.barriers)
	slices.SortStableFunc(barriers, func(a, b Barrier) int {
		consumerA, consumerB := &g.nodes[a.Consumer], &g.nodes[b.Consumer]
		return cmp.Or(
			g.nodes[a.Supplier].Address.Compare(g.nodes[b.Supplier].Address),
			strings.Compare(consumerA.name, consumerB.name), consumerA.Address.Compare(consumerB.Address),
			strings.Compare(string(a.Reason.Kind), string(b.Reason.Kind)), strings.Compare(a.Reason.Detail, b.Reason.Detail),
		)
	})
	for _, barrier := range barriers {
		stage := &plan.Stages[s.doneIn(barrier.Supplier)-1]
		reason := g.reason(barrier)
		reason.ConsumerStage = s.StageOf(barrier.Consumer)
		stage.Reasons = append(stage.Reasons, reason)
	}
	for i := range plan.Stages {
		plan.Stages[i].Reasons = slices.Compact(plan.Stages[i].Reasons)
	}
}

func (g *Graph) reason(barrier Barrier) Reason {
	reason := barrier.Reason
	reason.Supplier, reason.SupplierAt = g.name(barrier.Supplier), cmp.Or(reason.SupplierAt, g.location(barrier.Supplier))
	reason.Consumer, reason.ConsumerAt = g.name(barrier.Consumer), cmp.Or(reason.ConsumerAt, g.location(barrier.Consumer))
	return reason
}

// Repeat is an instance that every plan changes, and that a targeted stage reaches.
type Repeat struct {
	Address string
	At      Location
	// Action is Update or Replace.
	Action Action
	// Stages are all that change it, counted from 1. The last stage is always among them.
	Stages []int
}

// Repeats returns what the stages change more often than one apply would.
func (s *Schedule) Repeats() []Repeat {
	var repeats []Repeat
	for i := range s.graph.nodes {
		n := Node(i)
		if again := s.stagesAgain(n); len(again) > 0 {
			repeats = append(repeats, Repeat{s.graph.name(n), s.graph.location(n), s.graph.nodes[n].EveryPlan, append([]int{s.first[n]}, again...)})
		}
	}
	return repeats
}

// stagesAgain returns the stages after its first that change an instance.
func (s *Schedule) stagesAgain(n Node) []int {
	if s.graph.nodes[n].EveryPlan == NoOp || s.first[n] == 0 {
		return nil
	}
	return append(s.again[n], s.levels.last)
}
