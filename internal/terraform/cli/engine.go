// Package cli runs Terraform or OpenTofu on one root module, through terraform-exec. It knows nothing of stages.
// "The engine" is whichever of the two programs is in use. Messages name the program instead.
//
// [Open] asks the program which engine it is, [Engine.Prepare] runs init where that is needed, and [Engine.Plan] and
// [Engine.Apply] do the work. Each of them goes through Engine.call, which is the place to start reading.
//
// Two rules hold for every call. The values of variables and backend arguments travel in the environment, and never
// on a command line, which other users of the machine can read. And a cancelled context sends the engine one
// interrupt and then waits, so that the engine can save its state and release its lock.
package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/hashicorp/go-version"
	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/terragrunt"
)

// The engines, by the names of their commands.
const (
	Terraform = "terraform"
	Tofu      = "tofu"
)

// ErrInterrupted is returned once the engine has stopped because the context was cancelled.
var ErrInterrupted = errors.New("interrupted")

// Options say which engine to run, where, and with what.
type Options struct {
	// Program is the absolute path of the engine.
	Program string
	// Dir is the directory that the engine runs in.
	Dir string
	// ShellDir is where the user's commands run. It differs from Dir where Terragrunt has copied the module.
	ShellDir string
	// Env is the whole environment. It is read before each call, so the caller may add to it between calls.
	Env       map[string]string
	Arguments Arguments

	// Workspace is given to the engine as TF_WORKSPACE. If it is empty, the data directory's selection counts.
	Workspace string
	// DataDir is the user's own data directory, absolute or relative to Dir.
	DataDir string
	// IsolatedDataDir, if set, takes the place of DataDir, so that init leaves the user's backend alone. It must
	// lie two levels below DataDir, whose providers and modules it shares.
	IsolatedDataDir string
	// ExpectsUsersBackend says that the isolated data directory should end up with the backend settings of the
	// user's own, if that has any.
	ExpectsUsersBackend bool
	// NeverInit is set where init is up to whoever started tfsplit.
	NeverInit bool

	// Unit is set if the engine is to be called through Terragrunt. Such an Engine only plans.
	Unit *terragrunt.Unit

	// Config returns the configuration of Dir. AfterInit is called whenever init may have installed modules.
	Config    func() (*config.Config, error)
	AfterInit func()

	// Mask hides values in the errors that the engine prints.
	Mask     *diag.Mask
	Progress Progress
}

// Arguments are the user's arguments for the engine.
type Arguments struct {
	// Variables are in the order in which the engine must read them, since the last one wins.
	Variables []Variable
	// FromTerragrunt is the number of leading Variables that Terragrunt gives to a plan by itself.
	FromTerragrunt int
	BackendConfig  []string
	Plan, Apply    Operation
	Refresh        bool
	// Other holds, by subcommand, the arguments that are passed on unread.
	Other map[string][]string
}

// Variable is a -var-file argument if File is set, and otherwise a -var argument.
type Variable struct {
	File        string
	Name, Value string
}

// Operation holds the arguments that a plan and an apply each have of their own.
type Operation struct {
	Parallelism int
	Lock        bool
	LockTimeout string
}

// DefaultParallelism is the engine's own default.
const DefaultParallelism = 10

// Engine calls Terraform or OpenTofu on one root module. Show, State and PullState only read, and may run beside any
// other call. The other methods must be called one at a time.
type Engine struct {
	options Options
	name    string
	version *version.Version

	// main makes every call for which terraform-exec needs the version, which it then asks for only once.
	main *client
	// location is the state that the run began with, once that is known.
	location *stateLocation
	// workspaceMustExist keeps init from creating the workspace.
	workspaceMustExist bool

	files *privateDir

	stateMutex sync.Mutex
	// state is the result of PullState, until something may have changed the state.
	state []byte
}

// Open asks the program which engine it is, and refuses one that is too old. The caller must close the Engine.
func Open(ctx context.Context, options Options) (*Engine, error) {
	e := &Engine{options: options, name: filepath.Base(options.Program), files: &privateDir{}}

	var err error
	e.main, err = e.newClient()
	if err != nil {
		return nil, err
	}

	if err := e.identify(ctx); err != nil {
		return nil, err
	}

	return e, nil
}

// oldestVersion is the first release of Terraform that saves a failed plan. Every release of OpenTofu is later.
var oldestVersion = version.Must(version.NewVersion("1.4.0"))

// identify sets the engine's name and version. The program's file name does not tell them, because some people
// install OpenTofu under the name terraform.
func (e *Engine) identify(ctx context.Context) error {
	var answer bytes.Buffer
	in := invocation{
		subcommand: "version",
		// Without this, the command waits for the network to learn of a newer release.
		env:    map[string]string{"CHECKPOINT_DISABLE": "1"},
		stdout: &answer,
	}

	err := e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) (err error) {
		e.version, _, err = tf.Version(ctx, false)
		return err
	})
	if errors.Is(err, ErrInterrupted) {
		return err
	}
	if err != nil {
		return fmt.Errorf("%s did not report its version: %w\n"+
			"Check that it is Terraform or OpenTofu, or name another with --terraform PATH", e.options.Program, err)
	}

	// The two answers differ only in this key, because OpenTofu never looks for a newer release.
	e.name = Tofu
	if bytes.Contains(answer.Bytes(), []byte(`"terraform_outdated"`)) {
		e.name = Terraform
	}

	if e.version.Core().LessThan(oldestVersion) {
		return fmt.Errorf("%s %s is too old: tfsplit needs %s or later\n"+
			"Upgrade it, or name a newer one with --terraform PATH", Terraform, e.version, oldestVersion)
	}

	return nil
}

// Name returns Terraform or Tofu.
func (e *Engine) Name() string {
	return e.name
}

// supports reports whether the engine's release has a feature.
func (e *Engine) supports(feature Since) bool {
	first, err := version.NewVersion(feature[e.name])
	return err == nil && e.version.Core().GreaterThanOrEqual(first)
}

// CanExclude reports whether a Request may have Exclude.
func (e *Engine) CanExclude() bool {
	return e.supports(excludeFlag)
}

// Close removes every saved plan.
func (e *Engine) Close() error {
	return e.files.remove()
}

// privateDir is a temporary directory that only this user can enter. The engine makes plan files readable by
// everyone, so the directory is what protects them. It is created when the first file is needed.
type privateDir struct {
	mutex sync.Mutex
	path  string
	count int
}

// newPath returns the path of a file that does not exist yet.
func (d *privateDir) newPath(extension string) (string, error) {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	if d.path == "" {
		// The engine runs in another directory, where a relative TMPDIR would mean something else.
		parent, err := filepath.Abs(os.TempDir())
		if err != nil {
			return "", err
		}

		d.path, err = os.MkdirTemp(parent, "tfsplit-")
		if err != nil {
			return "", fmt.Errorf("cannot create a directory for saved plans: %w\n"+
				"Set TMPDIR to a directory that you can write to", err)
		}
	}

	d.count++

	return filepath.Join(d.path, fmt.Sprint(d.count, extension)), nil
}

// write creates a file and returns its path. The engine keeps the mode of a file that it overwrites.
func (d *privateDir) write(extension, content string, mode os.FileMode) (string, error) {
	path, err := d.newPath(extension)
	if err != nil {
		return "", err
	}

	return path, os.WriteFile(path, []byte(content), mode)
}

func (d *privateDir) remove() error {
	d.mutex.Lock()
	defer d.mutex.Unlock()

	if d.path == "" {
		return nil
	}

	if err := os.RemoveAll(d.path); err != nil {
		return fmt.Errorf("cannot remove the saved plans, which may hold secrets: %w\nDelete %s yourself", err, d.path)
	}
	d.path = ""

	return nil
}
