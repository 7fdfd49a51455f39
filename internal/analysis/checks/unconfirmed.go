package checks

import (
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// Doubt is a reason for which Terraform may refuse a later stage, although no plan has shown that it will.
type Doubt struct {
	At splitter.Location
	// Instances are the addresses that the doubt is about. The stage that changes them settles it. With
	// none, only the last stage does.
	Instances []string
	// IsLikely is set if the refusal is expected, by a guess at the values that are not known yet.
	IsLikely bool
	// Reason says what is in doubt, and Remedy how to settle it. Both are full sentences.
	Reason string
	Remedy string
}

// Note returns the doubt as a note for the review.
func (d Doubt) Note() splitter.Warning {
	return splitter.Warning{Kind: splitter.WarnUnsure, At: d.At, Message: d.Reason}
}

// findUnconfirmedChanges finds the doubts that are still open when a stage changes something.
//
// One apply plans everything before it changes anything. Suppose that stage 1 replaces a network, and
// that Terraform then refuses stage 2 because of a prevent_destroy. The network is gone, the run cannot
// finish, and undoing the change does not bring the network back.
//
// After a stage that only creates or updates, the run can continue once the error is fixed. Such a stage
// is refused only if the error is likely.
func findUnconfirmedChanges(facts Facts) []finding {
	var findings []finding
	for _, doubt := range facts.Doubts {
		settled := doubt.settledInStage(facts.Stages)

		verb, affected := "destroyed", DestroyedBefore(facts.Stages, settled)
		if len(affected) == 0 && doubt.IsLikely {
			verb = "changed"
			affected = changedBefore(facts.Stages, settled, func(action splitter.Action) bool { return action != splitter.Read })
		}
		if len(affected) == 0 {
			continue
		}

		findings = append(findings, finding{
			at: doubt.At,
			harm: fmt.Sprintf("%s If a later stage fails for that reason, "+
				"an earlier one will have already %s %s.",
				doubt.Reason, verb, listInstances(affected)),
			remedy: doubt.Remedy,
		})
	}

	return findings
}

// settledInStage returns the stage, counted from 1, whose plan shows whether the doubt was justified.
func (d Doubt) settledInStage(stages []splitter.Stage) int {
	if len(d.Instances) == 0 {
		return len(stages)
	}

	settled := 0
	for _, address := range d.Instances {
		stage := lastStageChanging(stages, address)
		if stage == 0 {
			return len(stages)
		}
		settled = max(settled, stage)
	}

	return settled
}

// DestroyedBefore returns the instances that may be deleted or replaced before a stage, counted from 1.
func DestroyedBefore(stages []splitter.Stage, stage int) []string {
	return changedBefore(stages, stage, func(action splitter.Action) bool {
		return action.Destroys() || action == splitter.Undecided
	})
}

// changedBefore returns the instances that have a matching action before a stage, counted from 1.
func changedBefore(stages []splitter.Stage, stage int, matches func(splitter.Action) bool) []string {
	var changed []string
	for _, earlier := range stages[:max(stage-1, 0)] {
		for _, change := range earlier.Changes {
			if matches(change.Action) {
				changed = append(changed, change.Address)
			}
		}
	}

	return lists.Distinct(changed)
}

// lastStageChanging returns the last stage, counted from 1, that lists an address, or 0 if none does.
func lastStageChanging(stages []splitter.Stage, address string) int {
	hasAddress := func(change splitter.Change) bool { return change.Address == address }

	for i, stage := range slices.Backward(stages) {
		if slices.ContainsFunc(stage.Changes, hasAddress) {
			return i + 1
		}
	}

	return 0
}
