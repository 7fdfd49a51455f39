// Package analysis computes a stage plan from a configuration and a plan.
//
// There are three ways in, by where the plan comes from: [Live] for a plan that was just made, [Saved]
// for the saved output of one, and [Check] for no plan at all. Each calls analyze, which is the place
// to start reading. It runs these steps:
//
//  1. Load the configuration.
//  2. Find the barriers, and build the graph of the changes.
//  3. If the plan failed, preview what it skipped, and build the graph again (package preview).
//  4. Split the graph into stages (package splitter).
//  5. Refuse stages that are unsafe (package checks).
//  6. Add the root causes and the changed attributes (package explain).
//
// The package never starts Terraform. The little that it asks of one goes through [Terraform]. All
// text that it returns has been masked (secrets.go).
package analysis

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"path"
	"slices"
	"time"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/explain"
	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/analysis/preview"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Request is what the user asks about one root module.
type Request struct {
	*project.Root

	// Settings is the root module's .tfsplit.yaml, if it has been read.
	Settings *settings.File
	Hints    settings.Hints

	Scope   splitter.Scope
	Destroy bool
	// Replace are the instances that the user wants replaced, as with Terraform's -replace.
	Replace []addrs.Instance
	// Targets narrow the run, as Terraform's -target does. A live plan must have been made with them.
	Targets []addrs.Target
	// Allow names the safety checks that the user has overridden.
	Allow []splitter.CheckName

	// Policy are the commands that must accept each stage: those of Settings, and then those of flags.
	Policy []string
	// Wait and Pipeline do not change the stages. The stage plan records them for whoever runs it.
	Wait     time.Duration
	Pipeline splitter.Pipeline
}

// Analysis is a stage plan, together with what it was computed from.
type Analysis struct {
	Plan *splitter.Plan

	request Request
	source  source

	// These are set one after another, as far as the analysis gets.
	config   *config.Config
	graph    *graph.Result
	schedule *splitter.Schedule
	// skipped is what a failed plan did not reach, and doubts are why Terraform may refuse that later.
	skipped checks.Skipped
	doubts  []checks.Doubt
}

// analyze computes the stage plan.
//
// It returns an [*UnfixableError] for errors that stages cannot fix, an [*UnexplainedError] for
// errors that no rule explains, and a [*RefusedError] for stages that are unsafe.
func analyze(ctx context.Context, request Request, from source) (*Analysis, error) {
	a := &Analysis{request: request, source: from}
	err := a.computeStages(ctx)

	// Each step may evaluate more of the configuration, so the secrets are collected last.
	a.collectSecrets()
	if a.Plan != nil {
		request.presentPlan(a.Plan)
	}
	if refused, ok := errors.AsType[*RefusedError](err); ok && refused.Plan != nil {
		request.presentPlan(refused.Plan)
	}
	if err != nil {
		return nil, request.presentError(err)
	}

	return a, nil
}

func (a *Analysis) computeStages(ctx context.Context) error {
	if err := a.loadConfig(ctx); err != nil {
		return err
	}

	if err := a.buildGraph(ctx); err != nil {
		return err
	}

	if !a.request.Destroy {
		if err := a.checkSkippedChanges(ctx); err != nil {
			return err
		}
		if err := a.checkReplaceAddresses(); err != nil {
			return err
		}
	}

	if err := a.narrowToTargets(); err != nil {
		return err
	}

	err := a.split(ctx)

	// With errors that no rule explains, the stages are only an offer. A refusal still comes first.
	refused, isRefused := errors.AsType[*RefusedError](err)
	if len(a.graph.Unexplained) > 0 && isRefused {
		refused.Diagnostics = slices.Concat(
			diag.List{{Summary: "The plan has errors that tfsplit cannot explain. Look at those first, " +
				"because they may be the reason for what is refused below."}},
			a.graph.Unexplained,
			refused.Diagnostics,
		)
	}
	if len(a.graph.Unexplained) > 0 && !isRefused {
		return &UnexplainedError{
			Diagnostics: a.graph.Unexplained,
			Hint:        a.graph.Hint,
			Plan:        a.Plan,
			HeldBack:    a.graph.HeldBack,
		}
	}

	return err
}

// loadConfig reads the configuration, and fails on the errors that need no analysis.
func (a *Analysis) loadConfig(ctx context.Context) error {
	planErrors := a.source.plan().Errors()

	cfg, err := a.request.Config()
	if err != nil {
		return configError(err, planErrors)
	}
	a.config = cfg

	if a.request.Destroy {
		return a.destroyError(ctx)
	}

	return unfixable(a.source.validationErrors(cfg))
}

func (a *Analysis) buildGraph(ctx context.Context) error {
	build := graph.Build
	if a.request.Destroy {
		build = graph.BuildDestroy
	}

	var err error
	a.graph, err = build(ctx, a.request.graphInput(ctx, a.config, a.source))
	if err != nil {
		return err
	}
	if err := ctx.Err(); err != nil {
		return err
	}

	if len(a.graph.Problems) == 0 {
		return nil
	}

	// The user sees every error at once, including those that are not known to be final.
	return unfixable(slices.Concat(a.graph.Problems, a.graph.Unexplained))
}

// checkSkippedChanges looks at what a failed plan skipped. It replaces the forecast with a preview
// plan where it can, and refuses what a single apply would refuse before it changed anything.
func (a *Analysis) checkSkippedChanges(ctx context.Context) error {
	if err := unfixable(checks.ReportedProtections(a.source.plan())); err != nil {
		return err
	}

	untargeted := a.untargetedNodes()

	previewed, err := a.preview(ctx, untargeted)
	if err != nil {
		return err
	}
	if err := unfixable(previewed.Refusals); err != nil {
		return err
	}

	if previewed.ConfirmsAnything() {
		input := a.request.graphInput(ctx, a.config, a.source)
		input.Evidence.Preview = previewed.Confirmed

		a.graph, err = graph.Build(ctx, input)
		if err != nil {
			return err
		}
	}

	a.skipped = checks.Skipped{
		Config:     a.config,
		Forecast:   a.graph.Forecast(),
		Untargeted: untargeted,
		Kept:       previewed.Confirmed.Kept,
	}

	protections := checks.ForecastProtections(a.skipped)
	a.doubts = slices.Concat(protections.Doubts, previewed.Doubts)
	a.graph.Warnings = slices.Concat(notesOf(a.doubts), previewed.Warnings, a.graph.Warnings)

	return unfixable(slices.Concat(a.graph.Problems, protections.Refusals))
}

func (a *Analysis) preview(ctx context.Context, untargeted map[*config.Node]bool) (preview.Result, error) {
	if a.source.terraform == nil {
		return preview.Result{}, nil
	}

	return preview.Run(ctx, a.source.terraform, a.request.Root, preview.Input{
		Config:     a.config,
		Run:        a.source.run,
		Forecast:   a.graph.Forecast(),
		Blocked:    a.graph.Blocked(),
		MovedFrom:  a.graph.MovedFrom(),
		Replace:    a.request.replaceAddresses(),
		Untargeted: untargeted,
	})
}

// split divides the graph into stages, and sets a.Plan if the safety checks pass.
func (a *Analysis) split(ctx context.Context) error {
	schedule, err := a.findSchedule(ctx)
	if err != nil {
		return err
	}
	a.schedule = schedule

	plan := schedule.Plan()
	logBarriers(ctx, plan)

	accesses, err := a.graph.Accesses()
	if err != nil {
		return err
	}

	facts := checks.Facts{Accesses: accesses, BrokenTies: schedule.BrokenTies(), Repeats: schedule.Repeats()}
	if err := unfixable(checks.BrokenHints(facts.BrokenTies)); err != nil {
		return err
	}
	a.addFactsAboutLaterStages(&facts, plan.Stages)

	checked := checks.Run(facts, a.request.Allow)
	a.complete(plan, checked.Warnings)
	if len(checked.Refusals) > 0 {
		return a.refuse(plan, checked.Refusals)
	}
	a.Plan = plan

	return nil
}

func (a *Analysis) refuse(plan *splitter.Plan, refusals diag.List) error {
	if !a.source.plan().HasValues {
		refusals = append(refusals, diag.Diagnostic{
			Summary: "A log alone lacks the values and the state, so tfsplit assumes the worst. " +
				"Add the plan's JSON with --from-plan.",
		})
	}

	return &RefusedError{Diagnostics: refusals, Plan: plan}
}

// complete adds to the bare stages all that a reviewer and a runner need.
func (a *Analysis) complete(plan *splitter.Plan, checkWarnings []splitter.Warning) {
	plan.Basis = a.source.basis()
	plan.Destroy = a.request.Destroy
	plan.Run = a.describeRun()
	giveLastStageTargets(plan)
	plan.Gaps = a.graph.Gaps
	plan.Warnings = slices.Concat(
		checkWarnings,
		incompleteStageWarnings(plan),
		a.graph.Warnings,
		inputWarnings(a.source.plan()),
		a.request.environmentWarnings(plan),
	)

	explain.Plan(plan, explain.Sources{Config: a.config, Forecast: a.graph.Forecast(), Hints: a.request.Hints})
	a.request.addTerragruntNotes(plan)

	if !a.request.Destroy {
		plan.Steps = placeSteps(a.request.Hints.Steps, plan.Stages)
	}
}

// logBarriers logs each barrier between the stages. It leaves out the sentence that describes one,
// which is not masked yet.
func logBarriers(ctx context.Context, plan *splitter.Plan) {
	for i, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			slog.DebugContext(ctx, "barrier",
				"kind", reason.Kind,
				"supplier", reason.Supplier,
				"supplier_stage", i+1,
				"consumer", reason.Consumer,
				"consumer_stage", reason.ConsumerStage,
				"evidence", reason.Evidence,
				"observed", reason.Observed,
			)
		}
	}
}

// graphInput gathers what a graph is built from.
func (r Request) graphInput(ctx context.Context, cfg *config.Config, from source) graph.Input {
	providerVersions := map[string]string{}
	for address, version := range r.LockedProviders() {
		providerVersions[path.Base(address)] = version
	}

	return graph.Input{
		Config:           cfg,
		Evidence:         r.evidence(from),
		State:            from.stateReader(ctx),
		Hints:            r.Hints,
		Charts:           r.Charts,
		Commands:         r.Commands(),
		Scope:            r.Scope,
		ProviderVersions: providerVersions,
	}
}

func (r Request) evidence(from source) eval.Evidence {
	return eval.Evidence{
		Run:         from.run,
		Targets:     r.Targets,
		Replace:     r.Replace,
		Assignments: r.Args.Variables,
		Environment: r.EngineEnv().Variables(),
		Home:        r.Home,
		Workspace:   r.CurrentWorkspace(),
	}
}

// Explain says why the instances at an address are in their stages. See [explain.Instances].
func (a *Analysis) Explain(address string, verbose bool) (string, error) {
	target, err := addrs.ParseTarget(address)
	if err != nil {
		return "", err
	}

	instances := a.graph.Find(target)
	if len(instances) == 0 {
		return "", fmt.Errorf("%s matches nothing in the configuration or the state: "+
			"give an address as the review shows it", target)
	}

	instances = lists.Filter(instances, func(instance graph.Located) bool {
		return a.graph.Graph.Includes(instance.Node)
	})
	if len(instances) == 0 {
		return fmt.Sprintf("%s is in no stage, because --target leaves it out.\n", target), nil
	}

	return a.request.presentText(explain.Instances(a.Plan, a.schedule, instances, verbose)), nil
}
