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
	// Reason says what is in doubt, and Remedy how to settle it. Both are full sentences.
	Reason string
	Remedy string
}

// Note returns the doubt as a note for the review.
func (d Doubt) Note() splitter.Warning {
	return splitter.Warning{Kind: splitter.WarnUnsure, At: d.At, Message: d.Reason}
}

// findUnconfirmedDestroys finds the doubts that are still open when a stage destroys something.
//
// One apply plans everything before it changes anything. Suppose that stage 1 replaces a network, and
// that Terraform then refuses stage 2 because of a prevent_destroy. The network is gone, the run cannot
// finish, and undoing the change does not bring the network back.
//
// A stage that only creates or updates is not refused: the run can continue once the error is fixed.
func findUnconfirmedDestroys(facts Facts) []finding {
	var findings []finding
	for _, doubt := range facts.Doubts {
		destroyed := DestroyedBefore(facts.Stages, doubt.settledInStage(facts.Stages))
		if len(destroyed) == 0 {
			continue
		}

		findings = append(findings, finding{
			at: doubt.At,
			harm: fmt.Sprintf("%s If a later stage fails for that reason, "+
				"an earlier one will have already destroyed %s.",
				doubt.Reason, listInstances(destroyed)),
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
	var destroyed []string
	for _, earlier := range stages[:max(stage-1, 0)] {
		for _, change := range earlier.Changes {
			if change.Action.Destroys() || change.Action == splitter.Undecided {
				destroyed = append(destroyed, change.Address)
			}
		}
	}

	return lists.Distinct(destroyed)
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
