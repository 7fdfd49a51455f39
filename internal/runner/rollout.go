// Package runner is the loop of `tfsplit apply` and `tfsplit destroy`: it
// plans, shows and applies each stage, and works the remaining ones out anew
// when a plan differs from the forecast.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"

	"tfsplit/internal/analysis"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Prompter asks the user a question.
type Prompter interface {
	Confirm(ctx context.Context, question string) (bool, error)
}

// Options says how the stages are run.
type Options struct {
	// WriteReview prints the stage plan before anything is applied.
	WriteReview func(io.Writer, *splitter.Plan) error
	// Prompter is nil if there is nobody to ask.
	Prompter Prompter
	// AutoApprove applies each stage without asking.
	AutoApprove bool
	// DoneSteps names the steps to skip.
	DoneSteps []string
	// Saved is a saved stage plan to run as it was reviewed. Without one, the stages are computed.
	Saved *splitter.Plan
	// RewriteCommand is the command that writes the saved stage plan again.
	RewriteCommand string
	// From is the first saved stage to run, if other runs have applied those before it.
	From int
	// Through is the last stage to run, or 0 for all.
	Through int
	// DryRun only shows the plan of that stage of a saved stage plan.
	DryRun bool
	// Out gets the plans and Terraform's output, and Color allows colours there.
	Out   io.Writer
	Color bool
	// Progress is told of plans and waits.
	Progress cli.Progress
}

func (r *rollout) confirm(ctx context.Context, question string) (bool, error) {
	if r.Prompter == nil {
		return false, errors.New("a stage needs approval, and there is no terminal to ask at\n" +
			"Run this in a terminal, or pass --auto-approve")
	}
	return r.Prompter.Confirm(ctx, question)
}

// Run applies the stages of a root module, or with request.Destroy takes it down.
func Run(ctx context.Context, request analysis.Request, opts Options) (err error) {
	session, err := session.Open(ctx, request, opts.Progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	r := &rollout{Options: opts, request: request, session: session, out: &output{w: opts.Out}, history: newHistory()}
	if err := r.run(ctx); err != nil {
		return r.request.Mask.Error(r.stopped(err))
	}
	return nil
}

type rollout struct {
	Options
	request analysis.Request
	session *session.Session
	out     *output

	// plan is the latest stage plan, and stages is what is left of it.
	plan   *splitter.Plan
	stages []splitter.Stage
	// shown are the changes of the stages that have been applied since.
	shown []splitter.Change
	// full is the plan behind the analysis, for as long as it can serve as the last stage's.
	full *cli.Plan
	// mustAdvance is set from a new analysis until the next apply. Another
	// analysis in that time would see the same, so there is none.
	mustAdvance bool
	// provisional is set while only the next stage is worked out, past an unexplained error.
	provisional bool
	history     *history
	// touched is set once an apply has been started, and approved once the user has said yes to anything.
	touched, approved bool
}

func (r *rollout) run(ctx context.Context) error {
	if err := r.begin(ctx); err != nil {
		return err
	}
	if r.DryRun {
		return r.preview(ctx)
	}
	if err := r.WriteReview(r.out, r.plan); err != nil {
		return err
	}
	r.skipTo(r.From)
	for len(r.stages) > 0 {
		if r.Through > 0 && r.history.stages >= r.Through {
			r.out.printf("\nStopped after stage %d of %d, as asked. Run the command again for the rest.\n", r.history.stages, r.total())
			return cmp.Or(r.keepHandingOn(), r.out.failure())
		}
		if err := r.advance(ctx); err != nil {
			return err
		}
	}
	if err := r.runSteps(ctx); err != nil {
		return err
	}
	r.out.printf("\n%s\n", r.summary())
	return cmp.Or(r.tellWhatDiffers(ctx), r.out.failure())
}

// begin takes the saved stages, or works them out.
func (r *rollout) begin(ctx context.Context) error {
	if r.Saved != nil {
		r.plan, r.stages = r.Saved, r.Saved.Stages
		return nil
	}
	full, err := r.session.Plan(ctx, nil)
	if err != nil {
		return err
	}
	return r.analyze(ctx, full, full.Run)
}

func (r *rollout) analyze(ctx context.Context, full *cli.Plan, run *planjson.Run) error {
	r.shown, r.full, r.provisional = nil, full, false
	result, err := r.session.Analyze(ctx, run)
	if err != nil {
		return r.goPastUnexplained(err, full.Run)
	}
	r.plan, r.stages = result.Plan, result.Plan.Stages
	return nil
}

// advance runs the steps that are due and the next stage, or else replaces the remaining stages.
func (r *rollout) advance(ctx context.Context) error {
	if err := r.out.failure(); err != nil {
		return err
	}
	if r.provisional && len(r.stages) == 1 {
		return r.rethink(ctx, "What did plan has been applied", nil)
	}
	if err := r.runSteps(ctx); err != nil {
		return err
	}
	stage := r.stages[0]
	if stage.Incomplete {
		if r.mustAdvance || r.Saved != nil {
			return r.unnamed(stage)
		}
		return r.rethink(ctx, fmt.Sprintf("The keys that stage %d needs can be known now", r.number()), nil)
	}
	plan, err := r.stagePlan(ctx, stage)
	if err != nil {
		return err
	}
	defer func() {
		if plan != r.full {
			plan.Discard()
		}
	}()
	if r.Saved != nil {
		err = r.failureOfSaved(plan)
	} else if surprise := r.surprise(stage, plan); surprise != nil && !r.mustAdvance {
		return r.rethink(ctx, surprise.String(), plan)
	} else if surprise != nil && surprise.fatal {
		err = r.deadEnd(surprise)
	}
	if err != nil {
		return err
	}
	r.out.printf("\n%s\n", r.painted(bold, r.heading(stage)))
	if err := r.applyStage(ctx, stage, plan); err != nil {
		return err
	}
	r.history.record(stage)
	// The engine may leave out what a targeted plan holds, and plans it again later.
	r.shown, r.stages = append(r.shown, stage.Changes...), r.stages[1:]
	return nil
}

// stagePlan plans a stage, unless the plan behind the analysis already is that.
func (r *rollout) stagePlan(ctx context.Context, stage splitter.Stage) (*cli.Plan, error) {
	if len(stage.Targets) == 0 && r.full != nil {
		return r.full, nil
	}
	return r.planPatiently(ctx, stage.Targets, func(errs []planjson.Diagnostic) bool {
		return planjson.Only(errs, r.history.awaits)
	})
}

// number is that of the next stage. It counts on across new analyses.
func (r *rollout) number() int { return r.history.stages + 1 }

func (r *rollout) total() int { return r.history.stages + len(r.stages) }
