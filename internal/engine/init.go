package engine

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/config"
)

// Prepare runs init if the folder shows that a plan would ask for it.
func (e *Engine) Prepare(ctx context.Context) error {
	c, err := config.Load(e.cfg.Dir, e.name == tofu)
	if err != nil {
		// The plan says better what is wrong, and whether it wants init.
		return nil
	}
	// Only a backend of the same type is pointed elsewhere, and only by
	// arguments. For any other change the state may have to move, which init
	// then refuses to do unasked.
	recorded := readBackend(e.cfg.Dir)
	if recorded.Type == c.Backend && !recorded.isFor(e.cfg.Dir, e.args.backendConfig, e.cfg.OtherBackends) {
		fmt.Fprintf(e.cfg.Progress, "The backend's settings differ from those of the last init: %s is set up with the new ones, and no state is moved.\n", describeDir(e.cfg.Dir))
		return e.init(ctx, tfexec.Reconfigure(true))
	}
	isImplicit := recorded.Type == "" && c.Backend == "local" && len(e.args.backendConfig) == 0
	if recorded.Type != c.Backend && !isImplicit || !hasModules(c) || !hasProviders(c) {
		return e.init(ctx)
	}
	e.loaded, e.loadedFor = c, e.name
	return nil
}

// TakeConfig returns, once, the configuration that Prepare loaded, or nil if that may be out of date.
func (e *Engine) TakeConfig() *config.Config {
	c := e.loaded
	if e.loaded = nil; e.loadedFor != e.name {
		return nil
	}
	return c
}

// Init runs init. It neither upgrades anything nor migrates a state.
func (e *Engine) Init(ctx context.Context) error { return e.init(ctx) }

func (e *Engine) init(ctx context.Context, options ...tfexec.InitOption) error {
	e.loaded = nil
	status := e.startProgress("Initializing")
	defer status.stop()
	for _, setting := range e.args.backendConfig {
		options = append(options, tfexec.BackendConfig(setting))
	}
	in := invocation{verb: "init", words: slices.Concat(e.staticWords(), e.args.other["init"])}
	err := e.call(ctx, in, func(ctx context.Context) error { return e.tf.Init(ctx, options...) })
	if err != nil && ctx.Err() == nil {
		return fmt.Errorf("%w\n\ntfsplit never upgrades a provider or migrates a state. If that is what it takes, run `%s init` yourself first", err, e.name)
	}
	return err
}

// BackendSetting splits an argument of -backend-config that is no file's name.
func BackendSetting(argument string) (name, value string, ok bool) {
	name, value, ok = strings.Cut(argument, "=")
	return strings.TrimSpace(name), value, ok
}
