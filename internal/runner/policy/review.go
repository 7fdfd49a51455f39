package policy

import (
	"slices"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Effect is what a real plan does to an instance, told apart as finely as the review needs.
type Effect string

// The effects. Reading, moving and importing are none.
const (
	Create  Effect = "create"
	Update  Effect = "update"
	Replace Effect = "replace"
	Delete  Effect = "delete"
	Forget  Effect = "forget"
	// Tainted replaces an instance whose creation failed.
	Tainted Effect = "tainted"
	// Deposed deletes what a replacement left behind.
	Deposed Effect = "deposed"
)

// CoveredBy gives the actions of a stage plan that count as a review of each effect. What a
// failed apply leaves tainted or deposed is covered by what it was to do, so that a rerun works.
var CoveredBy = map[Effect][]splitter.Action{
	Update:  {splitter.Update, splitter.Replace, splitter.Undecided, splitter.Import},
	Replace: {splitter.Replace, splitter.Undecided},
	Delete:  {splitter.Delete},
	Forget:  {splitter.Forget, splitter.Delete},
	Tainted: {splitter.Create, splitter.Replace, splitter.Undecided},
	Deposed: {splitter.Create, splitter.Replace, splitter.Undecided, splitter.Delete},
}

// Change is an effect on an instance.
type Change struct {
	Effect  Effect
	Address addrs.Instance
}

func (c Change) String() string { return string(c.Effect) + " " + c.Address.String() }

// Changes returns what a plan does to managed instances.
func Changes(run *planjson.Run) (changes []Change) {
	for _, c := range run.Changes {
		effect := Effect(c.Action)
		switch {
		case c.Address.Resource.Mode != addrs.Managed, c.Action == planjson.NoOp, c.Action == planjson.Read:
			continue
		case c.Deposed:
			effect = Deposed
		case c.Reason == tfjson.ActionReasonReplaceBecauseTainted:
			effect = Tainted
		}
		changes = append(changes, Change{effect, c.Address})
	}
	return changes
}

// Entry is an action that a stage plan lists, in a stage counted from 1.
type Entry struct {
	Stage   int
	Action  splitter.Action
	Address addrs.Instance
}

// Entries lists what a reviewer saw. Where a block's keys are not known yet, an
// undecided instance of it may lose its key, and so is listed as a delete too.
func Entries(stages []splitter.Stage) (entries []Entry) {
	keysUnknown := map[addrs.Block]bool{}
	for i, stage := range stages {
		for _, c := range stage.Changes {
			if address, err := addrs.ParseInstance(c.Address); err == nil && c.Action != splitter.Read {
				entries = append(entries, Entry{i + 1, c.Action, address})
				keysUnknown[address.Block()] = keysUnknown[address.Block()] || isOpen(address)
			}
		}
	}
	for _, e := range entries {
		if e.Action == splitter.Undecided && keysUnknown[e.Address.Block()] {
			entries = append(entries, Entry{e.Stage, splitter.Delete, e.Address})
		}
	}
	return entries
}

func isOpen(address addrs.Instance) bool { return address.Key.IsUnknown() || !address.Module.IsKnown() }

// Review is a stage plan, as real plans are held to it.
type Review struct {
	exact map[addrs.Instance][]Entry
	open  map[addrs.Block][]Entry
}

// NewReview returns the review of these stages.
func NewReview(stages []splitter.Stage) Review {
	r := Review{map[addrs.Instance][]Entry{}, map[addrs.Block][]Entry{}}
	for _, e := range Entries(stages) {
		if isOpen(e.Address) {
			r.open[e.Address.Block()] = append(r.open[e.Address.Block()], e)
		} else {
			r.exact[e.Address] = append(r.exact[e.Address], e)
		}
	}
	return r
}

// Of returns the entries that may be for an instance.
func (r Review) Of(address addrs.Instance) []Entry {
	return slices.DeleteFunc(slices.Concat(r.exact[address], r.open[address.Block()]), func(e Entry) bool { return !e.Address.MayEqual(address) })
}

// Covers reports whether a change in a stage was reviewed, or needs no review. An
// update needs one in a targeted stage, where it may fire a trigger that is then lost.
// For the same reason neither it nor a replacement may come sooner than it is listed.
func (r Review) Covers(c Change, stage int, targeted bool) bool {
	return c.Effect == Create || c.Effect == Update && !targeted || slices.ContainsFunc(r.Of(c.Address), func(e Entry) bool {
		early := targeted && e.Stage > stage && (c.Effect == Update || c.Effect == Replace)
		return !early && slices.Contains(CoveredBy[c.Effect], e.Action) || c.Effect == Update && e.Action == splitter.Create && e.Stage < stage
	})
}
