package barrier

import (
	"iter"
	"slices"
	"strings"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// failure is an error of the plan. Each must be explained by a barrier, or it is a problem.
type failure struct {
	planjson.Diagnostic
	// nodes are those that it may be about.
	nodes []*config.Node
	// provider is set where its configuration may be at fault and no hint says otherwise, and user is what met the error.
	provider *config.Node
	user     consumer
}

func (f *facts) readFailures() {
	f.failuresAt = map[*config.Node][]*failure{}
	if f.Evidence.Run == nil {
		return
	}
	errors := f.Evidence.Run.Errors()
	// The engine reports them in the order that it met them, which varies.
	slices.SortStableFunc(errors, func(x, y planjson.Diagnostic) int {
		if order := x.Address.Compare(y.Address); order != 0 {
			return order
		}
		return strings.Compare(x.String(), y.String())
	})
	for _, d := range errors {
		failed := &failure{Diagnostic: d, nodes: f.forecast.Locate(d)}
		if !slices.ContainsFunc(f.Hints.Order, func(order settings.Order) bool { return f.excuses(order, failed) }) {
			failed.user, failed.provider = f.providerAtFault(failed)
		}
		f.failures = append(f.failures, failed)
		if len(failed.nodes) == 0 {
			f.failuresAt[nil] = append(f.failuresAt[nil], failed)
		}
		for _, node := range failed.nodes {
			f.failuresAt[node] = append(f.failuresAt[node], failed)
		}
	}
}

// failuresOf returns the errors with one of these causes that are about a consumer.
func (f *facts) failuresOf(c consumer, causes ...planjson.Cause) []*failure {
	var found []*failure
	for _, failed := range f.failuresAt[c.node] {
		about := c.instance == nil || failed.Address == c.instance.Address || failed.Address.IsZero() && c.node != nil
		if about && slices.Contains(causes, failed.Class.Cause) && (c.node == nil || len(failed.nodes) == 1 || f.forecast.Reached(c.node)) {
			found = append(found, failed)
		}
	}
	return found
}

// blame tries to mend an error at each node that it may be about. Those that the
// engine is known to have reached come first. The others may lie behind a mere
// suspect, since every call of one source has the same ranges.
func (f *facts) blame(failed *failure, mend func(*config.Node) bool) (mended bool) {
	for _, reached := range []bool{true, false} {
		for _, node := range failed.nodes {
			if !f.forecast.Planned(node) && f.forecast.Reached(node) == reached && mend(node) {
				mended = true
			}
		}
		if mended {
			break
		}
	}
	return mended
}

// instanceOf returns the instance that an error names, or nil.
func (f *facts) instanceOf(failed *failure) *eval.Instance {
	if len(failed.nodes) == 1 && failed.nodes[0].Kind == config.Resource {
		for _, instance := range f.forecast.Instances(failed.nodes[0]) {
			if instance.Address == failed.Address {
				return instance
			}
		}
		return nil
	}
	return f.forecast.Instance(failed.Address)
}

// failingMembers yields the errors of one cause, each with the member that it is about.
// Where the forecast could not tell a block's keys, that is the instance that stands for all.
func (f *facts) failingMembers(cause planjson.Cause) iter.Seq2[*failure, *member] {
	return func(yield func(*failure, *member) bool) {
		for _, failed := range f.failures {
			if failed.Class.Cause != cause {
				continue
			}
			m := f.memberOf[f.instanceOf(failed)]
			for i := 0; m == nil && i < len(f.members); i++ {
				if f.members[i].Address.MayEqual(failed.Address) {
					m = f.members[i]
				}
			}
			if m != nil && !yield(failed, m) {
				return
			}
		}
	}
}

func (failed *failure) location() splitter.Location {
	return splitter.Location{File: failed.Range.File, Line: failed.Range.Line}
}
