package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Effect is what a real plan does to an instance, told apart as finely as the review needs.
type Effect string

// The effects. Reading, moving and importing are none.
const (
	EffectCreate  Effect = "create"
	EffectUpdate  Effect = "update"
	EffectReplace Effect = "replace"
	EffectDelete  Effect = "delete"
	EffectForget  Effect = "forget"
	// EffectTainted replaces an instance whose creation failed.
	EffectTainted Effect = "tainted"
	// EffectDeposed deletes what a replacement left behind.
	EffectDeposed Effect = "deposed"
)

// CoveredBy gives the actions of a stage plan that count as a review of each effect. What a
// failed apply leaves tainted or deposed is covered by what it was to do, so that a rerun works.
var CoveredBy = map[Effect][]Action{
	EffectUpdate:  {Update, Replace, Undecided, Import},
	EffectReplace: {Replace, Undecided},
	EffectDelete:  {Delete},
	EffectForget:  {Forget, Delete},
	EffectTainted: {Create, Replace, Undecided},
	EffectDeposed: {Create, Replace, Undecided, Delete},
}

// PlannedChange is an effect on an instance.
type PlannedChange struct {
	Effect  Effect
	Address addrs.Instance
}

func (c PlannedChange) String() string { return string(c.Effect) + " " + c.Address.String() }

// ReviewEntry is an action that a stage plan lists, in a stage counted from 1.
type ReviewEntry struct {
	Stage   int
	Action  Action
	Address addrs.Instance
}

// ReviewEntries lists what a reviewer saw. Where a block's keys are not known yet, an
// undecided instance of it may lose its key, and so is listed as a delete too.
func ReviewEntries(stages []Stage) (entries []ReviewEntry) {
	keysUnknown := map[addrs.Block]bool{}
	for i, stage := range stages {
		for _, c := range stage.Changes {
			if address, err := addrs.ParseInstance(c.Address); err == nil && c.Action != Read {
				entries = append(entries, ReviewEntry{i + 1, c.Action, address})
				keysUnknown[address.Block()] = keysUnknown[address.Block()] || isOpen(address)
			}
		}
	}
	for _, e := range entries {
		if e.Action == Undecided && keysUnknown[e.Address.Block()] {
			entries = append(entries, ReviewEntry{e.Stage, Delete, e.Address})
		}
	}
	return entries
}

func isOpen(address addrs.Instance) bool { return address.Key.IsUnknown() || !address.Module.IsKnown() }

// Review is a stage plan, as real plans are held to it.
type Review struct {
	exact map[addrs.Instance][]ReviewEntry
	open  map[addrs.Block][]ReviewEntry
}

// NewReview returns the review of these stages.
func NewReview(stages []Stage) Review {
	r := Review{map[addrs.Instance][]ReviewEntry{}, map[addrs.Block][]ReviewEntry{}}
	for _, e := range ReviewEntries(stages) {
		if isOpen(e.Address) {
			r.open[e.Address.Block()] = append(r.open[e.Address.Block()], e)
		} else {
			r.exact[e.Address] = append(r.exact[e.Address], e)
		}
	}
	return r
}

// Of returns the entries that may be for an instance.
func (r Review) Of(address addrs.Instance) []ReviewEntry {
	return slices.DeleteFunc(slices.Concat(r.exact[address], r.open[address.Block()]), func(e ReviewEntry) bool { return !e.Address.MayEqual(address) })
}

// Covers reports whether a change in a stage was reviewed, or needs no review. An
// update needs one in a targeted stage, where it may fire a trigger that is then lost.
// For the same reason neither it nor a replacement may come sooner than it is listed.
func (r Review) Covers(c PlannedChange, stage int, targeted bool) bool {
	return c.Effect == EffectCreate || c.Effect == EffectUpdate && !targeted || slices.ContainsFunc(r.Of(c.Address), func(e ReviewEntry) bool {
		early := targeted && e.Stage > stage && (c.Effect == EffectUpdate || c.Effect == EffectReplace)
		return !early && slices.Contains(CoveredBy[c.Effect], e.Action) || c.Effect == EffectUpdate && e.Action == Create && e.Stage < stage
	})
}
