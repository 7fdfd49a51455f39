package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"os/exec"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/shell"
)

// Apply applies exactly the saved plan, and streams the engine's progress to out. A write to out must never fail:
// terraform-exec would stop reading, and the engine would block with its state unsaved.
//
// A saved plan lacks the values of ephemeral variables. If there are any, the variables are given again.
func (e *Engine) Apply(ctx context.Context, plan *Plan, hasEphemeralVariables bool, out io.Writer) error {
	if e.options.Unit != nil {
		return errors.New("a unit is applied only by Terragrunt's own command")
	}

	if err := e.checkSameState(); err != nil {
		return err
	}
	defer e.forgetState()

	arguments := e.options.Arguments
	in := invocation{subcommand: "apply", stdout: out, env: map[string]string{}}

	switch {
	case hasEphemeralVariables || e.supports(VariablesToApply):
		// All of them are given, in order, because a file alone could contradict the plan.
		in.arguments = variableArguments(arguments.Variables)

	case e.name == Tofu:
		// OpenTofu needs variables to decrypt the plan and to reach its backend, and before 1.11 it refuses them
		// as arguments.
		for _, variable := range arguments.Variables {
			if variable.File == "" {
				in.env["TF_VAR_"+variable.Name] = variable.Value
			}
		}
	}
	in.arguments = append(in.arguments, arguments.Other["apply"]...)

	return e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) error {
		return tf.Apply(ctx,
			tfexec.DirOrPlan(plan.path),
			tfexec.Lock(arguments.Apply.Lock),
			tfexec.LockTimeout(arguments.Apply.LockTimeout),
			tfexec.Parallelism(arguments.Apply.Parallelism),
		)
	})
}

// ShellCommand is one of the user's commands: a step or a policy.
type ShellCommand struct {
	Text string
	// Env is added to its environment.
	Env map[string]string
	// Stdin is nil for a command that gets no input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Shell runs a command with `sh -c`. In it, $TERRAFORM is the engine, set up for the same state as this Engine.
//
// Once ctx is cancelled the command gets one interrupt, and all the time that it needs.
func (e *Engine) Shell(ctx context.Context, command ShellCommand) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}

	if err := e.checkSameState(); err != nil {
		return err
	}
	defer e.forgetState()

	environment, err := e.shellEnvironment()
	if err != nil {
		return err
	}
	maps.Copy(environment, command.Env)

	cmd := exec.Command("sh", "-c", command.Text) //nolint:noctx // runInterruptibly handles ctx.
	cmd.Dir = e.options.ShellDir
	cmd.Env = EnvironList(environment)
	cmd.Stdin = command.Stdin
	cmd.Stdout = command.Stdout
	cmd.Stderr = command.Stderr
	// A process that the command leaves running, such as a tunnel, holds its output open. It is not waited for.
	cmd.WaitDelay = time.Second

	err = runInterruptibly(ctx, cmd)
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	if errors.Is(err, exec.ErrWaitDelay) {
		return nil
	}

	return err
}

func (e *Engine) shellEnvironment() (map[string]string, error) {
	program, err := e.shellProgram()
	if err != nil {
		return nil, err
	}

	env := maps.Clone(e.options.Env)
	env["TERRAFORM"] = program
	if e.options.Workspace != "" {
		env[workspaceVariable] = e.options.Workspace
	}
	if e.options.IsolatedDataDir != "" {
		env[dataDirVariable] = e.options.IsolatedDataDir
	}

	return env, nil
}

// shellProgram returns a program that acts as the engine when it is run in ShellDir.
func (e *Engine) shellProgram() (string, error) {
	if e.options.ShellDir == e.options.Dir {
		return e.options.Program, nil
	}

	command := shell.Quote(e.options.Program) + " " + shell.Quote("-chdir="+e.options.Dir)

	return e.files.write(".sh", "#!/bin/sh\nexec "+command+" \"$@\"\n", 0o700)
}
