// Package analysis is the one path from a root module to a stage plan: from a
// live plan, from saved output, or from the configuration alone.
package analysis

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/explain"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Analysis is a stage plan with what it was worked out from.
type Analysis struct {
	Plan *splitter.Plan

	request  Request
	source   source
	config   *config.Config
	built    *barrier.Result
	schedule *splitter.Schedule
}

// analyze works the stages out. A configuration that no staging mends is an
// *UnmendableError, one that no rule explains an *UnexplainedError, and an
// unsafe one a *RefusedError.
func analyze(ctx context.Context, request Request, from source) (*Analysis, error) {
	a := &Analysis{request: request, source: from}
	err := a.load()
	if err == nil {
		err = a.build(ctx)
	}
	if err == nil {
		err = a.confirm(ctx)
	}
	if err != nil {
		a.hideSecrets()
		return nil, request.quoted(err)
	}
	// The guards and the explanations evaluate more, so the secrets are asked for last.
	err = a.split()
	a.hideSecrets()
	if err == nil {
		request.noteUnit(a.Plan)
		request.reword(a.Plan)
		a.Plan.Steps = a.placeSteps()
	}
	if _, refused := errors.AsType[*RefusedError](err); len(a.built.Unexplained) > 0 && !refused {
		return nil, request.quoted(&UnexplainedError{Problems: a.built.Unexplained, Hint: a.built.Hint, Plan: a.Plan, HeldBack: a.built.HeldBack})
	}
	if err != nil {
		return nil, diag.Reword(err, request.shown)
	}
	return a, nil
}

// load reads the configuration, and fails on the problems that need no analysis.
func (a *Analysis) load() (err error) {
	run := a.source.run()
	if a.config, err = a.request.Config(); err != nil {
		if _, invalid := errors.AsType[*config.SyntaxError](err); invalid {
			err = unmendable([]string{err.Error()})
		}
		return cmp.Or(unmendable(Describe(run.Errors())), err)
	}
	if a.request.Destroy {
		return destroyFailure(run.Errors())
	}
	return unmendable(a.source.invalid(a.config))
}

func (a *Analysis) build(ctx context.Context) (err error) {
	build := barrier.Build
	if a.request.Destroy {
		build = barrier.BuildDestroy
	}
	if a.built, err = build(ctx, a.request.graphInput(a.config, a.source)); err != nil {
		return err
	}
	return cmp.Or(ctx.Err(), a.problems())
}

// problems is the error for what is known to be final, with all else that failed beside it.
func (a *Analysis) problems() error {
	if len(a.built.Problems) == 0 {
		return nil
	}
	return unmendable(slices.Concat(a.built.Problems, a.built.Unexplained))
}

// split schedules the graph, and makes the stage plan if the guards let it pass.
func (a *Analysis) split() (err error) {
	if a.schedule, err = splitter.Split(a.built.Graph, a.request.Scope); err != nil {
		return a.splitFailure(err)
	}
	facts := checks.Facts{BrokenTies: a.schedule.BrokenTies()}
	if facts.Accesses, err = a.built.Accesses(); err != nil {
		return err
	}
	refusals, allowed := checks.Check(facts, a.request.Allow)
	if len(refusals) > 0 {
		if !a.source.run().HasValues {
			refusals = append(refusals, "A log alone lacks the values and the state, so this assumes the worst. Add the plan's JSON with --from-plan.")
		}
		return &RefusedError{refusals}
	}
	a.Plan = a.schedule.Plan()
	a.Plan.Basis, a.Plan.Destroy, a.Plan.Run = a.source.basis(), a.request.Destroy, a.invocation()
	a.Plan.Gaps = a.built.Gaps
	a.Plan.Warnings = slices.Concat(allowed, tieWarnings(facts.BrokenTies), repeatWarnings(a.schedule.Repeats()), incompleteWarnings(a.Plan), a.built.Warnings, inputWarnings(a.source.run()))
	explain.Plan(a.Plan, explain.Sources{Config: a.config, Forecast: a.built.Forecast(), Hints: a.request.Hints})
	return nil
}

func (r Request) graphInput(c *config.Config, from source) barrier.Input {
	in := barrier.Input{
		Config: c, Hints: r.Hints, Engine: r.EngineName(), Charts: r.Charts, Scope: r.Scope, ProviderVersions: map[string]string{},
		Evidence: eval.Evidence{Assignments: r.Args.Variables, Environment: r.EngineEnv().Variables(), Home: r.Home, Workspace: r.CurrentWorkspace()},
	}
	for address, version := range r.LockedProviders() {
		in.ProviderVersions[path.Base(address)] = version
	}
	from.inform(&in)
	return in
}
