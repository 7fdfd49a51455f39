//go:build unix

package cli

import (
	"context"
	"os"
	"os/exec"
	"syscall"
)

// become returns only if it fails.
func become(command []string) error {
	if err := syscall.Setpgid(0, 0); err != nil {
		return err
	}
	return syscall.Exec(command[0], command, os.Environ())
}

// engineContext is what terraform-exec gets: it answers a cancel with one SIGINT.
func engineContext(ctx context.Context) context.Context { return ctx }

// runInterruptibly runs cmd in a process group of its own, all of which a cancel interrupts once.
func runInterruptibly(ctx context.Context, cmd *exec.Cmd) error {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return err
	}
	// The signal fails only where the group has ended by itself.
	defer context.AfterFunc(ctx, func() { _ = syscall.Kill(-cmd.Process.Pid, syscall.SIGINT) })()
	return cmd.Wait()
}
