package analysis

import (
	"context"
	"io"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/analysis/preview"
	"tfsplit/internal/diag"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Terraform is all that the analysis of a live plan may ask of Terraform. None of it changes anything.
type Terraform interface {
	// State returns the objects in the state as the backend holds it, before moves and refresh.
	State(ctx context.Context) ([]planjson.Object, error)

	// Plan makes a plan, which the analysis never applies.
	Plan(ctx context.Context, request cli.Request) (*cli.Plan, error)

	preview.Terraform
}

// Live computes the stages from an untargeted plan that terraform has just made.
func Live(ctx context.Context, request Request, terraform Terraform, run *planjson.Run) (*Analysis, error) {
	return analyze(ctx, request, source{run: run, terraform: terraform})
}

// Saved computes the stages from what an earlier plan printed, and does not run Terraform. log is the
// output of that plan, and plan is the output of "show -json". One of them may be nil.
func Saved(ctx context.Context, request Request, log, plan io.Reader) (*Analysis, error) {
	run, err := planjson.ReadSaved(log, plan)
	if err != nil {
		return nil, request.Mask.Error(err)
	}
	if err := request.Obstacle(run); err != nil {
		return nil, err
	}

	// This comes after the log is read, because a Terragrunt in the same directory may still be
	// writing that.
	if err := request.Gather(ctx); err != nil {
		return nil, err
	}
	if err := request.UseEngine(run.Engine); err != nil {
		return nil, err
	}

	// If the configuration does not load, analyze says what is wrong with it.
	if cfg, err := request.Config(); err == nil {
		if err := checkSavedPlan(cfg, run, request.Destroy); err != nil {
			return nil, diag.Reword(err, request.presentText)
		}
	}

	return analyze(ctx, request, source{run: run})
}

// Check forecasts the stages of an empty environment from the configuration alone. It does not run
// Terraform, and needs no credentials, state or providers.
func Check(ctx context.Context, request Request) (*Analysis, error) {
	if err := request.CheckEntry(); err != nil {
		return nil, err
	}
	if err := request.Gather(ctx); err != nil {
		return nil, err
	}

	return analyze(ctx, request, source{})
}

// Preload starts to read what needs no plan, the configuration and its charts, so that this overlaps
// with the plan. Cancelling ctx ends the wait for the charts.
func Preload(ctx context.Context, request Request) {
	// For a unit on mock outputs, the modules are installed only by the plan's own init.
	if request.Unit != nil && len(request.Unit.Unapplied) > 0 {
		return
	}

	input := request.graphInput(ctx, nil, source{})
	request.Preload(func(cfg *config.Config) {
		input.Config = cfg
		graph.Warm(ctx, input)
	})
}

// CheckStage runs the safety checks on the real plan of one stage, and returns a [*RefusedError] if
// that is unsafe.
func CheckStage(ctx context.Context, request Request, terraform Terraform, stage *planjson.Run) error {
	cfg, err := request.Config()
	if err != nil {
		return request.presentError(err)
	}
	request.keepAddresses(cfg, stage)

	accesses, err := graph.PlannedAccesses(request.graphInput(ctx, cfg, source{run: stage, terraform: terraform}))
	if err != nil {
		return request.presentError(err)
	}

	refusals := checks.Run(checks.Facts{Accesses: accesses}, request.Allow).Refusals
	if len(refusals) > 0 {
		return request.presentError(&RefusedError{Diagnostics: refusals})
	}

	return nil
}

// source is what is known of an environment. The zero value is an empty environment.
type source struct {
	// run is what an untargeted plan said. It is nil if there was no plan.
	run *planjson.Run
	// terraform is set if the plan is live.
	terraform Terraform
}

// plan returns run, and never nil. An empty environment has no changes and no errors, and lacks no
// values.
func (s source) plan() *planjson.Run {
	if s.run == nil {
		return &planjson.Run{HasValues: true}
	}

	return s.run
}

func (s source) basis() splitter.Basis {
	if s.run == nil {
		return splitter.FromConfiguration
	}

	return splitter.FromPlan
}

// stateReader returns nil if there is no Terraform to ask for the state.
func (s source) stateReader(ctx context.Context) func() ([]planjson.Object, error) {
	if s.terraform == nil {
		return nil
	}

	return func() ([]planjson.Object, error) { return s.terraform.State(ctx) }
}

// validationErrors returns the errors that make the configuration invalid, whatever is targeted.
func (s source) validationErrors(cfg *config.Config) diag.List {
	if s.run == nil {
		return validate(cfg)
	}

	// A live plan that saved no plan file failed validation, as every targeted plan would. Saved output
	// may lack the plan file only because the user did not give it.
	if s.terraform != nil && !s.run.HasValues {
		return diag.ListFromTerraform(s.run.Errors())
	}

	return nil
}
