package main

import (
	"io"

	"github.com/spf13/cobra"

	"tfsplit/internal/rollout"
	"tfsplit/render"
	"tfsplit/splitter"
)

func newApply() *cobra.Command {
	return withRollout(false, &cobra.Command{
		Use:   "apply [DIR]",
		Short: "Run the stages",
		Long: `Shows the stages, then for each one shows the engine's own plan, asks, and
applies exactly that plan. When a plan differs from the forecast, the remaining
stages are worked out anew. It is safe to run again after any failure.`,
		Example: `  tfsplit apply
  tfsplit apply infra --var-file prod.tfvars --through 1
  tfsplit apply --auto-approve --wait-timeout 10m`,
	})
}

// withRollout makes cmd run the stages, up or down.
func withRollout(destroy bool, cmd *cobra.Command) *cobra.Command {
	var (
		input       inputFlags
		autoApprove bool
		through     int
	)
	cmd.ValidArgsFunction = completeDirs
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if err := atLeastOne(cmd, "through", through); err != nil {
			return err
		}
		c, err := input.chain(cmd, args)
		if err != nil {
			return err
		}
		c.Destroy = destroy
		opts := rollout.Options{
			Review: func(w io.Writer, plan *splitter.Plan) error {
				return render.Write(w, render.Text, renderOptions(cmd), plan)
			},
			Through: through,
			Out:     cmd.OutOrStdout(), Color: renderOptions(cmd).Color,
			Progress: cmd.ErrOrStderr(), Terminal: takesEscapes(cmd.ErrOrStderr()),
		}
		if !autoApprove {
			opts.Approve = prompt(cmd)
		}
		ctx, stop := interruptible(cmd)
		defer stop()
		return rollout.Run(ctx, c.Request, opts)
	}
	input.register(cmd)
	cmd.Flags().BoolVar(&autoApprove, "auto-approve", false, "apply each stage without asking")
	cmd.Flags().IntVar(&through, "through", 0, "stop after stage `N`")
	return cmd
}
