package guard

import (
	"fmt"

	"tfsplit/splitter"
)

// lostTrigger finds a replace_triggered_by whose source changes in a stage that cannot plan its follower.
func lostTrigger(facts Facts) []finding {
	var findings []finding
	for _, tie := range facts.BrokenTies {
		if tie.Kind == splitter.TieTrigger {
			findings = append(findings, finding{
				guard: LostTrigger, at: tie.FollowerAt,
				harm: fmt.Sprintf("Stage %d changes %s but cannot plan %s, so the replacement that its replace_triggered_by asks for would be lost for good.",
					tie.Stage, tie.Source, tie.Follower),
				remedy: "Trigger it by a value, such as triggers_replace, which survives stages, or replace it afterwards with -replace.",
			})
		}
	}
	return findings
}
