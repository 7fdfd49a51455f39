// Package cli runs Terraform or OpenTofu through terraform-exec. It is the
// only place that starts a process.
package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/project"
)

// Engine calls the engine on one root module, one call at a time.
type Engine struct {
	root *project.Root
	// path is the engine's program.
	path     string
	progress Progress
	// version is set once the engine has told it, and refusal once it is known not to do.
	version *version.Version
	refusal error
	tf      *tfexec.Terraform
	// env is the map that tf reads before each call.
	env map[string]string
	// scratch is the private folder for saved plans, once there is one.
	scratch string
	files   int
	// location is the state that the run began with, once that is known.
	location *stateLocation
	// state is what PullState got, until something may have changed it.
	state []byte
}

// Find finds the engine, and runs nothing. The caller must Close it, and Identify it before
// any call but Prepare, Workspaces or Plan, which see to that themselves.
func Find(root *project.Root, progress Progress) (*Engine, error) {
	if err := root.Runnable(); err != nil {
		return nil, err
	}
	path, err := root.EnginePath()
	if err != nil {
		return nil, err
	}
	return connect(root, path, progress)
}

// Close removes every saved plan.
func (e *Engine) Close() error {
	if e.scratch == "" {
		return nil
	}
	if err := os.RemoveAll(e.scratch); err != nil {
		return fmt.Errorf("saved plans hold secrets, and could not be removed: %w", err)
	}
	e.scratch = ""
	return nil
}

// privatePath names a new file in a folder that only this user can enter. The
// engine makes plan files readable by all, so the folder is what protects them.
func (e *Engine) privatePath(extension string) (string, error) {
	if e.scratch == "" {
		parent, err := filepath.Abs(os.TempDir())
		if err == nil {
			e.scratch, err = os.MkdirTemp(parent, "tfsplit-")
		}
		if err != nil {
			return "", fmt.Errorf("no place for a saved plan: %w\nSet TMPDIR to a folder that you can write to", err)
		}
	}
	e.files++
	return filepath.Join(e.scratch, fmt.Sprint(e.files, extension)), nil
}

// writePrivate writes a file at a privatePath. The engine keeps the mode of a file that is already there.
func (e *Engine) writePrivate(extension, content string, mode os.FileMode) (string, error) {
	path, err := e.privatePath(extension)
	if err != nil {
		return "", err
	}
	return path, os.WriteFile(path, []byte(content), mode)
}

// ErrInterrupted is returned once the engine has stopped on a cancelled context.
var ErrInterrupted = errors.New("interrupted")
