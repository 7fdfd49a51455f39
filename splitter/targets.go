package splitter

import (
	"maps"
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// targets returns the shortest list that names what the selection must.
func (s *selection) targets() []addrs.Target {
	g := s.graph
	partial := s.partial()
	targets := map[addrs.Target]bool{}
	add := func(address Address) {
		target := address.Target()
		if resource := withoutKey(target); !partial[resource] {
			target = resource
		}
		targets[target] = true
	}
	for instance := range s.named {
		add(g.nodes[instance].Address)
	}
	for _, from := range s.oldAddresses() {
		add(from)
	}
	list := slices.DeleteFunc(slices.Collect(maps.Keys(targets)), func(t addrs.Target) bool {
		return !t.Key.IsZero() && targets[withoutKey(t)]
	})
	list = newCollapser(s, partial).collapse(list)
	slices.SortFunc(list, addrs.Target.Compare)
	return slices.Compact(list)
}

func withoutKey(t addrs.Target) addrs.Target {
	t.Key = addrs.Key{}
	return t
}

// enclosing returns the module targets that hold a module instance, outermost
// first: each call with all of its instances, then that one instance.
func enclosing(module addrs.ModuleInstance) []addrs.Target {
	if module.IsRoot() {
		return nil
	}
	targets := append(enclosing(module.Parent()), addrs.Target{Module: module.Parent().Child(module.Name(), addrs.Key{})})
	if !module.Key().IsZero() {
		targets = append(targets, addrs.Target{Module: module})
	}
	return targets
}

// stray reports whether planning an instance would fail, or would apply more than was selected.
func (s *selection) stray(instance Node) bool { return s.unready(instance) || s.waiting(instance) }

// unready is blocked, or else waiting on a supplier that could have gone earlier and did not have to.
func (s *selection) unready(n Node) bool {
	return s.blocked(n) || slices.ContainsFunc(s.awaits[n], func(supplier Node) bool { return !s.applied(supplier) })
}

// partial returns the resources and modules that hold a stray instance, among those that could be targets.
func (s *selection) partial() map[addrs.Target]bool {
	g := s.graph
	blocks, calls := map[Node]bool{}, map[addrs.Module]bool{}
	consider := func(address Address) {
		if block, ok := g.blocks[address.Block()]; ok {
			blocks[block] = true
		}
		if !address.Module.IsRoot() {
			calls[address.Module.Ancestor(1).Module()] = true
		}
	}
	for instance := range s.named {
		consider(g.nodes[instance].Address)
	}
	for _, from := range s.oldAddresses() {
		consider(from)
	}
	for call := range calls {
		for _, block := range s.byModule[call] {
			blocks[block] = true
		}
	}

	partial, modules := map[addrs.Target]bool{}, map[addrs.ModuleInstance]bool{}
	for block := range blocks {
		for _, instance := range g.nodes[block].instances {
			address := &g.nodes[instance].Address
			if !s.stray(instance) {
				continue
			}
			if s.has(block) {
				partial[withoutKey(address.Target())] = true
			}
			if !modules[address.Module] {
				modules[address.Module] = true
				for _, module := range enclosing(address.Module) {
					partial[module] = true
				}
			}
		}
	}
	return partial
}

// oldAddresses returns where the stage moves instances from.
func (s *selection) oldAddresses() (addresses []Address) {
	if s.number == 1 {
		for _, move := range s.moves {
			addresses = append(addresses, s.graph.nodes[move].MovedFrom)
		}
	}
	return addresses
}
