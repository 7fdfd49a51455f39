//go:build unix

package engine

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"syscall"
)

// terraform-exec gives no hold on the process that it starts, and two things
// must happen inside it. It drops TF_WORKSPACE, whatever environment it is
// given. And only on Linux does it give the engine a process group of its own:
// elsewhere Ctrl-C would reach the engine twice, from the terminal and from
// here, which makes it quit without saving its state.
//
// Where either matters, terraform-exec starts this very program, which puts
// both right and then becomes the engine. These variables ask for that.
const (
	launchEngine    = "TFSPLIT_LAUNCH_ENGINE"
	launchWorkspace = "TFSPLIT_LAUNCH_WORKSPACE"
)

// The launcher runs before main, so that any program that imports this package can serve as one.
func init() {
	if path := os.Getenv(launchEngine); path != "" {
		fmt.Fprintf(os.Stderr, "cannot run %s: %v\n", path, become(path))
		os.Exit(1)
	}
}

// become returns only if it fails.
func become(path string) error {
	if workspace := os.Getenv(launchWorkspace); workspace != "" {
		if err := os.Setenv(workspaceVariable, workspace); err != nil {
			return err
		}
	}
	for _, name := range []string{launchEngine, launchWorkspace} {
		if err := os.Unsetenv(name); err != nil {
			return err
		}
	}
	if err := syscall.Setpgid(0, 0); err != nil {
		return err
	}
	return syscall.Exec(path, append([]string{path}, os.Args[1:]...), os.Environ())
}

func programFor(path, workspace string) (program, error) {
	if workspace == "" && runtime.GOOS == "linux" {
		return program{path: path}, nil
	}
	self, err := os.Executable()
	if err != nil {
		return program{}, fmt.Errorf("cannot find the tfsplit program, which starts the engine: %w", err)
	}
	return program{path: self, env: map[string]string{launchEngine: path, launchWorkspace: workspace}}, nil
}

// engineContext is what terraform-exec gets: it answers a cancel with one SIGINT.
func engineContext(ctx context.Context) context.Context { return ctx }
