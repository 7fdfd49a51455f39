package cli

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/planjson"
)

// Request says what to plan.
type Request struct {
	Targets   []string
	Destroy   bool
	NoRefresh bool
	// Title names the plan while it runs, where "Planning" would not do.
	Title string

	// statePath is a state file to plan against, in place of the backend's state.
	statePath string
}

func (r Request) title() string {
	title := "Planning"
	if len(r.Targets) > 0 {
		title += " a stage"
	}
	if r.NoRefresh {
		title += " without a refresh"
	}
	return cmp.Or(r.Title, title)
}

// Plan is the outcome of a plan, whether or not it failed.
type Plan struct {
	Run *planjson.Run
	// HasChanges is the engine's own word on whether applying would do anything.
	HasChanges bool
	path       string
}

// Failed reports whether the plan has errors, and so cannot be applied.
func (p *Plan) Failed() bool { return len(p.Run.Errors()) > 0 }

// Discard removes the saved plan. Engine.Close does so too, and reports a failure.
func (p *Plan) Discard() {
	if p != nil {
		_ = os.Remove(p.path)
	}
}

// Plan runs one plan and reads it. Errors that the engine reports as
// diagnostics are in the Plan, and are no error here.
func (e *Engine) Plan(ctx context.Context, req Request) (*Plan, error) {
	if err := e.checkSameState(); err != nil {
		return nil, err
	}
	path, err := e.writePrivate(".tfplan", "", 0o600)
	if err != nil {
		return nil, err
	}
	plan := &Plan{path: path}
	if err := e.runPlan(ctx, req, plan); err != nil {
		plan.Discard()
		return nil, err
	}
	return plan, nil
}

func (e *Engine) runPlan(ctx context.Context, req Request, plan *Plan) error {
	if e.identified() || len(req.Targets) > 0 || !e.mayPlanUnasked() {
		if err := e.Identify(ctx); err != nil {
			return err
		}
	}
	status := e.startProgress(req.title())
	defer status.stop()

	targets, err := e.targetFile(&req)
	if err != nil {
		return err
	}
	words, options := e.planOptions(req, plan.path)
	var log bytes.Buffer
	stream := io.MultiWriter(&log, status, &introduction{engine: e, status: status})
	failure := e.call(ctx, invocation{verb: "plan", words: append(words, targets...), stdout: stream}, func(ctx context.Context) (err error) {
		plan.HasChanges, err = e.tf.Plan(ctx, options...)
		return err
	})
	if err := e.Identify(ctx); err != nil {
		return err
	}
	if errors.Is(failure, ErrInterrupted) {
		return ErrInterrupted
	} else if _, fromEngine := errors.AsType[*CallError](failure); failure != nil && !fromEngine {
		return failure
	}
	saved := savedAs(plan.path)
	if saved == bookmark {
		return ErrRemote
	}
	run, err := planjson.ReadStream(&log)
	if f, ok := errors.AsType[*CallError](failure); ok && (err != nil || len(run.Errors()) == 0) {
		// Some errors come before the stream starts, as text. A crash has no diagnostics at all.
		if len(f.Errors) == 0 {
			return f
		}
		run, err = &planjson.Run{Diagnostics: f.Errors}, nil
	}
	if err != nil {
		return fmt.Errorf("cannot read the output of %s plan: %w", e.root.EngineName(), err)
	}
	plan.Run = run
	if err := e.root.UseEngine(run.Engine); err != nil {
		return err
	}
	switch {
	case saved == nothing && plan.Failed():
		return nil
	case saved == nothing:
		// A Go program that dies exits 2, as a plan with changes does.
		return fmt.Errorf("%s plan ended with neither a saved plan nor an error\nIt may have crashed or run out of memory: run it on its own to see", e.root.EngineName())
	}
	status.rename("Reading the plan")
	// ShowPlanFile would decode all of the plan, twice, and round the large numbers of its state.
	return e.call(ctx, invocation{verb: "show", words: append(e.staticWords(), "-json")}, func(ctx context.Context) error {
		text, err := e.tf.ShowPlanFileRaw(ctx, plan.path)
		if err != nil {
			return err
		}
		return run.AddPlanJSON(strings.NewReader(e.document(text)))
	})
}

func (e *Engine) planOptions(req Request, path string) ([]string, []tfexec.PlanOption) {
	own := e.root.Args.Plan
	options := []tfexec.PlanOption{
		tfexec.Out(path), tfexec.Destroy(req.Destroy), tfexec.Refresh(e.root.Args.Refresh && !req.NoRefresh),
		tfexec.Lock(own.Lock), tfexec.LockTimeout(own.LockTimeout), tfexec.Parallelism(e.planParallelism()),
		// Dir is the last argument. PlanJSON would add the same one, but first wait for the version.
		tfexec.Dir("-json"),
	}
	if req.statePath != "" {
		options = append(options, tfexec.State(req.statePath)) //nolint:staticcheck // A backend block would need an init.
	}
	for _, target := range req.Targets {
		options = append(options, tfexec.Target(target))
	}
	words, assignments := splitVariables(e.root.Args.Variables[e.root.Args.FromUnit:])
	for _, assignment := range assignments {
		options = append(options, tfexec.Var(assignment))
	}
	return append(words, e.root.Args.Other["plan"]...), options
}

// content is what the engine left at the path of a saved plan.
type content int

const (
	nothing content = iota
	planFile
	// bookmark points at a run on HCP Terraform.
	bookmark
)

// head returns the first bytes of a file, and none of one that cannot be read.
func head(path string, n int64) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	start, _ := io.ReadAll(io.LimitReader(file, n))
	return start
}

func savedAs(path string) content {
	switch start := head(path, 64); {
	case len(start) == 0:
		return nothing
	case bytes.Contains(start, []byte(`"remote_plan_format"`)):
		return bookmark
	}
	return planFile
}

// Show returns a saved plan as the engine shows it to people.
func (e *Engine) Show(ctx context.Context, plan *Plan) (text string, err error) {
	err = e.call(ctx, invocation{verb: "show", words: e.staticWords()}, func(ctx context.Context) (err error) {
		text, err = e.tf.ShowPlanFileRaw(ctx, plan.path)
		return err
	})
	return strings.Trim(text, "\n"), err
}
