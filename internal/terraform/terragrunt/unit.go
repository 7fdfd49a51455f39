package terragrunt

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/terraform/config"
)

// Unit is what Terragrunt makes of a directory.
type Unit struct {
	Program
	Config
	// WorkDir is where Terragrunt has put the module, with the files that it generates.
	WorkDir string
	// Env is what Terragrunt adds to the environment, such as inputs and credentials.
	Env map[string]string
	// Unapplied are the dependencies that have no outputs. Their mock outputs are used, if they have any.
	Unapplied []string
	// LacksInputs is set if inputs refer to outputs that have no mock. Those inputs are left out of Env.
	LacksInputs bool
}

// Config is a unit's configuration, as `terragrunt render` prints it.
type Config struct {
	// Engine is the program that the unit names, if it names one.
	Engine    string `json:"terraform_binary"`
	Terraform struct {
		Source         string
		ExtraArguments map[string]extraArguments `json:"extra_arguments"`
		BeforeHooks    map[string]hook           `json:"before_hook"`
		AfterHooks     map[string]hook           `json:"after_hook"`
		ErrorHooks     map[string]hook           `json:"error_hook"`
	}
	Exclude exclusion
}

type extraArguments struct {
	Name          string
	Commands      []string
	Arguments     []string
	RequiredFiles []string          `json:"required_var_files"`
	OptionalFiles []string          `json:"optional_var_files"`
	Env           map[string]string `json:"env_vars"`
}

type hook struct {
	Commands []string
	If       *bool
}

type exclusion struct {
	If      bool
	NoRun   bool `json:"no_run"`
	Actions []string
}

// withMocks is an argument that makes Terragrunt use mocks for outputs that it cannot get, as its `render` does,
// whichever commands the mocks are allowed for. A plan is still checked against that list.
const withMocks = "render"

// PrintEnvironment are the arguments on which the running program must print its environment, as a JSON list of
// NAME=value. Inspect has Terragrunt start the program that way, to learn the unit's inputs.
var PrintEnvironment = []string{"__internal", "print-environment"}

// Inspect has Terragrunt fetch the module and generate its files. It runs no hook of the engine's commands, and it
// runs the engine only for the outputs of dependencies.
func (p Program) Inspect(ctx context.Context) (*Unit, error) {
	unit := &Unit{Program: p}
	if err := unit.readEnvironment(ctx); err != nil {
		return nil, err
	}

	var err error
	unit.Config, err = p.Render(ctx)
	if err != nil {
		return nil, err
	}

	var info struct {
		WorkDir string `json:"working_dir"`
	}
	log, err := p.ask(ctx, &info, []string{"info", "print"}, withMocks)
	if err != nil {
		return nil, err
	}

	// Instead of failing, that command names the unit itself.
	unit.WorkDir = filepath.Clean(info.WorkDir)
	if unit.WorkDir == p.dir && unit.Terraform.Source != "" {
		return nil, fmt.Errorf("terragrunt did not report the unit's working directory\n"+
			"Fix what it reports here:\n\n%s", strings.TrimSpace(log))
	}

	return unit, nil
}

// Render returns the configuration of the unit.
func (p Program) Render(ctx context.Context) (Config, error) {
	var rendered Config
	_, err := p.ask(ctx, &rendered, []string{"render"}, "--json")

	return rendered, err
}

var mockedDependency = regexp.MustCompile(`Config (.+) is a dependency of (.+) that has no outputs`)

func (u *Unit) readEnvironment(ctx context.Context) error {
	self, err := os.Executable()
	if err != nil {
		return err
	}

	var entries []string
	arguments := slices.Concat([]string{"--", self}, PrintEnvironment, []string{withMocks})
	log, err := u.ask(ctx, &entries, []string{"exec"}, arguments...)

	u.Unapplied = u.unappliedIn(log)
	if err != nil && len(u.Unapplied) > 0 {
		return fmt.Errorf("the unit %w\nApply %s first\n\n%w", ErrNoOutputs, strings.Join(u.Unapplied, " and "), err)
	}
	if err != nil {
		return err
	}

	u.LacksInputs = strings.Contains(log, "Failed to decode inputs")
	u.Env = map[string]string{}
	for _, entry := range entries {
		name, value, _ := strings.Cut(entry, "=")
		if name == "" || slices.Contains(u.env, entry) {
			continue
		}

		// An input that could not be computed is empty.
		if value == "" && u.LacksInputs {
			continue
		}

		u.Env[name] = value
	}

	return nil
}

// unappliedIn returns the unit's own dependencies that Terragrunt's log says have no outputs.
func (u *Unit) unappliedIn(log string) []string {
	var unapplied []string
	for _, match := range mockedDependency.FindAllStringSubmatch(log, -1) {
		dependency, err := filepath.Rel(u.dir, filepath.Dir(match[1]))
		if err == nil && filepath.Dir(match[2]) == u.dir {
			unapplied = append(unapplied, filepath.ToSlash(dependency))
		}
	}
	slices.Sort(unapplied)

	return slices.Compact(unapplied)
}

// ExtraArguments returns the arguments and the environment that the unit's extra_arguments add to a command of the
// engine.
func (u *Unit) ExtraArguments(command string) (arguments []string, env map[string]string) {
	env = map[string]string{}
	for _, block := range u.orderedExtraArguments() {
		if !slices.Contains(block.Commands, command) {
			continue
		}

		arguments = append(arguments, block.Arguments...)
		for _, file := range block.RequiredFiles {
			arguments = append(arguments, "-var-file="+file)
		}
		for _, file := range block.OptionalFiles {
			if exists(config.ResolvePath(u.dir, file)) {
				arguments = append(arguments, "-var-file="+file)
			}
		}
		maps.Copy(env, block.Env)
	}

	return arguments, env
}

// orderedExtraArguments restores the order of the blocks, which `render` loses. Included blocks come first, and then
// the unit's own in the order of its file.
func (u *Unit) orderedExtraArguments() []extraArguments {
	// Terragrunt has just read the file.
	text, _ := os.ReadFile(configFile(u.dir))
	position := func(block extraArguments) int {
		return strings.Index(string(text), `extra_arguments "`+block.Name+`"`)
	}

	return slices.SortedFunc(maps.Values(u.Terraform.ExtraArguments), func(a, b extraArguments) int {
		return cmp.Or(cmp.Compare(position(a), position(b)), cmp.Compare(a.Name, b.Name))
	})
}

// SourceNames rewrites the names of files in a text. See Layout.SourceNames.
func (u *Unit) SourceNames(text string) string {
	return Layout{Dir: u.dir, WorkDir: u.WorkDir, Source: u.Terraform.Source}.SourceNames(text)
}

// Layout says where a unit's files are.
type Layout struct {
	// Dir is the unit, and WorkDir is Terragrunt's copy of its module. Both are absolute.
	Dir     string
	WorkDir string
	// Source is the source of the module, or empty if it is in Dir or not known.
	Source string
}

var moduleFile = regexp.MustCompile(`[\pL\pN_./-]+\.(tf|tofu)(\.json)?\b`)

// SourceNames replaces the names of Terragrunt's copies in a text by those of the originals, relative to the unit.
// For example, main.tf becomes ../modules/app/main.tf. The files of a remote source keep their names.
func (l Layout) SourceNames(text string) string {
	source := l.localSource()
	text = strings.ReplaceAll(text, l.WorkDir+string(filepath.Separator), "")
	text = strings.ReplaceAll(text, l.WorkDir, source)

	return moduleFile.ReplaceAllStringFunc(text, func(file string) string {
		// A file of the unit itself replaces that of the source.
		if filepath.IsLocal(file) && exists(filepath.Join(l.Dir, file)) {
			return file
		}

		original := path.Join(source, file)
		if !exists(filepath.Join(l.Dir, original)) {
			return file
		}

		return original
	})
}

// localSource returns the directory of the module relative to the unit, or "." if there is no such directory.
func (l Layout) localSource() string {
	dir := config.ResolvePath(l.Dir, l.Source)

	relative, err := filepath.Rel(l.Dir, dir)
	if err != nil || !exists(dir) {
		return "."
	}

	return filepath.ToSlash(relative)
}
