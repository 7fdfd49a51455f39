package runner

import (
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// surprise is how a stage's real plan differs from its forecast.
type surprise struct {
	stage   int
	errs    []planjson.Diagnostic
	changes []splitter.PlannedChange
	// fatal is set when the plan cannot be applied as it is: it failed, or in a
	// targeted stage it does something for which no ties were worked out.
	fatal bool
}

func (s *surprise) String() string {
	if len(s.errs) > 0 {
		text := fmt.Sprintf("The plan of stage %d failed where the forecast saw no barrier", s.stage)
		if address := s.errs[0].Address; !address.IsZero() {
			return text + ", on " + address.String()
		} else if place := s.errs[0].Range; place.File != "" {
			return fmt.Sprintf("%s, at %s:%d", text, place.File, place.Line)
		}
		return text
	}
	return fmt.Sprintf("The plan of stage %d holds what was not forecast: %s", s.stage, lists.Summarize(slices.Sorted(slices.Values(described(s.changes))), fewEnough))
}

func described(changes []splitter.PlannedChange) (lines []string) {
	for _, c := range changes {
		lines = append(lines, c.String())
	}
	return lines
}

// surprise returns nil if the plan is as forecast.
func (r *rollout) surprise(stage splitter.Stage, plan *cli.Plan) *surprise {
	if plan.Failed() {
		return &surprise{stage: r.number(), errs: plan.Run.Errors(), fatal: true}
	}
	// The analysis was made from this very plan.
	if plan == r.full {
		return nil
	}
	changes, untied := unexpected(r.shown, stage, plan.Run)
	if len(changes) == 0 {
		return nil
	}
	// On the way down the engine takes a target's dependents along itself.
	return &surprise{stage: r.number(), changes: changes, fatal: untied && len(stage.Targets) > 0 && !r.request.Destroy}
}

// unexpected returns the real changes of a stage that neither it nor those before it were worked out
// for, and whether one of them may need a tie. A forecast change that does not happen is no surprise.
func unexpected(earlier []splitter.Change, stage splitter.Stage, run *planjson.Run) (changes []splitter.PlannedChange, untied bool) {
	review := splitter.NewReview([]splitter.Stage{{Changes: earlier}, stage})
	for _, c := range plannedChanges(run) {
		covered := review.Covers(c, 2, len(stage.Targets) > 0)
		if untied = untied || !covered; !covered || len(review.Of(c.Address)) == 0 {
			changes = append(changes, c)
		}
	}
	return changes, untied
}

// actions returns what a plan does to each instance that it does anything to.
func actions(run *planjson.Run) map[addrs.Instance]splitter.Action {
	found := map[addrs.Instance]splitter.Action{}
	for _, c := range run.Changes {
		if action := actionOf(c); action != splitter.NoOp && !found[c.Address].Destroys() {
			found[c.Address] = action
		}
	}
	return found
}

func actionOf(c planjson.Change) splitter.Action {
	switch {
	case c.Action != planjson.NoOp:
		return splitter.Action(c.Action)
	case c.Importing:
		return splitter.Import
	case !c.MovedFrom.IsZero():
		return splitter.Move
	}
	return splitter.NoOp
}
