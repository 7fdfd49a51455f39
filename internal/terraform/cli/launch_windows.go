package cli

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

// become returns only if it fails. Windows cannot replace a process, so this one waits for the other.
func become(command []string) error {
	signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = os.Stdin, os.Stdout, os.Stderr
	err := cmd.Run()
	if _, ended := errors.AsType[*exec.ExitError](err); ended || err == nil {
		os.Exit(cmd.ProcessState.ExitCode())
	}
	return err
}

// engineContext hides a cancel from terraform-exec, which here would answer it
// by killing the engine. The console gives the engine Ctrl-C itself.
func engineContext(ctx context.Context) context.Context { return context.WithoutCancel(ctx) }

// runInterruptibly leaves Ctrl-C to the console.
func runInterruptibly(_ context.Context, cmd *exec.Cmd) error { return cmd.Run() }
