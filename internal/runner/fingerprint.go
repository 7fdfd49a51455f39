package runner

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"

	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// A pipeline may show a stage's plan in one job and apply it in another, without passing on the saved plan, which
// holds secrets. A dry run therefore prints a fingerprint of the plan that it showed, and Options.ExpectedPlan makes
// the later run refuse any other plan.

// fingerprint identifies the text of a plan. It reveals nothing that the text does not.
func fingerprint(text string) string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(text)))
}

// showWithFingerprint prints a plan for a dry run. The GitHub workflows read the lines that follow the plan.
func (r *runner) showWithFingerprint(ctx context.Context, stage splitter.Stage, plan *cli.Plan) error {
	text, err := r.terraform.Show(ctx, plan)
	if err != nil {
		return err
	}

	r.printPlan(text, plan.Run)
	if !r.hasWork(stage, plan) {
		r.out.printf("Nothing to do.\n")
	}
	r.out.printf("Fingerprint of this plan: %s\n", fingerprint(text))

	return nil
}

// expectsPlan reports whether the next stage must have the plan that the dry run showed. A dry run runs no step, so
// once a step has run, the plan may rightly differ and only the review binds it.
func (r *runner) expectsPlan() bool {
	return r.opts.ExpectedPlan != "" && r.stageNumber() == r.opts.From && len(r.history.finishedSteps) == 0
}

// checkFingerprint refuses a plan other than the expected one. failed is the plan whose apply has just failed, if
// there is one. What is left of that plan was approved with it.
func (r *runner) checkFingerprint(text string, plan, failed *cli.Plan) error {
	if !r.expectsPlan() || fingerprint(text) == r.opts.ExpectedPlan {
		return nil
	}
	if failed != nil && isRemainderOf(plan.Run, failed.Run) {
		return nil
	}

	return r.refuseUnreviewed(
		fmt.Sprintf("The plan of %s is not the one that was approved.", r.stageName()),
		"Show the plan again with --dry-run, as the plan job of a workflow does, and approve that one.",
	)
}

// checkFingerprintBeforeSteps plans the next stage as the dry run did, before a step can change that plan.
func (r *runner) checkFingerprintBeforeSteps(ctx context.Context) error {
	if !r.expectsPlan() {
		return nil
	}

	plan, err := r.planStage(ctx, r.remaining[0])
	if err != nil {
		return err
	}
	defer plan.Discard()

	if plan.Failed() {
		return r.failedPlanError(plan.Run.Errors())
	}

	text, err := r.terraform.Show(ctx, plan)
	if err != nil {
		return err
	}

	if refusal := r.checkFingerprint(text, plan, nil); refusal != nil {
		return errors.Join(r.show(ctx, plan), refusal)
	}

	return nil
}
