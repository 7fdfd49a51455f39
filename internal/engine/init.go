package engine

import (
	"context"
	"fmt"
	"slices"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/workdir"
)

// Prepare runs init if the folder shows that a plan would ask for it. Where
// the workspace must exist already, init is kept from creating it.
func (e *Engine) Prepare(ctx context.Context, mustExist bool) error {
	recorded := readBackend(e.root)
	isSetUp := recorded.isFor(e.root.WorkDir, e.root.Args.BackendConfig, e.root.OtherBackends)
	// On mocks the plan brings its own init, which may not be allowed by itself.
	if e.onMocks() || isSetUp && !mustExist && unchangedSinceInit(e.root) {
		return nil
	}
	if err := e.Identify(ctx); err != nil {
		return err
	}
	c, err := e.root.Config()
	if err != nil {
		// The plan says better what is wrong, and whether it wants init.
		return nil
	}
	workspace := ""
	// A local init makes the workspace's folder. HCP Terraform has no default
	// workspace, and Terragrunt would look for its dependencies in that one.
	if (mustExist || c.Backend == "local") && !isRemote(c.Backend) && e.root.Unit == nil && e.root.ForcedWorkspace() != "" {
		workspace = workdir.DefaultWorkspace
	}
	// Only a backend of the same type is pointed elsewhere, and only by
	// arguments. For any other change the state may have to move, which init
	// then refuses to do unasked.
	if recorded.Type == c.Backend && !isSetUp {
		fmt.Fprintf(e.progress.Out, "The backend's settings differ from those of the last init: %s is set up with the new ones, and no state is moved.\n", workdir.Describe(e.root.Dir))
		return e.init(ctx, workspace, tfexec.Reconfigure(true))
	}
	isImplicit := recorded.Type == "" && c.Backend == "local" && len(e.root.Args.BackendConfig) == 0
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
	return e.init(ctx, "")
}

func (e *Engine) init(ctx context.Context, workspace string, options ...tfexec.InitOption) error {
	defer e.root.Reload()
	status := e.startProgress("Initializing")
	defer status.stop()
	for _, setting := range e.root.Args.BackendConfig {
		options = append(options, tfexec.BackendConfig(setting))
	}
	in := invocation{verb: "init", workspace: workspace, words: slices.Concat(e.staticWords(), e.root.Args.Other["init"])}
	err := e.call(ctx, in, func(ctx context.Context) error { return e.tf.Init(ctx, options...) })
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n\ntfsplit never upgrades a provider or migrates a state. If that is what it takes, run `%s init` yourself first", err, e.root.EngineName())
	}
	return err
}
