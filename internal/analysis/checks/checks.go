// Package checks holds every reason to refuse a run, and the warnings about what stages do
// differently from a single apply.
//
// There are two kinds of refusal:
//
//   - A safety check finds harm that only the stages would do. [Run] runs them all. The user can
//     override each with --allow and its name. [LocalState] and [Terragrunt] are run later, because
//     they refuse only some kinds of generated file.
//   - A protection is something in the configuration by which a single apply would refuse too:
//     prevent_destroy, a precondition or a validation. Stages must not get round it, and nothing
//     overrides it. See [ReportedProtections] and [ForecastProtections].
//
// To add a safety check, give it a name in splitter/check.go, write its function in a file of that
// name, and add a row to safetyChecks. If it needs to know more, add a field to [Facts].
// lost_trigger.go is a short example.
package checks

import (
	"fmt"
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/splitter"
)

// safetyChecks are run in this order.
var safetyChecks = []struct {
	name splitter.CheckName
	find func(Facts) []finding
}{
	{name: splitter.CheckAmbientProvider, find: findAmbientProviders},
	{name: splitter.CheckInUse, find: findDeletesInUse},
	{name: splitter.CheckCreateBeforeDestroy, find: findEarlyDeletesOfOldObjects},
	{name: splitter.CheckSharedValue, find: findSeparatedValues},
	{name: splitter.CheckLostTrigger, find: findLostTriggers},
	{name: splitter.CheckUnconfirmed, find: findUnconfirmedChanges},
	{name: splitter.CheckDroppedVersion, find: findDroppedVersions},
	{name: splitter.CheckOutputCrash, find: findOutputCrashes},
}

// Facts are what the safety checks look at. A check finds nothing in a field that is empty.
type Facts struct {
	// Accesses are what the stages do to existing objects on clusters.
	Accesses []Access

	// BrokenTies are the changes that belong in one stage, and that the stages separate.
	BrokenTies []splitter.BrokenTie

	// Repeats are the changes that several stages make, because every plan has them.
	Repeats []splitter.Repeat

	// Stages are the stages that would be run.
	Stages []splitter.Stage

	// Doubts are the reasons for which Terraform may refuse a later stage.
	Doubts []Doubt

	// DroppedVersions are the manifests whose API version a pending change stops serving.
	DroppedVersions []DroppedVersion
}

// finding is one case of harm that a safety check sees.
type finding struct {
	at splitter.Location
	// harm says what would happen, and remedy what to do instead. Both are full sentences.
	harm   string
	remedy string
}

// Result is what checks found.
type Result struct {
	// Refusals stop the run before it applies anything.
	Refusals diag.List
	// Warnings go into the review.
	Warnings []splitter.Warning
}

// Run runs every safety check. What an allowed check finds is a warning instead of a refusal.
func Run(facts Facts, allowed []splitter.CheckName) Result {
	var result Result
	for _, check := range safetyChecks {
		for _, found := range check.find(facts) {
			if slices.Contains(allowed, check.name) {
				result.Warnings = append(result.Warnings, found.warning(check.name))
			} else {
				result.Refusals = append(result.Refusals, found.refusal(check.name))
			}
		}
	}

	result.Warnings = slices.Concat(result.Warnings, orderWarnings(facts.BrokenTies), repeatWarnings(facts.Repeats))

	return result
}

func (f finding) refusal(check splitter.CheckName) diag.Diagnostic {
	return diag.Diagnostic{
		Summary: f.harm,
		Detail:  fmt.Sprintf("%s\nTo go ahead anyway, pass --allow %s.", f.remedy, check),
		Range:   f.at,
	}
}

func (f finding) warning(check splitter.CheckName) splitter.Warning {
	return splitter.Warning{
		Kind:    splitter.WarnHarm,
		At:      f.at,
		Message: fmt.Sprintf("%s (Allowed by --allow %s.)", f.harm, check),
	}
}
