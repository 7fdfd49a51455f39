package barrier

import (
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Blocked is the consumer of a barrier: one instance, or where Instance is nil, all of a node.
type Blocked struct {
	// Node is nil for an object whose block is gone.
	Node     *config.Node
	Instance *eval.Instance
	Kind     splitter.BarrierKind
}

// Blocked returns all that must wait for an earlier stage.
func (r *Result) Blocked() []Blocked {
	var blocked []Blocked
	for _, b := range r.graph.barriers {
		blocked = append(blocked, Blocked{b.consumer.node, b.consumer.instance, b.reason.Kind})
	}
	return lists.Distinct(blocked)
}

// MovedFrom gives the address in the state of each instance that moves, and that the plan skipped.
func (r *Result) MovedFrom() map[addrs.Instance]addrs.Instance { return r.graph.movedFrom }

// Forecast returns the forecast that the graph was built from.
func (r *Result) Forecast() *eval.Forecast { return r.graph.forecast }
