package eval

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// planIndex holds what Terraform has already answered, arranged for lookup. It
// does not change after New returns.
type planIndex struct {
	// instances lists, by block and in address order, the instances that appear in
	// a plan or in the state.
	instances map[addrs.Block][]*Instance

	// orphans are the managed blocks among those that the configuration does not have.
	orphans []addrs.Block

	// moduleKeys lists the keys that the plan shows for each module call. A call is
	// identified by its address without a key.
	moduleKeys map[addrs.ModuleInstance][]addrs.Key

	// storedModules holds the module instances that have an object in the state, in them or below them.
	storedModules map[addrs.ModuleInstance]bool

	// planned and failed are indexed by node ID. A node that Terraform skipped is
	// neither.
	planned []bool
	failed  []bool

	// previewIfConfigured and previewReads index Confirmed.IfConfigured and
	// Confirmed.Read.
	previewIfConfigured map[addrs.Instance]*planjson.Change
	previewReads        map[addrs.Instance]*planjson.Object
}

// indexPlan records the instances that appear in the plan or in its state.
func (f *Forecast) indexPlan() {
	f.instances = make(map[addrs.Instance]*Instance, len(f.run.Changes))
	f.plan.instances = map[addrs.Block][]*Instance{}
	f.plan.moduleKeys = map[addrs.ModuleInstance][]addrs.Key{}

	seenModules := map[addrs.ModuleInstance]bool{}
	for n := range f.run.Changes {
		change := &f.run.Changes[n]

		instance := f.recordInstance(change.Address)
		if change.Deposed {
			instance.HasDeposedObject = true
			continue
		}

		instance.Change = change
		if removesFromState(change) {
			continue
		}

		for module := change.Address.Module; !module.IsRoot() && !seenModules[module]; module = module.Parent() {
			seenModules[module] = true

			call := module.Parent().Child(module.Name(), addrs.Key{})
			f.plan.moduleKeys[call] = append(f.plan.moduleKeys[call], module.Key())
		}
	}

	stored := map[addrs.ModuleInstance]bool{{}: len(f.run.Prior) > 0}
	f.plan.storedModules = stored
	for n := range f.run.Prior {
		object := &f.run.Prior[n]
		f.recordInstance(object.Address).Prior = object

		for module := object.Address.Module; !stored[module]; module = module.Parent() {
			stored[module] = true
		}
	}

	// A plan's log lists instances in the order in which Terraform reached them.
	for _, instances := range f.plan.instances {
		slices.SortFunc(instances, compareInstances)
	}
	slices.SortFunc(f.plan.orphans, func(a, b addrs.Block) int {
		return compareInstances(f.plan.instances[a][0], f.plan.instances[b][0])
	})
}

// recordInstance returns the instance at an address that a plan or the state
// mentions, and adds it to the index if it is new.
func (f *Forecast) recordInstance(address addrs.Instance) *Instance {
	if instance := f.instances[address]; instance != nil {
		return instance
	}

	block := address.Block()
	instance := &Instance{Address: address, Node: f.config.ResourceNode(block), forecast: f}

	isFirstOfBlock := f.plan.instances[block] == nil
	if isFirstOfBlock && instance.Node == nil && address.Resource.Mode == addrs.Managed {
		f.plan.orphans = append(f.plan.orphans, block)
	}

	f.instances[address] = instance
	f.plan.instances[block] = append(f.plan.instances[block], instance)

	return instance
}

// findPlannedNodes infers which nodes Terraform planned successfully. A plan does
// not say so: it silently skips everything downstream of an error.
func (f *Forecast) findPlannedNodes() {
	nodes := f.config.Nodes
	f.plan.planned = make([]bool, len(nodes))
	f.plan.failed = make([]bool, len(nodes))

	if f.evidence.Run == nil {
		return
	}

	planned, failed := f.plan.planned, f.plan.failed

	// Terraform reached each block that the plan mentions, and so it also got
	// through everything upstream of that block.
	var mentioned []*config.Node
	for _, node := range nodes {
		if node.Kind != config.Resource {
			continue
		}
		if slices.ContainsFunc(f.plan.instances[node.Address()], (*Instance).provesBlockWasReached) {
			mentioned = append(mentioned, node)
		}
	}
	config.WalkDependencies(mentioned, func(node *config.Node) bool {
		planned[node.ID] = true
		return true
	})

	// If an error could be about several nodes, it is not about those that are
	// known to have been reached.
	for _, diagnostic := range f.run.Errors() {
		candidates := f.NodesForDiagnostic(diagnostic)
		for _, node := range candidates {
			if len(candidates) == 1 || !planned[node.ID] {
				failed[node.ID] = true
			}
		}
	}

	for _, address := range f.evidence.Discarded {
		if node := f.config.ResourceNode(address.Block()); node != nil {
			failed[node.ID] = true
		}
	}

	// Nodes are in dependency order, so one pass carries a failure downstream.
	for _, node := range nodes {
		planned[node.ID] = !failed[node.ID] && (planned[node.ID] || f.Reached(node))
	}
}

// provesBlockWasReached reports whether the way in which the plan mentions the
// instance proves that Terraform got as far as its block.
func (i *Instance) provesBlockWasReached() bool {
	if i.Change != nil {
		return !removesFromState(i.Change)
	}

	// A log names only the instances that were refreshed. The state in a plan's
	// JSON also holds those that were skipped.
	return i.Prior != nil && !i.forecast.run.HasValues
}

// indexPreview records what the preview plan said about the blocks that the first
// plan skipped.
func (f *Forecast) indexPreview() {
	preview := f.evidence.Preview

	f.plan.previewIfConfigured = map[addrs.Instance]*planjson.Change{}
	for n := range preview.IfConfigured {
		change := &preview.IfConfigured[n]
		if !change.Deposed && !removesFromState(change) {
			f.plan.previewIfConfigured[change.Address] = change
		}
	}

	f.plan.previewReads = map[addrs.Instance]*planjson.Object{}
	for n := range preview.Read {
		object := &preview.Read[n]
		f.plan.previewReads[object.Address] = object
	}

	unsorted := map[addrs.Block]bool{}
	for n := range preview.Changes {
		change := &preview.Changes[n]

		block := change.Address.Block()
		if node := f.config.ResourceNode(block); node != nil && f.Planned(node) {
			continue
		}

		instance := f.recordInstance(change.Address)
		if change.Deposed {
			instance.HasDeposedObject = true
		} else if instance.Change == nil {
			instance.PreviewChange = change
		}

		unsorted[block] = true
	}

	for block := range unsorted {
		slices.SortFunc(f.plan.instances[block], compareInstances)
	}
}

// NodesForDiagnostic returns the nodes that a diagnostic may be about. There can be several:
// a diagnostic that has only a position in a module's source may be about any
// call of that module.
func (f *Forecast) NodesForDiagnostic(diagnostic planjson.Diagnostic) []*config.Node {
	var node *config.Node
	if !diagnostic.Address.IsZero() {
		node = f.config.ResourceNode(diagnostic.Address.Block())
	} else if provider := diagnostic.Provider; provider.Type != "" {
		node = f.config.Provider(provider.Module, provider.Type, provider.Alias)
	}

	if node != nil {
		return []*config.Node{node}
	}

	return f.config.NodesAt(diagnostic.Range.File, diagnostic.Range.Line)
}

// Planned reports whether Terraform planned a node without an error.
func (f *Forecast) Planned(node *config.Node) bool {
	return f.plan.planned[node.ID]
}

// Reached reports whether Terraform got as far as a node, which means that it
// planned all of the node's dependencies. The node itself may have failed.
func (f *Forecast) Reached(node *config.Node) bool {
	if f.evidence.Run == nil {
		return false
	}

	for _, dependency := range node.Dependencies {
		if !f.Planned(dependency) {
			return false
		}
	}

	return true
}

// plannedWithValues reports whether the plan lists every instance of a resource
// block together with its values, which leaves nothing to forecast. A plan never
// lists ephemeral resources.
func (f *Forecast) plannedWithValues(node *config.Node) bool {
	return f.Planned(node) && f.run.HasValues && node.Resource.Mode != addrs.Ephemeral && !f.isTargetedByModuleKey(node)
}

// isTargetedByModuleKey reports whether a target with a module's key names a managed
// resource that has no count or for_each.
//
// With -target=module.app["a"], Terraform lists no resource of module.app["b"], but
// still evaluates each count and for_each there. To those, such a resource is unknown
// until it exists. One that has count or for_each is merely empty.
func (f *Forecast) isTargetedByModuleKey(node *config.Node) bool {
	if len(f.evidence.Targets) == 0 || !node.IsManaged() {
		return false
	}
	if argument, _ := node.Repetition(); argument != "" {
		return false
	}

	return slices.ContainsFunc(f.evidence.Targets, func(target addrs.Target) bool {
		return target.Module != target.Module.Module().Unkeyed() && target.Touches(node.Address())
	})
}

// isLeftOutByTargets reports whether the instance is missing from the plan only because
// the targets name other instances of its module.
func (i *Instance) isLeftOutByTargets() bool {
	if i.Node == nil || !i.Address.Module.IsKnown() || !i.forecast.isTargetedByModuleKey(i.Node) {
		return false
	}

	return !slices.ContainsFunc(i.forecast.evidence.Targets, func(target addrs.Target) bool {
		return target.Contains(i.Address)
	})
}

// removesFromState reports whether a change, which may be nil, takes its instance
// out of the state.
func removesFromState(change *planjson.Change) bool {
	return change != nil && (change.Action == splitter.Delete || change.Action == splitter.Forget)
}
