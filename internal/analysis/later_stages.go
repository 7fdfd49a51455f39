package analysis

import (
	"slices"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// addFactsAboutLaterStages tells the safety checks what may keep a later plan from working, once the
// earlier stages have been applied.
func (a *Analysis) addFactsAboutLaterStages(facts *checks.Facts, stages []splitter.Stage) {
	// A destroy is planned as a whole before its first stage.
	if a.request.Destroy {
		return
	}

	facts.Stages = stages
	facts.DroppedVersions = a.graph.DroppedVersions()

	facts.Doubts = slices.Clone(a.doubts)
	for _, failure := range a.graph.LikelyFailures() {
		if !a.skipped.Untargeted[failure.LikelyToFail] {
			doubt := checks.Doubt{At: failure.At, Reason: failure.Cause, Remedy: failure.Remedy, IsLikely: true}
			facts.Doubts = append(facts.Doubts, doubt)
		}
	}

	// These doubts matter only if something is destroyed early, and finding them evaluates all that was skipped.
	if len(checks.DestroyedBefore(stages, len(stages))) > 0 {
		facts.Doubts = slices.Concat(
			facts.Doubts,
			checks.ForecastMistakes(a.skipped, a.usersOfDelayedReads()),
			checks.UncheckedProtections(a.skipped),
		)
	}

	if a.source.terraform == nil && len(a.source.plan().Errors()) > 0 {
		for i := range facts.Doubts {
			facts.Doubts[i].Remedy += " To let tfsplit check this with a preview plan, run it without " +
				"--from-log and --from-plan."
		}
	}
}

// usersOfDelayedReads returns the reads that wait for an earlier stage, and all that depends on them.
// What such a read has found so far says nothing about its own stage.
func (a *Analysis) usersOfDelayedReads() map[*config.Node]bool {
	var reads []*config.Node
	for _, blocked := range a.graph.Blocked() {
		isRead := blocked.Node != nil && blocked.Node.Kind == config.Resource && !blocked.Node.IsManaged()
		if isRead || (blocked.Node != nil && blocked.Kind == splitter.BarrierRead) {
			reads = append(reads, blocked.Node)
		}
	}

	return model.WithDependents(reads...)
}

func notesOf(doubts []checks.Doubt) []splitter.Warning {
	var notes []splitter.Warning
	for _, doubt := range doubts {
		notes = append(notes, doubt.Note())
	}

	return notes
}
