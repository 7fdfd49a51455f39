package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Under create_before_destroy, one apply deletes the old object only after all its
// dependents have changed. Suppose that a certificate is replaced in stage 1, and that
// its listener cannot be planned until stage 2. The old certificate must then outlast
// stage 1.
//
// Terraform makes that delete only if a target selects the instance itself. If the
// instance is a mere dependency of a target, the apply creates the new object and leaves
// the old one deposed, for the last stage to delete. So the stage targets a dependent of
// the certificate, such as a monitor, and never the certificate.

// keptObject is an old object that must outlast the stage that planned its delete.
type keptObject struct {
	instance Node
	// tie lists the dependents that the delete waits for.
	tie   *Tie
	stage int
}

// mustKeepOldObject reports whether a tie can hold only if the source's delete is left to
// the last stage, and whether that is possible.
func (s *selection) mustKeepOldObject(source Node, tie *Tie) bool {
	node := &s.graph.nodes[source]
	if tie.Kind != TieDelete || !node.DeletesLast || node.ActionAwaitsDelete || s.mustDelete[source] {
		return false
	}

	isBlocked, ok := s.blockedTies[tie]
	if !ok {
		isBlocked = slices.ContainsFunc(tie.Dependents, s.isBlocked)
		s.blockedTies[tie] = isBlocked
	}

	return isBlocked
}

func (s *selection) keepOldObject(source Node, tie *Tie) {
	s.kept = append(s.kept, keptObject{instance: source, tie: tie, stage: s.number})
	s.isKept[source] = true
}

// inheritKeptObjects starts a stage with the old objects that earlier stages have kept.
func (s *selection) inheritKeptObjects() {
	for _, kept := range s.keptObjects {
		if s.comesAfter(kept.stage) {
			s.kept = append(s.kept, kept)
			s.isKept[kept.instance] = true
		}
	}
}

// leavesDeleteForLater reports whether the stage keeps an instance's old object, and no
// tie asks for that very delete.
func (s *selection) leavesDeleteForLater(instance Node) bool {
	return s.isKept[instance] && !s.awaitedDeletes[instance]
}

// addDependentsOfKeptObjects finds something to target in place of each required instance
// whose old object is kept.
func (w *widener) addDependentsOfKeptObjects() {
	var implied map[Node]bool

	for w.keptWithDependentAdded < len(w.kept) {
		instance := w.kept[w.keptWithDependentAdded].instance
		w.keptWithDependentAdded++

		_, isRequired := w.required[instance]
		if !isRequired || !w.isPending(instance) || w.graph.nodes[instance].Action == Delete {
			continue
		}

		if implied == nil {
			implied, _ = w.impliedInstances()
		}
		if implied[instance] {
			continue
		}

		dependent := w.findDependentToTarget(instance)
		if dependent != noNode {
			w.require(dependent, addedBy(instance, TieKeepsOld))
			implied = nil
		}
	}
}

// findDependentToTarget returns the nearest instance whose target makes Terraform apply
// another instance as a dependency, or noNode. It prefers one that does no harm itself.
func (w *widener) findDependentToTarget(instance Node) Node {
	g := w.graph

	fallback := noNode
	seen := map[Node]bool{}
	for queue := slices.Clone(g.dependentsOf(g.nodes[instance].block)); len(queue) > 0; queue = queue[1:] {
		dependent := queue[0]
		if seen[dependent] || w.cannotPlan(dependent) {
			continue
		}
		seen[dependent] = true
		queue = append(queue, g.dependentsOf(dependent)...)

		for _, candidate := range g.nodes[dependent].instances {
			isNoBetter := w.harmful[candidate] && fallback != noNode
			if isNoBetter || !w.targetApplies(candidate, instance) {
				continue
			}
			if !w.harmful[candidate] {
				return candidate
			}
			fallback = candidate
		}
	}

	return fallback
}

// targetApplies reports whether the stage can target a dependent, and whether Terraform
// then applies an instance too.
func (s *selection) targetApplies(dependent, instance Node) bool {
	g := s.graph
	node := &g.nodes[dependent]

	isLeaving := node.Action == Delete || node.Action == Forget || node.KeyUndecided
	if isLeaving || s.isKept[dependent] || s.cannotPlan(dependent) || g.isInUnknownModule(dependent) {
		return false
	}

	start, ok := s.appliedFrom(dependent)

	return ok && s.appliedDependencies([]expansion{start})[instance]
}

// reportDeletedTooSoon records the ties of the kept objects that a target selects after
// all, so that the stage does delete them. It returns the objects that this stage is the
// first to keep.
func (s *selection) reportDeletedTooSoon(targets []addrs.Target) []keptObject {
	if len(s.kept) == 0 {
		return nil
	}

	isTarget := map[addrs.Target]bool{}
	for _, target := range targets {
		isTarget[target] = true
	}

	var stillKept []keptObject
	reported := map[*Tie]bool{}

	for _, kept := range s.kept {
		own := s.graph.nodes[kept.instance].Address.Target()
		selectors := append(enclosingModules(own.Module), own, wholeResource(own))

		if !slices.ContainsFunc(selectors, func(target addrs.Target) bool { return isTarget[target] }) {
			if kept.stage == s.number {
				stillKept = append(stillKept, kept)
			}
			continue
		}

		if reported[kept.tie] {
			continue
		}
		reported[kept.tie] = true

		for _, tied := range kept.tie.Dependents {
			if s.isPending(tied) && !s.applies[tied] {
				s.reportBrokenTie(kept.tie, kept.instance, tied)
			}
		}
	}

	return stillKept
}
