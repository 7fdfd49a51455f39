package analysis

import (
	"context"
	"errors"
	"slices"
	"strings"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Live computes the stages from an untargeted plan that engine has just made.
func Live(ctx context.Context, request Request, engine *cli.Engine, run *planjson.Run) (*Analysis, error) {
	return analyze(ctx, request, newLive(ctx, engine, run))
}

// Preload reads what needs no plan, the configuration and its charts, in the background until ctx is cancelled.
func Preload(ctx context.Context, request Request) {
	// On mocks the plan's own init has yet to install the modules.
	if unit := request.Unit; unit != nil && len(unit.Unapplied) > 0 {
		return
	}
	in := request.graphInput(nil, empty{})
	request.Preload(func(c *config.Config) {
		in.Config = c
		barrier.Warm(ctx, in)
	})
}

// CheckStage checks the real plan of a stage, and returns a *RefusedError if it is unsafe.
func CheckStage(ctx context.Context, request Request, engine *cli.Engine, stage *planjson.Run) error {
	c, err := request.Config()
	if err != nil {
		return err
	}
	accesses, err := barrier.PlannedAccesses(request.graphInput(c, newLive(ctx, engine, stage)))
	if err != nil {
		return err
	}
	if refusals, _ := checks.Check(checks.Facts{Accesses: accesses}, request.Allow); len(refusals) > 0 {
		return &RefusedError{refusals}
	}
	return nil
}

func newLive(ctx context.Context, engine *cli.Engine, run *planjson.Run) live {
	return live{saved{run}, engine, func() ([]planjson.Object, error) { return engine.State(ctx) }}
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

// obstacles are the causes that say nothing about the configuration: the plan never got to it.
var obstacles = []struct {
	cause planjson.Cause
	means string
}{
	{planjson.InvalidWorkspace, "the workspace's name is not valid"},
	{planjson.DamagedState, "the state cannot be read"},
	{planjson.Locked, "the state could not be locked: another run may hold it"},
	{planjson.NeedsInit, "the folder is not initialized"},
	{planjson.UndeclaredVariable, "a value was given for a variable that the root module does not declare"},
	{planjson.MissingVariable, "a required variable has no value"},
}

// Obstacle returns an error if the plan failed before it could say anything of stages.
func Obstacle(run *planjson.Run) error {
	if slices.ContainsFunc(run.Errors(), planjson.Causes{planjson.RemoteExecution}.Include) {
		return cli.ErrRemote
	}
	for _, o := range obstacles {
		// The other errors may be the cause: a variable file that does not parse leaves its variables unset.
		if errs := run.Errors(); slices.ContainsFunc(errs, planjson.Causes{o.cause}.Include) {
			return errors.New(o.means + "\n\n" + strings.Join(Describe(errs), "\n\n"))
		}
	}
	return nil
}

// Describe returns each distinct diagnostic in the engine's words, with its remedy.
func Describe(diagnostics []planjson.Diagnostic) []string {
	var texts []string
	told := map[string]bool{}
	for _, d := range diagnostics {
		if text := barrier.Problem(d); !told[text] {
			told[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}

