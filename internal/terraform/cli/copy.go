package cli

import (
	"bytes"
	"context"
	"maps"
	"os"
	"os/exec"
	"time"

	"tfsplit/planjson"
)

// Copy is a root module that is ready to plan with no init. It has no backend.
type Copy struct {
	Dir     string
	DataDir string
	Targets []string
	Replace []string

	// State is the state to plan against, in the clear.
	State []byte
	// LocalState is where the default backend keeps the state of Dir. Nothing may be there yet, not even a link.
	LocalState string
}

// PlanCopy plans what write lays out in a private directory, with the variables of the root module. It takes no
// lock, and leaves neither the directory nor a saved plan.
//
// The state is kept outside that directory, so that nothing that reads the module's files finds it.
func (e *Engine) PlanCopy(ctx context.Context, write func(dir string) (Copy, error)) (*planjson.Run, error) {
	dir, err := e.files.newPath(".copy")
	if err != nil {
		return nil, err
	}

	if err := os.Mkdir(dir, 0o700); err != nil {
		return nil, err
	}
	// Close removes it too, and reports a failure.
	defer func() { _ = os.RemoveAll(dir) }()

	moduleCopy, err := write(dir)
	if err != nil {
		return nil, err
	}

	inCopy, err := Open(ctx, e.optionsFor(moduleCopy))
	if err != nil {
		return nil, err
	}
	inCopy.files = e.files

	statePath, err := inCopy.storeState(ctx, moduleCopy)
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.Remove(statePath) }()

	plan, err := inCopy.Plan(ctx, Request{
		Targets:   moduleCopy.Targets,
		Replace:   moduleCopy.Replace,
		Title:     "Previewing the changes that the failed plan skipped",
		statePath: statePath,
	})
	if err != nil {
		return nil, err
	}
	plan.Discard()

	return plan.Run, nil
}

// optionsFor returns the options for running the engine in a copy. Terragrunt is left out, so that no hook runs, and
// the engine is given all that Terragrunt would have given it.
func (e *Engine) optionsFor(moduleCopy Copy) Options {
	options := e.options
	options.Dir = moduleCopy.Dir
	options.DataDir = moduleCopy.DataDir
	options.IsolatedDataDir = ""
	options.Arguments.Plan.Lock = false

	options.Env = maps.Clone(e.options.Env)
	if options.Unit != nil {
		maps.Copy(options.Env, options.Unit.Env)
		options.Unit = nil
		options.Arguments.FromTerragrunt = 0
	}
	options.Env[dataDirVariable] = moduleCopy.DataDir

	return options
}

// storeState puts the state of a copy in a private file, and returns the path of that file.
//
// OpenTofu writes the file itself, so that the state is encrypted exactly if the configuration or TF_ENCRYPTION asks
// for that. Terraform has no encryption.
func (e *Engine) storeState(ctx context.Context, moduleCopy Copy) (string, error) {
	if e.name != Tofu {
		return e.files.write(".tfstate", string(moduleCopy.State), 0o600)
	}

	path, err := e.files.newPath(".tfstate")
	if err != nil {
		return "", err
	}

	if err := e.pushState(ctx, moduleCopy.State); err != nil {
		return "", err
	}

	return path, os.Rename(moduleCopy.LocalState, path)
}

// pushState runs "state push -". It starts the process itself, because terraform-exec can only push a file, and that
// file would hold the state in the clear.
func (e *Engine) pushState(ctx context.Context, state []byte) error {
	const subcommand = "state_push"

	env := withoutArguments(e.options.Env)
	env[ArgumentsVariable+"_"+subcommand] = JoinArguments(e.loadArguments())
	env["CHECKPOINT_DISABLE"] = "1"

	var stderr bytes.Buffer
	//nolint:noctx // runInterruptibly handles ctx.
	cmd := exec.Command(e.options.Program, "state", "push", "-no-color", "-lock=false", "-")
	cmd.Dir = e.options.Dir
	cmd.Env = EnvironList(env)
	cmd.Stdin = bytes.NewReader(state)
	cmd.Stderr = &stderr

	began := time.Now()
	err := runInterruptibly(ctx, cmd)
	e.logCall(ctx, subcommand, began, err)

	if ctx.Err() != nil {
		return ErrInterrupted
	}
	if err != nil {
		return e.callError(ctx, subcommand, stderr.String(), err)
	}

	return nil
}
