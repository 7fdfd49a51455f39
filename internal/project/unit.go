package project

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// Units lists the Terragrunt units below a directory, in the order for a command of Terraform's.
func Units(ctx context.Context, dir, command string, env Environ) ([]string, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("--all: %w", err)
	}

	program, err := terragrunt.Find(ctx, dir, "", env.List())
	if err != nil {
		return nil, fmt.Errorf("--all: %w", err)
	}

	found, err := program.Units(ctx, command)
	if err != nil {
		return nil, err
	}

	var units []string
	for _, unit := range found {
		path := filepath.Join(dir, unit)

		// A terragrunt.hcl above other units, with no module of its own, is one that they include.
		if isAboveAny(unit, found) && !hasModule(path) {
			continue
		}
		units = append(units, path)
	}

	if len(units) == 0 {
		return nil, noUnitsError(dir)
	}

	return units, nil
}

func noUnitsError(dir string) error {
	return fmt.Errorf("--all: there is no Terragrunt unit below %s\n"+
		"Name a directory above some terragrunt.hcl, or leave --all out", describeDir(dir))
}

var errUnitBackend = errors.New(
	"--backend-config: Terragrunt configures the backend of a unit\nPut the setting in its remote_state block")

// CheckUnitsBelow finds what would keep `terragrunt run --all` from doing anything in a directory, without running it.
func CheckUnitsBelow(dir string, backendConfig []string) error {
	if len(backendConfig) > 0 {
		return errUnitBackend
	}

	if _, err := os.ReadDir(dir); err != nil {
		return fmt.Errorf("--all: %w", err)
	}

	for _, file := range terragrunt.ConfigFilesBelow(dir) {
		if strings.HasPrefix(filepath.Base(file), "terragrunt.") {
			return nil
		}
	}

	return noUnitsError(dir)
}

// CheckUnitOptions refuses options that make no sense in a Terragrunt unit.
func (r *Root) CheckUnitOptions() error {
	if len(r.BackendConfig) > 0 {
		return errUnitBackend
	}

	return nil
}

// IsUnit reports whether the root module is a Terragrunt unit, whether tfsplit calls Terragrunt or Terragrunt calls
// tfsplit. In the former case that is known after Gather.
func (r *Root) IsUnit() bool {
	return r.Unit != nil || r.Call != nil && r.Call.Unit != nil
}

func isAboveAny(unit string, others []string) bool {
	return slices.ContainsFunc(others, func(other string) bool {
		return other != unit && (unit == "." || strings.HasPrefix(other, unit+string(filepath.Separator)))
	})
}

var sourceOrInclude = regexp.MustCompile(`(?m)^\s*(source\s*=|include\b)`)

// hasModule reports whether a unit holds a module, or may take one from elsewhere.
func hasModule(dir string) bool {
	// Terragrunt has just read both.
	entries, _ := os.ReadDir(dir)
	text, _ := os.ReadFile(filepath.Join(dir, "terragrunt.hcl"))

	return slices.ContainsFunc(entries, isConfigFile) || sourceOrInclude.Match(text)
}

// CheckEntry refuses to work from within Terragrunt, which gives a program that it starts the inputs of a unit, but
// neither its extra_arguments nor its hooks. The exception is a Call, in which tfsplit is Terragrunt's engine.
func (r *Root) CheckEntry() error {
	const advice = "Run tfsplit itself in the unit, the directory of its terragrunt.hcl: it calls Terragrunt"

	if r.Call != nil {
		return nil
	}

	if terragrunt.IsCache(r.Dir) {
		return fmt.Errorf("%s is in Terragrunt's cache (.terragrunt-cache), "+
			"which lacks the unit's inputs and arguments\n%s", describeDir(r.Dir), advice)
	}
	if terragrunt.IsCaller() {
		return fmt.Errorf("under `terragrunt exec` or a hook, the unit's extra_arguments would not reach Terraform\n%s",
			advice)
	}

	return nil
}

// Gather completes a Terragrunt unit with what Terragrunt puts together, and leaves any other root module as it is.
// It is no part of Resolve, because it runs programs and may fail for one unit among many.
func (r *Root) Gather(ctx context.Context) error {
	if r.Call != nil || r.Unit != nil || !terragrunt.IsUnit(r.Dir) || terragrunt.IsCache(r.Dir) {
		return nil
	}

	if err := r.CheckUnitOptions(); err != nil {
		return err
	}

	var chosenEngine string
	if r.Engine != "" {
		var err error
		chosenEngine, err = FindEngine(r.Engine)
		if err != nil {
			return err
		}
	}

	program, err := terragrunt.Find(ctx, r.Dir, chosenEngine, r.Env.List())
	if err != nil {
		return err
	}

	r.Unit, err = program.Inspect(ctx)
	if err != nil {
		return r.Mask.Error(err)
	}

	r.WorkDir = r.Unit.WorkDir
	r.Charts = r.newCharts()

	// The choice of the engine is Terragrunt's, whatever the directory shows.
	r.Engine = UnitEngine(r.WorkDir, cmp.Or(chosenEngine, r.Env["TG_TF_PATH"], r.Unit.Engine))
	r.engineEvidence = engineEvidence{}
	r.guessEngine()
	r.Reload()

	return r.addExtraArguments()
}

// UnitEngine returns the engine that Terragrunt runs in a working directory, given the one that is named for it. If
// none is, Terragrunt prefers OpenTofu.
func UnitEngine(workDir, named string) string {
	if named == "" {
		if _, err := FindEngine(Tofu); err == nil {
			return Tofu
		}
		return Terraform
	}

	if filepath.Base(named) == named {
		return named
	}

	return config.ResolvePath(workDir, named)
}

// addExtraArguments reads the unit's extra_arguments as it reads TF_CLI_ARGS. Terragrunt passes them on itself, but
// the analysis needs the variables, and terraform-exec's flags come later and would undo a -lock-timeout.
func (r *Root) addExtraArguments() error {
	planArguments, planEnv := r.Unit.ExtraArguments("plan")
	maps.Copy(r.Unit.Env, planEnv)

	r.Args = ArgumentsFromEnvironment(r.Command, r.Env)

	extra := Arguments{Plan: r.Args.Plan, Refresh: r.Args.Refresh, Other: map[string][]string{}}
	if err := extra.read("plan", planArguments); err != nil {
		r.Args.refuse(fmt.Errorf("the unit's extra_arguments: %w\nCorrect or remove that argument", err))
	}

	if len(extra.Variables) > 0 && len(r.Args.Variables) > 0 {
		return fmt.Errorf("both %s and the unit's extra_arguments give variables\n"+
			"Remove -var and -var-file from %[1]s, and give them to tfsplit as --var and --var-file", cli.ArgumentsVariable)
	}

	r.Args.Plan = extra.Plan
	r.Args.Refresh = extra.Refresh
	r.Args.FromTerragrunt = len(extra.Variables)
	r.Args.Variables = append(extra.Variables, r.Args.Variables...)
	r.Args.addOptions(withAbsoluteFiles(r.Options, r.Unit.Dir()))

	return nil
}

// withAbsoluteFiles returns the options of a unit with variable files that are found from Terragrunt's copy too.
func withAbsoluteFiles(options Options, unitDir string) Options {
	options.Variables = slices.Clone(options.Variables)
	for i, variable := range options.Variables {
		if variable.File != "" {
			options.Variables[i].File = config.ResolvePath(unitDir, variable.File)
		}
	}

	return options
}

// EngineEnv returns the environment as Terraform gets it, with what Terragrunt adds.
func (r *Root) EngineEnv() Environ {
	env := maps.Clone(r.Env)
	if r.Unit != nil {
		maps.Copy(env, r.Unit.Env)
	}

	return env
}

// SourceNames names the files in a text as the user knows them, where Terraform names Terragrunt's copies.
func (r *Root) SourceNames(text string) string {
	switch {
	case r.Unit != nil:
		return r.Unit.SourceNames(text)
	case r.IsUnit():
		return r.Call.Unit.SourceNames(text)
	default:
		return text
	}
}
