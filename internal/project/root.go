// Package project resolves a root module as the user named it: its folder,
// variables, environment, workspace, engine and configuration. That happens
// once, at the edge, and nothing below reads the process's environment.
package project

import (
	"fmt"
	"net/url"
	"os"
	"sync"

	"tfsplit/internal/diag"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/internal/terraform/terragrunt"
)

// Options are what the user says of one root module, flags and .tfsplit.yaml taken together.
type Options struct {
	Dir string
	// Environment is the name of the chosen environment, if there is one.
	Environment string
	// Engine is the path of the engine, and Workspace its workspace, where the user chose them.
	Engine, Workspace string
	// Variables and BackendConfig name files relative to Dir, or else to the working directory.
	Variables     []Variable
	BackendConfig []string
	// OthersHaveBackendConfig is set if another environment of Dir has backend arguments.
	OthersHaveBackendConfig bool
	// Parallelism is 0, and LockTimeout empty, for the engine's default.
	Parallelism int
	LockTimeout string
	// Fetch is set if charts may be downloaded.
	Fetch helm.Fetcher
	// Command is tfsplit's. For "apply" and "destroy", the TF_CLI_ARGS of that command count too.
	Command string
}

// Variable is a -var-file argument (File), or else a -var argument.
type Variable = eval.Assignment

// Root is a resolved root module.
type Root struct {
	// Options has each file relative to Dir, where the engine runs.
	Options
	// WorkDir is where the engine runs, and the configuration is read.
	WorkDir string
	// IsolatedDataDir is the TF_DATA_DIR of a named environment or a set of backend
	// arguments. It is empty where Terraform uses the user's own data directory.
	IsolatedDataDir string
	// Unit is set, by Gather, where Terragrunt wraps the engine.
	Unit *terragrunt.Unit
	Env  Environ
	Args Arguments
	// Home is the user's home folder, if there is one.
	Home string
	// Charts reads local charts, and those in Helm's cache.
	Charts *helm.Charts
	// Mask hides every value that was given on the command line or in the environment.
	Mask *diag.Mask
	// Secrets hides only what is known to be secret, and so is fit for a stage plan.
	Secrets *diag.Mask

	// selectedWorkspace is the user's selection, as it was when an isolated run began.
	selectedWorkspace string

	engineName string
	trace      trace
	config     func() (*config.Config, error)
}

// Resolve makes sure that opts name a root module, and files that are there.
func Resolve(opts Options, env Environ) (*Root, error) {
	if err := checkRoot(opts.Dir); err != nil {
		return nil, err
	}
	opts, err := opts.located()
	if err != nil {
		return nil, err
	}
	r := &Root{Options: opts, WorkDir: opts.Dir, Env: env, Args: gatherArguments(opts, env), Mask: &diag.Mask{}, Secrets: &diag.Mask{}}
	r.Home, _ = os.UserHomeDir()
	r.Charts = r.newCharts(r.Dir)
	for _, v := range r.Args.Variables {
		r.Mask.Add(v.Value)
	}
	for _, value := range env.Variables() {
		r.Mask.Add(value)
	}
	for _, argument := range r.Args.BackendConfig {
		_, value, _ := BackendSetting(argument)
		r.Mask.Add(value)
	}
	r.isolate()
	if name := r.ForcedWorkspace(); name != url.PathEscape(name) {
		return nil, fmt.Errorf("%q cannot be the name of a workspace\nCorrect --workspace or TF_WORKSPACE: a name holds no space or slash, and only what a URL can", name)
	}
	r.guessEngine()
	return r, nil
}

func (r *Root) newCharts(dir string) *helm.Charts {
	charts := helm.New(dir, helm.RepositoryCache())
	charts.Fetch = r.Fetch
	return charts
}

// In returns a copy whose engine runs in another folder, with no Terragrunt
// around it. Its Env and Args are the caller's to change.
func (r *Root) In(dir string) *Root {
	other := *r
	other.Dir, other.WorkDir, other.Env = dir, dir, r.EngineEnv()
	other.Unit, other.Args.FromUnit = nil, 0
	other.IsolatedDataDir = ""
	other.Reload()
	return &other
}

// Hide keeps secret values out of all later text.
func (r *Root) Hide(values ...string) {
	r.Mask.AddSecret(values...)
	r.Secrets.AddSecret(values...)
}

// Setenv adds a secret to the environment. As under Terragrunt, it wins over a unit's input.
func (r *Root) Setenv(name, value string) {
	r.Env[name] = value
	if r.Unit != nil {
		delete(r.Unit.Env, name)
	}
	r.Hide(value)
}

// Config returns the configuration as the engine reads it. It is loaded once.
func (r *Root) Config() (*config.Config, error) { return r.config() }

// Preload loads the configuration in the background, and then hands it to
// prepare. Config waits for both, so that only one goroutine uses it at a time.
func (r *Root) Preload(prepare func(*config.Config)) {
	load := r.config
	r.config = sync.OnceValues(func() (*config.Config, error) {
		c, err := load()
		if err == nil {
			prepare(c)
		}
		return c, err
	})
	go func(preload func() (*config.Config, error)) {
		// Config gives its caller the same error, or the same panic.
		defer func() { _ = recover() }()
		_, _ = preload()
	}(r.config)
}

// Reload forgets the configuration, once init has installed its modules.
func (r *Root) Reload() {
	r.config = sync.OnceValues(config.Folder{Dir: r.WorkDir, DataDir: r.dataDir(), Tofu: r.engineName == Tofu}.Load)
}
