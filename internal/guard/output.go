package guard

import (
	"fmt"

	"tfsplit/splitter"
)

// outputCrash finds a root output whose precondition refers to what a stage cannot plan.
func outputCrash(facts Facts) []finding {
	var findings []finding
	for _, tie := range facts.BrokenTies {
		if tie.Kind == splitter.TieOutput {
			findings = append(findings, finding{
				guard: OutputCrash, at: tie.FollowerAt,
				harm: fmt.Sprintf("Stage %d evaluates %s, whose precondition refers to %s, which it cannot plan yet. This engine crashes on that, and can lose a local state.",
					tie.Stage, tie.Source, tie.Follower),
				remedy: "Move the precondition into a check block, or make the output's value refer to the same resource.",
			})
		}
	}
	return findings
}
