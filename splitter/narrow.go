package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// leaveNewModules takes the new module instances that nothing needs out of a minimal stage.
// A dependency brings a block in every instance of its module, but the engine
// plans a block that targets name only where they name it.
func (s *selection) leaveNewModules(named []Node) {
	if s.scope != Minimal {
		return
	}
	g := s.graph
	blocks := s.readOnlyBeside(named)
	needed := map[addrs.ModuleInstance]bool{}
	for _, root := range s.roots {
		needed[g.nodes[root].Address.Module] = true
	}
	for block := range blocks {
		for _, n := range g.nodes[block].instances {
			if g.nodes[n].Action != Create || s.applied(n) || len(s.tiesOf[n]) > 0 {
				needed[g.nodes[n].Address.Module] = true
			}
		}
	}
	isLeft := func(n Node) bool {
		return g.nodes[n].kind == instanceNode && blocks[g.nodes[n].block] && !needed[g.nodes[n].Address.Module]
	}
	for _, n := range s.order {
		if isLeft(n) {
			delete(s.planned, n)
			delete(s.sure, n)
		}
	}
	s.order, s.changes = slices.DeleteFunc(s.order, isLeft), slices.DeleteFunc(s.changes, isLeft)
}

// readOnlyBeside returns those of the named blocks that only others of them read, each in its own
// module instance. A value, a count or a for_each is evaluated in every instance of its module.
func (s *selection) readOnlyBeside(named []Node) map[Node]bool {
	g := s.graph
	blocks := map[Node]bool{}
	for _, block := range named {
		blocks[block] = true
	}
	var exclude func(block Node)
	exclude = func(block Node) {
		if blocks[block] {
			delete(blocks, block)
			for _, dependency := range g.nodes[block].dependencies {
				exclude(dependency)
			}
		}
	}
	for block := range blocks {
		node := &g.nodes[block]
		isElsewhere := func(dependent Node) bool {
			return s.has(dependent) && (!blocks[dependent] || g.nodes[dependent].address.Module != node.address.Module)
		}
		inUnknownModule := func(n Node) bool { return !g.nodes[n].Address.Module.IsKnown() }
		if node.address.Module == (addrs.Module{}) || node.givesKeys || slices.Contains(s.origins, block) ||
			slices.ContainsFunc(node.dependents, isElsewhere) || slices.ContainsFunc(node.instances, inUnknownModule) {
			exclude(block)
		}
	}
	return blocks
}
