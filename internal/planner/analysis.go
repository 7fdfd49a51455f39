// Package planner is the one path from a root module to a stage plan: from a
// live plan, from saved output, or from the configuration alone.
package planner

import (
	"context"
	"errors"
	"slices"

	"tfsplit/internal/barrier"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/guard"
	"tfsplit/internal/settings"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Input is all that stages are worked out from.
type Input struct {
	// Dir is the root module.
	Dir string
	// Run is what an untargeted plan said. It is nil for a forecast of an empty environment.
	Run *planjson.Run
	// State returns the state as the backend holds it, before moves. It is
	// nil where there is no access to one, and is called only when needed.
	State func() ([]planjson.Object, error)
	// Variables are the -var and -var-file arguments, in order. Together with
	// TF_VAR_ variables and tfvars files they give what Run lacks.
	Variables []Variable
	Hints     settings.Hints
	Scope     splitter.Scope
	Destroy   bool
	// Allow names the guards that the user has overridden.
	Allow []guard.Name
	// Invocation is copied to the stage plan. Analyze adds what the
	// configuration tells: Backend, Ephemeral and StaleTokens.
	Invocation splitter.Run

	// config is set where Dir has just been loaded.
	config *config.Config
}

// Variable is a -var-file argument (File, relative to Dir), or else a -var argument.
type Variable = forecast.Assignment

// Analysis is a stage plan with what it was worked out from.
type Analysis struct {
	Plan *splitter.Plan

	input    Input
	config   *config.Config
	built    *barrier.Result
	schedule *splitter.Schedule
}

// Analyze works the stages out. It starts no process. A configuration that no
// staging mends is an *UnmendableError, and an unsafe one a *RefusedError.
func Analyze(ctx context.Context, in Input) (*Analysis, error) {
	a := &Analysis{input: in}
	if problems, err := a.load(); err != nil || len(problems) > 0 {
		return nil, a.failure(problems, err)
	}
	build := barrier.Build
	if in.Destroy && in.Run != nil {
		build = barrier.BuildDestroy
	}
	var err error
	if a.built, err = build(ctx, a.buildInput(in.Run)); err != nil {
		return nil, a.failure(nil, err)
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	if len(a.built.Problems) > 0 {
		return nil, a.failure(a.built.Problems, nil)
	}
	if a.schedule, err = splitter.Split(a.built.Graph, in.Scope); err != nil {
		return nil, a.splitFailure(err)
	}

	facts := guard.Facts{BrokenTies: a.schedule.BrokenTies()}
	if facts.Accesses, err = a.built.Accesses(); err != nil {
		return nil, err
	}
	refusals, allowed := guard.Check(facts, in.Allow)
	if len(refusals) > 0 {
		if in.Run != nil && !in.Run.HasValues {
			refusals = append(refusals, "A log alone lacks the values and the state, so this assumes the worst. Add the plan's JSON with --from-plan.")
		}
		return nil, &RefusedError{refusals}
	}

	a.Plan = a.schedule.Plan()
	a.Plan.Basis, a.Plan.Destroy, a.Plan.Run = splitter.FromPlan, in.Destroy, a.invocation()
	if in.Run == nil {
		a.Plan.Basis = splitter.FromConfiguration
	}
	a.Plan.Warnings = slices.Concat(allowed, tieWarnings(facts.BrokenTies), incompleteWarnings(a.Plan), a.built.Warnings, inputWarnings(in.Run))
	return a, nil
}

// load reads the configuration, and returns the problems that need no analysis.
func (a *Analysis) load() (problems []string, err error) {
	in := a.input
	var failures []string
	if in.Run != nil {
		for _, d := range in.Run.Errors() {
			failures = append(failures, barrier.Problem(d))
		}
	}
	if a.config = in.config; a.config == nil {
		a.config, err = config.Load(in.Dir, in.Invocation.Engine == "tofu")
	}
	var invalid *config.SyntaxError
	switch {
	case err != nil && len(failures) > 0:
		return failures, nil
	case errors.As(err, &invalid):
		return []string{invalid.Error()}, nil
	case err != nil:
		return nil, err
	case in.Run == nil:
		return staticProblems(a.config), nil
	case in.Destroy, in.State != nil && !in.Run.HasValues:
		// A live plan that wrote no plan file failed validation, as every targeted one would.
		return failures, nil
	default:
		return nil, nil
	}
}

func (a *Analysis) buildInput(run *planjson.Run) barrier.Input {
	in := a.input
	return barrier.Input{
		Config: a.config, State: in.State, Hints: in.Hints, Engine: in.Invocation.Engine,
		Evidence: forecast.Evidence{Run: run, Assignments: in.Variables, Workspace: in.Invocation.Workspace},
	}
}

// Unread names the module calls that are not installed, and so may hide stages.
func (a *Analysis) Unread() []string { return a.built.Unread }

// Guard checks the real plan of a stage, and returns a *RefusedError if it is unsafe.
func (a *Analysis) Guard(stage *planjson.Run) error {
	accesses, err := barrier.PlannedAccesses(a.buildInput(stage))
	if err != nil {
		return err
	}
	if refusals, _ := guard.Check(guard.Facts{Accesses: accesses}, a.input.Allow); len(refusals) > 0 {
		return &RefusedError{refusals}
	}
	return nil
}
