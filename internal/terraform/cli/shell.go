package cli

import (
	"context"
	"errors"
	"io"
	"maps"
	"os/exec"
	"time"
)

// Shell runs a command of the user's with `sh -c` in the root module, with no
// input. $TERRAFORM is the engine, set up for the workspace. Once ctx is
// cancelled the command gets one interrupt, and all the time that it needs.
func (e *Engine) Shell(ctx context.Context, command string, extra map[string]string, stdout, stderr io.Writer) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	if err := e.checkSameState(); err != nil {
		return err
	}
	env := maps.Clone(e.root.Env)
	program, err := e.stepEngine()
	if err != nil {
		return err
	}
	env["TERRAFORM"] = program
	if workspace := e.root.ForcedWorkspace(); workspace != "" {
		env[workspaceVariable] = workspace
	}
	if e.root.IsolatedDataDir != "" {
		env["TF_DATA_DIR"] = e.root.IsolatedDataDir
	}
	maps.Copy(env, extra)
	cmd := exec.Command("sh", "-c", command)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = e.root.Dir, env.List(), stdout, stderr
	// What the command leaves running, such as a tunnel, holds its output open and is not waited for.
	cmd.WaitDelay = time.Second
	e.state = nil
	switch err := runInterruptibly(ctx, cmd); {
	case ctx.Err() != nil:
		return ErrInterrupted
	case errors.Is(err, exec.ErrWaitDelay):
		return nil
	default:
		return err
	}
}
