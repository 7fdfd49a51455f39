package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// declaredOrder is the order of .tfsplit.yaml. A declared consumer's errors
// are excused for as long as something that it waits for is still to be applied.
var declaredOrder = rule{
	up: func(f *facts, out *findings) {
		for _, order := range f.Hints.Order {
			first := found{suppliers: f.pendingIn(order.First...), evidence: splitter.Declared}
			excused := slices.DeleteFunc(slices.Clone(f.failures), func(failed *failure) bool { return !f.excuses(order, failed) })
			out.explain(excused...)
			for _, then := range order.Then {
				reason := splitter.Reason{Kind: splitter.BarrierOrder, Detail: fmt.Sprintf("is ordered after it by %s:%d", settings.FileName, then.Line)}
				if order.Step != "" {
					reason.Detail = fmt.Sprintf("waits for the step %s, which comes after it (%s:%d)", order.Step, settings.FileName, then.Line)
				}
				reason.Observed = slices.ContainsFunc(excused, func(failed *failure) bool { return concerns(then.Target, failed) })
				for _, c := range consumersIn(f, then.Target) {
					out.block(c, first, reason)
				}
			}
		}
	},
	down: func(f *facts, out *findings) {
		for _, order := range f.Hints.Order {
			first := found{suppliers: f.pendingIn(order.First...), evidence: splitter.Declared}
			for _, then := range f.pendingIn(order.Then...) {
				out.outlive(f, first, then, splitter.BarrierOrder, "is declared to come before it, and so goes after it")
			}
		}
	},
}

// consumersIn returns what a declared "then" blocks: whole blocks and module
// calls, or the instances that it names by key.
func consumersIn(f *facts, target addrs.Target) []consumer {
	if module := f.Config.Module(target.Module.Module()); module != nil && !isKeyed(target) {
		if target.IsModule() {
			return []consumer{{node: module.Call}}
		}
		if node := module.Resources[target.Resource]; node != nil {
			return []consumer{{node: node}}
		}
	}
	var consumers []consumer
	for _, instance := range f.matching(target) {
		consumers = append(consumers, instanceConsumer(instance))
	}
	return consumers
}
