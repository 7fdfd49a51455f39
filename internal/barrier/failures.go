package barrier

import (
	"slices"
	"strings"

	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
)

// failure is an error of the plan. Each must be explained by a barrier, or it is a problem.
type failure struct {
	planjson.Diagnostic
	// nodes are those that it may be about.
	nodes     []*config.Node
	explained bool
	// notes say why no stage mends it. They stand in place of the table's remedy.
	notes []string
}

func (b *builder) readFailures() {
	b.failuresAt = map[*config.Node][]*failure{}
	if b.Evidence.Run == nil {
		return
	}
	errors := b.Evidence.Run.Errors()
	// The engine reports them in the order that it met them, which varies.
	slices.SortStableFunc(errors, func(x, y planjson.Diagnostic) int {
		if order := x.Address.Compare(y.Address); order != 0 {
			return order
		}
		return strings.Compare(x.String(), y.String())
	})
	for _, d := range errors {
		f := &failure{Diagnostic: d, nodes: b.forecast.Locate(d)}
		b.failures = append(b.failures, f)
		if len(f.nodes) == 0 {
			b.failuresAt[nil] = append(b.failuresAt[nil], f)
		}
		for _, node := range f.nodes {
			b.failuresAt[node] = append(b.failuresAt[node], f)
		}
	}
}

// failuresOf returns the errors with one of these causes that are about a consumer.
func (b *builder) failuresOf(c consumer, causes ...planjson.Cause) []*failure {
	var found []*failure
	for _, f := range b.failuresAt[c.node] {
		about := c.instance == nil || f.Address == c.instance.Address || f.Address.IsZero() && c.node != nil
		if about && slices.Contains(causes, f.Class.Cause) && (c.node == nil || len(f.nodes) == 1 || b.forecast.Reached(c.node)) {
			found = append(found, f)
		}
	}
	return found
}

// blame tries to mend an error at each node that it may be about. Those that the
// engine is known to have reached come first. The others may lie behind a mere
// suspect, since every call of one source has the same ranges.
func (b *builder) blame(f *failure, mend func(*config.Node) bool) {
	for _, reached := range []bool{true, false} {
		for _, node := range f.nodes {
			if !b.forecast.Planned(node) && b.forecast.Reached(node) == reached && mend(node) {
				f.explained = true
			}
		}
		if f.explained {
			return
		}
	}
}

// instanceOf returns the instance that an error names, or nil.
func (b *builder) instanceOf(f *failure) *forecast.Instance {
	if len(f.nodes) == 1 && f.nodes[0].Kind == config.Resource {
		for _, instance := range b.forecast.Instances(f.nodes[0]) {
			if instance.Address == f.Address {
				return instance
			}
		}
		return nil
	}
	return b.forecast.Instance(f.Address)
}

// explain marks errors as mended by a barrier, and reports whether there were any.
func explain(failures []*failure) bool {
	for _, f := range failures {
		f.explained = true
	}
	return len(failures) > 0
}

func (b *builder) reportFailures() {
	if b.Evidence.Run == nil {
		for _, f := range b.forecast.Failures() {
			b.warnUnsure("whether "+f.Node.String()+" can be planned", []forecast.Doubt{f.Doubt})
		}
	}
	for _, f := range b.failures {
		if !f.explained {
			b.problems = append(b.problems, Problem(f.Diagnostic, distinct(f.notes)...))
		}
	}
}

// Problem returns an error in the engine's own words, followed by notes on it
// or, with none, by its remedy.
func Problem(d planjson.Diagnostic, notes ...string) string {
	if len(notes) == 0 && d.Class.Remedy != "" {
		notes = []string{d.Class.Remedy}
	}
	return strings.Join(append([]string{strings.TrimSpace(d.String())}, notes...), "\n\n")
}
