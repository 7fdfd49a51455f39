package splitter

import (
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
)

// CoveredBy gives, for each action in a real plan, the actions in a stage plan that
// count as its review.
//
// A run must be able to continue after a failed apply. So whatever a failure
// leaves tainted, deposed or half replaced is covered by the action that failed.
var CoveredBy = map[Action][]Action{
	Create:         {Create, Replace, Undecided},
	Update:         {Update, Replace, Undecided, Import},
	Replace:        {Replace, Undecided},
	Delete:         {Delete},
	Forget:         {Forget, Delete},
	Import:         {Import, Create, Update, Replace, Undecided},
	Move:           {Move, Import, Update, Replace, Undecided},
	ReplaceTainted: {Create, Replace, Undecided},
	DeleteDeposed:  {Create, Replace, Undecided, Delete},
}

// PlannedChange is one change to a managed resource instance in a real plan.
type PlannedChange struct {
	// Action is Import or Move only if the object is otherwise left as it is.
	Action  Action
	Address addrs.Instance
	// Attributes names the attributes that an update changes, as a stage plan
	// does. If it is empty, they are not compared with the review.
	Attributes []string
}

func (c PlannedChange) String() string { return string(c.Action) + " " + c.Address.String() }

// ReviewEntry is one action that a stage plan lists.
type ReviewEntry struct {
	// Stage is counted from 1.
	Stage   int
	Action  Action
	Address addrs.Instance
	// Attributes names the attributes of an update that Terraform itself had
	// planned. It is empty for a forecast, whose attributes are only an estimate.
	Attributes []string
}

// FirstStage returns the first stage in which the entry covers the action of a real
// plan. It returns false if the entry does not cover that action in any stage.
//
// An update or a replacement must not come earlier than it is listed. Suppose b
// has replace_triggered_by = [a]. If an earlier stage updates a and does not
// target b, Terraform never replaces b, because by the next plan a has no change.
//
// A create covers an update in a later stage, because a new object often has
// attributes that settle only in the next plan.
func (e ReviewEntry) FirstStage(action Action) (int, bool) {
	switch {
	case action == Update && e.Action == Create:
		return e.Stage + 1, true
	case !slices.Contains(CoveredBy[action], e.Action):
		return 0, false
	case action == Update || action == Replace:
		return e.Stage, true
	default:
		return 1, true
	}
}

// listsAttributes reports whether the entry accounts for every attribute that a change updates.
func (e ReviewEntry) listsAttributes(change PlannedChange) bool {
	if change.Action != Update || len(e.Attributes) == 0 {
		return true
	}
	for _, name := range change.Attributes {
		// A review names a nested block as a whole if its content was not known.
		block, _, _ := strings.Cut(name, ".")
		if !slices.Contains(e.Attributes, name) && !slices.Contains(e.Attributes, block) {
			return false
		}
	}
	return true
}

// ReviewEntries lists the actions that a reviewer of the stages saw.
//
// If the keys of a block are not known yet, an undecided instance of that block
// may lose its key. Such an instance is therefore listed as a delete too.
func ReviewEntries(stages []Stage) []ReviewEntry {
	var entries []ReviewEntry
	keysUnknown := map[addrs.Block]bool{}

	for i, stage := range stages {
		for _, change := range stage.Changes {
			address, err := addrs.ParseInstance(change.Address)
			if err != nil || change.Action == Read {
				continue
			}

			entry := ReviewEntry{Stage: i + 1, Action: change.Action, Address: address}
			if change.Action == Update && !change.Forecast && !change.Confirmed {
				entry.Attributes = change.Attributes
			}
			// Only the plan of its stage can tell whether a lost object is really gone.
			if change.Because == Lost && change.Action == Replace {
				entry.Action = Undecided
			}
			entries = append(entries, entry)

			if entry.HasUnknownKey() {
				keysUnknown[address.Block()] = true
			}
		}
	}

	for _, entry := range entries {
		if entry.Action == Undecided && keysUnknown[entry.Address.Block()] {
			entries = append(entries, ReviewEntry{Stage: entry.Stage, Action: Delete, Address: entry.Address})
		}
	}
	return entries
}

// HasUnknownKey reports whether the entry's address holds [*], which stands for any key.
func (e ReviewEntry) HasUnknownKey() bool {
	return e.Address.HasUnknownKey()
}

// Verdict says what a run does about one change in a real plan.
type Verdict int

const (
	// Refuse stops the run before the stage is applied. It is the zero value,
	// so that a change that nothing has decided on is never applied.
	Refuse Verdict = iota
	// PointOut names the change when the user is asked to approve the stage.
	PointOut
	// Accept lets the change be applied without further notice.
	Accept
)

// ReviewMode says how strictly a run is checked against its review. It depends
// on who is there to see each real plan, and on what the reviewer could know.
type ReviewMode int

const (
	// UnattendedPlan runs saved stages that came from a real plan, with nobody
	// to ask. The reviewer saw every change, so any other change stops the run.
	UnattendedPlan ReviewMode = iota
	// UnattendedForecast runs saved stages that came from `tfsplit check`, with
	// nobody to ask. Such stages are kept while the configuration grows.
	UnattendedForecast
	// UnattendedLive is `tfsplit apply --auto-approve` with no saved stage plan.
	// The review that the run printed first binds deletes and replacements.
	UnattendedLive
	// Attended is any run in which a person approves each real plan.
	Attended
)

// UnattendedMode returns the mode in which saved stages run when nobody is asked.
func (b Basis) UnattendedMode() ReviewMode {
	if b == FromConfiguration {
		return UnattendedForecast
	}
	return UnattendedPlan
}

// Unlisted returns the verdict on an action that the stage plan does not list.
// targeted is set in a stage that has targets, where an update may fire a
// replace_triggered_by that is then lost.
func (m ReviewMode) Unlisted(action Action, targeted bool) Verdict {
	switch {
	case action.Removes() || m == UnattendedPlan:
		return Refuse
	case m == Attended:
		return PointOut
	case m == UnattendedForecast && action == Update && targeted:
		return Refuse
	default:
		return Accept
	}
}

// Review is an index of a stage plan's changes, against which real plans are checked.
type Review struct {
	byInstance map[addrs.Instance][]ReviewEntry
	// byBlock holds the entries that have an unknown key.
	byBlock map[addrs.Block][]ReviewEntry
}

// NewReview returns the review of these stages.
func NewReview(stages []Stage) Review {
	review := Review{
		byInstance: map[addrs.Instance][]ReviewEntry{},
		byBlock:    map[addrs.Block][]ReviewEntry{},
	}
	for _, entry := range ReviewEntries(stages) {
		if entry.HasUnknownKey() {
			block := entry.Address.Block()
			review.byBlock[block] = append(review.byBlock[block], entry)
		} else {
			review.byInstance[entry.Address] = append(review.byInstance[entry.Address], entry)
		}
	}
	return review
}

// Of returns the entries whose address is, or may turn out to be, that of an instance.
func (r Review) Of(address addrs.Instance) []ReviewEntry {
	entries := slices.Clone(r.byInstance[address])
	for _, entry := range r.byBlock[address.Block()] {
		if entry.Address.MayEqual(address) {
			entries = append(entries, entry)
		}
	}
	return entries
}

// Lists reports whether the review covers a change in a stage, counted from 1.
func (r Review) Lists(change PlannedChange, stage int) bool {
	for _, entry := range r.Of(change.Address) {
		first, covers := entry.FirstStage(change.Action)
		if covers && first <= stage && entry.listsAttributes(change) {
			return true
		}
	}
	return false
}

// Check returns the verdict on a change in the real plan of a stage, counted
// from 1. targeted is set if that stage has targets.
func (r Review) Check(change PlannedChange, stage int, targeted bool, mode ReviewMode) Verdict {
	if r.Lists(change, stage) {
		return Accept
	}
	return mode.Unlisted(change.Action, targeted)
}

// Covers reports whether the stages are still valid with this change in them:
// either they list it, or it cannot affect which changes must share a stage.
func (r Review) Covers(change PlannedChange, stage int, targeted bool) bool {
	change.Attributes = nil
	return r.Check(change, stage, targeted, UnattendedForecast) == Accept
}
