package runner

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/cli"
)

// checkPolicies gives the JSON of a stage's real plan to each of the user's policy commands, and returns a refusal if
// one fails. No --allow overrides that. The JSON holds secrets, so it only ever goes through a pipe.
func (r *runner) checkPolicies(ctx context.Context, plan *cli.Plan, stageName string) error {
	for _, policy := range r.policies {
		r.out.printf("%s\n", r.paint(bold, "==> Policy: "+policy))

		err := r.terraform.Shell(ctx, cli.ShellCommand{
			Text:   policy,
			Stdin:  strings.NewReader(plan.JSON),
			Stdout: r.out,
			Stderr: r.opts.Progress.Out,
		})
		if ctx.Err() != nil {
			return cli.ErrInterrupted
		}

		if _, hasRun := errors.AsType[*exec.ExitError](err); hasRun {
			return &analysis.RefusedError{Diagnostics: diag.List{{
				Summary: fmt.Sprintf("The policy `%s` refused the plan of %s (%v).", policy, stageName, err),
				Detail:  "Its output is above. Change the configuration or the policy: --allow does not override it.",
			}}}
		}
		if err != nil {
			return fmt.Errorf("cannot run the policy `%s`: %w", policy, err)
		}
	}

	return nil
}
