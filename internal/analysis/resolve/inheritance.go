package resolve

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// resolveInheritances ties each replacement to a dependent from which it inherits create_before_destroy, and prefers
// one that no barrier separates from it.
//
// If barriers separate it from all of them, the tie will be reported as broken, and the replacement loses the
// setting. It must then be in an earlier stage than the deletes in between, with which it would form a cycle.
func (f *Findings) resolveInheritances(inheritances []model.Inheritance) {
	// The barriers that are added here separate no other replacement from its dependents.
	barriers := f.Barriers

	for _, inheritance := range inheritances {
		reachable := lists.Filter(inheritance.From, func(dependent *config.Node) bool {
			return !f.separates(barriers, inheritance.Replaced[0].Node, dependent)
		})

		// This tie goes first, so that the review gives it as the reason if a delete is tied to the same dependent.
		f.Ties = slices.Insert(f.Ties, 0, f.inheritanceTie(inheritance, reachable))
		if len(reachable) > 0 {
			continue
		}

		for _, deleted := range inheritance.DeletedBetween {
			f.addBarrier(model.Barrier{
				Consumer:  model.InstanceConsumer(deleted),
				Suppliers: model.Proven(inheritance.Replaced...),
				Kind:      splitter.BarrierOrder,
				Cause: "has create_before_destroy in the state, which its replacement loses in a targeted plan, " +
					"and the two would make a cycle",
				// The cycle runs through the new object alone.
				NeedsValue: true,
			})
		}
	}
}

// separates reports whether a barrier lies on the way from a block to one of its dependents.
func (f *Findings) separates(barriers []model.Barrier, block, dependent *config.Node) bool {
	isOrDependsOn := func(later, earlier *config.Node) bool {
		return later == earlier || f.model.DependsOn(later, earlier)
	}
	needsBlock := func(supplier *eval.Instance) bool { return isOrDependsOn(supplier.Node, block) }

	return slices.ContainsFunc(barriers, func(barrier model.Barrier) bool {
		return slices.ContainsFunc(barrier.Suppliers.Instances, needsBlock) &&
			isOrDependsOn(dependent, barrier.Consumer.Node)
	})
}

// inheritanceTie lists the dependents best first. Any one is enough, and one that is in the state already pulls the
// least into the stage. If the best has no instance, its block is targeted.
func (f *Findings) inheritanceTie(inheritance model.Inheritance, reachable []*config.Node) model.Tie {
	inState := lists.Filter(reachable, func(block *config.Node) bool {
		return slices.ContainsFunc(f.model.InstancesOf(block), (*eval.Instance).Exists)
	})
	ranked := lists.Distinct(slices.Concat(inState, reachable, inheritance.From))

	tie := model.Tie{Kind: splitter.TieCreatesFirst, Sources: inheritance.Replaced, Block: ranked[0]}
	if len(f.model.InstancesOf(ranked[0])) == 0 {
		return tie
	}

	for _, block := range ranked {
		tie.Dependents = append(tie.Dependents, f.model.InstancesOf(block)...)
	}
	return tie
}
