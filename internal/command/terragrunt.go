package command

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/splitter"
)

// This file is the first half of an apply or a destroy in a Terragrunt unit: it starts Terragrunt. The second half, in
// as_engine.go, runs in the process that Terragrunt then starts in place of Terraform.

// handedOffRun is what the user asked of the first process. It travels in terragrunt.Handoff.Run.
type handedOffRun struct {
	Options ApplyOptions
	// StagePlan is the content of Options.StagesFile, which may be a pipe that can be read only once.
	StagePlan []byte
	Color     bool

	// WorkingDir is what the paths in Options are relative to, and Dir is the directory that Terragrunt was given.
	WorkingDir string
	Dir        string
	// Units holds what is known of each unit beforehand, by its physical path.
	Units map[string]handedOffUnit
	// DefaultEngine is for the dependencies of a single unit, whose outputs Terragrunt asks for.
	DefaultEngine string

	// PID is that of the first process.
	PID int
	// ExitCodeFile gets the exit code of a unit that fails. Terragrunt's own exit code may be that of a hook.
	ExitCodeFile string
}

type handedOffUnit struct {
	Engine string
	Source string
}

// UnitError is the failure of a unit's stages, which the process that ran them has already described.
type UnitError struct {
	Command  string
	ExitCode int
}

func (e *UnitError) Error() string {
	return fmt.Sprintf("terragrunt %s failed, for the reason above", e.Command)
}

// needsTerragrunt reports whether Terragrunt must be started for a run in a root module. A dry run only plans, so it
// must not run the hooks of an apply.
func (opts ApplyOptions) needsTerragrunt(module rootModule) bool {
	return module.Call == nil && !opts.DryRun && terragrunt.IsUnit(module.Dir)
}

// applyUnit has Terragrunt apply or destroy one unit. saved is the stage plan to run, if there is one.
func (a *App) applyUnit(ctx context.Context, opts ApplyOptions, module rootModule, saved *splitter.Plan) error {
	if err := module.CheckEntry(); err != nil {
		return err
	}
	if err := module.CheckUnitOptions(); err != nil {
		return err
	}

	program, err := terragrunt.Find(ctx, module.Dir, "", a.terragruntEnviron(opts, module.Workspace))
	if err != nil {
		return err
	}

	run := handedOffRun{Options: opts, Units: map[string]handedOffUnit{}}
	unit, err := run.addUnit(ctx, program)
	if err != nil {
		return module.Mask.Error(err)
	}
	run.DefaultEngine = unit.Engine

	if saved != nil {
		run.StagePlan, err = json.Marshal(saved)
		if err != nil {
			return err
		}
	}

	return a.runTerragrunt(ctx, program, run)
}

// applyUnits has Terragrunt apply or destroy the units below a directory. Which those are, and their order, is up to
// Terragrunt.
func (a *App) applyUnits(ctx context.Context, opts ApplyOptions) error {
	inputs := opts.Inputs
	inputs.All = false

	dirs, err := a.directories(ctx, inputs, opts.purpose())
	if err != nil {
		return err
	}

	if err := project.CheckUnitsBelow(dirs[0], inputs.BackendConfig); err != nil {
		return err
	}

	workspace, err := a.workspaceOfUnits(ctx, opts)
	if err != nil {
		return err
	}

	program, err := terragrunt.Find(ctx, dirs[0], "", a.terragruntEnviron(opts, workspace))
	if err != nil {
		return fmt.Errorf("--all: %w", err)
	}

	run := handedOffRun{Options: opts, Units: map[string]handedOffUnit{}}
	if inputs.Engine == "" && program.MayNameEngine() {
		units, err := project.Units(ctx, program.Dir(), opts.purpose().command, a.Environ)
		if err != nil {
			return err
		}

		for _, unit := range units {
			if _, err := run.addUnit(ctx, program.In(unit)); err != nil {
				return fmt.Errorf("%s: %w", unit, err)
			}
		}
	}

	return a.runTerragrunt(ctx, program, run)
}

// addUnit asks Terragrunt for the engine and the source of a unit. Terragrunt ignores terraform_binary once it is
// given tfsplit as its engine, so tfsplit must honour it.
func (run *handedOffRun) addUnit(ctx context.Context, program terragrunt.Program) (handedOffUnit, error) {
	config, err := program.Render(ctx)
	if err != nil {
		return handedOffUnit{}, err
	}

	dir, err := project.PhysicalPath(program.Dir())
	if err != nil {
		return handedOffUnit{}, err
	}

	run.Units[dir] = handedOffUnit{Engine: config.Engine, Source: config.Terraform.Source}

	return run.Units[dir], nil
}

// workspaceOfUnits returns the workspace that the flags choose for all units, if any. There can be only one, because
// Terragrunt reads the outputs of dependencies in the workspace that its environment names.
func (a *App) workspaceOfUnits(ctx context.Context, opts ApplyOptions) (string, error) {
	if len(opts.Inputs.Workspaces) > 0 {
		return opts.Inputs.Workspaces[0], nil
	}
	if len(opts.Inputs.Environments) == 0 {
		return "", nil
	}

	units, err := a.rootModules(ctx, opts.Inputs, opts.purpose())
	if err != nil {
		return "", err
	}

	first := units[0]
	for _, unit := range units {
		if unit.Workspace != first.Workspace {
			return "", fmt.Errorf("--all: the environment has different workspaces in %s and %s\n"+
				"Terragrunt runs all units in one workspace. Run each unit by itself", first.Dir, unit.Dir)
		}
	}

	return first.Workspace, nil
}

// terragruntEnviron returns the environment for Terragrunt. It holds what Terragrunt's init, and its look at the
// outputs of dependencies, need to know of the flags: the workspace, and values for OpenTofu's state encryption.
func (a *App) terragruntEnviron(opts ApplyOptions, workspace string) []string {
	env := maps.Clone(a.Environ)
	if workspace != "" {
		env["TF_WORKSPACE"] = workspace
	}

	for _, variable := range opts.Inputs.Variables {
		if variable.File == "" {
			env["TF_VAR_"+variable.Name] = variable.Value
		}
	}

	return env.List()
}

// runTerragrunt runs Terragrunt's own apply or destroy, with tfsplit as its engine.
func (a *App) runTerragrunt(ctx context.Context, program terragrunt.Program, run handedOffRun) (err error) {
	ctx, stop := a.CatchSignals(ctx)
	defer stop()

	privateDir, err := os.MkdirTemp("", "tfsplit-")
	if err != nil {
		return fmt.Errorf("%w\nSet TMPDIR to a directory that you can write to", err)
	}
	defer func() { err = errors.Join(err, os.RemoveAll(privateDir)) }()

	link, err := a.linkFor(&run, program, privateDir)
	if err != nil {
		return err
	}

	command := run.Options.purpose().command
	err = program.Run(ctx, terragrunt.RunOptions{
		Command: command,
		All:     run.Options.Inputs.All,
		Engine:  link,
		Color:   a.Color,
		Stdin:   a.Stdin,
		Stdout:  a.Stdout,
		Stderr:  a.Stderr,
	})
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		return fmt.Errorf("interrupted: terragrunt %s has stopped", command)
	}

	recorded, _ := os.ReadFile(run.ExitCodeFile)
	if exitCode, parseErr := strconv.Atoi(string(recorded)); parseErr == nil && exitCode != 0 {
		return &UnitError{Command: command, ExitCode: exitCode}
	}

	return fmt.Errorf("terragrunt %s failed (%w)", command, err)
}

// linkFor completes a run, and returns a link to tfsplit through which it is handed off.
func (a *App) linkFor(run *handedOffRun, program terragrunt.Program, privateDir string) (string, error) {
	privateDir, err := filepath.Abs(privateDir)
	if err != nil {
		return "", err
	}

	run.PID = os.Getpid()
	run.Color = a.Color
	run.Dir = program.Dir()
	run.ExitCodeFile = filepath.Join(privateDir, "exit-code")
	run.WorkingDir, err = os.Getwd()
	if err != nil {
		return "", err
	}

	var handoff terragrunt.Handoff
	if engine := run.Options.Inputs.Engine; engine != "" {
		handoff.Engine, err = project.FindEngine(engine)
		if err != nil {
			return "", err
		}
	}

	handoff.Run, err = json.Marshal(run)
	if err != nil {
		return "", err
	}

	return handoff.Link(privateDir)
}
