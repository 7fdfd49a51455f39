package terragrunt

import (
	"context"
	"os"
	"regexp"
	"strings"
	"time"

	ps "github.com/mitchellh/go-ps"
)

// releaseSuffix is what a download or a version manager adds to a program's name. Linux keeps 15 bytes of a name.
var releaseSuffix = regexp.MustCompile(`^([-_]v?\d.*|[-_](linu|darw|wind).*)?(\.exe)?$`)

// named reports whether a process is this program, or a version manager's shim
// for it. A script such as terragrunt-ci.sh is neither.
func named(p ps.Process, name string) bool {
	suffix, ok := strings.CutPrefix(p.Executable(), name)
	return ok && releaseSuffix.MatchString(suffix)
}

// IsCaller reports whether Terragrunt started this process, as `terragrunt exec`
// and hooks do. It leaves no mark in the environment. What an engine started in
// turn, such as a provisioner, is not Terragrunt's.
func IsCaller() bool {
	seen := map[int]bool{}
	for pid := os.Getppid(); pid > 0 && !seen[pid]; {
		p, err := ps.FindProcess(pid)
		if err != nil || p == nil || named(p, "terraform") || named(p, "tofu") {
			return false
		}
		if named(p, "terragrunt") {
			return true
		}
		seen[pid], pid = true, p.PPid()
	}
	return false
}

// Interrupt sends one interrupt to each program that a Terragrunt of this
// process starts, until ctx is done. Terragrunt itself must get none: it would
// pass it on after 15 seconds, and kill the engine after 30, its state unsaved.
func Interrupt(ctx context.Context) {
	const interval = 50 * time.Millisecond
	told := map[int]bool{}
	// A new process has its parent's name for a moment, and is met again in the next round.
	for {
		all, _ := ps.Processes() // Without a list the engine runs to its end, which loses nothing.
		for _, p := range startedBy(os.Getpid(), all) {
			if process, err := os.FindProcess(p.Pid()); err == nil && !told[p.Pid()] {
				told[p.Pid()] = true
				_ = process.Signal(os.Interrupt) // It may have ended. On Windows the console has told it.
			}
		}
		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// startedBy lists what the Terragrunts below a process have started.
func startedBy(parent int, all []ps.Process) []ps.Process {
	var started []ps.Process
	for _, p := range all {
		switch {
		case p.PPid() != parent:
		case named(p, "terragrunt"):
			started = append(started, startedBy(p.Pid(), all)...)
		case parent != os.Getpid():
			started = append(started, p)
		}
	}
	return started
}
