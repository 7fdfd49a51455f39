package splitter

import (
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

var (
	// StepActions are the actions that count as a change to a step's "after" or "before".
	StepActions = []Action{Create, Update, Replace, ReplaceTainted, Delete}

	// ExportLine matches a line that a step may write to $TFSPLIT_ENV, to export a variable.
	ExportLine = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)

	// ReservedNames matches the variables that decide how the stages run. A step cannot export them.
	ReservedNames = regexp.MustCompile(`^(_.*|IFS|TERRAFORM|TFSPLIT_.*|TF_CLI_ARGS.*|TF_WORKSPACE|TF_DATA_DIR)$`)
)

// Every runner keeps its records of steps in the same files, so that one runner
// can finish what another began. The files are empty.
const (
	// StepRecordDir is the directory of the records, inside the user's own data
	// directory. The file WORKSPACE-ID there means StepPending.
	//
	// If Run.HasBackendFlags, it is in the run's own data directory instead. A run
	// on another state would otherwise take a pending step for its own, and clear it.
	StepRecordDir = "tfsplit-due"

	// SucceededSuffix ends the name of the file WORKSPACE-ID.done, which means
	// StepSucceeded unless WORKSPACE-ID exists too.
	SucceededSuffix = ".done"

	// TerragruntCache takes the place of the data directory in a Terragrunt unit.
	TerragruntCache = ".terragrunt-cache"
)

// StepID returns the ID of a step in the names of its records.
func StepID(environment, name string) string {
	sum := sha256.Sum256([]byte(environment + "\n" + name))
	return hex.EncodeToString(sum[:4])
}

// StepRecord is what a checkout remembers about a step.
type StepRecord int

const (
	// StepUnrecorded is a step that has never been due in this checkout. It may
	// have failed in another one, such as an earlier CI job.
	StepUnrecorded StepRecord = iota
	// StepPending is a step that became due, and has not succeeded since. A
	// runner records this before it applies a change to the step's "after".
	StepPending
	// StepSucceeded is a step that has succeeded, or was skipped with --done.
	StepSucceeded
)

// IsDue reports whether the step must run before these changes are applied.
//
// Suppose a migration fails in CI, after the database has changed. The next job
// has a fresh checkout, and its plan only updates the service. Nothing shows
// whether the migration ever ran, so it runs again before the service changes.
func (s Step) IsDue(record StepRecord, upcoming []PlannedChange) bool {
	if record == StepPending || record == StepUnrecorded && s.Due {
		return true
	}

	actions := s.DueActions(record)
	for _, change := range upcoming {
		if slices.Contains(actions, change.Action) && AnyMatches(s.Before, change.Address) {
			return true
		}
	}
	return false
}

// DueActions returns the actions on the step's "before" that make the step due.
func (s Step) DueActions(record StepRecord) []Action {
	if s.Due || record == StepUnrecorded && s.Kind == StepRun {
		return StepActions
	}
	return []Action{Create, ReplaceTainted}
}

// ListedChanges returns the changes that the stages list, for use where no real
// plan is at hand. An undecided instance counts as an update.
func ListedChanges(stages []Stage) []PlannedChange {
	var changes []PlannedChange
	for _, stage := range stages {
		for _, change := range stage.Changes {
			address, err := addrs.ParseInstance(change.Address)
			if err != nil || change.Action == Read {
				continue
			}

			action := change.Action
			switch {
			case change.Because == Tainted:
				action = ReplaceTainted
			case change.Because == Deposed:
				action = DeleteDeposed
			case change.Because == Lost && change.Action == Replace:
				action = Create
			case change.Action == Undecided:
				action = Update
			}
			changes = append(changes, PlannedChange{Action: action, Address: address})
		}
	}
	return changes
}

// AnyMatches reports whether one of the addresses, written as in .tfsplit.yaml, selects an instance.
func AnyMatches(addresses []string, instance addrs.Instance) bool {
	for _, text := range addresses {
		target, err := addrs.ParseTarget(text)
		if err == nil && target.Matches(instance) {
			return true
		}
	}
	return false
}

// CreatesAny reports whether the stages create something that one of the
// addresses selects. Replacing a tainted instance counts as creating it.
func CreatesAny(stages []Stage, addresses []string) bool {
	for _, change := range ListedChanges(stages) {
		creates := change.Action == Create || change.Action == ReplaceTainted
		if creates && AnyMatches(addresses, change.Address) {
			return true
		}
	}
	return false
}
