package cli

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Prepare runs init if the data directory is new or isolated, or if there are backend arguments. In any other case
// a plan says whether init is needed, and the caller then calls Init.
//
// If workspaceMustExist is set, init is kept from creating the workspace.
func (e *Engine) Prepare(ctx context.Context, workspaceMustExist bool) error {
	_, err := os.Stat(e.usersDataPath())
	isNew := err != nil
	hasOwnBackend := e.options.IsolatedDataDir != "" || len(e.options.Arguments.BackendConfig) > 0

	e.workspaceMustExist = workspaceMustExist

	// A plan on mock outputs brings its own init, which Terragrunt may not allow by itself.
	if (isNew || hasOwnBackend) && !e.options.NeverInit && !e.usesMockOutputs() {
		return e.Init(ctx)
	}

	e.rememberState()

	return nil
}

// Init runs init, unless that is up to whoever started tfsplit. It neither upgrades anything nor migrates a state.
func (e *Engine) Init(ctx context.Context) error {
	if e.options.NeverInit {
		return nil
	}

	if err := e.checkSameState(); err != nil {
		return err
	}

	status := e.startProgress("Initializing")
	defer status.stop()
	defer e.options.AfterInit()

	isIsolated := e.options.IsolatedDataDir != ""
	if isIsolated {
		if err := e.shareInstalled(ctx); err != nil {
			return err
		}
	}

	in := invocation{
		subcommand: "init",
		arguments:  slices.Concat(e.loadArguments(), e.options.Arguments.Other["init"]),
		workspace:  e.workspaceForInit(),
	}
	for _, setting := range e.options.Arguments.BackendConfig {
		in.arguments = append(in.arguments, "-backend-config="+setting)
	}

	err := e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) error {
		return tf.Init(ctx, tfexec.Get(!isIsolated))
	})
	if err != nil && needsUsersInit.MatchString(err.Error()) {
		return fmt.Errorf("%w\n\n%s", err, e.initAdvice())
	}
	if err != nil {
		return err
	}

	e.rememberState()

	if isIsolated {
		return e.checkAgainstUsersBackend()
	}

	return nil
}

// needsUsersInit matches an error of init that takes an upgrade or a migration, which only the user may start.
var needsUsersInit = regexp.MustCompile(`-upgrade|previously-selected|-migrate-state|-reconfigure|state migration`)

func (e *Engine) initAdvice() string {
	advice := fmt.Sprintf("tfsplit never upgrades a provider or migrates a state. "+
		"If that is needed, run `%s init` yourself first, with -upgrade or -migrate-state", e.name)
	if e.options.IsolatedDataDir != "" {
		advice += ".\nGive it the -backend-config arguments of this run, and set TF_DATA_DIR=" +
			shell.Quote(e.options.IsolatedDataDir)
	}

	return advice
}

// workspaceForInit returns the default workspace where init would otherwise create a misspelled one, as it does with
// a local backend. It returns "" to leave the workspace as it is.
func (e *Engine) workspaceForInit() string {
	// Terragrunt would look for the outputs of the unit's dependencies in the default workspace.
	if e.options.Workspace == "" || e.options.Unit != nil {
		return ""
	}

	// HCP Terraform has no default workspace.
	c, err := e.options.Config()
	if err != nil || canRunRemotely(c.Backend) {
		return ""
	}

	if e.workspaceMustExist || c.Backend == "local" {
		return DefaultWorkspace
	}

	return ""
}

// shareInstalled prepares an isolated data directory to use the providers and modules of the user's own, so that
// nothing is downloaded twice.
func (e *Engine) shareInstalled(ctx context.Context) error {
	for _, dir := range []string{e.usersDataPath("providers"), e.dataPath()} {
		if err := os.MkdirAll(dir, 0o750); err != nil {
			return fmt.Errorf("cannot create a data directory: %w", err)
		}
	}

	// The link is there after the first run. Where links are not allowed, as they may not be on Windows, init
	// installs the providers again.
	_ = os.Symlink(filepath.Join("..", "..", "providers"), e.dataPath("providers"))

	if c, err := e.options.Config(); err == nil && len(c.Modules()) == 1 {
		return nil
	}

	// Modules are installed where a plain init puts them, because path.module ends up in the state, and must not
	// depend on who ran the plan.
	in := invocation{subcommand: "get", arguments: e.loadArguments(), inUsersDataDir: true}
	err := e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) error {
		return tf.Get(ctx)
	})
	if err != nil {
		return err
	}

	manifest, err := config.ReadModuleManifest(e.usersDataPath())
	if err != nil {
		return err
	}

	return manifest.Write(e.dataPath())
}

// listedWorkspace matches a name in `workspace list`. terraform-exec also takes the note on TF_WORKSPACE for names.
var listedWorkspace = regexp.MustCompile(`(?m)^[* ] (\S+)\r?$`)

// Workspaces lists the workspaces that the backend has. Unlike a plan, it creates none. It runs init if the backend
// is not set up.
func (e *Engine) Workspaces(ctx context.Context) ([]string, error) {
	names, err := e.listWorkspaces(ctx)

	failure, fromEngine := errors.AsType[*CallError](err)
	if !fromEngine || !slices.ContainsFunc(failure.Errors, planjson.Causes{planjson.NeedsInit}.Include) {
		return names, err
	}

	if err := e.Init(ctx); err != nil {
		return nil, err
	}

	return e.listWorkspaces(ctx)
}

func (e *Engine) listWorkspaces(ctx context.Context) ([]string, error) {
	var stdout bytes.Buffer
	in := invocation{subcommand: "workspace_list", stdout: &stdout}
	if e.supports(VariablesToListState) {
		in.arguments = e.loadArguments()
	}

	err := e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) error {
		_, _, err := tf.WorkspaceList(ctx)
		return err
	})
	if err != nil {
		return nil, err
	}

	var names []string
	for _, match := range listedWorkspace.FindAllStringSubmatch(stdout.String(), -1) {
		names = append(names, match[1])
	}

	return names, nil
}
