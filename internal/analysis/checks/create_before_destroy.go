package checks

import (
	"fmt"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// findEarlyDeletesOfOldObjects finds the stages that would delete an object sooner than
// create_before_destroy allows.
//
// That happens in two ways. A replacement loses the setting if it inherits it from a dependent that the
// stage cannot plan. And a stage that has to target the replacement itself, for lack of a dependent to
// target in its place, deletes the old object before the later dependents have the new one.
func findEarlyDeletesOfOldObjects(facts Facts) []finding {
	var findings []finding

	losesSetting := map[string]bool{}
	for _, ties := range groupByStage(facts.BrokenTies, hasKind(splitter.TieCreatesFirst)) {
		for _, tie := range ties {
			losesSetting[tie.Source] = true
		}

		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d %s %s, and delete the old object before the new one exists. One apply "+
				"would create the new one first, because of the create_before_destroy of %s, which cannot be "+
				"planned until later.", ties[0].Stage, destroyVerb(ties), listSources(ties), listDependents(ties)),
			remedy: "Set create_before_destroy on the replaced resource itself.",
		})
	}

	isDeletedTooSoon := func(tie splitter.BrokenTie) bool {
		return tie.Kind == splitter.TieDelete && tie.CreatesFirst && !losesSetting[tie.Source]
	}
	for _, ties := range groupByStage(facts.BrokenTies, isDeletedTooSoon) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d %s %s, and delete the old object before a later stage changes %s. "+
				"One apply would keep it until then, because of create_before_destroy.",
				ties[0].Stage, destroyVerb(ties), listSources(ties), listDependents(ties)),
			remedy: keepOldObjectRemedy(ties),
		})
	}

	return append(findings, findCycles(facts)...)
}

// findCycles finds the stages whose plan would fail on a cycle, perhaps after earlier stages have
// destroyed something. Terraform shows such a cycle only in a plan that has no other error.
func findCycles(facts Facts) []finding {
	var findings []finding

	isThroughAction := func(tie splitter.BrokenTie) bool {
		return tie.Kind == splitter.TieCycle && tie.ActionAwaitsDelete && tie.CreatesFirst
	}
	for _, ties := range groupByStage(facts.BrokenTies, isThroughAction) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d %s %s under create_before_destroy, and change %s, which depends on that "+
				"whole module. Terraform refuses such a plan as a cycle, because of the action_trigger.",
				ties[0].Stage, destroyVerb(ties), listSources(ties), listDependents(ties)),
			remedy: keepOldObjectRemedy(ties),
		})
	}

	isOfFormerUser := func(tie splitter.BrokenTie) bool { return tie.Kind == splitter.TieCycle && !isThroughAction(tie) }
	for _, ties := range groupByStage(facts.BrokenTies, isOfFormerUser) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d %s %s, and may replace its former dependent %s under create_before_destroy. "+
				"Terraform refuses such a plan as a cycle, because the state has no create_before_destroy "+
				"for what is deleted.", ties[0].Stage, destroyVerb(ties), listSources(ties), listDependents(ties)),
			remedy: "Make the delete and the replacement in two separate changes.",
		})
	}

	return findings
}

func keepOldObjectRemedy(ties []splitter.BrokenTie) string {
	withAction := lists.Filter(ties, func(tie splitter.BrokenTie) bool { return tie.ActionAwaitsDelete })
	if len(withAction) > 0 {
		return fmt.Sprintf("The action_trigger of %s waits for that delete. Move it to "+
			"a terraform_data resource whose triggers_replace refers to the replaced resource.",
			listSources(withAction))
	}

	awaited := lists.Filter(ties, func(tie splitter.BrokenTie) bool { return tie.MustDelete })
	if len(awaited) > 0 {
		return fmt.Sprintf("The old object of %s cannot stay, because another change waits for its delete. "+
			"Make that delete or replacement in a change of its own.", listSources(awaited))
	}

	return "Add a terraform_data resource whose input refers to the replaced resource. " +
		"The stage can then target that resource instead, and the old object stays until the last stage."
}
