package command

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"time"

	"tfsplit/internal/project"
	"tfsplit/render"
	"tfsplit/splitter"
)

// applySaved runs a saved stage plan, with the inputs that it was reviewed with.
func (a *App) applySaved(ctx context.Context, opts ApplyOptions) error {
	plan, err := a.readStagePlan(opts.StagesFile)
	if err != nil {
		return err
	}

	return a.applyStagePlan(ctx, opts, plan)
}

func (a *App) applyStagePlan(ctx context.Context, opts ApplyOptions, plan *splitter.Plan) error {
	if err := opts.requireFits(plan); err != nil {
		return err
	}

	module, err := a.savedRootModule(ctx, opts, plan)
	if err != nil {
		return err
	}

	if opts.needsTerragrunt(module) {
		return a.applyUnit(ctx, opts, module, plan)
	}

	options := a.runnerOptions(opts)
	options.Saved = plan
	options.SavedAt = modifiedAt(opts.StagesFile)

	// The runner adds the replacements that are still owed.
	again := *plan
	again.Run.Replace = nil
	// tfsplit check sees no state, so it would write the same stages that have just proved wrong.
	again.Basis = splitter.FromPlan
	options.RewriteCommand = render.WrittenBy(&again, render.JSON, writableName(opts.StagesFile))

	userNamedEngine := opts.Inputs.Engine != "" && !opts.Inputs.engineFromTerragrunt
	if requiresOwnEngine(plan) && !userNamedEngine {
		options.RequiredEngine = plan.Run.Engine
	}

	return a.run(ctx, module.Request, options, opts.Verbose)
}

// modifiedAt returns when a file was written. Standard input counts as new.
func modifiedAt(name string) time.Time {
	info, err := os.Stat(name)
	if err != nil {
		return time.Now()
	}

	return info.ModTime()
}

// writableName returns the file that a stage plan should be written to again. That is the one that it was read from,
// unless that was standard input or a pipe.
func writableName(stagesFile string) string {
	if stagesFile == "-" || strings.HasPrefix(stagesFile, "/dev/") {
		return "stages.json"
	}

	return stagesFile
}

// requiresOwnEngine reports whether a stage plan must not be run by the other engine, unless --terraform names that.
// Terraform does not read .tofu files, and would destroy what they declare. Only the stages of `tfsplit check` for
// Terraform serve both, because that is also what check assumes where nothing shows the engine.
func requiresOwnEngine(plan *splitter.Plan) bool {
	return plan.Basis == splitter.FromPlan || plan.Run.Engine == "tofu"
}

// requireFits refuses options that do not fit a saved stage plan.
func (opts ApplyOptions) requireFits(plan *splitter.Plan) error {
	file := opts.StagesFile

	switch {
	case plan.Destroy && !opts.Destroy:
		return UsageErrorf("%s is the stage plan of a destroy: run it with `tfsplit destroy --stages %[1]s`", file)
	case opts.Destroy && !plan.Destroy:
		return UsageErrorf("%s is for tfsplit apply: for a destroy, add --destroy to the "+
			"`tfsplit plan` that wrote it", file)
	case opts.From > len(plan.Stages), opts.DryRun && opts.Through > len(plan.Stages):
		return UsageErrorf("%s has no stage %d: its last is stage %d",
			file, max(opts.From, opts.Through), len(plan.Stages))
	}

	var steps []string
	for _, step := range plan.Steps {
		steps = append(steps, step.Name)
	}

	return opts.requireKnownSteps(steps)
}

// savedRootModule returns the root module that a saved stage plan is for.
func (a *App) savedRootModule(ctx context.Context, opts ApplyOptions, plan *splitter.Plan) (rootModule, error) {
	run := plan.Run

	if err := a.requireArgumentsOfEnvironment(opts.purpose(), run); err != nil {
		return rootModule{}, err
	}

	inputs, err := a.savedInputs(opts.Inputs, run)
	if err != nil {
		return rootModule{}, err
	}

	module, err := a.singleRootModule(ctx, inputs, opts.purpose())
	if err != nil {
		return rootModule{}, err
	}

	// Prefer the program that has the name of the stage plan's engine. If there is none, that engine may be installed
	// under the other name, which the runner finds out from its version.
	wouldRunOtherEngine := module.Engine == "" && module.EngineName() != run.Engine
	if requiresOwnEngine(plan) && wouldRunOtherEngine && isOnPath(run.Engine) {
		inputs.Engine = run.Engine

		module, err = a.singleRootModule(ctx, inputs, opts.purpose())
		if err != nil {
			return rootModule{}, err
		}
	}

	// The stages for an empty environment serve any workspace that the user asks for.
	servesAny := plan.Basis == splitter.FromConfiguration && len(opts.Inputs.Workspaces) > 0
	if current := module.CurrentWorkspace(); current != run.Workspace && !servesAny {
		return rootModule{}, fmt.Errorf("the stages are for the workspace %s, and the current workspace is %s\n"+
			"Pass --workspace %[1]s, or write the stage plan again in %[2]s", run.Workspace, current)
	}

	return module, nil
}

// requireArgumentsOfEnvironment fails if the review had arguments from a TF_CLI_ARGS variable, and this run has none.
// It would apply the default values of the variables, or work on another state.
func (a *App) requireArgumentsOfEnvironment(use purpose, run splitter.Run) error {
	const message = "the stages were computed with %s in a TF_CLI_ARGS variable, which a stage plan does not store\n" +
		"Set %s as it was then"

	given := project.ArgumentsFromEnvironment(use.command, a.Environ)

	switch {
	case run.BackendFromEnvironment && len(given.BackendConfig) == 0:
		return fmt.Errorf(message, "-backend-config", "TF_CLI_ARGS_init")
	case run.VariablesFromEnvironment && len(given.Variables) == 0:
		return fmt.Errorf(message, "-var or -var-file", "TF_CLI_ARGS_plan")
	default:
		return nil
	}
}

func isOnPath(program string) bool {
	_, err := exec.LookPath(program)
	return err == nil
}

// savedInputs fills the flags in from a saved stage plan. The flags come after its arguments, and so they win.
func (a *App) savedInputs(flags Inputs, run splitter.Run) (Inputs, error) {
	inputs := flags
	inputs.saved = true

	if len(flags.Dirs) == 0 {
		if _, err := os.Stat(run.Dir); err != nil {
			return Inputs{}, fmt.Errorf("the stages are for the root module %s, which does not exist here\n"+
				"Run this in the directory where the stage plan was written, or name the root module", run.Dir)
		}
		inputs.Dirs = []string{run.Dir}
	}

	if len(flags.Environments) > 0 && !slices.Equal(flags.Environments, []string{run.Environment}) {
		return Inputs{}, UsageErrorf("the stage plan was not written for the environment %s; "+
			"run the `tfsplit plan` that wrote it again, with --environment %[1]s", flags.Environments[0])
	}
	if run.Environment != "" {
		inputs.Environments = []string{run.Environment}
	}

	workspaceIsChosen := len(flags.Workspaces) > 0 || a.Environ["TF_WORKSPACE"] != ""
	if !workspaceIsChosen && run.Workspace != project.DefaultWorkspace {
		inputs.Workspaces = []string{run.Workspace}
	}

	variables, err := a.savedVariables(run, flags.Variables)
	if err != nil {
		return Inputs{}, err
	}
	inputs.Variables = slices.Concat(variables, flags.Variables)

	backendConfig, err := a.savedBackendConfig(run, flags.BackendConfig)
	if err != nil {
		return Inputs{}, err
	}
	inputs.BackendConfig = slices.Concat(backendConfig, flags.BackendConfig)

	inputs.Parallelism = cmp.Or(flags.Parallelism, run.Parallelism)
	inputs.LockTimeout = cmp.Or(flags.LockTimeout, run.LockTimeout)

	savedWait := time.Duration(run.WaitSeconds) * time.Second
	inputs.Wait = cmp.Or(flags.Wait, &savedWait)

	return inputs, nil
}

// savedVariables returns the variables of a stage plan, other than those that a flag gives again. A stage plan holds
// no variable's value, so each comes from the environment variable that a generated file would read.
func (a *App) savedVariables(run splitter.Run, flags []project.Variable) ([]project.Variable, error) {
	environmentNames, _ := render.ValueVariables(run)

	var variables []project.Variable
	for _, input := range run.Variables {
		if input.File != "" {
			variables = append(variables, project.Variable{File: input.File})
			continue
		}

		if slices.ContainsFunc(flags, func(flag project.Variable) bool { return flag.Name == input.Name }) {
			continue
		}

		value, isSet := a.Environ[environmentNames[input.Name]]
		if !isSet {
			return nil, missingValue("--var", input.Name, environmentNames[input.Name])
		}
		variables = append(variables, project.Variable{Name: input.Name, Value: value})
	}

	return variables, nil
}

// savedBackendConfig is savedVariables for backend arguments. A stage plan holds those of .tfsplit.yaml in full.
func (a *App) savedBackendConfig(run splitter.Run, flags []string) ([]string, error) {
	_, environmentNames := render.ValueVariables(run)

	givenAgain := map[string]bool{}
	for _, argument := range flags {
		if key, _, isSetting := project.BackendSetting(argument); isSetting {
			givenAgain[key] = true
		}
	}

	var arguments []string
	for _, input := range run.BackendConfig {
		switch {
		case input.File != "":
			arguments = append(arguments, input.File)
		case !input.NeedsValue():
			arguments = append(arguments, input.Name+"="+input.Value)
		case !givenAgain[input.Name]:
			value, isSet := a.Environ[environmentNames[input.Name]]
			if !isSet {
				return nil, missingValue("--backend-config", input.Name, environmentNames[input.Name])
			}
			arguments = append(arguments, input.Name+"="+value)
		}
	}

	return arguments, nil
}

func missingValue(flag, name, environmentName string) error {
	return fmt.Errorf("the stages were computed with %s %s, and the stage plan does not store its value\n"+
		"Give it again, or set %s", flag, name, environmentName)
}
