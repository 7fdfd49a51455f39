package splitter

import (
	"cmp"
	"slices"
)

// Plan returns the schedule as a stage plan. The caller adds what the graph does not
// hold, such as Basis, Run and warnings.
func (s *Schedule) Plan() *Plan {
	plan := &Plan{
		FormatVersion: FormatVersion,
		Complete:      true,
		Scope:         s.scope,
		Stages:        make([]Stage, s.lastStage()),
	}

	// These lists are not nil, so that an empty one is [] in JSON.
	for i := range plan.Stages {
		plan.Stages[i] = Stage{Targets: []string{}, Changes: []Change{}, Reasons: []Reason{}}
	}

	s.listTargets(plan)
	s.listChanges(plan)
	s.listReasons(plan)
	plan.Stages = s.withOtherKindsOfStage(plan.Stages)

	for _, tie := range s.graph.ties {
		if tie.Kind == TieShared && len(tie.Sources) > 0 {
			plan.SharedValues = append(plan.SharedValues, s.graph.names(tie.Sources))
		}
	}

	return plan
}

// withOtherKindsOfStage puts the refresh-only stage and the destroy stages among the ordinary ones.
func (s *Schedule) withOtherKindsOfStage(ordinary []Stage) []Stage {
	var stages []Stage
	if s.refreshOnlyStage != nil {
		stages = append(stages, *s.refreshOnlyStage)
	}

	for i, stage := range ordinary {
		if destroy := s.destroyStages[i+1]; destroy != nil {
			before := s.describeDestroyStage(destroy)
			before.Incomplete = stage.Incomplete
			stages = append(stages, before)
		}
		stages = append(stages, stage)
	}

	return stages
}

// actionInOwnStage returns what the ordinary stage that first plans an instance does to it.
// After a destroy stage, that is at most a create.
func (s *Schedule) actionInOwnStage(instance Node) Action {
	node := &s.graph.nodes[instance]

	switch {
	case !s.isSurelyDestroyed(instance):
		return node.Action
	case node.Action == Delete || node.KeyUndecided:
		return NoOp
	default:
		return Create
	}
}

func (s *Schedule) listTargets(plan *Plan) {
	for i, targets := range s.targets {
		stage := &plan.Stages[i]

		for _, target := range targets {
			stage.Targets = append(stage.Targets, target.String())

			if !target.Module.IsKnown() {
				stage.Incomplete = true
				plan.Complete = false
			}
		}
	}
}

// listChanges fills in the changes and the additions of each stage, sorted by address.
func (s *Schedule) listChanges(plan *Plan) {
	g := s.graph

	var instances []Node
	for i := range g.nodes {
		if g.nodes[i].Action != NoOp || s.inclusions[i].kind == asAddition {
			instances = append(instances, Node(i))
		}
	}

	for _, instance := range g.sortByAddress(instances) {
		node := &g.nodes[instance]
		address := g.name(instance)
		stage := &plan.Stages[s.plannedBy(instance)-1]

		if node.ReplaceRequested && !s.isSurelyDestroyed(instance) {
			stage.Replace = append(stage.Replace, address)
		}

		if action := s.actionInOwnStage(instance); action != NoOp {
			change := Change{Address: address, Action: action, Forecast: node.Forecast}
			if !node.MovedFrom.IsZero() {
				change.MovedFrom = node.MovedFrom.String()
			}
			stage.Changes = append(stage.Changes, change)
		}

		for _, number := range s.laterStagesChanging(instance) {
			later := &plan.Stages[number-1]
			later.Changes = append(later.Changes, Change{Address: address, Action: node.EveryPlan, Forecast: true})
		}

		why := s.inclusions[instance]
		if why.kind == asAddition {
			stage.Additions = append(stage.Additions, Addition{
				Kind:    why.addition,
				Address: address,
				At:      g.location(instance),
				With:    g.nameOfCause(why),
			})
		}
	}
}

// listReasons lists each barrier once, in the stage that applies its supplier.
func (s *Schedule) listReasons(plan *Plan) {
	barriers := slices.Clone(s.barriers)
	slices.SortStableFunc(barriers, s.graph.compareBarriers)

	for _, barrier := range barriers {
		reason := s.graph.reasonFor(barrier)
		reason.ConsumerStage = s.StageOf(barrier.Consumer)

		stage := &plan.Stages[s.appliedBy(barrier.Supplier)-1]
		stage.Reasons = append(stage.Reasons, reason)
	}

	for i := range plan.Stages {
		plan.Stages[i].Reasons = slices.Compact(plan.Stages[i].Reasons)
	}
}

// compareBarriers orders barriers by supplier, then by consumer, then by reason.
func (g *Graph) compareBarriers(a, b Barrier) int {
	return cmp.Or(
		g.nodes[a.Supplier].Address.Compare(g.nodes[b.Supplier].Address),
		// A consumer has a name if it is a block or a value, and otherwise an address.
		cmp.Compare(g.nodes[a.Consumer].name, g.nodes[b.Consumer].name),
		g.nodes[a.Consumer].Address.Compare(g.nodes[b.Consumer].Address),
		cmp.Compare(a.Reason.Kind, b.Reason.Kind),
		cmp.Compare(a.Reason.Detail, b.Reason.Detail),
	)
}

// reasonFor returns a barrier's Reason with the addresses and locations filled in.
func (g *Graph) reasonFor(barrier Barrier) Reason {
	reason := barrier.Reason
	reason.Supplier = g.name(barrier.Supplier)
	reason.Consumer = g.name(barrier.Consumer)

	if reason.SupplierAt == (Location{}) {
		reason.SupplierAt = g.location(barrier.Supplier)
	}
	if reason.ConsumerAt == (Location{}) {
		reason.ConsumerAt = g.location(barrier.Consumer)
	}

	return reason
}

// Repeat is an instance that changes in every plan, and that a targeted stage
// reaches. The stages change it more often than a single apply would.
type Repeat struct {
	Address string
	At      Location
	// Action is Update or Replace.
	Action Action
	// Stages are all the stages that change the instance, counted from 1. The last
	// stage is always among them.
	Stages []int
}

// Repeats returns the instances that more than one stage changes.
func (s *Schedule) Repeats() []Repeat {
	g := s.graph

	var repeats []Repeat
	for i := range g.nodes {
		instance := Node(i)

		later := s.laterStagesChanging(instance)
		if len(later) == 0 {
			continue
		}

		stages := []int{s.StageOf(instance)}
		for _, stage := range later {
			stages = append(stages, s.numberInPlan(stage))
		}

		repeats = append(repeats, Repeat{
			Address: g.name(instance),
			At:      g.location(instance),
			Action:  g.nodes[instance].EveryPlan,
			Stages:  stages,
		})
	}

	return repeats
}

// laterStagesChanging returns the stages after an instance's first that change it again.
func (s *Schedule) laterStagesChanging(instance Node) []int {
	if s.graph.nodes[instance].EveryPlan == NoOp || s.firstPlannedIn[instance] == 0 {
		return nil
	}

	return slices.Concat(s.changedAgainIn[instance], []int{s.lastStage()})
}
