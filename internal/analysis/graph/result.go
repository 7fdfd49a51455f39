package graph

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Model returns the model that the graph was built from.
func (r *Result) Model() *model.Model { return r.translation.model }

// Forecast returns the evaluator that the graph was built from.
func (r *Result) Forecast() *eval.Forecast { return r.Model().Forecast() }

// MovedFrom returns the stored address of each instance whose move the plan does not show, by its new address.
func (r *Result) MovedFrom() map[addrs.Instance]addrs.Instance {
	return r.translation.findings.MovedFrom
}

// LikelyFailures returns the warnings that expect the plan of a later stage to fail.
func (r *Result) LikelyFailures() []model.Warning { return r.translation.findings.LikelyFailures() }

// Blocked is the consumer of a barrier: one instance or, if Instance is nil, all of a node.
type Blocked struct {
	// Node is nil for an orphan.
	Node     *config.Node
	Instance *eval.Instance
	Kind     splitter.BarrierKind
}

// Blocked returns everything that must wait for an earlier stage.
func (r *Result) Blocked() []Blocked {
	var blocked []Blocked
	for _, barrier := range r.translation.findings.Barriers {
		consumer := barrier.Consumer
		blocked = append(blocked, Blocked{Node: consumer.Node, Instance: consumer.Instance, Kind: barrier.Kind})
	}
	return lists.Distinct(blocked)
}

// Located is a node of the graph, with its address.
type Located struct {
	Address string
	Node    splitter.Node
	// Action is splitter.NoOp for what does not change.
	Action splitter.Action
}

// Find returns the instances that an address matches. For a block that has none, it returns the block.
func (r *Result) Find(target addrs.Target) []Located {
	var matches []Located
	for _, instance := range r.Model().Matching(target) {
		node, isInGraph := r.translation.instanceNodes[instance]
		if !isInGraph {
			continue
		}

		matches = append(matches, Located{Address: instance.Address.String(), Node: node, Action: r.Graph.Action(node)})
	}
	if len(matches) > 0 {
		return matches
	}

	block := r.Model().Config().ResourceNode(addrs.Instance(target).Block())
	if block == nil || !target.Key.IsZero() || r.translation.configNodes == nil {
		return nil
	}
	return []Located{{Address: block.String(), Node: r.translation.configNodes[block.ID]}}
}
