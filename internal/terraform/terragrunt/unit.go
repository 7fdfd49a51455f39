package terragrunt

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/terraform/config"
)

// Unit is what Terragrunt makes of a folder.
type Unit struct {
	Program
	// WorkDir is where Terragrunt has put the module, with the files that it generates.
	WorkDir string
	// Engine is the program that the unit names, if it names one.
	Engine string
	// Env is what Terragrunt adds to the environment: inputs, credentials and the like.
	Env map[string]string
	// Unapplied are the dependencies that have no outputs, and stand in with mocks where they have any.
	Unapplied []string
	// LacksInputs is set where inputs refer to outputs that have no mock. Those are left out of Env.
	LacksInputs bool

	source string
	extras []extraArguments
	hooks  map[string]hook
}

type extraArguments struct {
	Name                string
	Commands, Arguments []string
	Required            []string          `json:"required_var_files"`
	Optional            []string          `json:"optional_var_files"`
	Env                 map[string]string `json:"env_vars"`
}

type hook struct{ Commands []string }

// withMocks is an argument that makes Terragrunt stand in for outputs that it
// cannot get, as its `render` does, whatever commands the mocks are allowed for.
// A plan is still held to that list.
const withMocks = "render"

// reportArgument makes this very program print its environment, under `terragrunt exec`.
const reportArgument = "--report-environment-to-tfsplit"

// The report comes before main, so that any program that imports this package can give it.
func init() {
	if len(os.Args) > 1 && os.Args[1] == reportArgument {
		_ = json.NewEncoder(os.Stdout).Encode(os.Environ()) // The reader reports a failure.
		os.Exit(0)
	}
}

// Inspect has Terragrunt fetch the module and generate its files. It runs no
// hook of the engine's commands, and the engine only for the outputs of dependencies.
func (p Program) Inspect(ctx context.Context) (*Unit, error) {
	u := &Unit{Program: p}
	if err := u.readEnvironment(ctx); err != nil {
		return nil, err
	}
	if err := u.readConfiguration(ctx); err != nil {
		return nil, err
	}
	var info struct {
		WorkDir string `json:"working_dir"`
	}
	log, err := p.ask(ctx, &info, []string{"info", "print"}, withMocks)
	// This command never fails: it names the unit itself instead.
	if u.WorkDir = filepath.Clean(info.WorkDir); err == nil && u.WorkDir == p.dir && u.source != "" {
		err = fmt.Errorf("terragrunt did not say where it puts the module\n\n%s", strings.TrimSpace(log))
	}
	return u, err
}

var mocked = regexp.MustCompile(`Config (.+) is a dependency of (.+) that has no outputs`)

func (u *Unit) readEnvironment(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}
	var entries []string
	log, err := u.ask(ctx, &entries, []string{"exec"}, "--", self, reportArgument, withMocks)
	for _, match := range mocked.FindAllStringSubmatch(log, -1) {
		if dependency, err := filepath.Rel(u.dir, filepath.Dir(match[1])); err == nil && filepath.Dir(match[2]) == u.dir {
			u.Unapplied = append(u.Unapplied, filepath.ToSlash(dependency))
		}
	}
	u.Unapplied = slices.Compact(slices.Sorted(slices.Values(u.Unapplied)))
	if err != nil && len(u.Unapplied) > 0 {
		return fmt.Errorf("the unit %w\nApply %s first\n\n%w", ErrNoOutputs, strings.Join(u.Unapplied, " and "), err)
	} else if err != nil {
		return err
	}
	u.Env, u.LacksInputs = map[string]string{}, strings.Contains(log, "Failed to decode inputs")
	for _, entry := range entries {
		// An input that could not be worked out is empty.
		if name, value, _ := strings.Cut(entry, "="); name != "" && !slices.Contains(u.env, entry) && (value != "" || !u.LacksInputs) {
			u.Env[name] = value
		}
	}
	return nil
}

func (u *Unit) readConfiguration(ctx context.Context) error {
	var rendered struct {
		Binary    string `json:"terraform_binary"`
		Terraform struct {
			Source string
			Extras map[string]extraArguments `json:"extra_arguments"`
			Before map[string]hook           `json:"before_hook"`
			After  map[string]hook           `json:"after_hook"`
		}
	}
	if _, err := u.ask(ctx, &rendered, []string{"render"}, "--json"); err != nil {
		return err
	}
	u.Engine, u.source, u.hooks = rendered.Binary, rendered.Terraform.Source, map[string]hook{}
	maps.Copy(u.hooks, rendered.Terraform.Before)
	maps.Copy(u.hooks, rendered.Terraform.After)
	// The answer has lost the order of the blocks. Included ones come first, and then the unit's as they stand.
	text, err := os.ReadFile(configFile(u.dir))
	place := func(block extraArguments) int { return strings.Index(string(text), `extra_arguments "`+block.Name+`"`) }
	u.extras = slices.SortedFunc(maps.Values(rendered.Terraform.Extras), func(a, b extraArguments) int {
		return cmp.Or(cmp.Compare(place(a), place(b)), cmp.Compare(a.Name, b.Name))
	})
	return err
}

// Extras returns what extra_arguments add to a command of the engine's.
func (u *Unit) Extras(command string) (words []string, env map[string]string) {
	env = map[string]string{}
	for _, block := range u.extras {
		if !slices.Contains(block.Commands, command) {
			continue
		}
		words = append(words, block.Arguments...)
		for _, file := range slices.Concat(block.Required, block.Optional) {
			if slices.Contains(block.Required, file) || exists(config.Resolve(u.dir, file)) {
				words = append(words, "-var-file="+file)
			}
		}
		maps.Copy(env, block.Env)
	}
	return words, env
}

// DestroyHooks names the hooks for `destroy` that neither `plan` nor `apply` runs.
func (u *Unit) DestroyHooks() []string {
	var names []string
	for name, h := range u.hooks {
		if slices.Contains(h.Commands, "destroy") && !slices.Contains(h.Commands, "apply") && !slices.Contains(h.Commands, "plan") {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
}
