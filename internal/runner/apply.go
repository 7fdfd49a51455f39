package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// applyStage gets a stage's plan approved and applies it. An apply that fails
// only on something that is still starting is planned and tried again.
func (r *rollout) applyStage(ctx context.Context, stage splitter.Stage, plan *cli.Plan) error {
	defer func() {
		if plan != r.full {
			plan.Discard()
		}
	}()
	var approved *cli.Plan
	var wait *patience
	for {
		if !hasWork(stage, plan) {
			r.out.printf("Nothing to do.\n")
			return nil
		}
		next, err := r.approve(ctx, stage, plan, approved)
		if err != nil {
			return err
		}
		plan, approved = next, next
		err = r.apply(ctx, plan)
		failure, ok := errors.AsType[*cli.CallError](err)
		if !ok || failure.Interrupted || !planjson.Only(failure.Errors, planjson.Starting.Include) {
			return err
		}
		if wait == nil {
			wait = r.newPatience()
		}
		if again, stop := wait.pause(ctx, lacking(failure.Errors)); stop != nil {
			return stop
		} else if !again {
			return fmt.Errorf("%w\n\n%s", err, wait.exhausted())
		}
		if plan, err = r.planAgain(ctx, stage); err != nil {
			return err
		}
		if r.Saved == nil && r.destroysMore(stage, plan, approved) {
			return fmt.Errorf("stage %d now deletes or replaces what it did not before its apply failed", r.number())
		}
	}
}

// apply applies exactly this plan. Whatever happens, no saved plan is current afterwards.
func (r *rollout) apply(ctx context.Context, plan *cli.Plan) error {
	defer plan.Discard()
	defer r.full.Discard()
	if err := r.markDueSteps(plan.Run); err != nil {
		return err
	}
	r.full, r.touched = nil, true
	if err := r.session.Engine().Apply(ctx, plan, len(r.plan.Run.Ephemeral) > 0, r.out); err != nil {
		return err
	}
	r.mustAdvance = false
	r.history.applies++
	return nil
}

// approve guards a plan, shows it and asks. It returns the plan to apply: that
// one, or a fresh one with the same changes. earlier is what the user has
// already approved of this stage, if anything.
func (r *rollout) approve(ctx context.Context, stage splitter.Stage, plan, earlier *cli.Plan) (*cli.Plan, error) {
	shown := ""
	for {
		text, err := r.guarded(ctx, stage, plan)
		if err != nil {
			return nil, err
		}
		if shown != "" {
			if text == shown {
				return plan, nil
			}
			r.out.printf("\nThe changes are no longer the ones that you approved.\n")
		}
		r.out.printf("\n%s\n\n%s", r.highlighted(text), r.warnings(plan.Run))
		if err := r.out.failure(); err != nil {
			return nil, err
		}
		if r.AutoApprove || earlier != nil && isRestOf(plan.Run, earlier.Run) {
			return plan, nil
		}
		if yes, err := r.confirm(ctx, r.question()); err != nil {
			return nil, err
		} else if !yes {
			return nil, fmt.Errorf("stage %d was not approved", r.number())
		}
		r.approved = true
		if !r.plan.Run.StaleTokens {
			return plan, nil
		}
		fmt.Fprintln(r.Progress.Out, "Planning again, because the saved plan holds a token that may have expired.")
		plan.Discard()
		if plan, err = r.planAgain(ctx, stage); err != nil {
			return nil, err
		}
		shown, earlier = text, nil
	}
}

// guarded returns a stage's plan as people read it, if no guard refuses it.
func (r *rollout) guarded(ctx context.Context, stage splitter.Stage, plan *cli.Plan) (string, error) {
	if err := r.session.CheckStage(ctx, plan.Run); err != nil {
		return "", err
	}
	if err := r.holdToReview(stage, plan.Run); err != nil {
		return "", err
	}
	return r.session.Engine().Show(ctx, plan)
}

// planAgain plans a stage that has planned well before.
func (r *rollout) planAgain(ctx context.Context, stage splitter.Stage) (*cli.Plan, error) {
	plan, err := r.planPatiently(ctx, stage.Targets, func(errs []planjson.Diagnostic) bool {
		return planjson.Only(errs, planjson.Starting.Include)
	})
	if err == nil && plan.Failed() {
		plan.Discard()
		return nil, fmt.Errorf("stage %d no longer plans\n\n%s", r.number(), r.request.Describe(plan.Run.Errors()).String())
	}
	return plan, err
}

// destroysMore reports whether a targeted stage has come to destroy something
// whose ties were never worked out. What its failed apply left tainted is no such thing.
func (r *rollout) destroysMore(stage splitter.Stage, plan, earlier *cli.Plan) bool {
	before := actions(earlier.Run)
	return len(stage.Targets) > 0 && !r.request.Destroy && slices.ContainsFunc(plan.Run.Changes, func(c planjson.Change) bool {
		old := before[c.Address]
		return actionOf(c).Destroys() && !old.Destroys() && old != splitter.Create
	})
}

// hasWork reports whether a plan needs an apply. Outputs alone wait for the last stage.
func hasWork(stage splitter.Stage, plan *cli.Plan) bool {
	if len(stage.Targets) == 0 && plan.HasChanges {
		return true
	}
	return len(actions(plan.Run)) > 0
}

// isRestOf reports whether a plan does only what an earlier one was to do.
func isRestOf(plan, earlier *planjson.Run) bool {
	before := actions(earlier)
	for address, action := range actions(plan) {
		if before[address] != action {
			return false
		}
	}
	return true
}
