package barrier

import (
	"slices"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

func (g *graph) instanceNodes(instances []*eval.Instance) []splitter.Node {
	nodes := make([]splitter.Node, len(instances))
	for i, instance := range instances {
		nodes[i] = g.instances[instance]
	}
	return nodes
}

// addBarriers takes, where any one supplier will do, one that goes early anyway.
func (g *graph) addBarriers() {
	early := map[*eval.Instance]bool{}
	for _, b := range g.barriers {
		for _, supplier := range b.suppliers {
			early[supplier] = early[supplier] || !b.anyOne || len(b.suppliers) == 1
		}
	}
	for _, b := range g.barriers {
		if b.anyOne {
			i := max(0, slices.IndexFunc(b.suppliers, func(s *eval.Instance) bool { return early[s] }))
			b.suppliers, early[b.suppliers[i]] = b.suppliers[i:i+1], true
		}
		blocked := g.instances[b.consumer.instance]
		if b.consumer.instance == nil {
			blocked = g.nodes[b.consumer.node.ID]
		}
		for _, supplier := range g.instanceNodes(b.suppliers) {
			g.AddBarrier(splitter.Barrier{Supplier: supplier, Consumer: blocked, Reason: b.reason, NeedsValue: b.needsValue})
		}
	}
}

// addTies gives a block that must follow, and has no instance, an unchanged one to be named by.
func (g *graph) addTies() {
	standIns := map[*config.Node][]splitter.Node{}
	for _, t := range g.ties {
		if t.block != nil && len(t.followers) == 0 && standIns[t.block] == nil {
			standIns[t.block] = []splitter.Node{g.AddInstance(g.nodes[t.block.ID], splitter.Instance{Address: blockAddress(t.block.Address())})}
		}
		g.AddTie(splitter.Tie{Kind: t.kind, Sources: g.instanceNodes(t.sources), Followers: append(g.instanceNodes(t.followers), standIns[t.block]...)})
	}
}

func (g *graph) addOutputs() {
	for _, o := range g.outputs {
		if o.indexes {
			g.AddOutput(splitter.Output{Node: g.nodes[o.node.ID], Indexes: true})
		}
		if len(o.checks) == 0 {
			continue
		}
		// What the value refers to decides whether the apply evaluates the output.
		output := splitter.Output{Node: g.AddValue(o.node.String(), location(o.node.Range))}
		for _, dependency := range o.node.Module.References(o.node.Attribute("value"), o.node.Attribute("depends_on")) {
			g.AddDependency(output.Node, g.nodes[dependency.ID])
		}
		for _, checked := range o.checks {
			output.Checks = append(output.Checks, g.nodes[checked.ID])
		}
		g.AddOutput(output)
	}
}
