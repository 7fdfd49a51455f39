// Package barrier builds the graph that splitter schedules. It gathers facts
// (facts*.go), puts them to each rule (rule_*.go), and joins what the rules find.
package barrier

import (
	"context"

	"tfsplit/internal/diag"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Input is what a graph is built from.
type Input struct {
	Config   *config.Config
	Evidence eval.Evidence
	// State returns the state before moves and refresh. It is nil where there is none to be had.
	State  func() ([]planjson.Object, error)
	Hints  settings.Hints
	Charts *helm.Charts
	// Engine is "terraform" or "tofu".
	Engine string
	Scope  splitter.Scope
	// ProviderVersions holds what the lock file says, by type of provider.
	ProviderVersions map[string]string
}

// Result is a graph with all that was noticed on the way.
type Result struct {
	Graph    *splitter.Graph
	Warnings []splitter.Warning
	Gaps     []splitter.Gap
	// Problems are errors that no staging mends, and Unexplained those that no rule
	// knows. With either, the graph is not to be run. Hint is an order that may mend the second.
	Problems, Unexplained diag.List
	Hint                  string
	// HeldBack are the changes that would lose a trigger if they were applied while those errors hide its follower.
	HeldBack []string

	graph *graph
	// guarded holds the changes that the guards judge.
	guarded *facts
}

// Build returns the graph of an apply.
func Build(ctx context.Context, in Input) (*Result, error) {
	f, err := gather(ctx, in)
	if err != nil {
		return nil, err
	}
	if err := f.checkHints(); err != nil {
		return nil, err
	}
	out := &findings{}
	out.ask(f, func(r rule) judge { return r.up })
	out.resolveFallbacks(f.failures)
	out.resolveTentatives(f, false)
	if f.Evidence.Run == nil {
		out.dropCostlyGuesses(f)
	}
	if len(out.barriers) > 0 {
		out.ask(f, func(r rule) judge { return r.ties })
		out.resolveInheritances(f)
	}
	out.forecastGaps(f)
	result, err := newResult(applyGraph(f, out), out)
	result.reportFailures(f, out)
	return result, err
}

func newResult(g *graph, out *findings) (*Result, error) {
	return &Result{Graph: g.Graph, Problems: out.problems, Warnings: out.listWarnings(), Gaps: lists.Distinct(out.gaps), graph: g, guarded: g.facts}, g.stored.err
}
