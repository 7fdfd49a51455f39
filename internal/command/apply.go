package command

import (
	"context"
	"io"
	"slices"

	"tfsplit/internal/analysis"
	"tfsplit/internal/runner"
	"tfsplit/render"
	"tfsplit/splitter"
)

// ApplyOptions are the options of `tfsplit apply` and `tfsplit destroy`.
type ApplyOptions struct {
	Inputs  Inputs
	Destroy bool

	// StagesFile holds a saved stage plan to run. Without one, the stages are computed.
	StagesFile string
	// From is the first saved stage to run, and Through the last stage to run. Each is 0 if it was not given.
	From, Through int
	// DryRun only shows the plan of one saved stage.
	DryRun bool
	// ExpectedPlan is the fingerprint that a dry run printed for the one saved stage to run.
	ExpectedPlan string

	AutoApprove bool
	// DoneSteps names the steps to skip.
	DoneSteps []string
	Verbose   bool
}

func (opts ApplyOptions) purpose() purpose {
	if opts.Destroy {
		return purpose{command: "destroy", destroy: true}
	}

	return purpose{command: "apply"}
}

func (opts ApplyOptions) validate() error {
	saved := opts.StagesFile != ""

	switch {
	case opts.DryRun && !saved:
		return UsageErrorf("--dry-run goes with --stages FILE; `tfsplit plan` shows the stages and changes nothing")
	case opts.From > 0 && !saved:
		return UsageErrorf("--from goes with --stages FILE; " +
			"without a saved stage plan, leave --from out, and the run continues from the state")
	case opts.Through > 0 && opts.From > opts.Through:
		return UsageErrorf("--from %d is after --through %d, so no stage would run", opts.From, opts.Through)
	case opts.ExpectedPlan != "" && (opts.From == 0 || opts.From != opts.Through || opts.DryRun):
		return UsageErrorf("--expect-plan is for applying one saved stage, with --stages FILE --from N --through N")
	case opts.Inputs.All && (saved || opts.Through > 0):
		return UsageErrorf("--stages and --through are for one unit, and do not go with --all")
	case saved && opts.Inputs.hasAddresses():
		return UsageErrorf("--target and --replace change the stages, so they do not go with --stages; " +
			"give them to `tfsplit plan`")
	}

	if err := opts.Inputs.requireOneUnitForAddresses(); err != nil {
		return err
	}

	return opts.Inputs.requireSingleState(opts.purpose().command)
}

// requireKnownSteps refuses a --done that names none of these steps.
func (opts ApplyOptions) requireKnownSteps(steps []string) error {
	for _, name := range opts.DoneSteps {
		if !slices.Contains(steps, name) {
			return UsageErrorf("--done %s: there is no such step; give a name from steps in .tfsplit.yaml", name)
		}
	}

	return nil
}

// Apply runs the stages that apply a root module, or those that destroy it.
func (a *App) Apply(ctx context.Context, opts ApplyOptions) error {
	if err := opts.validate(); err != nil {
		return err
	}

	if opts.StagesFile != "" {
		return a.applySaved(ctx, opts)
	}

	if opts.Inputs.All {
		return a.applyUnits(ctx, opts)
	}

	module, err := a.singleRootModule(ctx, opts.Inputs, opts.purpose())
	if err != nil {
		return err
	}

	var steps []string
	for _, step := range module.Hints.Steps {
		steps = append(steps, step.Name)
	}
	if err := opts.requireKnownSteps(steps); err != nil {
		return err
	}

	if opts.needsTerragrunt(module) {
		return a.applyUnit(ctx, opts, module, nil)
	}

	return a.run(ctx, module.Request, a.runnerOptions(opts), opts.Verbose)
}

func (a *App) runnerOptions(opts ApplyOptions) runner.Options {
	return runner.Options{
		WriteReview: func(w io.Writer, plan *splitter.Plan) error {
			return render.Write(w, render.Text, render.Options{Verbose: opts.Verbose, Color: a.Color}, plan)
		},
		Prompter:     a.Prompter,
		AutoApprove:  opts.AutoApprove,
		DoneSteps:    opts.DoneSteps,
		From:         opts.From,
		Through:      opts.Through,
		DryRun:       opts.DryRun,
		ExpectedPlan: opts.ExpectedPlan,
		Out:          a.Stdout,
		Color:        a.Color,
		Progress:     a.progress(),
	}
}

func (a *App) run(ctx context.Context, request analysis.Request, opts runner.Options, verbose bool) error {
	ctx, stop := a.CatchSignals(ctx)
	defer stop()

	if a.runStages != nil {
		return a.runStages(ctx, request, opts)
	}

	err := runner.Run(ctx, request, opts)
	a.printRefusedStages(err, verbose)

	return err
}
