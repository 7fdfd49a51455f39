package lab

import (
	"os/exec"
	"syscall"
)

// dieWithParent keeps a server from outliving a test that panics or times out.
func dieWithParent(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
