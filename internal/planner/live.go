package planner

import (
	"context"
	"errors"
	"io"
	"slices"

	"tfsplit/internal/engine"
	"tfsplit/planjson"
)

// Session is a root module with its engine: the path from a folder to a stage plan.
type Session struct {
	request Request
	engine  *engine.Engine
	// initialized is set once init has been run on a plan's demand.
	initialized bool
}

// Mode says how a session is used.
type Mode struct {
	// Applies is set when the session's plans will be applied.
	Applies bool
	// Progress gets word of long calls. Terminal makes that one line that is rewritten.
	Progress io.Writer
	Terminal bool
}

// Live works the stages out from one plan, and changes nothing.
func Live(ctx context.Context, request Request, mode Mode) (_ *Analysis, err error) {
	s, err := Open(ctx, request, mode)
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

// Open finds the engine and runs init if that is needed. The caller must Close the session.
func Open(ctx context.Context, request Request, mode Mode) (*Session, error) {
	if err := engine.CheckRoot(request.Dir); err != nil {
		return nil, err
	}
	request, err := request.located()
	if err != nil {
		return nil, err
	}
	cfg := engine.Config{
		Dir: request.Dir, Path: request.Engine, Workspace: request.Workspace,
		BackendConfig: request.BackendConfig, OtherBackends: request.OtherBackends,
		Parallelism: request.Parallelism, LockTimeout: request.LockTimeout,
		Progress: mode.Progress, Terminal: mode.Terminal,
	}
	for _, v := range request.Variables {
		cfg.Variables = append(cfg.Variables, engine.Variable(v))
	}
	switch {
	case mode.Applies && request.Destroy:
		cfg.Verb = "destroy"
	case mode.Applies:
		cfg.Verb = "apply"
	}
	s := &Session{request: request}
	if s.engine, err = engine.Open(ctx, cfg); err != nil {
		return nil, err
	}
	if err := s.engine.Prepare(ctx); err != nil {
		return nil, errors.Join(s.initError(err), s.Close())
	}
	return s, nil
}

// Close removes every saved plan.
func (s *Session) Close() error { return s.engine.Close() }

// Engine returns the engine, to show and apply the session's plans.
func (s *Session) Engine() *engine.Engine { return s.engine }

// Plan plans these targets, or everything. A plan that fails on the
// configuration is no error; one that could not get to it is.
func (s *Session) Plan(ctx context.Context, targets []string) (*engine.Plan, error) {
	request := engine.Request{Targets: targets, Destroy: s.request.Destroy}
	for {
		plan, err := s.engine.Plan(ctx, request)
		if err != nil {
			return nil, concealed(err, s.variables(), s.request.BackendConfig)
		}
		again, err := s.remedy(ctx, plan.Run, &request)
		if err == nil && !again {
			return plan, nil
		}
		plan.Discard()
		if err != nil {
			return nil, concealed(err, s.variables(), s.request.BackendConfig)
		}
	}
}

// remedy reports whether it has done something that gives another plan a
// chance. Each remedy is tried once.
func (s *Session) remedy(ctx context.Context, run *planjson.Run, request *engine.Request) (bool, error) {
	if !s.initialized && slices.ContainsFunc(run.Errors(), causedBy(planjson.NeedsInit)) {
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
	in := s.request.input()
	in.Run, in.config = run, s.engine.TakeConfig()
	in.Variables = s.variables()
	in.State = func() ([]planjson.Object, error) {
		objects, err := s.engine.State(ctx)
		return objects, concealed(err, in.Variables, s.request.BackendConfig)
	}
	in.Invocation.Engine, in.Invocation.EngineVersion = s.engine.Name(), s.engine.Version()
	analysis, err := Analyze(ctx, in)
	if ctx.Err() != nil {
		return nil, engine.ErrInterrupted
	}
	return analysis, err
}

// variables includes those of TF_CLI_ARGS. Like the rest of the environment
// they count for the forecast, and are not written to the stage plan.
func (s *Session) variables() []Variable {
	var variables []Variable
	for _, v := range s.engine.Variables() {
		variables = append(variables, Variable(v))
	}
	return variables
}

func causedBy(causes ...planjson.Cause) func(planjson.Diagnostic) bool {
	return func(d planjson.Diagnostic) bool { return slices.Contains(causes, d.Class.Cause) }
}

// FailsOnlyOn reports whether there are errors, and all are of one sort.
func FailsOnlyOn(errs []planjson.Diagnostic, sort func(planjson.Diagnostic) bool) bool {
	return len(errs) > 0 && !slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool { return !sort(d) })
}
