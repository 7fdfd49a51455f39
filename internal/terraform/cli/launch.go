package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
)

// terraform-exec gives no hold on the process that it starts, and some things
// must happen inside it. It drops TF_WORKSPACE, whatever environment it is
// given. It takes no words before the subcommand, which Terragrunt needs. And
// only on Linux does it give the engine a process group of its own: on other
// Unix systems Ctrl-C would reach the engine twice, from the terminal and from
// here, which makes it quit without saving its state.
//
// Where any of that matters, terraform-exec starts this very program, which
// puts it right and then becomes the engine. launchVariable asks for that.
const launchVariable = "TFSPLIT_LAUNCH"

const workspaceVariable = "TF_WORKSPACE"

// launch says what to become.
type launch struct {
	// Command comes before terraform-exec's arguments, and Words after the first At of them.
	Command, Words []string
	At             int
	// Dir and Workspace are empty where they stay as they are.
	Dir, Workspace string
}

// The launcher runs before main, so that any program that imports this package can serve as one.
func init() {
	if text := os.Getenv(launchVariable); text != "" {
		fmt.Fprintf(os.Stderr, "cannot run the engine: %v\n", launchFrom(text))
		os.Exit(1)
	}
}

// launchFrom returns only if it fails.
func launchFrom(text string) error {
	var l launch
	err := errors.Join(json.Unmarshal([]byte(text), &l), os.Unsetenv(launchVariable))
	if err == nil && l.Workspace != "" {
		err = os.Setenv(workspaceVariable, l.Workspace)
	}
	if err == nil && l.Dir != "" {
		err = os.Chdir(l.Dir)
	}
	if err != nil {
		return err
	}
	return become(slices.Concat(l.Command, os.Args[1:1+l.At], l.Words, os.Args[1+l.At:]))
}

func (e *Engine) needsLauncher() bool {
	return e.root.ForcedWorkspace() != "" || e.root.Unit != nil || runtime.GOOS != "linux" && runtime.GOOS != "windows"
}

// program returns what terraform-exec starts.
func (e *Engine) program() (string, error) {
	if !e.needsLauncher() {
		return e.path, nil
	}
	self, err := os.Executable()
	if err != nil {
		return "", fmt.Errorf("cannot find the tfsplit program, which starts the engine: %w", err)
	}
	return self, nil
}
