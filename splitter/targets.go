package splitter

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
)

// chooseTargets returns the shortest sorted list of targets that selects the stage's
// targeted instances, and no change that the stage must leave out. It targets a whole
// resource instead of its instances, and a whole module instead of its resources,
// wherever it can.
func (s *selection) chooseTargets() []addrs.Target {
	addresses := s.targetedAddresses()
	tooWide := s.tooWideTargets(addresses)

	chosen := map[addrs.Target]bool{}
	for _, address := range addresses {
		resource := wholeResource(address.Target())
		if tooWide[resource] {
			chosen[address.Target()] = true
		} else {
			chosen[resource] = true
		}
	}

	var targets []addrs.Target
	for target := range chosen {
		isCovered := !target.Key.IsZero() && chosen[wholeResource(target)]
		if !isCovered {
			targets = append(targets, target)
		}
	}

	targets = newModuleMerger(s, tooWide).merge(targets)
	slices.SortFunc(targets, addrs.Target.Compare)

	return slices.Compact(targets)
}

// targetedAddresses returns the addresses that the targets must select, in no
// particular order. In the first stage they include the old address of each move.
func (s *selection) targetedAddresses() []Address {
	addresses := make([]Address, 0, len(s.targeted))
	for instance := range s.targeted {
		addresses = append(addresses, s.graph.nodes[instance].Address)
	}

	if s.number == 1 {
		for _, moved := range s.moves {
			addresses = append(addresses, s.graph.nodes[moved].MovedFrom)
		}
	}

	return addresses
}

// wholeResource returns the target for all the instances of a target's resource.
func wholeResource(target addrs.Target) addrs.Target {
	target.Key = addrs.Key{}
	return target
}

// enclosingModules returns the module targets that select a module instance, the
// widest first. For module.a[0].module.b they are module.a, module.a[0] and
// module.a[0].module.b.
func enclosingModules(module addrs.ModuleInstance) []addrs.Target {
	if module.IsRoot() {
		return nil
	}

	wholeCall := module.Parent().Child(module.Name(), addrs.Key{})
	targets := append(enclosingModules(module.Parent()), addrs.Target{Module: wholeCall})
	if !module.Key().IsZero() {
		targets = append(targets, addrs.Target{Module: module})
	}

	return targets
}

// mustLeaveOut reports whether planning an instance would fail, or would apply a
// change that is not part of the stage.
func (s *selection) mustLeaveOut(instance Node) bool {
	return s.cannotPlan(instance) || s.isLeftForLater(instance)
}

// cannotPlan reports whether planning a node would fail. Besides a blocked node, that
// is one whose supplier could have been applied by now, and was postponed.
func (s *selection) cannotPlan(n Node) bool {
	if s.isBlocked(n) {
		return true
	}

	for _, supplier := range s.suppliersByConsumer[n] {
		if !s.wasApplied(supplier) {
			return true
		}
	}

	return false
}

// mayShareTarget reports whether the wider target that an address with an unknown key needs may
// select another instance too.
func mayShareTarget(unknown, other Address) bool {
	if unknown.Module.IsKnown() {
		return wholeResource(unknown.Target()).Contains(other)
	}

	return unknown.Module.Ancestor(1).Module().Contains(other.Module.Module())
}

// tooWideTargets returns the resources and modules that contain an instance that the
// stage must leave out. It looks only at those that could be targets for addresses.
func (s *selection) tooWideTargets(addresses []Address) map[addrs.Target]bool {
	g := s.graph

	tooWide := g.targetsBeyondNarrowing(addresses)
	markedModules := map[addrs.ModuleInstance]bool{}

	// An unknown key can be selected only by a wider target, whatever else that selects.
	needWiderTarget := lists.Filter(addresses, Address.HasUnknownKey)

	for block := range s.blocksNear(addresses) {
		for _, instance := range g.nodes[block].instances {
			address := &g.nodes[instance].Address
			isSelectedAlong := func(unknown Address) bool { return mayShareTarget(unknown, *address) }

			keepsOldObject := s.isKept[instance] && !s.targeted[instance] &&
				!slices.ContainsFunc(needWiderTarget, isSelectedAlong)
			if !s.mustLeaveOut(instance) && !keepsOldObject {
				continue
			}

			if s.plans(block) {
				tooWide[wholeResource(address.Target())] = true
			}

			if markedModules[address.Module] {
				continue
			}
			markedModules[address.Module] = true

			for _, module := range enclosingModules(address.Module) {
				tooWide[module] = true
			}
		}
	}

	return tooWide
}

// blocksNear returns the blocks that a wider target for one of the addresses could
// select: the address's own block, and every block under the same top-level module.
func (s *selection) blocksNear(addresses []Address) map[Node]bool {
	blocks := map[Node]bool{}
	topLevelModules := map[addrs.Module]bool{}

	for _, address := range addresses {
		if block, ok := s.graph.blocks[address.Block()]; ok {
			blocks[block] = true
		}
		if !address.Module.IsRoot() {
			topLevelModules[address.Module.Ancestor(1).Module()] = true
		}
	}

	for module := range topLevelModules {
		for _, block := range s.blocksByModule[module] {
			blocks[block] = true
		}
	}

	return blocks
}

// moduleMerger replaces targets with a module target that selects the same changes.
type moduleMerger struct {
	*selection
	tooWide map[addrs.Target]bool

	// outputsAreFragile is set if one more block in the plan could make Terraform
	// evaluate a root output for which the stage is not complete.
	outputsAreFragile bool

	// These cache the results of canTarget, summarize and pullsInTooMuch.
	canTargetCache      map[addrs.Target]bool
	summaries           map[addrs.Module]moduleSummary
	pullsInTooMuchCache map[Node]bool
}

// moduleSummary holds what is true of a module in all of its instances.
type moduleSummary struct {
	// plannable is set if targeting all the module's blocks causes no error, and pulls
	// in no other change.
	plannable bool
	// hasDependency is set if one of the module's blocks is a dependency, and so is
	// needed in every instance of the module.
	hasDependency bool
	instances     map[addrs.ModuleInstance]bool
}

func newModuleMerger(stage *selection, tooWide map[addrs.Target]bool) *moduleMerger {
	g := stage.graph

	hasPartialBlock := slices.ContainsFunc(stage.plannedOrder, func(n Node) bool {
		return slices.ContainsFunc(g.nodes[n].instances, stage.mustLeaveOut)
	})
	outputsAreFragile := slices.ContainsFunc(g.outputs, func(output Output) bool {
		return len(output.Checks) > 0 || (output.Indexes && hasPartialBlock)
	})

	return &moduleMerger{
		selection:           stage,
		tooWide:             tooWide,
		outputsAreFragile:   outputsAreFragile,
		canTargetCache:      map[addrs.Target]bool{},
		summaries:           map[addrs.Module]moduleSummary{},
		pullsInTooMuchCache: map[Node]bool{},
	}
}

// merge replaces each target with the widest module that can take its place. The
// result can have duplicates.
func (m *moduleMerger) merge(targets []addrs.Target) []addrs.Target {
	targetsInModule := map[addrs.Target]int{}
	for _, target := range targets {
		for _, module := range enclosingModules(target.Module) {
			targetsInModule[module]++
		}
	}

	merged := make([]addrs.Target, len(targets))
	for i, target := range targets {
		merged[i] = m.widestReplacement(target, targetsInModule)
	}

	return merged
}

func (m *moduleMerger) widestReplacement(target addrs.Target, targetsInModule map[addrs.Target]int) addrs.Target {
	modules := enclosingModules(target.Module)
	for i, module := range modules {
		if !module.Module.IsKnown() {
			continue
		}

		// The only target in a module stays as it is, because it tells the reader more.
		// The exception is a target that cannot be written, because of an unknown key.
		nextKeyIsUnknown := i+1 < len(modules) && !modules[i+1].Module.IsKnown()
		if targetsInModule[module] < 2 && !nextKeyIsUnknown {
			continue
		}

		canTarget, ok := m.canTargetCache[module]
		if !ok {
			canTarget = m.canTarget(module)
			m.canTargetCache[module] = canTarget
		}
		if canTarget {
			return module
		}
	}

	return target
}

// canTarget reports whether a module target selects only what the stage may apply.
func (m *moduleMerger) canTarget(target addrs.Target) bool {
	if m.tooWide[target] {
		return false
	}

	module := target.Module.Module()
	summary, ok := m.summaries[module]
	if !ok {
		summary = m.summarize(module)
		m.summaries[module] = summary
	}

	if !summary.plannable {
		return false
	}
	if !summary.hasDependency {
		return true
	}

	// Terraform plans a targeted block only where targets name it, so a target for some
	// instances of the module would hide a dependency in the others.
	for instance := range summary.instances {
		if !target.Contains(Address{Module: instance}) {
			return false
		}
	}

	return true
}

func (m *moduleMerger) summarize(module addrs.Module) moduleSummary {
	g := m.graph

	summary := moduleSummary{plannable: true, instances: map[addrs.ModuleInstance]bool{}}
	dependencies := map[Node]bool{}

	for _, block := range m.blocksByModule[module] {
		if !m.canTargetBlock(block) {
			return moduleSummary{plannable: false}
		}

		// Nor may the module pull in a block outside itself that is only targeted so far.
		// The module's target would then imply another target of the stage.
		walk(block, g.dependenciesOf, dependencies, func(n Node) bool {
			isTargetedBlock := g.nodes[n].kind == blockNode && m.plans(n) && !m.pullsIn(n)
			if isTargetedBlock && !module.Contains(g.nodes[n].blockAddress.Module) {
				summary.plannable = false
			}
			return !m.pullsIn(n)
		})

		for _, instance := range g.nodes[block].instances {
			summary.instances[g.nodes[instance].Address.Module.Ancestor(module.Depth())] = true
		}
	}

	summary.hasDependency = slices.ContainsFunc(m.blocksByModule[module], func(block Node) bool {
		return m.pullsIn(block) || dependencies[block]
	})

	return summary
}

// canTargetBlock reports whether a block can be in the stage's plan without an error,
// and without pulling in other changes.
func (m *moduleMerger) canTargetBlock(block Node) bool {
	if m.cannotPlan(block) {
		return false
	}
	if !m.plans(block) && m.outputsAreFragile {
		return false
	}

	return !slices.ContainsFunc(m.graph.nodes[block].dependencies, m.pullsInTooMuch)
}

// pullsInTooMuch reports whether a dependency on a node would plan something that the
// stage must leave out.
func (m *moduleMerger) pullsInTooMuch(n Node) bool {
	if m.pullsIn(n) {
		return false
	}

	if cached, ok := m.pullsInTooMuchCache[n]; ok {
		return cached
	}
	m.pullsInTooMuchCache[n] = false // This ends the recursion if there is a cycle.

	node := &m.graph.nodes[n]
	tooMuch := m.cannotPlan(n) ||
		slices.ContainsFunc(node.instances, m.mustLeaveOut) ||
		slices.ContainsFunc(node.dependencies, m.pullsInTooMuch)
	m.pullsInTooMuchCache[n] = tooMuch

	return tooMuch
}
