package lab

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"
)

// commandLimit ends a command that hangs. It is far above what a busy machine needs.
const commandLimit = 10 * time.Minute

// Result is what a command did.
type Result struct {
	Args           []string
	Stdout, Stderr string
	// Exit is -1 when the command could not be started, or was ended by a signal.
	Exit int
}

// Output is both streams.
func (r Result) Output() string { return r.Stdout + r.Stderr }

// Err is nil for exit code 0, and else an error that holds the output.
func (r Result) Err() error {
	if r.Exit == 0 {
		return nil
	}

	return errors.New(r.String())
}

func (r Result) String() string {
	return fmt.Sprintf("$ %s\n%s[exit %d]", strings.Join(r.Args, " "), r.Output(), r.Exit)
}

// Command prepares a command in Dir. A bare name is looked up on the environment's PATH.
func (e *Env) Command(name string, args ...string) *exec.Cmd {
	return e.CommandContext(context.Background(), name, args...)
}

// CommandContext is Command for one that is interrupted when the context ends.
func (e *Env) CommandContext(ctx context.Context, name string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, name, args...)
	if filepath.Base(name) == name {
		cmd.Path, cmd.Err = e.lookPath(name)
	}

	cmd.Dir = e.Dir
	cmd.Env = e.Environ()
	cmd.Cancel = func() error { return cmd.Process.Signal(os.Interrupt) }
	cmd.WaitDelay = 30 * time.Second

	return cmd
}

func (e *Env) lookPath(name string) (string, error) {
	for _, dir := range filepath.SplitList(e.vars["PATH"]) {
		if path := filepath.Join(dir, name); exists(path) {
			return path, nil
		}
	}

	return name, fmt.Errorf("%s is not on the lab's PATH: run `make tools`", name)
}

// Run runs a command in Dir to its end, with nothing on standard input.
func (e *Env) Run(name string, args ...string) Result {
	ctx, cancel := context.WithTimeout(context.Background(), commandLimit)
	defer cancel()
	return Capture(e.CommandContext(ctx, name, args...))
}

// Capture runs a prepared command to its end and collects its output.
func Capture(cmd *exec.Cmd) Result {
	var stdout, stderr strings.Builder
	cmd.Stdout = &stdout
	cmd.Stderr = &stderr

	err := cmd.Run()
	if _, hasExited := errors.AsType[*exec.ExitError](err); err != nil && !hasExited {
		fmt.Fprintln(&stderr, "lab:", err)
	}

	return Result{Args: cmd.Args, Stdout: stdout.String(), Stderr: stderr.String(), Exit: cmd.ProcessState.ExitCode()}
}

// RunEngine runs the real Terraform or OpenTofu, even if a script has its name on PATH.
func (e *Env) RunEngine(args ...string) Result { return e.Run(e.EnginePath, args...) }

// Init runs init with these further arguments.
func (e *Env) Init(args ...string) error {
	args = append([]string{"init", "-input=false", "-no-color"}, args...)
	if err := e.RunEngine(args...).Err(); err != nil {
		return err
	}

	if e.KeepHashes {
		return nil
	}

	return dropHashes(e.Dir)
}

// Apply applies these targets, or everything where there are none.
func (e *Env) Apply(targets []string, flags ...string) error {
	args := append([]string{"apply", "-auto-approve", "-input=false", "-no-color"}, flags...)
	for _, target := range targets {
		args = append(args, "-target="+target)
	}

	return e.RunEngine(args...).Err()
}

// Converged returns an error unless a plain plan succeeds and is empty.
func (e *Env) Converged(flags ...string) error {
	args := append([]string{"plan", "-detailed-exitcode", "-input=false", "-no-color"}, flags...)
	if err := e.RunEngine(args...).Err(); err != nil {
		return fmt.Errorf("a plain plan is not empty:\n%w", err)
	}

	return nil
}
