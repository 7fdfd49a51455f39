package splitter

// This file tries the ways to split a graph, and chooses one. Most graphs need only the first.

import (
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/lists"
)

// Split schedules a graph in the fewest stages. The same graph always gives the
// same result. If no staging works, the error is a *CycleError or a
// *BlockedMoveError.
func Split(g *Graph, scope Scope) (*Schedule, error) {
	if scope != Minimal && scope != Safe && scope != Eager {
		return nil, fmt.Errorf("unknown scope %q: use minimal, safe or eager", scope)
	}

	schedule, err := splitBest(g, scope)

	_, movesAreBlocked := errors.AsType[*BlockedMoveError](err)
	isHarmful := err == nil && schedule.harm() > 0
	if !movesAreBlocked && !isHarmful {
		return schedule, err
	}

	refresh, canRefresh := g.planRefresh()
	if !canRefresh {
		return schedule, err
	}

	// The pending moves may be what stands in the way, so try with those recorded first.
	other, otherErr := splitBest(g.afterRefresh(refresh), scope)
	if otherErr != nil || (isHarmful && !other.improvesOn(schedule)) {
		return schedule, err
	}
	other.refreshOnlyStage = g.describeRefreshOnlyStage(refresh)

	return other, nil
}

// improvesOn reports whether a schedule with a refresh-only stage is better than the one without. If
// both are refused, it is better where the other refusal would wrongly blame the pending moves.
func (s *Schedule) improvesOn(without *Schedule) bool {
	if s.harm() != without.harm() {
		return s.harm() < without.harm()
	}

	return slices.ContainsFunc(without.broken, func(broken brokenTie) bool {
		return broken.earlyDelete.movesArePending && len(broken.earlyDelete.obstacles) == 0
	})
}

// approach holds the choices behind one schedule. The zero value is the first that is tried.
type approach struct {
	// destroysFirst keeps a delete in the first stage that can plan it, and leaves its dependents to a
	// destroy stage. Otherwise the delete waits for them where it can, which may break another tie.
	destroysFirst bool
	// barriers are added to those of the graph.
	barriers []Barrier
}

// postponesFor reports whether the sources of a tie may wait for its dependents.
func (a approach) postponesFor(g *Graph, tie *Tie) bool {
	if !a.destroysFirst || (tie.Kind != TieDelete && tie.Kind != TieTrigger) {
		return true
	}

	return slices.ContainsFunc(tie.Sources, func(source Node) bool { return g.nodes[source].CreatesFirst })
}

// splitBest returns the best schedule that has no refresh-only stage.
func splitBest(g *Graph, scope Scope) (*Schedule, error) {
	best, err := split(g, scope, approach{})
	if err != nil || (best.harm() == 0 && len(best.destroyStages) == 0) {
		return best, err
	}

	try := func(choices approach) {
		if other, err := split(g, scope, choices); err == nil && other.isBetterThan(best) {
			best = other
		}
	}

	try(approach{destroysFirst: true})
	if barriers := best.forgetBarriers(); len(barriers) > 0 {
		try(approach{destroysFirst: best.approach.destroysFirst, barriers: barriers})
	}

	return best, nil
}

// isBetterThan reports whether a schedule does less harm than another or, if neither does any, has fewer stages and
// no more to note.
func (s *Schedule) isBetterThan(other *Schedule) bool {
	if s.harm() > 0 || other.harm() > 0 {
		return s.harm() < other.harm()
	}

	stageCount := func(s *Schedule) int { return s.numberInPlan(s.lastStage()) }

	return stageCount(s) < stageCount(other) && len(s.broken) <= len(other.broken)
}

// forgetBarriers returns the barriers that take forgotten objects out of the way of a destroy stage. That stage
// would delete such an object for as long as the state has it.
func (s *Schedule) forgetBarriers() []Barrier {
	reason := Reason{
		Kind:     BarrierOrder,
		Evidence: Proven,
		Detail:   "needs a destroy stage, which would delete what a removed block only takes out of the state",
	}

	var barriers []Barrier
	for _, broken := range s.broken {
		for _, obstacle := range broken.earlyDelete.obstacles {
			if s.graph.nodes[obstacle].Action == Forget {
				barriers = append(barriers, Barrier{Supplier: obstacle, Consumer: broken.source, Reason: reason})
			}
		}
	}

	return lists.Distinct(barriers)
}
