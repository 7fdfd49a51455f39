package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// holdToReview refuses what the real plan of a saved stage does beyond its review.
func (r *rollout) holdToReview(stage splitter.Stage, run *planjson.Run) error {
	if r.Saved == nil {
		return nil
	}
	review, changes := splitter.NewReview(r.Saved.Stages), plannedChanges(run)
	lines := described(slices.DeleteFunc(slices.Clone(changes), func(c splitter.PlannedChange) bool {
		return review.Covers(c, r.number(), len(stage.Targets) > 0)
	}))
	for _, step := range r.plan.Steps {
		if step.AfterStage < r.number() && !r.history.ran[step.Name] && changesIn(changes, step.After) && changesIn(changes, step.Before) {
			lines = append(lines, "changes on both sides of the step "+step.Name)
		}
	}
	if len(lines) == 0 {
		return nil
	}
	return r.refuseUnreviewed(fmt.Sprintf("The plan of stage %d holds what was not reviewed:\n  %s", r.number(), strings.Join(lines, "\n  ")),
		"Write the stage plan again, and review it:\n  "+r.RewriteCommand)
}

// refuseUnreviewed only warns, where the user allows what was not reviewed.
func (r *rollout) refuseUnreviewed(harm, remedy string) error {
	if slices.Contains(r.request.Allow, splitter.CheckUnreviewed) {
		r.out.printf("\n%s\nGoing ahead, as --allow %s asks.\n", harm, splitter.CheckUnreviewed)
		return nil
	}
	return &analysis.RefusedError{Diagnostics: diag.List{{Summary: fmt.Sprintf("%s\n%s\nTo go ahead all the same, pass --allow %s.", harm, remedy, splitter.CheckUnreviewed)}}}
}

// failureOfSaved is the error for a saved stage that does not plan, and nil for one that does.
func (r *rollout) failureOfSaved(plan *cli.Plan) error {
	errs := plan.Run.Errors()
	if len(errs) == 0 {
		return nil
	}
	text := r.request.Describe(errs).String()
	if slices.ContainsFunc(errs, planjson.Barriers.Include) {
		text += "\n\nStaging removes such an error, so the stage plan may be out of date. Write it again with:\n  " + r.RewriteCommand
	}
	return fmt.Errorf("stage %d cannot be planned\n\n%s", r.number(), text)
}

// skipTo takes the saved stages before this one as applied.
func (r *rollout) skipTo(stage int) {
	for r.number() < stage {
		r.history.skipped++
		r.history.record(r.stages[0])
		r.stages = r.stages[1:]
	}
}

// preview shows the real plan of one saved stage, and holds it to the review.
func (r *rollout) preview(ctx context.Context) error {
	r.skipTo(max(r.From, r.Through))
	stage := r.stages[0]
	if stage.Incomplete {
		return r.unnamed(stage)
	}
	plan, err := r.stagePlan(ctx, stage)
	if err != nil {
		return err
	}
	defer plan.Discard()
	r.out.printf("%s\n", r.painted(bold, r.heading(stage)))
	i := slices.IndexFunc(r.plan.Steps, func(s splitter.Step) bool { return s.Due && s.AfterStage < r.number() })
	if plan.Failed() && i >= 0 {
		r.out.printf("It cannot be planned yet, and may have to wait for the step %s.\n\n%s\n",
			r.plan.Steps[i].Name, r.request.Describe(plan.Run.Errors()).String())
		return r.out.failure()
	}
	if err := r.failureOfSaved(plan); err != nil {
		return err
	}
	text, err := r.guarded(ctx, stage, plan)
	if err != nil {
		return err
	}
	r.out.printf("\n%s\n\n%sNothing was applied.\n", r.highlighted(text), r.warnings(plan.Run))
	return r.out.failure()
}
