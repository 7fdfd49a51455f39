//go:build unix

package cli

import (
	"context"
	"fmt"
	"os/exec"
	"syscall"
)

// Become replaces this process with a command, which so gets its streams and signals, and gives its exit code. It
// returns only if that fails.
func Become(command, env []string) error {
	return fmt.Errorf("cannot run %s: %w", command[0], syscall.Exec(command[0], command, env))
}

// leaveProcessGroup keeps the terminal's Ctrl-C from reaching this process.
func leaveProcessGroup() error {
	return syscall.Setpgid(0, 0)
}

// engineContext returns the context for terraform-exec, which answers its cancellation with one SIGINT.
func engineContext(ctx context.Context) context.Context {
	return ctx
}

// runInterruptibly runs cmd in a process group of its own. Cancelling ctx interrupts the whole group once.
func runInterruptibly(ctx context.Context, cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}

	stop := context.AfterFunc(ctx, func() {
		// This fails only if the group has ended by itself.
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT)
	})
	defer stop()

	return cmd.Wait()
}
