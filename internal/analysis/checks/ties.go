package checks

import (
	"fmt"

	"tfsplit/splitter"
)

// tieGuards refuse a broken tie. Each harm is a format for the stage, the source and the follower.
var tieGuards = map[splitter.AdditionKind]finding{
	splitter.TieTrigger: {
		guard:  LostTrigger,
		harm:   "Stage %d changes %s but cannot plan %s, so the replacement that its replace_triggered_by asks for would be lost for good.",
		remedy: "Trigger it by a value, such as triggers_replace, which survives stages, or replace it afterwards with -replace.",
	},
	splitter.TieOutput: {
		guard:  OutputCrash,
		harm:   "Stage %d evaluates %s, whose precondition refers to %s, which it cannot plan yet. This engine crashes on that, and can lose a local state.",
		remedy: "Move the precondition into a check block, or make the output's value refer to the same resource.",
	},
}

func brokenTies(facts Facts) (findings []finding) {
	for _, tie := range facts.BrokenTies {
		if f, guarded := tieGuards[tie.Kind]; guarded {
			f.at, f.harm = tie.FollowerAt, fmt.Sprintf(f.harm, tie.Stage, tie.Source, tie.Follower)
			findings = append(findings, f)
		}
	}
	return findings
}
