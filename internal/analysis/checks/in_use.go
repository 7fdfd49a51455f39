package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// findDeletesInUse finds the deletes that the stages would make in another order than one apply.
//
// Suppose that a subnet is replaced, and that the keys of its mounts come from the new subnet. One
// apply deletes each mount that goes before it deletes the subnet. No plan can tell yet which mounts
// go, so no destroy stage may delete them, unless the user decides that with --replace.
func findDeletesInUse(facts Facts) []finding {
	isDeletedInUse := func(tie splitter.BrokenTie) bool { return tie.Kind == splitter.TieDelete && !tie.CreatesFirst }

	var findings []finding
	for _, ties := range groupByStage(facts.BrokenTies, isDeletedInUse) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d %s %s while still in use by %s, which cannot be planned until later. "+
				"One apply would first delete the dependents that are deleted or replaced.",
				ties[0].Stage, destroyVerb(ties), listSources(ties), listDependents(ties)),
			remedy: earlyDeleteRemedy(ties),
		})
	}

	for _, ties := range groupByStage(facts.BrokenTies, hasKind(splitter.TieFormerUse)) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d would change %s before deleting its former dependency %s, which cannot be "+
				"planned until later. One apply would do that delete first.",
				ties[0].Stage, listSources(ties), listDependents(ties)),
			remedy: earlyDeleteRemedy(ties),
		})
	}

	return findings
}

// earlyDeleteRemedy offers the --replace flags with which a destroy stage is exact. It offers none if
// that stage would take along anything that one apply keeps, such as a database.
func earlyDeleteRemedy(ties []splitter.BrokenTie) string {
	var undecided, obstacles []string
	seen := map[string]bool{}
	for _, tie := range ties {
		if !seen[tie.Dependent] {
			seen[tie.Dependent] = true
			undecided = append(undecided, tie.Undecided...)
			obstacles = append(obstacles, tie.Obstacles...)
		}
	}

	if len(obstacles) > 0 {
		return fmt.Sprintf("No destroy stage can go first, because it would also have to delete %s. "+
			"Give the dependents keys that are known before the apply, or remove them in a change of their own.",
			listInstances(obstacles))
	}

	if ties[0].MovesArePending {
		return "No destroy stage can go first, because a pending move needs a new resource. " +
			"Apply the moved blocks in a change of their own, or make each first with " + `"terraform state mv FROM TO".`
	}

	return "To delete the dependents first, and create them again afterwards, add:\n  " + replaceFlags(undecided)
}
