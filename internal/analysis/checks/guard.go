// Package checks refuses stages that would do harm.
package checks

import (
	"fmt"
	"slices"

	"tfsplit/splitter"
)

// Name is the name of a guard, as --allow spells it.
type Name string

// The guards.
const (
	AmbientProvider Name = "ambient-provider"
	LostTrigger     Name = "lost-trigger"
	OutputCrash     Name = "output-crash"
	// Unreviewed and UnexplainedError judge a run, and no stage plan.
	Unreviewed       Name = "unreviewed"
	UnexplainedError Name = "unexplained-error"
)

// Names lists every guard.
func Names() []Name {
	return []Name{AmbientProvider, LostTrigger, OutputCrash, Unreviewed, UnexplainedError}
}

// Facts are what the guards judge.
type Facts struct {
	Accesses   []Access
	BrokenTies []splitter.BrokenTie
}

// finding is harm that a guard sees.
type finding struct {
	guard Name
	at    splitter.Location
	// harm says what would happen, and remedy what to do instead.
	harm, remedy string
}

// Check runs every guard. It returns the refusals, and a warning for each
// finding of a guard that the user has allowed.
func Check(facts Facts, allowed []Name) (refusals []string, warnings []splitter.Warning) {
	for _, f := range slices.Concat(ambientProvider(facts), brokenTies(facts)) {
		if slices.Contains(allowed, f.guard) {
			warnings = append(warnings, splitter.Warning{Kind: splitter.WarnHarm, At: f.at, Message: fmt.Sprintf("%s (Allowed by --allow %s.)", f.harm, f.guard)})
			continue
		}
		where := ""
		if f.at.File != "" {
			where = f.at.String() + ": "
		}
		refusals = append(refusals, fmt.Sprintf("%s%s\n%s To go ahead all the same, pass --allow %s.", where, f.harm, f.remedy, f.guard))
	}
	return refusals, warnings
}
