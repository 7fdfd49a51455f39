package main

import (
	"cmp"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"tfsplit/internal/runner"
	"tfsplit/render"
	"tfsplit/splitter"
)

func newApply() *cobra.Command {
	return withRollout(false, &cobra.Command{
		Use:   "apply [DIR]",
		Short: "Run the stages",
		Long: `Shows the stages, then for each one shows the engine's own plan, asks, and
applies exactly that plan. When a plan differs from the forecast, the remaining
stages are worked out anew. It is safe to run again after any failure.

With --stages it runs a stage plan that was reviewed, and exits 4 at a change
that may do harm and that the review did not show.`,
		Example: `  tfsplit apply
  tfsplit apply infra --var-file prod.tfvars --through 1
  tfsplit apply --auto-approve --wait-timeout 10m
  tfsplit apply --stages stages.json`,
	})
}

// runFlags say how the stages are run.
type runFlags struct {
	input               inputFlags
	destroy             bool
	autoApprove, dryRun bool
	from, through       int
	stages              string
	done                []string
}

// withRollout makes cmd run the stages, up or down.
func withRollout(destroy bool, cmd *cobra.Command) *cobra.Command {
	f := &runFlags{destroy: destroy}
	cmd.ValidArgsFunction = completeDirs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		saved := cmd.Flags().Changed("stages")
		switch err := cmp.Or(atLeastOne(cmd, "from", f.from), atLeastOne(cmd, "through", f.through)); {
		case err != nil:
			return err
		case f.dryRun && !saved:
			return usageError(cmd, "--dry-run goes with --stages FILE; `tfsplit plan` shows the stages and changes nothing")
		case f.from > 0 && !saved:
			return usageError(cmd, "--from goes with --stages FILE; without one, the stages that are done are not planned again")
		case f.through > 0 && f.from > f.through:
			return usageError(cmd, "--from %d is after --through %d", f.from, f.through)
		case f.input.all && (saved || f.through > 0):
			return usageError(cmd, "--stages and --through are for one unit, and do not go with --all")
		case saved:
			return f.runSaved(cmd, args)
		}
		return f.input.each(cmd, args, func(c chain) error {
			var steps []string
			for _, step := range c.Hints.Steps {
				steps = append(steps, step.Name)
			}
			return f.run(cmd, c, steps, runner.Options{})
		})
	}
	f.input.register(cmd)
	f.input.registerAll(cmd)
	flags := cmd.Flags()
	flags.BoolVar(&f.autoApprove, "auto-approve", false, "apply each stage without asking")
	flags.IntVar(&f.from, "from", 0, "with --stages, start at stage `N`, since other runs have applied those before it")
	flags.IntVar(&f.through, "through", 0, "stop after stage `N`")
	flags.StringVar(&f.stages, "stages", "", "run the saved stage plan in `FILE`, and refuse what it does not list")
	flags.BoolVar(&f.dryRun, "dry-run", false, "with --stages, only show the plan of the stage that --through names, or of the first")
	flags.Bool("verbose", false, "list everything in the review")
	if !destroy {
		flags.StringArrayVar(&f.done, "done", nil, "pass over the step with this `NAME`; repeatable")
	}
	return cmd
}

func (f *runFlags) runSaved(cmd *cobra.Command, args []string) error {
	plan, err := readPlan(cmd, f.stages)
	switch {
	case err != nil:
		return err
	case plan.Destroy && !f.destroy:
		return usageError(cmd, "%s takes the environment down: run it with tfsplit destroy", f.stages)
	case f.destroy && !plan.Destroy:
		return usageError(cmd, "%s is for tfsplit apply: write one for the way down with tfsplit plan --destroy", f.stages)
	case f.from > len(plan.Stages), f.dryRun && f.through > len(plan.Stages):
		return usageError(cmd, "%s has no stage %d", f.stages, max(f.from, f.through))
	}
	c, err := f.input.savedChain(cmd, args, plan)
	if err != nil {
		return err
	}
	var steps []string
	for _, step := range plan.Steps {
		steps = append(steps, step.Name)
	}
	return f.run(cmd, c, steps, runner.Options{Stages: plan, From: f.from, DryRun: f.dryRun, WrittenBy: render.WrittenBy(plan) + " -o " + f.stages})
}

// run runs one chain, which has these steps.
func (f *runFlags) run(cmd *cobra.Command, c chain, steps []string, opts runner.Options) error {
	for _, name := range f.done {
		// Under --all, the step may be another unit's.
		if !f.input.all && !slices.Contains(steps, name) {
			return usageError(cmd, "--done %s: there is no such step", name)
		}
	}
	c.Destroy = f.destroy
	opts.Review = func(w io.Writer, plan *splitter.Plan) error {
		return render.Write(w, render.Text, renderOptions(cmd), plan)
	}
	opts.Through, opts.Done = f.through, f.done
	opts.Out, opts.Color = cmd.OutOrStdout(), renderOptions(cmd).Color
	opts.Progress, opts.Terminal = cmd.ErrOrStderr(), takesEscapes(cmd.ErrOrStderr())
	ask := prompt(cmd)
	if !f.autoApprove {
		opts.Approve = ask
	}
	if isTerminal(cmd.InOrStdin()) {
		opts.Confirm = ask
	}
	ctx, stop := interruptible(cmd)
	defer stop()
	return runner.Run(ctx, c.Request, opts)
}
