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

// isProgram reports whether a process is the named program, or a version manager's shim for it. A script such as
// terragrunt-ci.sh is neither.
func isProgram(process ps.Process, name string) bool {
	suffix, found := strings.CutPrefix(process.Executable(), name)
	return found && releaseSuffix.MatchString(suffix)
}

// IsCaller reports whether Terragrunt started this process, as `terragrunt exec` and hooks do. Terragrunt leaves no
// mark in the environment. What an engine starts in turn, such as a provisioner or a step, does not count.
func IsCaller() bool {
	seen := map[int]bool{}
	for pid := os.Getppid(); pid > 0 && !seen[pid]; {
		seen[pid] = true

		process, err := ps.FindProcess(pid)
		if err != nil || process == nil {
			return false
		}

		isEngine := isProgram(process, "terraform") || isProgram(process, "tofu") ||
			strings.HasPrefix(process.Executable(), LinkPrefix)
		if isEngine {
			return false
		}
		if isProgram(process, "terragrunt") {
			return true
		}

		pid = process.PPid()
	}

	return false
}

// UntilProcessEnds returns a context that is cancelled once a process has ended. The caller must call stop.
func UntilProcessEnds(parent context.Context, pid int) (ctx context.Context, stop func()) {
	const interval = 100 * time.Millisecond

	ctx, stop = context.WithCancel(parent)
	go func() {
		for !HasEnded(pid) {
			select {
			case <-ctx.Done():
				return
			case <-time.After(interval):
			}
		}
		stop()
	}()

	return ctx, stop
}

// HasEnded reports whether a process is known to be gone.
func HasEnded(pid int) bool {
	process, err := ps.FindProcess(pid)
	return process == nil && err == nil
}

// Uninterrupted calls run, which starts Terragrunt, with a context that is never cancelled. If ctx is cancelled
// meanwhile, each program that Terragrunt has started, or starts later, gets one interrupt instead.
//
// Terragrunt itself must get no interrupt. It would pass it on after 15 seconds, and kill the engine after 30,
// whether or not that has saved its state.
func Uninterrupted(ctx context.Context, run func(context.Context) error) error {
	running, ended := context.WithCancel(context.WithoutCancel(ctx))
	defer ended()

	stop := context.AfterFunc(ctx, func() { interruptChildren(running) })
	defer stop()

	return run(running)
}

// interruptChildren interrupts each program that a Terragrunt of this process starts, once, until ctx is done.
func interruptChildren(ctx context.Context) {
	const interval = 50 * time.Millisecond

	// A new process has its parent's name for a moment, and is then found in the next round.
	interrupted := map[int]bool{}
	for {
		// Without a list the engine runs to its end, which loses nothing.
		all, _ := ps.Processes()

		for _, child := range startedByTerragrunt(os.Getpid(), all) {
			process, err := os.FindProcess(child.Pid())
			if err != nil || interrupted[child.Pid()] {
				continue
			}

			interrupted[child.Pid()] = true
			// The process may have ended. On Windows the console has interrupted it.
			_ = process.Signal(os.Interrupt)
		}

		select {
		case <-ctx.Done():
			return
		case <-time.After(interval):
		}
	}
}

// startedByTerragrunt lists the processes that the Terragrunts below a parent have started.
func startedByTerragrunt(parent int, all []ps.Process) []ps.Process {
	var started []ps.Process
	for _, process := range all {
		if process.PPid() != parent {
			continue
		}

		if isProgram(process, "terragrunt") {
			started = append(started, startedByTerragrunt(process.Pid(), all)...)
		} else if parent != os.Getpid() {
			started = append(started, process)
		}
	}

	return started
}
