package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// findLostTriggers finds the replacements that the stages would skip.
//
// Suppose b has replace_triggered_by = [a]. If a stage updates a and cannot plan b, Terraform never
// replaces b, because by the next plan a has no change. With --replace for b, the stage that reaches
// b replaces it, as one apply would.
func findLostTriggers(facts Facts) []finding {
	var findings []finding
	for _, ties := range groupByStage(facts.BrokenTies, hasKind(splitter.TieTrigger)) {
		var replaceable []string
		for _, tie := range ties {
			if tie.CanReplace {
				replaceable = append(replaceable, tie.Dependent)
			}
		}

		remedy := "Trigger the replacement with a value, such as triggers_replace. That works across stages."
		if len(replaceable) > 0 {
			remedy += " Or, to force the replacement in a later stage, add:\n  " + replaceFlags(replaceable)
		}

		findings = append(findings, finding{
			at: ties[0].DependentAt,
			harm: fmt.Sprintf("Stage %d changes %s but cannot plan %s, so the replacement that its "+
				"replace_triggered_by asks for would be lost permanently.",
				ties[0].Stage, listSources(ties), listDependents(ties)),
			remedy: remedy,
		})
	}

	return findings
}
