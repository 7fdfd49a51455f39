package cli

import (
	"bytes"
	"context"
	"errors"
	"os"
	"os/exec"
	"strings"

	"tfsplit/internal/project"
	"tfsplit/planjson"
)

// Copy is a root module that is ready to plan with no init. It has no backend.
type Copy struct {
	Dir, DataDir string
	Targets      []string

	// State is the state to plan against, in the clear.
	State []byte
	// LocalState is where the default backend keeps the state of Dir. Nothing may be there yet, not even a link.
	LocalState string
}

// PlanCopy plans what write lays out in a private directory, with the variables of the root module.
// It takes no lock, and leaves neither the directory nor a saved plan.
//
// The state is kept outside that directory, so that nothing that reads the module's files finds it.
func (e *Engine) PlanCopy(ctx context.Context, write func(scratch string) (Copy, error)) (_ *planjson.Run, err error) {
	scratch, err := e.privatePath(".copy")
	if err == nil {
		err = os.Mkdir(scratch, 0o700)
	}
	if err != nil {
		return nil, err
	}
	// Close removes it too, and reports a failure.
	defer func() { _ = os.RemoveAll(scratch) }()
	c, err := write(scratch)
	if err != nil {
		return nil, err
	}

	root := e.root.In(c.Dir)
	root.Env["TF_DATA_DIR"] = c.DataDir
	root.Args.Plan.Lock = false
	other, err := connect(root, e.path, e.progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, other.Close()) }()

	statePath, err := other.storeState(ctx, c)
	if err != nil {
		return nil, err
	}
	plan, err := other.Plan(ctx, Request{
		Targets:   c.Targets,
		Title:     "Confirming what the failed plan hides",
		statePath: statePath,
	})
	if err != nil {
		return nil, err
	}
	return plan.Run, nil
}

// storeState puts the state of a copy in a private file, and returns the path of that file.
//
// OpenTofu writes the file itself, so that the state is encrypted exactly if the configuration or
// TF_ENCRYPTION asks for that. Terraform has no encryption.
func (e *Engine) storeState(ctx context.Context, c Copy) (string, error) {
	if err := e.Identify(ctx); err != nil {
		return "", err
	}
	if e.root.EngineName() != project.Tofu {
		return e.writePrivate(".tfstate", string(c.State), 0o600)
	}

	path, err := e.privatePath(".tfstate")
	if err != nil {
		return "", err
	}
	if err := e.pushState(ctx, c.State); err != nil {
		return "", err
	}
	return path, os.Rename(c.LocalState, path)
}

// pushState runs "state push -". It starts the process itself, because terraform-exec can only push
// a file, and that file would hold the state in the clear.
func (e *Engine) pushState(ctx context.Context, state []byte) error {
	var stderr bytes.Buffer
	cmd := exec.Command(e.path, "state", "push", "-no-color", "-lock=false", "-") //nolint:noctx // runInterruptibly handles ctx.
	cmd.Dir = e.root.WorkDir
	cmd.Stdin = bytes.NewReader(state)
	cmd.Stderr = &stderr
	for name, value := range e.root.Env {
		if !strings.HasPrefix(name, project.CLIArgs) {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	cmd.Env = append(cmd.Env, project.CLIArgs+"_state_push="+joinWords(e.staticWords()), "CHECKPOINT_DISABLE=1")

	err := runInterruptibly(ctx, cmd)
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	if err != nil {
		return &CallError{
			Command: e.root.EngineName() + " state push",
			Output:  strings.TrimSpace(stderr.String()),
			status:  describe(err),
		}
	}
	return nil
}
