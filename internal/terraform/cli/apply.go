package cli

import (
	"context"
	"io"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/project"
)

// Apply applies exactly the saved plan, and streams the engine's progress to
// out. That must never fail: terraform-exec would stop reading, and the engine
// block with its state unsaved. With ephemeral variables, whose values a saved
// plan lacks, the variables are given again.
func (e *Engine) Apply(ctx context.Context, plan *Plan, ephemeral bool, out io.Writer) error {
	if err := e.checkSameState(); err != nil {
		return err
	}
	own := e.root.Args.Apply
	options := []tfexec.ApplyOption{
		tfexec.DirOrPlan(plan.path),
		tfexec.Lock(own.Lock), tfexec.LockTimeout(own.LockTimeout), tfexec.Parallelism(own.Parallelism),
	}
	in := invocation{verb: "apply", stdout: out, env: map[string]string{}}
	// OpenTofu needs variables to decrypt the plan and to reach its backend,
	// and before 1.11 refuses them as arguments.
	if ephemeral || e.has(VariablesToApply) {
		// All of them, in order: a file alone could contradict the plan.
		var assignments []string
		in.words, assignments = splitVariables(e.root.Args.Variables)
		for _, assignment := range assignments {
			options = append(options, tfexec.Var(assignment))
		}
	} else if e.root.EngineName() == project.Tofu {
		for _, v := range e.root.Args.Variables {
			if v.File == "" {
				in.env["TF_VAR_"+v.Name] = v.Value
			}
		}
	}
	e.state = nil
	in.words = append(in.words, e.root.Args.Other["apply"]...)
	return e.call(ctx, in, func(ctx context.Context) error { return e.tf.Apply(ctx, options...) })
}
