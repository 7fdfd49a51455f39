package analysis

import (
	"context"
	"errors"
	"slices"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/preview"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
)

// confirm replaces the forecast with the engine's word wherever that can be
// had, and refuses what one apply would refuse before it changed anything.
func (a *Analysis) confirm(ctx context.Context) error {
	if a.request.Destroy {
		return nil
	}
	if err := unmendable(preview.Refused(a.source.run())); err != nil {
		return err
	}
	result, err := a.source.confirm(ctx, a.request.Root, preview.Input{
		Config: a.config, Run: a.source.run(), Forecast: a.built.Forecast(), Blocked: a.built.Blocked(), MovedFrom: a.built.MovedFrom(),
	})
	if err != nil {
		return err
	}
	if err := unmendable(result.Problems); err != nil {
		return err
	}
	if c := result.Confirmed; len(c.Changes)+len(c.IfConfigured)+len(c.Read) > 0 {
		in := a.request.graphInput(a.config, a.source)
		in.Evidence.Confirmed = c
		if a.built, err = barrier.Build(ctx, in); err != nil {
			return err
		}
	}
	foreseen := preview.Foresee(a.config, a.built.Forecast())
	a.built.Warnings = slices.Concat(foreseen.Warnings, result.Warnings, a.built.Warnings)
	return unmendable(slices.Concat(a.built.Problems, foreseen.Problems))
}

func (empty) confirm(context.Context, *project.Root, preview.Input) (preview.Result, error) {
	return preview.Result{}, nil
}

func (saved) confirm(context.Context, *project.Root, preview.Input) (preview.Result, error) {
	return preview.Result{}, nil
}

// confirm fails only on an interrupt: a confirming plan that cannot be run leaves the forecast standing.
func (l live) confirm(ctx context.Context, root *project.Root, in preview.Input) (preview.Result, error) {
	plan := preview.Prepare(in)
	if plan == nil {
		return preview.Result{}, nil
	}
	run, err := l.engine.PlanCopy(ctx, func(scratch string) (cli.Copy, error) {
		state, err := l.engine.PullState(ctx)
		if err != nil {
			return cli.Copy{}, err
		}
		return plan.Write(scratch, root, state)
	})
	switch {
	case errors.Is(err, cli.ErrInterrupted):
		return preview.Result{}, err
	case err != nil:
		return plan.Failed(root.Mask.Error(err)), nil
	default:
		return plan.Read(run), nil
	}
}
