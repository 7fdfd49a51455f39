package splitter

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
)

// Terraform can apply less than it plans. A targeted plan includes every instance of
// each block that a target depends on. Its apply walks a graph of instances, and
// silently leaves out:
//
//   - the other instances of a block that is referred to by a literal key;
//   - the delete that ends a replacement under create_before_destroy;
//   - on OpenTofu and before Terraform 1.10, the dependencies of a target that is
//     unchanged or deleted, and a dependency's instances in other instances of the
//     dependent's own module.
//
// So one target implies another only along the edges that the apply is known to follow.

// chooseTargetedInstances decides which instances need a target of their own, and
// which instances the stage is sure to apply. It sets s.targeted and s.applies.
func (s *selection) chooseTargetedInstances() {
	g := s.graph
	likely, certain := s.impliedInstances()

	s.targeted = map[Node]bool{}
	var targetedBlocks []Node
	for _, instance := range s.requiredOrder {
		if !s.needsTarget(instance, likely, certain) {
			continue
		}

		s.targeted[instance] = true
		targetedBlocks = append(targetedBlocks, g.nodes[instance].block)
		s.explainTarget(instance)
	}

	s.applies = likely
	if s.scope == Minimal {
		s.dropUnneededModuleInstances(targetedBlocks)
	}

	s.completeTargetedDependencies(slices.Concat(targetedBlocks, s.blocksMovedFrom))

	for instance := range s.targeted {
		s.applies[instance] = true
	}
}

// impliedInstances returns the instances that Terraform applies because a required
// instance depends on them. The first set relies on forecast changes. The second
// does not, and is computed only if the stage has a tie that needs it.
func (s *selection) impliedInstances() (likely, certain map[Node]bool) {
	g := s.graph

	var likelyStarts, certainStarts []expansion
	for _, instance := range s.requiredOrder {
		node := &g.nodes[instance]

		if start, ok := s.appliedFrom(instance); ok {
			likelyStarts = append(likelyStarts, start)
		}

		// Of the forecast changes, only a create at a known address is certain.
		isCertain := !node.Forecast || (node.Action == Create && !g.hasUnknownKey(instance))
		if s.writesObject(instance) && isCertain && len(s.requiredByTie) > 0 {
			certainStarts = append(certainStarts, expansion{node: node.block, module: node.Address.Module})
		}
	}

	return s.appliedDependencies(likelyStarts), s.appliedDependencies(certainStarts)
}

// appliedFrom returns the part of a block whose dependencies Terraform applies if it is given
// a target for one of the block's instances. It returns false if there is none.
func (s *selection) appliedFrom(instance Node) (expansion, bool) {
	node := &s.graph.nodes[instance]
	if s.graph.nodes[node.block].appliesDependencies {
		return expansion{node: node.block, allModules: true}, true
	}

	return expansion{node: node.block, module: node.Address.Module}, s.writesObject(instance)
}

// writesObject reports whether applying an instance in this stage creates or updates an object.
func (s *selection) writesObject(instance Node) bool {
	action := s.graph.nodes[instance].Action

	return (action == Create || action == Update || action == Replace) && !s.wasApplied(instance)
}

// needsTarget reports whether a required instance must be named by a target.
func (s *selection) needsTarget(instance Node, likely, certain map[Node]bool) bool {
	node := &s.graph.nodes[instance]

	// If a supplier is wrongly left out, the next plan fails, which does no harm. If a
	// tied instance is left out, that does harm, so it must not rely on a forecast.
	_, isTied := s.requiredByTie[instance]
	needsCertainty := isTied || node.ReplaceRequested
	isImplied := likely[instance] && (certain[instance] || !needsCertainty)

	// A target would delete an old object that must be kept, so it is the last resort.
	isKept := s.leavesDeleteForLater(instance)
	if isKept && s.graph.nodes[node.block].appliesDependencies {
		isImplied = likely[instance]
	}

	// An instance with nothing to apply only has to be in the plan.
	if !isImplied && (!s.isPending(instance) || (isKept && node.Action == Delete)) {
		isImplied = s.pullsIn(node.block)
	}

	isMove := s.number == 1 && !node.MovedFrom.IsZero()

	return isMove || !isImplied
}

// explainTarget corrects the reason for an instance that got into the plan without a
// target, for example as a dependency, and turns out to need one. The review should
// name the tie or the output that the target is for.
func (s *selection) explainTarget(instance Node) {
	tie, isTied := s.requiredByTie[instance]
	if isTied && (s.pullsIn(s.graph.nodes[instance].block) || s.planned[instance].kind == inRemovedModule) {
		s.planned[instance] = tie
		return
	}

	if s.required[instance].addition == TieOutput {
		s.planned[instance] = s.required[instance]
	}
}

// completeTargetedDependencies handles the targeted blocks that are also dependencies.
//
// If any target names a block, Terraform plans only the named instances of it, even
// when another target depends on the whole block. So such a block needs a target for
// every instance whose value cannot be taken from the state.
func (s *selection) completeTargetedDependencies(targetedBlocks []Node) {
	g := s.graph

	completed := map[Node]bool{}
	for _, block := range targetedBlocks {
		if !s.pullsIn(block) || completed[block] {
			continue
		}
		completed[block] = true

		for _, instance := range g.nodes[block].instances {
			if !s.plans(instance) {
				continue
			}

			stateIsCurrent := g.isManagedBlock(block) && !s.isPending(instance) && g.nodes[instance].EveryPlan == NoOp
			if !stateIsCurrent {
				s.targeted[instance] = true
			}
		}
	}
}

// expansion is a block or value in one instance of its module, or in all of them.
type expansion struct {
	node       Node
	module     addrs.ModuleInstance
	allModules bool
}

// appliedDependencies returns the instances that Terraform applies because one of
// starts depends on them, directly or not.
func (s *selection) appliedDependencies(starts []expansion) map[Node]bool {
	applied := map[Node]bool{}
	visited := map[expansion]bool{}
	// complete holds the expansions that some reference has reached without keys.
	complete := map[expansion]bool{}

	var visit func(from expansion)
	visit = func(from expansion) {
		if visited[from] {
			return
		}
		visited[from] = true

		for _, dependency := range s.graph.nodes[from.node].dependencies {
			if s.isSettled(dependency) {
				continue
			}

			to := s.graph.expandDependency(from, dependency)
			visit(to)

			if complete[to] {
				continue
			}
			keys := s.graph.referencedKeys(edge{dependent: from.node, dependency: dependency})
			complete[to] = keys == nil

			for _, instance := range s.instancesOf(to) {
				isReferenced := keys == nil || slices.Contains(keys, s.graph.nodes[instance].Address.Key)
				if isReferenced && !s.endsWithDelete(instance) {
					applied[instance] = true
				}
			}
		}
	}

	for _, start := range starts {
		visit(start)
	}

	return applied
}

// expandDependency returns the part of a dependency that an apply reaches. A reference
// between two blocks of one module stays within the module instance. Any other
// reference reaches all the instances of the dependency's module.
func (g *Graph) expandDependency(from expansion, dependency Node) expansion {
	target := &g.nodes[dependency]

	isInSameModule := target.kind == blockNode && target.blockAddress.Module == g.nodes[from.node].blockAddress.Module
	if isInSameModule && !from.allModules {
		return expansion{node: dependency, module: from.module}
	}

	return expansion{node: dependency, allModules: true}
}

func (s *Schedule) instancesOf(e expansion) []Node {
	if e.allModules {
		return s.graph.nodes[e.node].instances
	}

	return s.instancesIn(e.node, e.module)
}

// referencedKeys returns the keys to which a reference is limited, or nil if it is a
// reference to the whole block. Terraform treats a reference to a key that does not
// exist, as in try(aws_subnet.this[0].id, null), as one to the whole block.
func (g *Graph) referencedKeys(reference edge) []addrs.Key {
	keys := g.literalKeys[reference]
	for _, key := range keys {
		if !g.mayHaveKey(reference.dependency, key) {
			return nil
		}
	}

	return keys
}

func (g *Graph) mayHaveKey(block Node, key addrs.Key) bool {
	for _, instance := range g.nodes[block].instances {
		instanceKey := g.nodes[instance].Address.Key
		if instanceKey == key || instanceKey.IsUnknown() {
			return true
		}
	}

	return false
}

// endsWithDelete reports whether the part of an instance's change that the stage needs
// ends by removing an object. An apply does not do that for a mere dependency.
func (s *selection) endsWithDelete(instance Node) bool {
	node := &s.graph.nodes[instance]
	if node.Action == Delete || node.Action == Forget {
		return true
	}

	return node.CreatesFirst && s.mustFinish[instance] && !s.leavesDeleteForLater(instance)
}

// dropUnneededModuleInstances removes from a stage the new module instances that
// nothing in it needs.
//
// Suppose the stage needs module.site["a"].x.user, which depends on x.used in the same
// module. That pulls in x.used for every site. But if x.used is targeted too, Terraform
// plans it only where the targets name it, so a new module.site["b"] can be left out.
func (s *selection) dropUnneededModuleInstances(targetedBlocks []Node) {
	g := s.graph
	blocks := s.blocksUsedOnlyWithinModuleInstance(targetedBlocks)

	needed := map[addrs.ModuleInstance]bool{}
	for _, instance := range s.requiredOrder {
		needed[g.nodes[instance].Address.Module] = true
	}
	for block := range blocks {
		for _, instance := range g.nodes[block].instances {
			isNew := g.nodes[instance].Action == Create && !s.wasApplied(instance)
			if !isNew || len(s.requiredTies[instance]) > 0 {
				needed[g.nodes[instance].Address.Module] = true
			}
		}
	}

	isUnneeded := func(n Node) bool {
		node := &g.nodes[n]
		return node.kind == instanceNode && blocks[node.block] && !needed[node.Address.Module]
	}

	for _, n := range s.plannedOrder {
		if isUnneeded(n) {
			delete(s.planned, n)
			delete(s.applies, n)
		}
	}
	s.plannedOrder = slices.DeleteFunc(s.plannedOrder, isUnneeded)
	s.changes = slices.DeleteFunc(s.changes, isUnneeded)
}

// blocksUsedOnlyWithinModuleInstance returns those of the targeted blocks that the stage
// can plan in some instances of their module and not in others. Only other such blocks
// of the same module may depend on them, because Terraform evaluates a value, a count
// or a for_each in every instance of its module.
func (s *selection) blocksUsedOnlyWithinModuleInstance(targetedBlocks []Node) map[Node]bool {
	blocks := map[Node]bool{}
	for _, block := range targetedBlocks {
		blocks[block] = true
	}

	// If a block is needed in every module instance, then so are its dependencies.
	var exclude func(block Node)
	exclude = func(block Node) {
		if !blocks[block] {
			return
		}
		delete(blocks, block)

		for _, dependency := range s.graph.nodes[block].dependencies {
			exclude(dependency)
		}
	}

	for block := range blocks {
		if s.isNeededInAllModuleInstances(block, blocks) {
			exclude(block)
		}
	}

	return blocks
}

func (s *selection) isNeededInAllModuleInstances(block Node, candidates map[Node]bool) bool {
	g := s.graph
	node := &g.nodes[block]

	if node.blockAddress.Module.IsRoot() || node.providesKeys || slices.Contains(s.blocksMovedFrom, block) {
		return true
	}

	for _, dependent := range node.dependents {
		isLocal := candidates[dependent] && g.nodes[dependent].blockAddress.Module == node.blockAddress.Module
		if s.plans(dependent) && !isLocal {
			return true
		}
	}

	return slices.ContainsFunc(node.instances, g.isInUnknownModule)
}
