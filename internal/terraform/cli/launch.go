package cli

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"slices"
)

// terraform-exec gives no access to the process that it starts, and some things must happen inside that process:
//
//   - It drops TF_WORKSPACE and TF_LOG, whatever environment it is given.
//   - It takes no arguments before the subcommand, which Terragrunt needs.
//   - Only on Linux does it give the engine a process group of its own. On other Unix systems Ctrl-C would reach the
//     engine twice, from the terminal and from tfsplit, which makes it quit without saving its state.
//
// Where any of that matters, terraform-exec starts tfsplit itself as a launcher, which corrects those things and then
// becomes the engine. The request is in launchVariable, because terraform-exec decides all of the arguments.
const launchVariable = "TFSPLIT_LAUNCH"

// launch tells the launcher what to become.
type launch struct {
	// Command comes before terraform-exec's arguments.
	Command []string
	// Env is added to the environment.
	Env map[string]string
	// Dir is empty if the working directory stays as it is.
	Dir string
}

func (e *Engine) needsLauncher() bool {
	if runtime.GOOS != "linux" && runtime.GOOS != "windows" {
		return true
	}

	return e.options.Workspace != "" || e.options.Unit != nil || len(e.logSettings()) > 0
}

// IsLauncher reports whether an Engine has started this process to launch Terraform. Any program that uses an Engine
// must ask that first of all, and if so call Launch.
func IsLauncher() bool {
	return os.Getenv(launchVariable) != ""
}

// Launch replaces this process with the engine. It returns only if that fails.
func Launch(arguments []string) error {
	var request launch
	if err := json.Unmarshal([]byte(os.Getenv(launchVariable)), &request); err != nil {
		return fmt.Errorf("%s: %w", launchVariable, err)
	}

	// A tfsplit that a provisioner starts must not take itself for a launcher.
	if err := os.Unsetenv(launchVariable); err != nil {
		return err
	}

	for name, value := range request.Env {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}

	if request.Dir != "" {
		if err := os.Chdir(request.Dir); err != nil {
			return err
		}
	}

	if err := leaveProcessGroup(); err != nil {
		return err
	}

	return Become(slices.Concat(request.Command, arguments), os.Environ())
}
