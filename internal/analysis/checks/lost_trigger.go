package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// findLostTriggers finds the replacements that the stages would skip.
//
// Suppose b has replace_triggered_by = [a]. If a stage updates a and cannot plan b, Terraform never
// replaces b, because by the next plan a has no change.
func findLostTriggers(facts Facts) []finding {
	var findings []finding
	for _, tie := range facts.BrokenTies {
		if tie.Kind != splitter.TieTrigger {
			continue
		}

		findings = append(findings, finding{
			at: tie.FollowerAt,
			harm: fmt.Sprintf("Stage %d changes %s but cannot plan %s, so the replacement that its "+
				"replace_triggered_by asks for would be lost for good.", tie.Stage, tie.Source, tie.Follower),
			remedy: "Trigger it by a value, such as triggers_replace, which survives stages, " +
				"or replace it afterwards with -replace.",
		})
	}

	return findings
}
