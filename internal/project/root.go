// Package project resolves a root module as the user named it: its directory, variables, environment, workspace,
// engine and configuration. That happens once, at the edge, and nothing below reads the process's environment.
//
// Start at [Resolve], which runs no program. [Root.Gather] then adds what Terragrunt knows of a unit, and
// [Root.OpenEngine] starts Terraform with all of it.
package project

import (
	"fmt"
	"net/url"
	"os"
	"strings"
	"sync"

	"tfsplit/internal/diag"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/internal/terraform/terragrunt"
)

// Options are what the user says of one root module, in flags and in .tfsplit.yaml.
type Options struct {
	Dir string
	// Command is the name of the tfsplit command. For "apply" and "destroy", their TF_CLI_ARGS variable counts too.
	Command string

	// Environment is the name of the chosen environment, if there is one, and Environments are all that are declared.
	Environment  string
	Environments []string
	// OthersHaveBackendConfig is set if an environment other than the chosen one has backend arguments.
	OthersHaveBackendConfig bool

	// Engine and Workspace are empty unless the user chose them.
	Engine    string
	Workspace string

	// Variables and BackendConfig name files relative to Dir, or else to the working directory.
	Variables     []Variable
	BackendConfig []string

	// Parallelism and LockTimeout are zero for Terraform's default.
	Parallelism int
	LockTimeout string

	// Call is set if tfsplit stands where Terraform does.
	Call *TerraformCall

	// Fetch is set if charts may be downloaded.
	Fetch helm.Fetcher

	// Render renders charts within limits. If it is nil, they are rendered in this process.
	Render helm.Renderer
}

// Variable is a -var-file argument if File is set, and otherwise a -var argument.
type Variable = eval.Assignment

// Root is a resolved root module.
type Root struct {
	// Options has each file relative to Dir.
	Options
	// WorkDir is where Terraform runs and the configuration is read. It is Dir, except in a Terragrunt unit.
	WorkDir string
	// Unit is set, by Gather, if Terraform is called through Terragrunt.
	Unit *terragrunt.Unit
	Env  Environ
	Args Arguments
	// Home is the user's home directory, if there is one.
	Home string
	// Charts reads local charts, and those in Helm's cache.
	Charts *helm.Charts
	// Mask hides every value that was given on the command line or in the environment.
	Mask *diag.Mask

	// isolatedDataDir is the TF_DATA_DIR of a named environment or a set of backend arguments. It is empty if
	// Terraform uses the user's own data directory.
	isolatedDataDir string
	// selectedWorkspace is what the user had selected when an isolated run began, unless that is the default.
	selectedWorkspace string

	engineName     string
	engineEvidence engineEvidence
	config         func() (*config.Config, error)
}

// Resolve checks that the options name a root module and files that exist.
func Resolve(options Options, env Environ) (*Root, error) {
	if err := checkRootModule(options.Dir); err != nil {
		return nil, err
	}

	options, err := locateFiles(options)
	if err != nil {
		return nil, err
	}

	r := &Root{Options: options, WorkDir: options.Dir, Env: env, Mask: &diag.Mask{}}
	r.Home, _ = os.UserHomeDir()

	if options.Call == nil {
		r.Args = gatherArguments(options, env)
		r.isolateDataDir()
	} else if err := r.takeCall(); err != nil {
		return nil, err
	}

	r.Charts = r.newCharts()
	r.maskGivenValues()

	if name := r.ForcedWorkspace(); name != url.PathEscape(name) {
		return nil, fmt.Errorf("%q cannot be the name of a workspace\n"+
			"Correct --workspace or TF_WORKSPACE: use only letters, digits, - and _", name)
	}

	r.guessEngine()

	return r, nil
}

func (r *Root) newCharts() *helm.Charts {
	charts := helm.New(r.WorkDir, helm.RepositoryCache())
	charts.Fetch = r.Fetch
	charts.Render = r.Render

	return charts
}

func (r *Root) maskGivenValues() {
	for _, variable := range r.Args.Variables {
		r.Mask.Add(variable.Value)
	}

	for _, value := range r.Env.Variables() {
		r.Mask.Add(value)
	}

	for _, argument := range r.Args.BackendConfig {
		_, value, _ := BackendSetting(argument)
		r.Mask.Add(value)
	}
}

// Setenv adds a secret to the environment of all later commands. As under Terragrunt, it wins over a unit's input.
func (r *Root) Setenv(name, value string) {
	r.Env[name] = value
	if r.Unit != nil {
		delete(r.Unit.Env, name)
	}

	r.Mask.AddSecret(value)
}

// Config returns the configuration as Terraform reads it. It is loaded once.
func (r *Root) Config() (*config.Config, error) {
	return r.config()
}

// Preload loads the configuration in the background, and then calls prepare with it. Config waits for both, so that
// only one goroutine uses the configuration at a time.
func (r *Root) Preload(prepare func(*config.Config)) {
	load := r.config
	loadAndPrepare := sync.OnceValues(func() (*config.Config, error) {
		c, err := load()
		if err == nil {
			prepare(c)
		}
		return c, err
	})
	r.config = loadAndPrepare

	go func() {
		// Config gives its caller the same error, or the same panic.
		defer func() { _ = recover() }()
		_, _ = loadAndPrepare()
	}()
}

// Reload makes Config load the configuration again, for when init has installed modules or a step has written files.
func (r *Root) Reload() {
	r.config = sync.OnceValues(config.RootModule{Dir: r.WorkDir, DataDir: r.dataDir(), Tofu: r.engineName == Tofu}.Load)
}

// Environ holds environment variables by name.
type Environ map[string]string

// ProcessEnviron returns the environment of this process.
func ProcessEnviron() Environ {
	env := Environ{}
	for _, entry := range os.Environ() {
		name, value, _ := strings.Cut(entry, "=")
		if name != "" {
			env[name] = value
		}
	}

	return env
}

// Variables returns the values of the TF_VAR_ variables, by the names of the Terraform variables.
func (env Environ) Variables() map[string]string {
	variables := map[string]string{}
	for name, value := range env {
		if variable, found := strings.CutPrefix(name, "TF_VAR_"); found {
			variables[variable] = value
		}
	}

	return variables
}

// List returns the environment as a list of NAME=value.
func (env Environ) List() []string {
	return cli.EnvironList(env)
}
