package checks

import (
	"fmt"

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
			at: tie.FollowerAt,
			harm: fmt.Sprintf("Stage %d evaluates %s, whose precondition refers to %s, which it cannot plan yet. "+
				"This engine crashes on that, and can lose a local state.", tie.Stage, tie.Source, tie.Follower),
			remedy: "Move the precondition into a check block, " +
				"or make the output's value refer to the same resource.",
		})
	}

	return findings
}
