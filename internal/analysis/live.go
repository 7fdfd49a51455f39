package analysis

import (
	"context"
	"errors"
	"io"
	"slices"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Session is a root module with its engine: the path from a folder to a stage plan.
type Session struct {
	request Request
	engine  *cli.Engine
	// initialized is set once init has been run on a plan's demand.
	initialized bool
	// stopPreload ends the wait for charts, which the plan may show to be needless.
	stopPreload context.CancelFunc
	// warnings are for the first stage plan.
	warnings []splitter.Warning
}

// Live works the stages out from one plan, and changes nothing.
func Live(ctx context.Context, request Request, progress cli.Progress) (_ *Analysis, err error) {
	s, err := open(ctx, request, progress)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, s.Close()) }()
	plan, err := s.Plan(ctx, nil)
	if err != nil {
		return nil, err
	}
	plan.Discard()
	return s.Analyze(ctx, plan.Run)
}

// Open finds the engine and runs init if that is needed. Unlike Live, it
// starts no plan before it has identified the engine. The caller must Close the session.
func Open(ctx context.Context, request Request, progress cli.Progress) (*Session, error) {
	s, err := open(ctx, request, progress)
	if err != nil {
		return nil, err
	}
	if err := s.engine.Identify(ctx); err != nil {
		return nil, errors.Join(s.request.Mask.Error(err), s.Close())
	}
	return s, nil
}

func open(ctx context.Context, request Request, progress cli.Progress) (*Session, error) {
	if err := request.enter(ctx); ctx.Err() != nil {
		return nil, cli.ErrInterrupted
	} else if err != nil {
		return nil, err
	}
	e, err := cli.Find(request.Root, progress)
	if err != nil {
		return nil, err
	}
	s := &Session{request: request, engine: e}
	err = s.initError(e.Prepare(ctx, request.Destroy))
	if err == nil {
		err = s.checkWorkspace(ctx, progress.Out)
	}
	if err != nil {
		return nil, errors.Join(err, s.Close())
	}
	s.preload(ctx)
	return s, nil
}

// preload reads what needs no plan, the configuration and its charts, while the engine plans.
func (s *Session) preload(ctx context.Context) {
	ctx, s.stopPreload = context.WithCancel(ctx)
	// On mocks the plan's own init has yet to install the modules.
	if unit := s.request.Unit; unit != nil && len(unit.Unapplied) > 0 {
		return
	}
	in := s.request.graphInput(nil, empty{})
	s.request.Preload(func(c *config.Config) {
		in.Config = c
		barrier.Warm(ctx, in)
	})
}

// Close removes every saved plan.
func (s *Session) Close() error { return s.engine.Close() }

// Engine returns the engine, to show and apply the session's plans.
func (s *Session) Engine() *cli.Engine { return s.engine }

// Setenv hands a secret to the engine and the forecast, as an environment variable.
func (s *Session) Setenv(name, value string) { s.request.Setenv(name, value) }

// Shell runs a command of the user's, as cli.Engine.Shell does.
func (s *Session) Shell(ctx context.Context, command string, env map[string]string, stdout, stderr io.Writer) error {
	return s.engine.Shell(ctx, command, env, stdout, stderr)
}

// Plan plans these targets, or everything. A plan that fails on the
// configuration is no error; one that could not get to it is.
func (s *Session) Plan(ctx context.Context, targets []string) (*cli.Plan, error) {
	request := cli.Request{Targets: targets, Destroy: s.request.Destroy}
	for {
		plan, err := s.engine.Plan(ctx, request)
		s.stopPreload()
		if err != nil {
			return nil, s.request.Mask.Error(err)
		}
		again, err := s.remedy(ctx, plan.Run, &request)
		if err == nil && !again {
			return plan, nil
		}
		plan.Discard()
		if err != nil {
			return nil, s.request.Mask.Error(err)
		}
	}
}

// remedy reports whether it has done something that gives another plan a
// chance. Each remedy is tried once.
func (s *Session) remedy(ctx context.Context, run *planjson.Run, request *cli.Request) (bool, error) {
	if !s.initialized && slices.ContainsFunc(run.Errors(), planjson.Causes{planjson.NeedsInit}.Include) {
		s.initialized = true
		return true, s.initError(s.engine.Init(ctx))
	}
	if err := obstacle(run); err != nil || !request.Destroy || request.NoRefresh {
		return false, err
	}
	var err error
	request.NoRefresh, err = s.onlyRefreshFails(ctx, run.Errors())
	return request.NoRefresh, err
}

// Analyze works the stages out from a plan of everything.
func (s *Session) Analyze(ctx context.Context, run *planjson.Run) (*Analysis, error) {
	analysis, err := analyze(ctx, s.request, s.live(ctx, run))
	if ctx.Err() != nil {
		return nil, cli.ErrInterrupted
	}
	if err == nil {
		analysis.Plan.Warnings, s.warnings = append(s.warnings, analysis.Plan.Warnings...), nil
	}
	return analysis, err
}

// Guard checks the real plan of a stage, and returns a *RefusedError if it is unsafe.
func (s *Session) Guard(ctx context.Context, stage *planjson.Run) error {
	c, err := s.request.Config()
	if err != nil {
		return err
	}
	accesses, err := barrier.PlannedAccesses(s.request.graphInput(c, s.live(ctx, stage)))
	if err != nil {
		return err
	}
	if refusals, _ := checks.Check(checks.Facts{Accesses: accesses}, s.request.Allow); len(refusals) > 0 {
		return &RefusedError{refusals}
	}
	return nil
}

func (s *Session) live(ctx context.Context, run *planjson.Run) live {
	return live{saved{run}, s.engine, func() ([]planjson.Object, error) { return s.engine.State(ctx) }}
}

// live is a plan whose engine can be asked for more.
type live struct {
	saved
	engine *cli.Engine
	// state returns the state as the backend holds it, before moves.
	state func() ([]planjson.Object, error)
}

// invalid: a plan that wrote no plan file failed validation, as every targeted one would.
func (l live) invalid(*config.Config) []string {
	if l.plan.HasValues {
		return nil
	}
	return Describe(l.plan.Errors())
}

func (l live) inform(in *barrier.Input) { in.Evidence.Run, in.State = l.plan, l.state }

// FailsOnlyOn reports whether there are errors, and all are of one sort.
func FailsOnlyOn(errs []planjson.Diagnostic, sort func(planjson.Diagnostic) bool) bool {
	return len(errs) > 0 && !slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool { return !sort(d) })
}
