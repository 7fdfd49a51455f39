//go:build unix

package terragrunt

import (
	"os/exec"
	"syscall"
)

// detachFromTerminal keeps Ctrl-C from reaching a command. In a session of its own it can still read answers from the
// terminal, whereas in a mere process group of its own it would be stopped for that.
func detachFromTerminal(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
}
