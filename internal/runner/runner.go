// Package runner runs stages, for `tfsplit apply` and `tfsplit destroy`.
//
// A run starts from a stage plan, which is either saved or computed from a whole plan. It prints that as the
// review, and then loops in runner.go: the steps that are due (steps.go), and the next stage (stage.go). Each stage
// is planned, shown, checked against the review (review.go) and the policies (policy.go), approved and applied. Some
// failures are retried (retry.go).
// If a stage's real plan differs from the forecast, the remaining stages are computed again (replan.go),
// unless they were saved.
//
// A whole plan has no targets, or only those that the user gave with --target.
//
// The runner sees the world through [Terraform], [Analyzer], [Clock] and [Prompter], so its tests run none of them.
package runner

import (
	"context"
	"errors"
	"io"
	"slices"
	"time"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Terraform runs commands in one root module.
type Terraform interface {
	// Plan returns errors in the configuration as part of the plan. If Terraform did not get that far, for example
	// because the state is locked, it returns a *session.BlockedError.
	Plan(ctx context.Context, request cli.Request) (*cli.Plan, error)
	// Show returns a plan as Terraform shows it to people.
	Show(ctx context.Context, plan *cli.Plan) (string, error)
	// Apply applies exactly this plan. hasEphemeral is set if there are variables that the saved plan does not hold.
	// If Terraform reports errors, they are in a *cli.CallError.
	Apply(ctx context.Context, plan *cli.Plan, hasEphemeral bool, out io.Writer) error
	// State returns the objects in the state.
	State(ctx context.Context) ([]planjson.Object, error)

	// Shell runs the command of a step or a policy.
	Shell(ctx context.Context, command cli.ShellCommand) error
	// Setenv exports a secret to every later command.
	Setenv(name, value string)
}

// Analyzer answers the questions that need the configuration.
type Analyzer interface {
	// Stages computes a stage plan from a plan of the whole run, which was made with these -replace flags.
	Stages(ctx context.Context, run *planjson.Run, replace []string) (*splitter.Plan, error)
	// CheckStage runs the safety checks on the real plan of a stage.
	CheckStage(ctx context.Context, run *planjson.Run) error
	// UpdatedAttributes names the attributes that an update changes, in the way that a stage plan names them.
	UpdatedAttributes(change planjson.Change) []string
	// Describe returns Terraform's diagnostics as the user may see them, without secrets.
	Describe(diagnostics []planjson.Diagnostic) diag.List
	// Reload reads the configuration again.
	Reload()
}

// Clock tells the time, and waits.
type Clock interface {
	Now() time.Time
	// Sleep returns an error if ctx is cancelled first.
	Sleep(ctx context.Context, duration time.Duration) error
}

// Prompter asks the user a question.
type Prompter interface {
	Confirm(ctx context.Context, question string) (bool, error)
}

// Options say how the stages are run.
type Options struct {
	// Saved is a stage plan to run as it was reviewed. If it is nil, the stages are computed.
	Saved *splitter.Plan
	// SavedAt is when that stage plan was written.
	SavedAt time.Time
	// RewriteCommand is the command that writes the saved stage plan again, without any --replace.
	RewriteCommand string
	// RequiredEngine is "terraform" or "tofu" if the other one must not run the stages.
	RequiredEngine string

	// From is the first saved stage to run, if other runs have applied those before it.
	From int
	// Through is the last stage to run, or 0 for all.
	Through int
	// DryRun only shows the plan of the saved stage that From or Through names.
	DryRun bool
	// ExpectedPlan is the fingerprint that a dry run printed for the stage From. Any other plan is refused.
	ExpectedPlan string
	// DoneSteps names the steps to skip.
	DoneSteps []string

	// AutoApprove applies each stage without asking.
	AutoApprove bool
	// Prompter is nil if there is nobody to ask.
	Prompter Prompter

	// WriteReview prints the stage plan, before anything is applied.
	WriteReview func(io.Writer, *splitter.Plan) error
	// Out gets the review, the plans and the output of each apply. Color allows colours there.
	Out   io.Writer
	Color bool
	// Progress is told of plans that take long, and of waits.
	Progress cli.Progress
}

// Run applies the stages of a root module or, if request.Destroy is set, destroys it.
func Run(ctx context.Context, request analysis.Request, opts Options) (err error) {
	opened, err := session.Open(ctx, request, opts.RequiredEngine, opts.Progress)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, opened.Close()) }()

	r := &runner{
		opts:      opts,
		destroy:   request.Destroy,
		targets:   request.TargetAddresses(),
		policies:  request.Policy,
		allow:     request.Allow,
		waitLimit: request.Wait,
		workspace: request.CurrentWorkspace(),
		commands:  request.Commands(),
		records:   stepRecords{dir: opened.StepRecordDir(), workspace: request.CurrentWorkspace()},
		terraform: opened,
		analyzer:  opened,
		clock:     systemClock{},
		out:       &output{writer: opts.Out},
		history:   newHistory(),
	}
	r.ownRecordDir = request.OwnDataPath(splitter.StepRecordDir)
	r.replacements.requested = session.ReplaceAddresses(request)

	return r.run(ctx)
}

// runner is one run of the stages of one root module.
type runner struct {
	opts      Options
	destroy   bool
	targets   []string
	policies  []string
	allow     []splitter.CheckName
	waitLimit time.Duration
	workspace string
	commands  project.Commands
	records   stepRecords
	// ownRecordDir is where the records of steps are kept if a flag chose the backend.
	ownRecordDir string

	terraform Terraform
	analyzer  Analyzer
	clock     Clock
	out       *output

	// review is the stage plan that the user was shown. It binds the run, even after the stages are computed again.
	review       review
	history      *history
	replacements replacements

	// plan is the latest stage plan, and remaining holds those of its stages that have not been applied.
	plan      *splitter.Plan
	remaining []splitter.Stage
	// appliedChanges holds the changes that it lists for the stages that have been applied.
	appliedChanges []splitter.Change
	// provisional is set if only the first of its stages is real, because an unexplained error hides the rest.
	provisional bool
	// justReplanned is set if nothing has changed since it was computed again, so that doing so once more is useless.
	justReplanned bool

	// wholePlan is a whole plan of the current state, or nil if the state may have changed since the last one.
	wholePlan *cli.Plan
}

func (r *runner) run(ctx context.Context) error {
	if err := r.start(ctx); err != nil {
		return err
	}

	if r.opts.DryRun {
		return r.dryRun(ctx)
	}

	if err := r.opts.WriteReview(r.out, r.plan); err != nil {
		return err
	}

	if err := r.runStages(ctx); err != nil {
		return r.explainStop(err)
	}

	return nil
}

// start takes the saved stages, or computes them.
func (r *runner) start(ctx context.Context) error {
	if r.opts.Saved != nil {
		r.setPlan(r.opts.Saved)
		r.targets = r.plan.Run.Targets
		r.policies = lists.Distinct(slices.Concat(r.plan.Run.Policy, r.policies))
		r.loadReplacements()
	} else {
		plan, err := r.planWithRetries(ctx, r.analysisRequest(), r.canRetryPlan)
		if err != nil {
			return err
		}

		if err := r.computeStages(ctx, plan, plan.Run); err != nil {
			return err
		}
	}

	r.review = newReview(r.plan, r.opts)
	r.records.environment = r.plan.Run.Environment
	if r.plan.Run.HasBackendFlags() {
		r.records.dir = r.ownRecordDir
	}

	return nil
}

func (r *runner) setPlan(plan *splitter.Plan) {
	r.plan = plan
	r.remaining = plan.Stages
	r.appliedChanges = nil
	r.provisional = false
}

func (r *runner) runStages(ctx context.Context) error {
	r.skipTo(r.opts.From)

	for len(r.remaining) > 0 {
		if r.opts.Through > 0 && r.stageNumber() > r.opts.Through {
			r.reportPartialRun()

			return errors.Join(r.keepExportingStepsDue(), r.out.failure())
		}

		if err := r.advance(ctx); err != nil {
			return err
		}
	}

	if err := r.runDueSteps(ctx); err != nil {
		return err
	}

	// The last stage planned everything against the result of the others, so a further plan could only show what a
	// single apply would have left too.
	r.out.printf("\n%s\n", r.summary())

	return r.out.failure()
}

// skipTo treats the saved stages before this one as applied.
func (r *runner) skipTo(stage int) {
	for r.stageNumber() < stage {
		r.history.touchedElsewhere = true
		r.replacements.done = append(r.replacements.done, r.remaining[0].Replace...)
		r.finishStage()
	}
}

// advance runs the steps that are due, and then either applies the next stage or computes the stages again.
func (r *runner) advance(ctx context.Context) error {
	if err := r.out.failure(); err != nil {
		return err
	}

	if r.provisional && r.isAtLastStage() {
		return r.replan(ctx, "The changes that could be planned have been applied", nil)
	}

	if err := r.runDueSteps(ctx); err != nil {
		return err
	}

	stage := r.remaining[0]
	if stage.Incomplete {
		if !r.canReplan() {
			return r.unknownKeysError(stage)
		}

		return r.replan(ctx, "The module keys that "+r.stageName()+" needs should be known now", nil)
	}

	unnecessary, err := r.skipIfUnnecessary(ctx, stage)
	if _, nextFails := errors.AsType[*nextStageError](err); nextFails && r.canReplan() {
		return r.replan(ctx, "The stage that "+r.stageName()+" prepares for cannot be planned", nil)
	}
	if err != nil {
		return err
	}
	if unnecessary {
		r.stateChanged()
		r.finishStage()

		return nil
	}

	plan, err := r.planStage(ctx, stage)
	if err != nil {
		return err
	}

	deviation := r.deviation(stage, plan)
	if deviation != nil && r.canReplan() {
		return r.replan(ctx, deviation.String(), plan)
	}

	if err := r.runStage(ctx, stage, plan, deviation); err != nil {
		return err
	}
	r.finishStage()

	return r.replacements.markDone(stage.Replace)
}

// isAtLastStage reports whether the next stage is the last, which plans all that is left of the run.
func (r *runner) isAtLastStage() bool {
	return len(r.remaining) == 1
}

func (r *runner) finishStage() {
	stage := r.remaining[0]

	r.history.recordStage(stage)
	r.appliedChanges = append(r.appliedChanges, stage.Changes...)
	r.remaining = r.remaining[1:]
}

// stateChanged forgets everything that was true only of the earlier state.
func (r *runner) stateChanged() {
	r.wholePlan.Discard()
	r.wholePlan = nil
	r.justReplanned = false
}

// stageNumber returns the number of the next stage. It keeps counting when the stages are computed again.
func (r *runner) stageNumber() int {
	return r.history.stages + 1
}

// stageCount returns the number of stages in the whole run, as far as it is known.
func (r *runner) stageCount() int {
	return r.history.stages + len(r.remaining)
}

func (r *runner) allows(check splitter.CheckName) bool {
	return slices.Contains(r.allow, check)
}
