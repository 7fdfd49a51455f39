package command

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/splitter"
)

// EngineRole is tfsplit standing where Terraform does. It stages `apply` and `destroy`, and hands every other command
// to the real engine.
type EngineRole struct {
	// name is the engine that the program is named after. It is empty if there is a handoff.
	name string
	// handoff is set if another tfsplit has started Terragrunt, and run if that was for an apply or a destroy.
	handoff *terragrunt.Handoff
	run     *handedOffRun
}

// EngineRoleOf returns the role for a program that was started by this path, or nil if it is plain tfsplit.
func EngineRoleOf(program string) (*EngineRole, error) {
	name := strings.TrimPrefix(strings.TrimSuffix(filepath.Base(program), ".exe"), terragrunt.LinkPrefix)
	if name == project.Terraform || name == project.Tofu {
		return &EngineRole{name: name}, nil
	}

	handoff, err := terragrunt.ReadHandoff(program)
	if handoff == nil || err != nil {
		return nil, err
	}

	role := &EngineRole{handoff: handoff}
	if len(handoff.Run) == 0 {
		return role, nil
	}

	return role, json.Unmarshal(handoff.Run, &role.run)
}

// RecordExitCode tells the tfsplit that started Terragrunt, if there is one, how a unit ended.
func (r *EngineRole) RecordExitCode(code int) {
	if r.run != nil {
		// Without the record, that tfsplit still fails if Terragrunt does.
		_ = os.WriteFile(r.run.ExitCodeFile, []byte(strconv.Itoa(code)), 0o600)
	}
}

// AsEngine runs a command line that was meant for Terraform. If it is one for the real engine, this process becomes
// that engine, and AsEngine returns only if that fails.
func (a *App) AsEngine(ctx context.Context, role *EngineRole, args []string) error {
	var call *project.TerraformCall

	// A hook gets the path of Terragrunt's engine. Its apply is not the one that the user asked tfsplit for.
	isHandedOff := role.run != nil && a.Environ["TG_CTX_HOOK_NAME"] == ""
	if role.handoff == nil || isHandedOff {
		var err error
		call, err = project.ReadTerraformCall(args, a.Environ)
		if err != nil {
			return err
		}
	}

	if call == nil {
		return a.handOver(role, args)
	}

	return a.stageCall(ctx, role, call)
}

// depthVariable counts how often tfsplit has handed a command over on the way to this process.
const depthVariable = "TFSPLIT_DEPTH"

// handOver replaces this process with the real engine.
func (a *App) handOver(role *EngineRole, args []string) error {
	// A link to tfsplit is never taken for the engine, but a script that calls one cannot be told from a wrapper.
	const maxDepth = 8

	workDir, err := project.PhysicalPath(".")
	if err != nil {
		return err
	}

	engine, err := a.realEngine(role, workDir, a.unitOf(role, workDir))
	if err != nil {
		return err
	}

	depth, _ := strconv.Atoi(a.Environ[depthVariable])
	if depth >= maxDepth {
		return fmt.Errorf("%s calls tfsplit, and tfsplit calls it, in a loop\n"+
			"Put the real terraform or tofu on PATH before that program", engine)
	}

	env := maps.Clone(a.Environ)
	env[depthVariable] = strconv.Itoa(depth + 1)

	if role.handoff != nil {
		args = withAddedArguments(args, env, role.handoff.Added, workDir)
	}

	return cli.Become(append([]string{engine}, args...), env.List())
}

// withAddedArguments puts the arguments of a handoff in env, if they are for this command. The engine reads them before
// its command line, so the variables on that move to env too, where the added ones win. It returns the rest of args.
func withAddedArguments(args []string, env project.Environ, added terragrunt.AddedArguments, workDir string) []string {
	subcommand := strings.Split(added.Subcommand, "_")
	isForThisCommand := len(args) >= len(subcommand) && slices.Equal(args[:len(subcommand)], subcommand)
	if !isForThisCommand || !project.IsSameFile(workDir, added.WorkDir) {
		return args
	}

	var variables, rest []string
	for i := 0; i < len(args); i++ {
		flag, _, hasValue := strings.Cut(args[i], "=")
		if !slices.Contains([]string{"-var", "--var", "-var-file", "--var-file"}, flag) {
			rest = append(rest, args[i])
			continue
		}

		variables = append(variables, args[i])
		if !hasValue && i+1 < len(args) {
			i++
			variables = append(variables, args[i])
		}
	}

	// The unit's extra_arguments may have set the variable too.
	name := cli.ArgumentsVariable + "_" + added.Subcommand
	env[name] = strings.TrimSpace(env[name] + " " + cli.JoinArguments(append(variables, added.Arguments...)))

	return rest
}

// unitOf returns the Terragrunt unit that a working directory belongs to, or "" if there is none.
func (a *App) unitOf(role *EngineRole, workDir string) string {
	// Terragrunt leaves PWD as it was when it was started.
	searchDir := a.Environ["PWD"]
	if role.run != nil {
		searchDir = role.run.Dir
	}

	unit := terragrunt.UnitOf(workDir, cmp.Or(searchDir, workDir))
	if unit == "" {
		return ""
	}

	// The directory has just been seen.
	unit, _ = project.PhysicalPath(unit)

	return unit
}

// realEngine returns the path of the engine for a working directory. Under a handoff it is the one that
// `tfsplit plan` uses there.
func (a *App) realEngine(role *EngineRole, workDir, unit string) (string, error) {
	if role.handoff == nil {
		return project.FindRealEngine(role.name)
	}
	if role.run == nil || role.handoff.Engine != "" {
		return role.handoff.Engine, nil
	}

	var fromSettings string
	if unit != "" {
		file, err := project.Settings(unit)
		if err != nil {
			return "", err
		}
		fromSettings = resolveEngine(unit, file.Defaults.Terraform)
	}

	named := cmp.Or(fromSettings, a.Environ["TG_TF_PATH"], role.run.Units[unit].Engine, role.run.DefaultEngine)

	return project.FindEngine(project.UnitEngine(workDir, named))
}

// stageCall runs an apply or a destroy in stages.
func (a *App) stageCall(ctx context.Context, role *EngineRole, call *project.TerraformCall) error {
	workDir, err := project.PhysicalPath(call.Dir)
	if err != nil {
		return fmt.Errorf("-chdir: %w", err)
	}

	unit := a.unitOf(role, workDir)
	if unit == "" && role.run != nil {
		return errors.New("cannot tell which unit Terragrunt is running in " + workDir +
			"\nUse Terragrunt's default download directory: remove download_dir and TG_DOWNLOAD_DIR")
	}

	engine, err := a.realEngine(role, workDir, unit)
	if err != nil {
		return err
	}

	dir := call.Dir
	if unit != "" {
		dir = unit
		call.Unit = &terragrunt.Layout{Dir: unit, WorkDir: workDir}
	}

	if role.run != nil {
		return a.stageHandedOffRun(ctx, *role.run, call, engine)
	}

	call.WinsOverOptions = true
	a.Color = a.Color && !call.NoColor
	if call.NoInput {
		a.Prompter = nil
	}

	return a.Apply(ctx, ApplyOptions{
		Inputs: Inputs{
			Dirs:    []string{dir},
			Engine:  engine,
			Targets: call.Targets,
			Replace: call.Replace,
			call:    call,
		},
		Destroy:     call.Destroy,
		AutoApprove: call.AutoApprove,
	})
}

// stageHandedOffRun runs the stages of one unit as the user asked the first tfsplit to. In particular, it ignores the
// -auto-approve that Terragrunt adds under --all.
func (a *App) stageHandedOffRun(
	ctx context.Context, run handedOffRun, call *project.TerraformCall, engine string,
) error {
	if call.Destroy != run.Options.Destroy {
		return errors.New("the unit's extra_arguments give -destroy to apply\nRemove it, and run `tfsplit destroy`")
	}

	if run.StagePlan != nil && len(call.Targets)+len(call.Replace) > 0 {
		return errors.New("the unit's extra_arguments give -target or -replace, and saved stages cannot be changed\n" +
			"Remove that argument and give it to `tfsplit plan`, or leave --stages out")
	}

	if err := os.Chdir(run.WorkingDir); err != nil {
		return err
	}

	// If the first tfsplit is killed, this one must neither go on applying nor read answers from the user's terminal.
	ctx, stop := terragrunt.UntilProcessEnds(ctx, run.PID)
	defer stop()
	defer run.cleanUpIfOrphaned()

	unit := call.Unit.Dir
	call.Unit.Source = run.Units[unit].Source
	a.Color = run.Color

	opts := run.Options
	opts.Inputs.engineFromTerragrunt = opts.Inputs.Engine == ""
	opts.Inputs.Engine = engine
	opts.Inputs.call = call
	opts.Inputs.Targets = slices.Concat(call.Targets, opts.Inputs.Targets)
	opts.Inputs.Replace = slices.Concat(call.Replace, opts.Inputs.Replace)

	if opts.Inputs.All {
		opts.Inputs.All = false
		opts.Inputs.Dirs = []string{relativeToWorkingDir(unit)}
		opts.DoneSteps = stepsOfUnit(unit, opts.DoneSteps)
		a.notef("==> %s", opts.Inputs.Dirs[0])
	}

	if run.StagePlan == nil {
		return a.Apply(ctx, opts)
	}

	var saved splitter.Plan
	if err := json.Unmarshal(run.StagePlan, &saved); err != nil {
		return err
	}

	return a.applyStagePlan(ctx, opts, &saved)
}

// cleanUpIfOrphaned removes the handoff if the first tfsplit no longer can. Terragrunt then has no engine for any
// further unit.
func (run *handedOffRun) cleanUpIfOrphaned() {
	if terragrunt.HasEnded(run.PID) {
		// There is nobody left to report a failure to.
		_ = os.RemoveAll(filepath.Dir(run.ExitCodeFile))
	}
}

func relativeToWorkingDir(path string) string {
	workingDir, err := project.PhysicalPath(".")
	if err != nil {
		return path
	}

	relative, err := filepath.Rel(workingDir, path)
	if err != nil {
		return path
	}

	return relative
}

// stepsOfUnit returns those of the names that are steps of a unit. Under --all, the others belong to other units.
func stepsOfUnit(unit string, names []string) []string {
	// Apply reports a file that cannot be read.
	file, err := project.Settings(unit)
	if err != nil {
		return nil
	}

	var own []string
	for _, step := range file.Hints.Steps {
		if slices.Contains(names, step.Name) {
			own = append(own, step.Name)
		}
	}

	return own
}
