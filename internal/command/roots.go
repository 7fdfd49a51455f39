package command

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"tfsplit/internal/analysis"
	"tfsplit/internal/kubernetes/helm/download"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Inputs say which root modules to work on, and how to call Terraform there. A zero field was not given, so that
// .tfsplit.yaml or the default decides.
type Inputs struct {
	// Dirs are the root modules. With none, it is the working directory.
	Dirs []string
	// All takes the Terragrunt units below the directory.
	All          bool
	Environments []string
	Workspaces   []string

	// Variables are the --var and --var-file arguments, in the user's order.
	Variables     []project.Variable
	BackendConfig []string
	Engine        string
	Parallelism   int
	LockTimeout   string

	// Targets and Replace are addresses, as for Terraform's -target and -replace.
	Targets, Replace []string
	// Policy are commands that must accept each stage, besides those of .tfsplit.yaml.
	Policy []string

	Scope splitter.Scope
	// Allow names the safety checks to override. An empty list that is not nil replaces that of .tfsplit.yaml.
	Allow []splitter.CheckName
	Wait  *time.Duration
	// FetchCharts allows downloading the charts that are not in Helm's cache.
	FetchCharts bool

	// saved is set if the variables and backend arguments are those of a saved stage plan. They then include the
	// ones that .tfsplit.yaml had at the time of the review, and the file's current ones are left out.
	saved bool
	// engineFromTerragrunt is set if Engine is the one that Terragrunt would run, and the user named none.
	engineFromTerragrunt bool
	// call is set if tfsplit stands where Terraform does.
	call *project.TerraformCall
}

// requireSingleState refuses inputs that name several states, for a command that works on one.
func (in Inputs) requireSingleState(command string) error {
	if len(in.Dirs) > 1 || len(in.Environments) > 1 || len(in.Workspaces) > 1 {
		return UsageErrorf("%s takes one directory, environment and workspace at a time", command)
	}

	return nil
}

func (in Inputs) hasAddresses() bool {
	return len(in.Targets) > 0 || len(in.Replace) > 0
}

func (in Inputs) requireOneUnitForAddresses() error {
	if in.All && in.hasAddresses() {
		return UsageErrorf("--target and --replace are for one unit, and do not go with --all")
	}

	return nil
}

// rootModule is one root module in one environment and workspace. It has a state, and stages, of its own.
type rootModule struct {
	analysis.Request

	// maxStages is the limit in .tfsplit.yaml, or 0.
	maxStages int
}

// String names the root module in messages, as in "infra (production)".
func (m rootModule) String() string {
	var qualifiers []string
	if m.Environment != "" {
		qualifiers = append(qualifiers, m.Environment)
	}
	if m.Workspace != "" && m.Workspace != m.Environment {
		qualifiers = append(qualifiers, m.Workspace)
	}

	if len(qualifiers) == 0 {
		return m.Dir
	}

	return fmt.Sprintf("%s (%s)", m.Dir, strings.Join(qualifiers, ", "))
}

// purpose is what the root modules are resolved for.
type purpose struct {
	// command is the name of the tfsplit command.
	command string
	destroy bool
}

// terraformCommand returns the command whose order and exclusions apply to Terragrunt units.
func (p purpose) terraformCommand() string {
	switch {
	case p.destroy:
		return "destroy"
	case p.command == "apply":
		return "apply"
	default:
		return "plan"
	}
}

// rootModules returns one root module for each combination of directory, environment and workspace.
func (a *App) rootModules(ctx context.Context, in Inputs, use purpose) ([]rootModule, error) {
	if err := in.requireOneUnitForAddresses(); err != nil {
		return nil, err
	}

	dirs, err := a.directories(ctx, in, use)
	if err != nil {
		return nil, err
	}

	var modules []rootModule
	for _, dir := range dirs {
		inDir, err := a.rootModulesIn(dir, in, use)
		if err != nil {
			return nil, err
		}
		modules = append(modules, inDir...)
	}

	named := map[string]bool{}
	for _, module := range modules {
		if named[module.String()] {
			return nil, UsageErrorf("%s is named twice: name it only once", module)
		}
		named[module.String()] = true
	}

	return modules, nil
}

// singleRootModule is rootModules for a command that works on one state.
func (a *App) singleRootModule(ctx context.Context, in Inputs, use purpose) (rootModule, error) {
	if err := in.requireSingleState(use.command); err != nil {
		return rootModule{}, err
	}

	modules, err := a.rootModules(ctx, in, use)
	if err != nil {
		return rootModule{}, err
	}

	return modules[0], nil
}

// directories returns the directories that the user named or, with --all, the Terragrunt units below one.
func (a *App) directories(ctx context.Context, in Inputs, use purpose) ([]string, error) {
	var dirs []string
	for _, dir := range in.Dirs {
		if dir == "" {
			return nil, UsageErrorf("a directory argument is empty: name the root module, or leave the argument out")
		}

		// This is the second value in `--var a=1 b=2`. It may be a secret, so the message does not quote it.
		if _, err := os.Stat(dir); err != nil && strings.Contains(dir, "=") {
			return nil, UsageErrorf("an argument looks like NAME=VALUE and is not a directory; " +
				"give each variable its own --var")
		}

		dirs = append(dirs, filepath.Clean(dir))
	}

	if len(dirs) == 0 {
		dirs = []string{"."}
	}

	if !in.All {
		return dirs, nil
	}
	if len(dirs) > 1 {
		return nil, UsageErrorf("--all takes one directory")
	}

	return project.Units(ctx, dirs[0], use.terraformCommand(), a.Environ)
}

func (a *App) rootModulesIn(dir string, in Inputs, use purpose) ([]rootModule, error) {
	file, err := project.Settings(dir)
	if err != nil {
		return nil, err
	}

	environments, err := chooseEnvironments(dir, file, in.Environments)
	if err != nil {
		return nil, err
	}

	var modules []rootModule
	for _, environment := range environments {
		workspaces := in.Workspaces
		if len(workspaces) == 0 {
			workspaces = []string{environment.Workspace}
		}

		for _, workspace := range workspaces {
			options := projectOptions(dir, in, file, environment)
			options.Workspace = workspace
			options.Command = use.command
			options.Render = a.RenderChart

			// A step may export variables, which must not reach the other root modules.
			root, err := project.Resolve(options, maps.Clone(a.Environ))
			if err != nil {
				return nil, err
			}

			if err := requireOwnWorkspace(root, file); err != nil {
				return nil, err
			}

			request := analysisRequest(root, in, file)
			request.Destroy = use.destroy
			if err := addAddresses(&request, in); err != nil {
				return nil, err
			}

			modules = append(modules, rootModule{Request: request, maxStages: file.Defaults.MaxStages})
		}
	}

	return modules, nil
}

// requireOwnWorkspace fails if an environment that names no workspace would inherit that of another environment.
// Suppose the user last ran `terraform workspace select production`. A run for staging would then write there.
func requireOwnWorkspace(root *project.Root, file *settings.File) error {
	inherited := root.CurrentWorkspace()
	if root.Environment == "" || root.Workspace != "" || inherited == project.DefaultWorkspace {
		return nil
	}

	for _, other := range file.Environments {
		if other.Workspace != inherited {
			continue
		}

		return fmt.Errorf("the environment %s names no workspace, and the current one, %s, belongs to the "+
			"environment %s\nGive %[1]s a workspace in %[4]s, or pass --workspace",
			root.Environment, inherited, other.Name, settings.FileName)
	}

	return nil
}

// chooseEnvironments returns the environments with these names. With no names, it returns one that sets nothing.
func chooseEnvironments(dir string, file *settings.File, names []string) ([]settings.Environment, error) {
	if len(names) == 0 {
		return []settings.Environment{{}}, nil
	}

	path := filepath.Join(dir, settings.FileName)
	if len(file.Environments) == 0 {
		return nil, fmt.Errorf("--environment %s: no environments are declared in %s\n"+
			"Declare it there, or use --workspace and --var-file", names[0], path)
	}

	var declared []string
	for _, environment := range file.Environments {
		declared = append(declared, environment.Name)
	}

	var chosen []settings.Environment
	for _, name := range names {
		i := slices.Index(declared, name)
		if i < 0 {
			return nil, fmt.Errorf("--environment %s: %s has no such environment\nChoose %s", name, path,
				OneOf(declared))
		}
		chosen = append(chosen, file.Environments[i])
	}

	return chosen, nil
}

// projectOptions combines the flags with .tfsplit.yaml. Of variables and backend arguments the last one wins, so
// the file's defaults come first, then its environment, and then the flags.
func projectOptions(dir string, in Inputs, file *settings.File, environment settings.Environment) project.Options {
	defaults := file.Defaults

	options := project.Options{
		Dir:         dir,
		Call:        in.call,
		Environment: environment.Name,
		Engine:      cmp.Or(in.Engine, resolveEngine(dir, defaults.Terraform)),
		Parallelism: cmp.Or(in.Parallelism, defaults.Parallelism),
		LockTimeout: cmp.Or(in.LockTimeout, defaults.LockTimeout),
	}

	if !in.saved {
		options.BackendConfig = slices.Concat(defaults.BackendConfig, environment.BackendConfig)
		for _, name := range slices.Concat(defaults.VarFiles, environment.VarFiles) {
			options.Variables = append(options.Variables, project.Variable{File: name})
		}
	}
	options.BackendConfig = append(options.BackendConfig, in.BackendConfig...)
	options.Variables = append(options.Variables, in.Variables...)

	for _, other := range file.Environments {
		options.Environments = append(options.Environments, other.Name)

		if environment.Name != "" && other.Name != environment.Name && len(other.BackendConfig) > 0 {
			options.OthersHaveBackendConfig = true
		}
	}

	if in.FetchCharts {
		options.Fetch = download.Chart
	}

	return options
}

// resolveEngine returns the program that .tfsplit.yaml names. A path is relative to the root module, and a bare
// name is left to be looked up on PATH.
func resolveEngine(dir, name string) string {
	if name == "" || filepath.IsAbs(name) || filepath.Base(name) == name {
		return name
	}

	// filepath.Join would turn "./tofu" into the bare name "tofu".
	return dir + string(filepath.Separator) + name
}

// addAddresses parses the addresses of --target and --replace into a request.
func addAddresses(request *analysis.Request, in Inputs) error {
	if request.Destroy && len(in.Replace) > 0 {
		return UsageErrorf("a destroy replaces nothing, so it takes no --replace")
	}

	for _, text := range in.Targets {
		target, err := parseAddressFlag("--target", text)
		if err != nil {
			return err
		}
		request.Targets = append(request.Targets, target)
	}

	for _, text := range in.Replace {
		target, err := parseAddressFlag("--replace", text)
		if err != nil {
			return err
		}
		if target.IsModule() {
			return UsageErrorf("--replace %s: give the address of a resource instance, not of a module", target)
		}
		request.Replace = append(request.Replace, addrs.Instance(target))
	}

	request.Targets = lists.Distinct(request.Targets)
	request.Replace = lists.Distinct(request.Replace)

	return nil
}

func parseAddressFlag(flag, text string) (addrs.Target, error) {
	target, err := addrs.ParseTarget(text)
	if err != nil {
		return addrs.Target{}, UsageErrorf("%s: %v", flag, err)
	}

	if target.HasUnknownKey() {
		return addrs.Target{}, UsageErrorf("%s %s: Terraform does not take [*], so write the key", flag, target)
	}

	return target, nil
}

func analysisRequest(root *project.Root, in Inputs, file *settings.File) analysis.Request {
	request := analysis.Request{
		Root:     root,
		Settings: file,
		Hints:    file.Hints,
		Pipeline: file.GitLab,
		Scope:    cmp.Or(in.Scope, file.Defaults.Scope, splitter.Safe),
		Allow:    file.Defaults.Allow,
		Policy:   slices.Concat(file.Policy, in.Policy),
		Wait:     splitter.DefaultWait,
	}

	if in.Allow != nil {
		request.Allow = in.Allow
	}

	if wait := cmp.Or(in.Wait, file.Defaults.WaitTimeout); wait != nil {
		request.Wait = *wait
	}

	return request
}
