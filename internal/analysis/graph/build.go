// Package graph turns a root module and its plan into the graph that package splitter schedules.
//
// Start at [Build]. It loads a model (package load), runs the rules on it (package rules), decides between their
// findings (package resolve), and translates the model and the findings into the splitter's terms (translate.go).
package graph

import (
	"context"
	"fmt"
	"math"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/model/load"
	"tfsplit/internal/analysis/resolve"
	"tfsplit/internal/analysis/rules"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Input is what a graph is built from.
type Input = load.Input

// Result is a graph, with all that the rules noticed besides.
type Result struct {
	Graph    *splitter.Graph
	Warnings []splitter.Warning
	Gaps     []splitter.Gap

	// Problems are the errors that no stages can fix, and Unexplained are those that no rule knows. If there are any
	// of either, the graph must not be run. Neither is masked.
	Problems    diag.List
	Unexplained diag.List
	// Hint is an "order" entry for .tfsplit.yaml that may fix the unexplained errors.
	Hint string
	// HeldBack lists the changes that must not be applied while the unexplained errors remain. They would fire a
	// replace_triggered_by on a resource that those errors keep out of the plan.
	HeldBack []string

	translation *translation
	loader      *load.Loader
	// planned is the model with the real actions. For a destroy it is not the one that the rules saw.
	planned *model.Model
}

// Build returns the graph of an apply.
func Build(ctx context.Context, input Input) (*Result, error) {
	loader := load.New(ctx, input)
	m, err := loader.ForApply()
	if err != nil {
		return nil, err
	}
	err = load.CheckHints(m)
	if err != nil {
		return nil, err
	}

	findings := resolve.New(m, resolve.Apply)
	findings.Collect(rules.Apply()...)
	dropCostlyNamespaceGuesses(m, findings)
	if m.Plan() == nil {
		dropCostlyGuesses(m, findings)
	}
	if len(findings.Barriers) > 0 {
		findings.Collect(rules.Ties()...)
	}
	findings.Add(evaluationGaps(m)...)

	result := newResult(translateApply(m, findings), loader, m)

	errs := findings.Errors()
	result.Problems = errs.Unfixable
	result.Unexplained = errs.Unexplained
	if len(errs.Unexplained) > 0 {
		result.Hint = orderHint(m, errs.UnexplainedCauses)
		result.HeldBack = hiddenTriggerSources(m)
	}
	return result, loader.StateError()
}

// BuildDestroy returns the graph of a destroy, from a destroy plan that succeeded.
func BuildDestroy(ctx context.Context, input Input) (*Result, error) {
	loader := load.New(ctx, input)
	planned, err := loader.AsPlanned()
	if err != nil {
		return nil, err
	}
	err = load.CheckHints(planned)
	if err != nil {
		return nil, err
	}

	m, err := loader.ForDestroy()
	if err != nil {
		return nil, err
	}
	findings := resolve.New(m, resolve.Destroy)
	findings.Collect(rules.Destroy()...)

	result := newResult(translateDestroy(m, findings, planned.Plan()), loader, planned)
	return result, loader.StateError()
}

// DiagnoseDestroy returns the errors of a destroy plan that failed, with all that the rules know about them.
func DiagnoseDestroy(ctx context.Context, input Input) (resolve.Errors, error) {
	loader := load.New(ctx, input)
	m, err := loader.AsPlanned()
	if err != nil {
		return resolve.Errors{}, err
	}

	findings := resolve.New(m, resolve.Destroy)
	findings.Collect(rules.FailedDestroy()...)
	return findings.Errors(), loader.StateError()
}

// Warm renders the charts that the configuration alone determines, so that a later Build finds them in the cache.
// It is meant to run while Terraform plans.
func Warm(ctx context.Context, input Input) { load.New(ctx, input).WarmCharts() }

func newResult(translated *translation, loader *load.Loader, planned *model.Model) *Result {
	return &Result{
		Graph:       translated.graph,
		Warnings:    translated.findings.Warnings(),
		Gaps:        translated.findings.Gaps(),
		translation: translated,
		loader:      loader,
		planned:     planned,
	}
}

// dropCostlyGuesses replaces the guessed barriers with a gap if they cost a stage. It is for a prediction that has
// no plan to back it.
func dropCostlyGuesses(m *model.Model, findings *resolve.Findings) {
	dropped := dropIfCostly(m, findings, isGuess)
	if len(dropped) == 0 {
		return
	}

	consumer := dropped[0].Consumer
	findings.Add(model.Gap{
		Kind: splitter.GapChart,
		At:   model.Location(consumer.Node.Range),
		Cause: fmt.Sprintf("Could not tell what creates the CRD, namespace or object that %s needs. If this "+
			"root module creates it, another stage is needed.", consumer),
		Remedy: `Run "tfsplit plan" to find out.`,
	})
}

// dropCostlyNamespaceGuesses spends no stage, even with a plan, on the chance that a CRD has no schema.
func dropCostlyNamespaceGuesses(m *model.Model, findings *resolve.Findings) {
	dropped := dropIfCostly(m, findings, func(barrier model.Barrier) bool {
		return isGuess(barrier) && barrier.Kind == splitter.BarrierNamespace && !barrier.Observed
	})

	for _, barrier := range dropped {
		findings.Add(model.Warning{
			Kind: splitter.WarnUnsure,
			At:   model.Location(barrier.Consumer.Node.Range),
			Cause: fmt.Sprintf("Could not read the CRD of %s, so tfsplit assumes that it has a schema.",
				barrier.Consumer.Node),
			Remedy: "If the CRD has no schema, create the namespace first, with an order in .tfsplit.yaml.",
		})
	}
}

func isGuess(barrier model.Barrier) bool { return barrier.Suppliers.Evidence == splitter.Guessed }

// dropIfCostly removes the selected barriers if fewer stages are needed without them, and returns those it removed.
func dropIfCostly(m *model.Model, findings *resolve.Findings, isSelected func(model.Barrier) bool) []model.Barrier {
	selected := lists.Filter(findings.Barriers, isSelected)
	if len(selected) == 0 {
		return nil
	}

	others := lists.Filter(findings.Barriers, func(barrier model.Barrier) bool { return !isSelected(barrier) })
	if countStages(m, findings.Barriers) <= countStages(m, others) {
		return nil
	}

	findings.Barriers = others
	return selected
}

// countStages returns the number of stages that some barriers need, or the largest int if they allow no schedule.
func countStages(m *model.Model, barriers []model.Barrier) int {
	findings := resolve.New(m, resolve.Apply)
	findings.Barriers = barriers

	schedule, err := splitter.Split(translateApply(m, findings).graph, m.Scope())
	if err != nil {
		return math.MaxInt
	}
	return len(schedule.Plan().Stages)
}

// evaluationGaps returns what the evaluator could not tell. It is not a rule, because it must come after all of
// them: it reports the size limits that their questions ran into.
func evaluationGaps(m *model.Model) []model.Finding {
	var gaps []model.Finding
	for _, doubt := range m.Forecast().DoubtsAboutStages() {
		if doubt.Kind == eval.NoValue {
			gaps = append(gaps, model.UnsetVariableGap(doubt.Variable))
			continue
		}

		gaps = append(gaps, model.Gap{
			Kind:  splitter.GapExpression,
			At:    model.Location(doubt.At),
			Cause: fmt.Sprintf("An expression could not be evaluated: %s.", doubt.Reason),
		})
	}
	return gaps
}
