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
	in := invocation{verb: "apply", stdout: &steadyWriter{w: out}, env: map[string]string{}}
	// OpenTofu needs variables to decrypt the plan and to reach its backend,
	// and before 1.11 refuses them as arguments.
	if ephemeral || e.since(tofu, "1.11.0") {
		// All of them, in order: a file alone could contradict the plan.
		var assignments []string
		in.words, assignments = splitVariables(e.args.variables)
		for _, assignment := range assignments {
			options = append(options, tfexec.Var(assignment))
		}
	} else if e.name == tofu {
		for _, v := range e.args.variables {
			if v.File == "" {
				in.env["TF_VAR_"+v.Name] = v.Value
			}
		}
	}
	in.words = append(in.words, e.args.other["apply"]...)
	return e.call(ctx, in, func(ctx context.Context) error { return e.tf.Apply(ctx, options...) })
}
