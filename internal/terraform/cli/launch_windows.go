package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
)

// Become runs a command with this process's streams, and exits with its exit code. Windows cannot replace a process.
// It returns only if the command cannot be started.
func Become(command, env []string) error {
	// The console gives Ctrl-C to the command too, and this process must outlive it.
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)

	cmd := exec.Command(command[0], command[1:]...)
	cmd.Env = env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr

	err := cmd.Run()
	if _, hasEnded := errors.AsType[*exec.ExitError](err); hasEnded || err == nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}

	return fmt.Errorf("cannot run %s: %w", command[0], err)
}

// leaveProcessGroup does nothing, because on Windows only the console can interrupt the engine.
func leaveProcessGroup() error {
	return nil
}

// engineContext hides a cancellation from terraform-exec, which on Windows would answer it by killing the engine. The
// console gives the engine Ctrl-C itself.
func engineContext(ctx context.Context) context.Context {
	return context.WithoutCancel(ctx)
}

// runInterruptibly leaves Ctrl-C to the console.
func runInterruptibly(_ context.Context, cmd *exec.Cmd) error {
	return cmd.Run()
}
