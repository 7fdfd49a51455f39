package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// wholeRequest returns the request for a whole plan, which holds all that is left of the run.
//
// The plan is made in the form for people, so that a stage costs three calls: plan, show -json and apply.
func (r *runner) wholeRequest() cli.Request {
	return cli.Request{
		Targets:   r.targets,
		Replace:   r.replacements.allOwed(),
		Destroy:   r.destroy,
		NoRefresh: r.plan != nil && r.plan.Run.SkipRefresh,
		Text:      true,
		KeepJSON:  len(r.policies) > 0,
	}
}

// analysisRequest returns the request for a whole plan to compute stages from. The analysis needs the exact place of
// each error, which only the JSON form has.
func (r *runner) analysisRequest() cli.Request {
	request := r.wholeRequest()
	request.Text = false

	return request
}

func (r *runner) stageRequest(stage splitter.Stage) cli.Request {
	request := r.wholeRequest()
	request.Targets = stage.Targets
	request.Replace = nil

	switch stage.Kind {
	case splitter.ApplyStage:
		request.Replace = r.replacements.owed(stage.Replace)
	case splitter.DestroyStage:
		// A refresh would plan the very blocks that cannot be planned yet.
		request.Destroy = true
		request.NoRefresh = true
	case splitter.RefreshOnlyStage:
		request.RefreshOnly = true
	}

	return request
}

// skipIfUnnecessary tells the user, and returns true, if the next stage is a destroy stage whose purpose is gone.
//
// Such a stage deletes the dependents of what the stage after it replaces. Once that replacement has been made, by an
// earlier run for example, the same targets would select the new dependents.
func (r *runner) skipIfUnnecessary(ctx context.Context, stage splitter.Stage) (bool, error) {
	if stage.Kind != splitter.DestroyStage {
		return false, nil
	}

	needed, err := r.isDestroyStageNeeded(ctx, stage)
	if needed || err != nil {
		return false, err
	}

	r.out.printf("\n%s\nSkipped, because the replacement that it prepares for is no longer pending.\n",
		r.heading(stage))

	return true, nil
}

func (r *runner) isDestroyStageNeeded(ctx context.Context, stage splitter.Stage) (bool, error) {
	if len(stage.Precedes) == 0 {
		return len(stage.Replace) == 0 || len(r.replacements.owed(stage.Replace)) > 0, nil
	}

	next, err := r.planWithRetries(ctx, r.stageRequest(r.remaining[1]), r.canRetryPlan)
	if err != nil {
		return false, err
	}
	defer next.Discard()

	if next.Failed() {
		return false, &nextStageError{stage: r.stageName(), errors: r.analyzer.Describe(next.Run.Errors())}
	}

	for address, action := range actionsByAddress(next.Run) {
		if action.Destroys() && splitter.AnyMatches(stage.Precedes, address) {
			// Nothing may be destroyed for the sake of a stage that a policy refuses.
			return true, r.checkPolicies(ctx, next, fmt.Sprintf("stage %d", r.stageNumber()+1))
		}
	}

	return false, nil
}

// nextStageError stops a destroy stage, because the stage that it prepares for cannot be planned.
type nextStageError struct {
	stage  string
	errors diag.List
}

func (e *nextStageError) Error() string {
	return fmt.Sprintf("%s was not applied, because it destroys objects and the next stage cannot be planned\n\n%s",
		e.stage, e.errors)
}

func isTargeted(stage splitter.Stage) bool {
	return len(stage.Targets) > 0
}

// planStage plans a stage, unless the whole plan at hand already is that plan.
func (r *runner) planStage(ctx context.Context, stage splitter.Stage) (*cli.Plan, error) {
	if r.isAtLastStage() && r.wholePlan != nil && !r.wholePlan.Failed() {
		return r.wholePlan, nil
	}

	return r.planWithRetries(ctx, r.stageRequest(stage), r.canRetryPlan)
}

// runStage gets the plan of a stage approved and applies it. deviation is how the plan differs from the forecast,
// if it does and the stages cannot be computed again.
func (r *runner) runStage(ctx context.Context, stage splitter.Stage, plan *cli.Plan, deviation *deviation) error {
	defer func() { plan.Discard() }()

	if plan.Failed() {
		return r.failedPlanError(plan.Run.Errors())
	}

	r.out.printf("\n%s\n", r.heading(stage))

	if deviation != nil && deviation.unsafe {
		if err := r.refuseDeviation(deviation); err != nil {
			return errors.Join(r.show(ctx, plan), err)
		}
	}

	retries := r.newApplyRetries()
	for r.hasWork(stage, plan) {
		approved, err := r.approve(ctx, stage, plan, retries.failedPlan)
		if err != nil {
			return err
		}

		failure := r.apply(ctx, approved)
		if failure == nil {
			return nil
		}

		plan, err = retries.next(ctx, stage, approved, failure)
		if err != nil {
			return err
		}
	}

	// Someone else may have applied this stage. A plan from before that is no longer true.
	r.out.printf("Nothing to do.\n")
	r.stateChanged()

	return nil
}

// hasWork reports whether a plan needs an apply. Changes to outputs alone wait for the last stage.
func (r *runner) hasWork(stage splitter.Stage, plan *cli.Plan) bool {
	// The moves in a refresh-only plan are not among its changes.
	if stage.Kind == splitter.RefreshOnlyStage {
		return true
	}

	if r.isAtLastStage() && plan.HasChanges {
		return true
	}

	return len(actionsByAddress(plan.Run)) > 0
}

// approve shows a plan, checks it, and asks the user. It returns the plan to apply, which is either that one or a
// fresh one with the same changes. failed is the plan of this stage whose apply has just failed, if there is one.
func (r *runner) approve(ctx context.Context, stage splitter.Stage, plan, failed *cli.Plan) (*cli.Plan, error) {
	// approvedText is what the user said yes to, once the plan has been made again after that.
	approvedText := ""

	for {
		text, err := r.terraform.Show(ctx, plan)
		if err != nil {
			return nil, err
		}

		if text != approvedText {
			if approvedText != "" {
				r.out.printf("\nThe changes are no longer the ones that you approved.\n")
			}
			r.printPlan(text, plan.Run)
		}

		// The checks come after the plan, so that whoever must decide about a refusal can see what it is about.
		unlisted, err := r.checkStage(ctx, stage, plan)
		if err != nil {
			return nil, err
		}
		if err := r.checkFingerprint(text, plan, failed); err != nil {
			return nil, err
		}
		if err := r.out.failure(); err != nil {
			return nil, err
		}

		wasPlannedAgain := approvedText != ""
		isSameAsApproved := wasPlannedAgain && text == approvedText
		finishesFailedApply := !wasPlannedAgain && failed != nil && isRemainderOf(plan.Run, failed.Run)
		if r.opts.AutoApprove || isSameAsApproved || finishesFailedApply {
			return plan, nil
		}

		r.pointOut(unlisted)
		if err := r.ask(ctx, r.stageQuestion(), r.stageName()); err != nil {
			return nil, err
		}

		if !r.plan.Run.StaleTokens {
			return plan, nil
		}

		fmt.Fprintln(r.opts.Progress.Out, "Planning again, because the saved plan holds a token that may have expired.")
		approvedText = text

		plan.Discard()
		plan, err = r.planAgain(ctx, stage)
		if err != nil {
			return nil, err
		}
	}
}

// ask returns an error unless the user approves. subject names the stage or the step in that error.
func (r *runner) ask(ctx context.Context, question, subject string) error {
	if r.opts.Prompter == nil {
		return fmt.Errorf("%s needs approval, and there is no terminal to ask on\n"+
			"Run this in a terminal, or pass --auto-approve", subject)
	}

	approved, err := r.opts.Prompter.Confirm(ctx, question)
	if err != nil {
		return err
	}
	if !approved {
		return fmt.Errorf("%s was not approved", subject)
	}

	r.history.approvedAnything = true

	return nil
}

// apply applies exactly this plan. Whatever the result, no saved plan is valid afterwards.
func (r *runner) apply(ctx context.Context, plan *cli.Plan) error {
	defer plan.Discard()
	defer r.stateChanged()

	changes := plannedChanges(plan.Run)

	// An apply may fail with half of its changes made, so these records come first.
	if err := r.recordPendingSteps(changes); err != nil {
		return err
	}
	r.history.recordCreates(changes)

	var transcript strings.Builder
	err := r.terraform.Apply(ctx, plan, len(r.plan.Run.Ephemeral) > 0, io.MultiWriter(r.out, &transcript))
	if !planjson.Only(errorsIn(err), isLock) {
		r.history.touched = true
	}
	if err != nil {
		if separated := checkSharedValues(r.plan.SharedValues, plan.Run, transcript.String()); separated != nil {
			err = fmt.Errorf("%w\n\n%w", err, separated)
		}

		return errors.Join(err, r.replacements.markDone(r.replacements.replacedIn(transcript.String())))
	}

	r.history.applies++

	return nil
}

// dryRun shows the real plan of one saved stage, and checks it as a run would.
func (r *runner) dryRun(ctx context.Context) error {
	r.skipTo(max(r.opts.From, r.opts.Through))

	stage := r.remaining[0]
	if stage.Incomplete {
		return r.unknownKeysError(stage)
	}

	if unnecessary, err := r.skipIfUnnecessary(ctx, stage); unnecessary || err != nil {
		return err
	}

	plan, err := r.planStage(ctx, stage)
	if err != nil {
		return err
	}
	defer plan.Discard()

	r.out.printf("%s\n", r.heading(stage))

	if plan.Failed() {
		return r.dryRunFailed(plan.Run.Errors())
	}

	if err := r.showWithFingerprint(ctx, stage, plan); err != nil {
		return err
	}

	unlisted, err := r.checkStage(ctx, stage, plan)
	if err != nil {
		return err
	}

	r.pointOut(unlisted)
	r.out.printf("Nothing was applied.\n")

	return r.out.failure()
}

// dryRunFailed excuses a failed plan if a step comes before its stage, because a dry run runs no step.
func (r *runner) dryRunFailed(errs []planjson.Diagnostic) error {
	for _, step := range r.plan.Steps {
		if !step.Due || step.AfterStage >= r.stageNumber() {
			continue
		}

		r.out.printf("This stage cannot be planned yet, and may have to wait for the step %s.\n\n%s\n",
			step.Name, r.analyzer.Describe(errs))

		return r.out.failure()
	}

	return r.failedPlanError(errs)
}
