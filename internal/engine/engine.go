// Package engine runs Terraform or OpenTofu through terraform-exec. It is the
// only place that starts a process.
package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/config"
)

// Config says how to call the engine on one root module.
type Config struct {
	Dir string
	// Path is the engine. Empty means terraform on PATH, else tofu.
	Path string
	// Workspace overrides TF_WORKSPACE and the selected workspace.
	Workspace string
	// Variables and BackendConfig are in the user's order, with files relative to Dir.
	Variables     []Variable
	BackendConfig []string
	// OtherBackends holds the BackendConfig of each other environment that shares Dir.
	OtherBackends [][]string
	// Parallelism is 0, and LockTimeout empty, for the engine's default.
	Parallelism int
	LockTimeout string
	// Verb is "apply" or "destroy" when plans will be applied. The user's
	// TF_CLI_ARGS for that command then count too.
	Verb string
	// Progress gets word of what the engine is doing. Terminal makes that one
	// line that is rewritten.
	Progress io.Writer
	Terminal bool
}

// Variable is a -var-file argument (File), or else a -var argument.
type Variable struct {
	File        string
	Name, Value string
}

// Engine calls the engine on one root module, one call at a time.
type Engine struct {
	cfg     Config
	args    arguments
	name    string
	version *version.Version
	tf      *tfexec.Terraform
	// env is the map that tf reads before each call.
	env map[string]string
	// scratch is the private folder for saved plans, once there is one.
	scratch string
	plans   int
	// loaded is the configuration, as read for the engine named loadedFor.
	loaded    *config.Config
	loadedFor string
}

// Open finds the engine, and makes sure that it can plan cfg.Dir. The caller must Close it.
func Open(ctx context.Context, cfg Config) (*Engine, error) {
	if cfg.Progress == nil {
		cfg.Progress = io.Discard
	}
	if err := checkRunnable(cfg.Dir); err != nil {
		return nil, err
	}
	path, err := find(cfg.Path)
	if err != nil {
		return nil, err
	}
	e := &Engine{cfg: cfg, name: nameOf(path)}
	if e.args, err = gatherArguments(cfg, os.Getenv); err != nil {
		return nil, err
	}
	if err := e.connect(path); err != nil {
		return nil, err
	}
	if err := e.probe(ctx, path); err != nil {
		return nil, err
	}
	return e, e.keepLogging()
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

// Name returns "terraform" or "tofu".
func (e *Engine) Name() string { return e.name }

// Version returns the engine's version.
func (e *Engine) Version() string { return e.version.String() }

// Variables returns what every plan is given: those of TF_CLI_ARGS, then Config's.
func (e *Engine) Variables() []Variable { return e.args.variables }

// Workspace returns the workspace that the engine works on.
func (e *Engine) Workspace() string { return Workspace(e.cfg.Dir, e.cfg.Workspace) }

// planPath names a new file in a folder that only this user can enter. The
// engine makes plan files readable by all, so the folder is what protects them.
func (e *Engine) planPath() (string, error) {
	if e.scratch == "" {
		parent, err := filepath.Abs(os.TempDir())
		if err == nil {
			e.scratch, err = os.MkdirTemp(parent, "tfsplit-")
		}
		if err != nil {
			return "", fmt.Errorf("no place for a saved plan: %w\nSet TMPDIR to a folder that you can write to", err)
		}
	}
	e.plans++
	path := filepath.Join(e.scratch, fmt.Sprintf("%d.tfplan", e.plans))
	// The engine keeps the mode of a file that is already there.
	return path, os.WriteFile(path, nil, 0o600)
}

// ErrInterrupted is returned once the engine has stopped on a cancelled context.
var ErrInterrupted = errors.New("interrupted")
