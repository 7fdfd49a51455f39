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

// collapser replaces targets by a module that selects the same changes.
type collapser struct {
	*selection
	partial map[addrs.Target]bool
	// fragile is set when one more block in the plan could make the engine
	// evaluate an output that the stage is not complete for.
	fragile bool
	clean   map[Node]bool
	modules map[addrs.Module]*moduleFacts
}

// moduleFacts is what holds for a module in all of its instances.
type moduleFacts struct {
	// plannable: naming its blocks fails nothing and pulls in no other change.
	plannable bool
	// shared: one of its blocks is a dependency, and so is needed in all instances.
	shared    bool
	instances map[addrs.ModuleInstance]bool
}

func newCollapser(s *selection, partial map[addrs.Target]bool) *collapser {
	split := slices.ContainsFunc(s.order, func(n Node) bool { return slices.ContainsFunc(s.graph.nodes[n].instances, s.stray) })
	fragile := slices.ContainsFunc(s.graph.outputs, func(o Output) bool { return len(o.Checks) > 0 || o.Indexes && split })
	return &collapser{s, partial, fragile, map[Node]bool{}, map[addrs.Module]*moduleFacts{}}
}

func (c *collapser) collapse(targets []addrs.Target) []addrs.Target {
	count := map[addrs.Target]int{}
	for _, target := range targets {
		for _, module := range enclosing(target.Module) {
			count[module]++
		}
	}
	fits := map[addrs.Target]bool{}
	for i, target := range targets {
		modules := enclosing(target.Module)
		for j, module := range modules {
			// A lone target stays as it is, which says more, unless it cannot be written.
			unnamed := j+1 < len(modules) && module.Module.IsKnown() && !modules[j+1].Module.IsKnown()
			if !unnamed && (count[module] < 2 || !module.Module.IsKnown()) {
				continue
			}
			if _, ok := fits[module]; !ok {
				fits[module] = c.fits(module)
			}
			if fits[module] {
				targets[i] = module
				break
			}
		}
	}
	return targets
}

func (c *collapser) fits(target addrs.Target) bool {
	if c.partial[target] {
		return false
	}
	facts := c.facts(target.Module.Module())
	if !facts.plannable {
		return false
	}
	if facts.shared {
		for instance := range facts.instances {
			if !target.Contains(Address{Module: instance}) {
				return false
			}
		}
	}
	return true
}

func (c *collapser) facts(module addrs.Module) *moduleFacts {
	if facts, ok := c.modules[module]; ok {
		return facts
	}
	g := c.graph
	facts := &moduleFacts{plannable: true, instances: map[addrs.ModuleInstance]bool{}}
	c.modules[module] = facts
	below := map[Node]bool{}
	for _, block := range c.byModule[module] {
		if c.unready(block) || !c.has(block) && c.fragile || slices.ContainsFunc(g.nodes[block].dependencies, c.dirty) {
			facts.plannable = false
			return facts
		}
		walk(block, g.dependenciesOf, below, func(n Node) bool {
			// Nor may it come to imply a target outside itself.
			if g.nodes[n].kind == blockNode && c.has(n) && !c.pulls(n) && !module.Contains(g.nodes[n].address.Module) {
				facts.plannable = false
			}
			return !c.pulls(n)
		})
		for _, instance := range g.nodes[block].instances {
			facts.instances[g.nodes[instance].Address.Module.Ancestor(module.Depth())] = true
		}
	}
	facts.shared = slices.ContainsFunc(c.byModule[module], func(block Node) bool { return c.pulls(block) || below[block] })
	return facts
}

// dirty reports whether depending on n would plan a stray instance.
func (c *collapser) dirty(n Node) bool {
	if c.pulls(n) {
		return false
	}
	clean, ok := c.clean[n]
	if !ok {
		c.clean[n] = true
		node := &c.graph.nodes[n]
		clean = !c.unready(n) && !slices.ContainsFunc(node.instances, c.stray) && !slices.ContainsFunc(node.dependencies, c.dirty)
		c.clean[n] = clean
	}
	return !clean
}
