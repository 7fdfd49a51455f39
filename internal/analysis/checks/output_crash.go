package checks

import (
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// findOutputCrashes finds the stages on which Terraform would crash.
//
// A targeted apply evaluates a root output once all that its value refers to is targeted. If the
// output's precondition refers to a resource that is not targeted, some versions panic.
func findOutputCrashes(facts Facts) []finding {
	var findings []finding
	for _, tie := range facts.BrokenTies {
		if tie.Kind != splitter.TieOutput {
			continue
		}

		findings = append(findings, finding{
			at: tie.DependentAt,
			harm: fmt.Sprintf("Stage %d evaluates %s, whose precondition refers to %s, which cannot be planned yet. "+
				"This version of Terraform or OpenTofu crashes on that, and can lose a local state.",
				tie.Stage, tie.Source, tie.Dependent),
			remedy: "Move the precondition into a check block, " +
				"or make the output's value refer to the same resource.",
		})
	}

	return slices.Concat(findings, findOutputsWithUnknownKeys(facts), findOutputsWithDeletedInstances(facts))
}

// findOutputsWithDeletedInstances finds the stages whose plan may fail on an output, because a destroy
// stage has deleted an instance that the output picks by key, and only a later stage creates that again.
func findOutputsWithDeletedInstances(facts Facts) []finding {
	var findings []finding
	for _, ties := range groupByStage(facts.BrokenTies, hasKind(splitter.TieOutputInstance)) {
		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d may fail on %s, which picks instances by key, while a destroy stage has "+
				"deleted %s.", ties[0].Stage, listSources(ties), listDependents(ties)),
			remedy: "Make the output depend, with depends_on, on a resource that is in the last stage.",
		})
	}

	return findings
}

// findOutputsWithUnknownKeys finds the stages whose plan would fail on an output, perhaps after earlier
// stages have destroyed something.
//
// Suppose that an output reads only the variables of a module whose keys are not known yet. The stage
// that applies all that those come from evaluates the output too, and so needs the keys.
func findOutputsWithUnknownKeys(facts Facts) []finding {
	var findings []finding
	for _, tie := range lists.Filter(facts.BrokenTies, hasKind(splitter.TieOutputKeys)) {
		findings = append(findings, finding{
			at: tie.DependentAt,
			harm: fmt.Sprintf("Stage %d would fail on %s, because the keys of %s are not known yet. The output "+
				"reads that module, but none of its resources.", tie.Stage, tie.Source, tie.Dependent),
			remedy: fmt.Sprintf("Add depends_on = [%s] to the output.", topLevelCall(tie.Dependent)),
		})
	}

	return findings
}

// topLevelCall returns module.a for module.a.module.b. The depends_on of a root output can name no nested call.
func topLevelCall(call string) string {
	target, err := addrs.ParseTarget(call)
	if err != nil {
		return call
	}

	return target.Module.Ancestor(1).String()
}
