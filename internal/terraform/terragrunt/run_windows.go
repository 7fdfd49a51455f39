package terragrunt

import "os/exec"

// detachFromTerminal does nothing, because on Windows only the console can interrupt the engine.
func detachFromTerminal(*exec.Cmd) {}
