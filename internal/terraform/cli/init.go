package cli

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/project"
)

// Prepare runs init if the folder shows that a plan would ask for it. Where
// the workspace must exist already, init is kept from creating it.
func (e *Engine) Prepare(ctx context.Context, mustExist bool) error {
	// On mocks the plan brings its own init, which may not be allowed by itself.
	if e.onMocks() {
		return nil
	}
	if err := e.initIfNeeded(ctx, mustExist); err != nil {
		return err
	}
	e.location = e.locateState()
	return nil
}

func (e *Engine) initIfNeeded(ctx context.Context, mustExist bool) error {
	isIsolated := e.root.IsolatedDataDir != ""
	if !isIsolated && len(e.root.Args.BackendConfig) == 0 && !mustExist && unchangedSinceInit(e.root) {
		return nil
	}
	if err := e.Identify(ctx); err != nil {
		return err
	}
	c, err := e.root.Config()
	if err != nil && isIsolated {
		return e.init(ctx, "")
	} else if err != nil {
		// The plan says better what is wrong, and whether it wants init.
		return nil
	}
	workspace := ""
	// A local init makes the workspace's folder. HCP Terraform has no default
	// workspace, and Terragrunt would look for its dependencies in that one.
	if (mustExist || c.Backend == "local") && !isRemote(c.Backend) && e.root.Unit == nil && e.root.ForcedWorkspace() != "" {
		workspace = project.DefaultWorkspace
	}
	if isIsolated || len(e.root.Args.BackendConfig) > 0 {
		return e.init(ctx, workspace)
	}
	recorded := readBackend(e.root.DataPath(backendRecord))
	isImplicit := recorded.Type == "" && c.Backend == "local"
	if recorded.Type != c.Backend && !isImplicit || !hasModules(e.root, c) || !hasProviders(e.root, c) {
		return e.init(ctx, workspace)
	}
	return nil
}

// Init runs init. It neither upgrades anything nor migrates a state.
func (e *Engine) Init(ctx context.Context) error {
	// Where a plan identified the engine, terraform-exec would ask by itself, and wait for the network.
	if _, _, err := e.probe(ctx); err != nil {
		return err
	}
	if err := e.checkSameState(); err != nil {
		return err
	}
	if err := e.init(ctx, ""); err != nil {
		return err
	}
	e.location = e.locateState()
	return nil
}

func (e *Engine) init(ctx context.Context, workspace string) error {
	defer e.root.Reload()
	status := e.startProgress("Initializing")
	defer status.stop()
	isIsolated := e.root.IsolatedDataDir != ""
	if isIsolated {
		if err := e.shareInstalled(ctx); err != nil {
			return err
		}
	}
	options := []tfexec.InitOption{tfexec.Get(!isIsolated)}
	for _, setting := range e.root.Args.BackendConfig {
		options = append(options, tfexec.BackendConfig(setting))
	}
	in := invocation{verb: "init", workspace: workspace, words: slices.Concat(e.staticWords(), e.root.Args.Other["init"])}
	err := e.call(ctx, in, func(ctx context.Context) error { return e.tf.Init(ctx, options...) })
	switch {
	case err == nil && isIsolated:
		return e.checkAgainstUsersBackend()
	case err == nil || ctx.Err() != nil:
		return err
	}
	advice := fmt.Sprintf("tfsplit never upgrades a provider or migrates a state. If that is what it takes, run `%s init` yourself first", e.root.EngineName())
	if isIsolated {
		advice += ". After a change of the backend, also delete " + e.root.RunDataPath("")
	}
	return fmt.Errorf("%w\n\n%s", err, advice)
}
