package engine

import (
	"context"
	"io"

	"github.com/hashicorp/terraform-exec/tfexec"
)

// Apply applies exactly the saved plan, and streams the engine's progress to
// out. If out fails, the engine goes on unheard. A saved plan lacks the values
// of ephemeral variables, so with those the variables are given again.
func (e *Engine) Apply(ctx context.Context, plan *Plan, ephemeral bool, out io.Writer) error {
	options := []tfexec.ApplyOption{
		tfexec.DirOrPlan(plan.path),
		tfexec.Lock(e.args.lock), tfexec.LockTimeout(e.args.lockTimeout), tfexec.Parallelism(e.args.parallelism),
	}
	var words []string
	// OpenTofu also needs them to decrypt the plan and to reach its backend.
	if ephemeral || e.since(tofu, "1.9.0") {
		// All of them, in order: a file alone could contradict the plan.
		var assignments []string
		words, assignments = splitVariables(e.args.variables)
		for _, assignment := range assignments {
			options = append(options, tfexec.Var(assignment))
		}
	}
	in := invocation{verb: "apply", words: append(words, e.args.other["apply"]...), stdout: &steadyWriter{w: out}}
	return e.call(ctx, in, func(ctx context.Context) error { return e.tf.Apply(ctx, options...) })
}
