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

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// Units lists the Terragrunt units below dir, in the order for a command of the engine's.
func Units(ctx context.Context, dir, command string, env Environ) ([]string, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return nil, fmt.Errorf("--all: %w", err)
	}
	program, err := terragrunt.Find(dir, "", env.List())
	if err != nil {
		return nil, fmt.Errorf("--all: %w", err)
	}
	found, err := program.Units(ctx, command)
	if err != nil {
		return nil, err
	}
	var units []string
	for _, unit := range found {
		// A terragrunt.hcl above other units, with no module beside it, is one that they include.
		isAbove := slices.ContainsFunc(found, func(other string) bool {
			return other != unit && (unit == "." || strings.HasPrefix(other, unit+string(filepath.Separator)))
		})
		path := filepath.Join(dir, unit)
		if entries, _ := os.ReadDir(path); !isAbove || slices.ContainsFunc(entries, IsConfigFile) || hasSource(path) {
			units = append(units, path)
		}
	}
	if len(units) == 0 {
		return nil, fmt.Errorf("--all: there is no Terragrunt unit below %s\nName a folder above some terragrunt.hcl, or leave --all out", Describe(dir))
	}
	return units, nil
}

var sourceLine = regexp.MustCompile(`(?m)^\s*(source\s*=|include\b)`)

// hasSource reports whether a unit may take its module from elsewhere.
func hasSource(dir string) bool {
	text, _ := os.ReadFile(filepath.Join(dir, "terragrunt.hcl")) // Terragrunt has just read it.
	return sourceLine.Match(text)
}

// Gather completes a Terragrunt unit with what Terragrunt puts together, and
// leaves any other root module as it is. It is no part of Resolve, because the
// units before this one may have to be applied first.
func (r *Root) Gather(ctx context.Context) error {
	if terragrunt.IsCache(r.Dir) || !terragrunt.IsUnit(r.Dir) || r.Unit != nil {
		return nil
	}
	if len(r.BackendConfig) > 0 {
		return errors.New("--backend-config: Terragrunt sets a unit's backend up\nPut the setting in its remote_state block")
	}
	engine := ""
	if r.Engine != "" {
		var err error
		if engine, err = r.EnginePath(); err != nil {
			return err
		}
	}
	program, err := terragrunt.Find(r.Dir, engine, r.Env.List())
	if err != nil {
		return err
	}
	if r.Unit, err = program.Inspect(ctx); err != nil {
		return r.Mask.Error(err)
	}
	r.WorkDir, r.Charts = r.Unit.WorkDir, r.newCharts(r.Unit.WorkDir)
	// The choice of the engine is Terragrunt's, whatever the folder shows.
	r.Engine, r.trace = cmp.Or(engine, r.Env["TG_TF_PATH"], r.Unit.Engine), trace{}
	if r.Engine == "" {
		r.Engine = Terraform
		if _, err := lookPath(Tofu); err == nil {
			r.Engine = Tofu
		}
	} else if filepath.Base(r.Engine) != r.Engine {
		r.Engine = config.Resolve(r.WorkDir, r.Engine)
	}
	r.guessEngine()
	r.Reload()
	return r.addExtraArguments()
}

// addExtraArguments reads the unit's extra_arguments as TF_CLI_ARGS are read. Terragrunt
// passes them on itself, but terraform-exec's flags come later, and would undo a lock's timeout.
func (r *Root) addExtraArguments() error {
	options := r.Options
	options.Variables = slices.Clone(r.Variables)
	for i, v := range options.Variables {
		if v.File != "" {
			options.Variables[i].File = config.Resolve(r.Unit.Dir(), v.File)
		}
	}
	r.Args = readArguments(r.Command, r.Env)
	extra := Arguments{Plan: r.Args.Plan, Apply: r.Args.Apply, Refresh: r.Args.Refresh, Other: map[string][]string{}}
	planWords, planEnv := r.Unit.Extras("plan")
	applyWords, _ := r.Unit.Extras("apply")
	fault := extra.read("plan", planWords)
	own := slices.Clone(extra.Variables)
	if fault = cmp.Or(fault, extra.read("apply", applyWords)); fault != nil {
		r.Args.refusal = fmt.Errorf("the unit's extra_arguments: %w", fault)
	}
	// Before a saved plan Terragrunt takes the flag out, and leaves its value behind.
	if slices.Contains(applyWords, "-var") || slices.Contains(applyWords, "-var-file") {
		r.Args.refusal = errors.New("the unit's extra_arguments give a variable as two words, with which Terragrunt cannot apply a saved plan\n" +
			`Write "-var=NAME=VALUE" or "-var-file=FILE" as one`)
	}
	if len(own) > 0 && len(r.Args.Variables) > 0 {
		return fmt.Errorf("both %s and the unit's extra_arguments give variables\nGive the former with --var and --var-file, which win", CLIArgs)
	}
	r.Args.Plan, r.Args.Apply, r.Args.Refresh = extra.Plan, extra.Apply, extra.Refresh
	r.Args.Variables, r.Args.FromUnit = append(own, r.Args.Variables...), len(own)
	r.Args.add(options)
	maps.Copy(r.Unit.Env, planEnv)
	return r.checkPlanned(own, planEnv)
}

// checkPlanned refuses variables that one apply would get, and a saved plan would not.
func (r *Root) checkPlanned(planned []Variable, plannedEnv Environ) error {
	command := "apply"
	if r.Command == "destroy" {
		command = r.Command
	}
	words, env := r.Unit.Extras(command)
	extra := Arguments{Other: map[string][]string{}}
	_ = extra.read(command, words) // Only the variables matter here.
	lacking := slices.ContainsFunc(extra.Variables, func(v Variable) bool { return !slices.Contains(planned, v) })
	for name := range Environ(env).Variables() {
		_, ok := plannedEnv.Variables()[name]
		lacking = lacking || !ok
	}
	if lacking {
		return fmt.Errorf("the unit's extra_arguments give variables to %s, and not to plan\n"+
			"Each stage applies a saved plan, which would lack them. Add \"plan\" to the commands of that block", command)
	}
	return nil
}

// CheckEntry refuses to work from within Terragrunt, which gives a program that
// it starts the inputs of a unit, but neither its extra_arguments nor its hooks.
func (r *Root) CheckEntry() error {
	const instead = "Run tfsplit itself in the unit, the folder of its terragrunt.hcl: it calls Terragrunt for each command"
	switch {
	case terragrunt.IsCache(r.Dir):
		return fmt.Errorf("%s is in Terragrunt's cache (.terragrunt-cache), where the unit's inputs and arguments are lacking\n%s", Describe(r.Dir), instead)
	case terragrunt.IsCaller():
		return fmt.Errorf("under `terragrunt exec` or a hook, the unit's extra_arguments would not reach the engine\n%s", instead)
	}
	return nil
}

// EngineEnv is the environment as the engine gets it, with what Terragrunt adds.
func (r *Root) EngineEnv() Environ {
	env := maps.Clone(r.Env)
	if r.Unit != nil {
		maps.Copy(env, r.Unit.Env)
	}
	return env
}

// SourceNames names the files in a text as the user knows them.
func (r *Root) SourceNames(text string) string {
	if r.Unit == nil {
		return text
	}
	return r.Unit.SourceNames(text)
}
