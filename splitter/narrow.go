package splitter

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
)

// narrowing is the part of a graph that the user's own targets select.
type narrowing struct {
	targets []addrs.Target
	// selected holds the instances, blocks and values that a plan with those targets includes.
	selected map[Node]bool
	// wholeBlocks holds the blocks that are selected only as dependencies, and so with every instance.
	wholeBlocks map[addrs.Block]bool
}

// Narrow drops every change that a plan with these targets leaves out, and the barriers and ties that concern such
// changes. No stage of the graph then selects more than the targets do. The caller gives the last stage the targets.
//
// It returns the barriers whose consumer is selected, and whose supplier is not. No stage can remove those.
func (g *Graph) Narrow(targets []addrs.Target) (unmet []Reason) {
	g.narrowing = g.selectWith(targets)
	isSelected := g.Includes

	for i := range g.nodes {
		if node := &g.nodes[i]; node.kind == instanceNode && !isSelected(Node(i)) {
			node.Instance = Instance{Address: node.Address}
		}
	}

	var barriers []Barrier
	for _, barrier := range g.barriers {
		switch {
		case !isSelected(barrier.Consumer):
		case isSelected(barrier.Supplier):
			barriers = append(barriers, barrier)
		default:
			unmet = append(unmet, g.reasonFor(barrier))
		}
	}
	g.barriers = barriers

	var ties []Tie
	for _, tie := range g.ties {
		tie.Sources = lists.Filter(tie.Sources, isSelected)
		tie.Dependents = lists.Filter(tie.Dependents, isSelected)
		tie.alternatives = lists.Filter(tie.alternatives, isSelected)

		if len(tie.Sources) > 0 && len(tie.Dependents) > 0 {
			ties = append(ties, tie)
		}
	}
	g.ties = ties

	providers := g.providers
	g.providers = nil
	for _, p := range providers {
		if isSelected(p.node) {
			g.AddProvider(p.node, lists.Filter(p.configuredBy, isSelected))
		}
	}

	g.outputs = lists.Filter(g.outputs, g.needsOnlySelected)

	return unmet
}

// Includes reports whether the run includes a node. It includes all of them unless Narrow has been called.
func (g *Graph) Includes(n Node) bool {
	return g.narrowing == nil || g.narrowing.selected[n]
}

// Selects reports whether a target selects an instance in the graph.
func (g *Graph) Selects(target addrs.Target) bool {
	for i := range g.nodes {
		if g.nodes[i].kind == instanceNode && g.isSelectedBy(target, Node(i)) {
			return true
		}
	}

	return false
}

func (g *Graph) isSelectedBy(target addrs.Target, instance Node) bool {
	address, movedFrom := g.nodes[instance].Address, g.nodes[instance].MovedFrom
	if !movedFrom.IsZero() && target.Contains(movedFrom) {
		return true
	}

	return target.Contains(address) || g.hasUnknownKey(instance) && target.Matches(address)
}

// selectWith follows Terraform. A plan includes the targets and all that they depend on. Of a block that a target
// names, it includes only the instances that targets select, even if the block is a dependency too.
func (g *Graph) selectWith(targets []addrs.Target) *narrowing {
	result := &narrowing{targets: targets, selected: map[Node]bool{}, wholeBlocks: map[addrs.Block]bool{}}

	isNamed := func(block Node) bool {
		return slices.ContainsFunc(targets, func(t addrs.Target) bool { return t.Touches(g.nodes[block].blockAddress) })
	}

	walked := map[Node]bool{}
	selectDependency := func(n Node) bool {
		result.selected[n] = true

		if g.nodes[n].kind == blockNode && !isNamed(n) {
			result.wholeBlocks[g.nodes[n].blockAddress] = true
			for _, instance := range g.nodes[n].instances {
				result.selected[instance] = true
			}
		}

		return true
	}

	for i := range g.nodes {
		block := Node(i)
		if g.nodes[block].kind != blockNode || !isNamed(block) {
			continue
		}

		result.selected[block] = true
		walk(block, g.dependenciesOf, walked, selectDependency)

		for _, instance := range g.nodes[block].instances {
			if slices.ContainsFunc(targets, func(t addrs.Target) bool { return g.isSelectedBy(t, instance) }) {
				result.selected[instance] = true
			}
		}
	}

	return result
}

// needsOnlySelected reports whether a stage can be completed for an output without going beyond the targets.
func (g *Graph) needsOnlySelected(output Output) bool {
	isLeftOut := func(n Node) bool { return !g.narrowing.selected[n] }

	for _, block := range g.nearestBlocks(append([]Node{output.Node}, output.Checks...), map[Node]bool{}) {
		if isLeftOut(block) || slices.ContainsFunc(g.nodes[block].instances, isLeftOut) {
			return false
		}
	}

	return true
}

// targetsBeyondNarrowing returns the resources and modules around these addresses that select more than the user's
// targets do. It goes by the addresses alone, because a targeted plan does not show what it leaves out.
func (g *Graph) targetsBeyondNarrowing(addresses []Address) map[addrs.Target]bool {
	beyond := map[addrs.Target]bool{}
	if g.narrowing == nil {
		return beyond
	}

	for _, address := range addresses {
		wider := enclosingModules(address.Module)
		if !g.narrowing.wholeBlocks[address.Block()] {
			wider = append(wider, wholeResource(address.Target()))
		}

		for _, target := range wider {
			isWithin := func(given addrs.Target) bool { return given.Contains(Address(target)) }
			if !slices.ContainsFunc(g.narrowing.targets, isWithin) {
				beyond[target] = true
			}
		}
	}

	return beyond
}
