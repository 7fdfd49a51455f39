package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/render"
	"tfsplit/splitter"
)

// Source says which plan the stages are computed from. With neither file, Terraform is run to make one.
type Source struct {
	// LogFile holds the saved output of a plan, and PlanFile its `show -json`. "-" stands for standard input.
	LogFile, PlanFile string
	// Destroy asks for the stages that destroy everything.
	Destroy bool
}

func (s Source) isSaved() bool {
	return s.LogFile != "" || s.PlanFile != ""
}

func (s Source) validate(rootModules int) error {
	if s.isSaved() && rootModules > 1 {
		return UsageErrorf("--from-log and --from-plan describe one root module in one environment; name only that one")
	}

	if s.LogFile == "-" && s.PlanFile == "-" {
		return UsageErrorf("only one of --from-log and --from-plan can read standard input")
	}

	return nil
}

// PlanOptions are the options of `tfsplit plan`.
type PlanOptions struct {
	Inputs Inputs
	Source Source
	Output Output
	// RequireSingleStage makes the command end in ErrGateFailed if more than one stage is needed.
	RequireSingleStage bool
}

// Plan computes the stages from a plan, prints the review, and writes the files. It changes nothing else.
func (a *App) Plan(ctx context.Context, opts PlanOptions) error {
	modules, err := a.rootModules(ctx, opts.Inputs, purpose{command: "plan", destroy: opts.Source.Destroy})
	if err != nil {
		return err
	}

	if err := opts.Source.validate(len(modules)); err != nil {
		return err
	}
	if err := opts.Output.checkWritable(len(modules)); err != nil {
		return err
	}
	if opts.Inputs.All && len(modules) > 1 && opts.Output.includes(render.GitLab) {
		return UsageErrorf("one pipeline would apply the units in parallel, although they may depend on each other; " +
			"write a pipeline for each unit")
	}

	plans, err := a.stagePlans(modules, opts.Output, func(module rootModule) (*splitter.Plan, error) {
		result, err := a.analyze(ctx, module.Request, opts.Source)
		if opts.Inputs.All && errors.Is(err, terragrunt.ErrNoOutputs) {
			a.notef("%s %v. It is skipped until its dependencies are applied.", module, terragrunt.ErrNoOutputs)
			return nil, errSkipped
		}
		if err != nil {
			return nil, err
		}

		return result.Plan, nil
	})
	if err != nil || len(plans) == 0 {
		return err
	}

	if err := a.write(opts.Output, plans); err != nil {
		return err
	}

	for _, plan := range plans {
		if opts.RequireSingleStage && len(plan.Stages) > 1 {
			return ErrGateFailed
		}
	}

	return nil
}

// errSkipped tells stagePlans to continue without a root module.
var errSkipped = errors.New("skipped")

// stagePlans computes the stage plan of each root module. If there are several, it says which one it is at.
func (a *App) stagePlans(
	modules []rootModule, output Output, compute func(rootModule) (*splitter.Plan, error),
) ([]*splitter.Plan, error) {
	several := len(modules) > 1

	var plans []*splitter.Plan
	for _, module := range modules {
		if several {
			a.notef("==> %s", module)
		}

		plan, err := compute(module)
		a.printRefusedStages(err, output.Verbose)

		switch {
		case errors.Is(err, errSkipped):
			continue
		case err != nil && several:
			return nil, fmt.Errorf("%s: %w", module, err)
		case err != nil:
			return nil, err
		}

		plans = append(plans, plan)
	}

	return plans, nil
}

// printRefusedStages prints the review of the stages that err refuses, if it does, so that the user can decide how
// to go on. The review goes to standard error, where no program takes it for a result.
func (a *App) printRefusedStages(err error, verbose bool) {
	refused, ok := errors.AsType[*analysis.RefusedError](err)
	if !ok || refused.Plan == nil {
		return
	}

	// The refusal is what matters, whether or not its review can be written.
	options := render.Options{Verbose: verbose, Color: a.Color && a.StderrIsTerminal}
	_ = render.Write(a.Stderr, render.Text, options, refused.Plan)
	fmt.Fprintln(a.Stderr)
}

func (a *App) analyze(ctx context.Context, request analysis.Request, source Source) (*analysis.Analysis, error) {
	if !source.isSaved() {
		ctx, stop := a.CatchSignals(ctx)
		defer stop()

		return session.Analyze(ctx, request, a.progress())
	}

	var log, plan io.Reader

	if source.LogFile != "" {
		file, err := a.openInput(source.LogFile)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		log = file
	}

	if source.PlanFile != "" {
		file, err := a.openInput(source.PlanFile)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		plan = file
	}

	return analysis.Saved(ctx, request, log, plan)
}

// ExplainOptions are the options of `tfsplit explain`.
type ExplainOptions struct {
	// Address is that of a resource, an instance or a module.
	Address string
	Inputs  Inputs
	Source  Source
	// EmptyEnvironment explains the stages that Check forecasts.
	EmptyEnvironment bool
	Verbose          bool
}

// Explain prints why an address is in its stage.
func (a *App) Explain(ctx context.Context, opts ExplainOptions) error {
	module, err := a.singleRootModule(ctx, opts.Inputs, purpose{command: "explain", destroy: opts.Source.Destroy})
	if err != nil {
		return err
	}

	if _, err := addrs.ParseTarget(opts.Address); err != nil {
		return UsageErrorf("%v", err)
	}
	if err := opts.Source.validate(1); err != nil {
		return err
	}
	if opts.EmptyEnvironment && opts.Source != (Source{}) {
		return UsageErrorf("--check reads no plan, so it cannot be used with --from-log, --from-plan or --destroy")
	}

	var result *analysis.Analysis
	if opts.EmptyEnvironment {
		result, err = analysis.Check(ctx, module.Request)
	} else {
		result, err = a.analyze(ctx, module.Request, opts.Source)
	}
	if err != nil {
		return err
	}

	text, err := result.Explain(opts.Address, opts.Verbose)
	if err != nil {
		return err
	}

	_, err = fmt.Fprintln(a.Stdout, strings.TrimRight(text, "\n"))

	return err
}
