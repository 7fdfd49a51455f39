package barrier

import (
	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// addNodes copies the configuration's graph, and hangs the instances on it.
func (b *builder) addNodes() {
	b.nodes = make([]splitter.Node, len(b.Config.Nodes))
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Resource {
			b.nodes[node.ID] = b.graph.AddBlock(blockAddress(node.Address()), location(node.Range))
			b.addInstances(b.nodes[node.ID], b.forecast.Instances(node))
		} else {
			b.nodes[node.ID] = b.graph.AddValue(node.String(), location(node.Range))
		}
		for _, dependency := range node.Dependencies {
			var only []splitter.Address
			for _, key := range node.Keys[dependency] {
				only = append(only, splitter.Address{Key: key})
			}
			b.graph.AddDependency(b.nodes[node.ID], b.nodes[dependency.ID], only...)
		}
	}
	for _, orphans := range b.forecast.Orphans() {
		address := orphans[0].Address
		block := b.graph.AddBlock(address, splitter.Location{})
		b.addInstances(block, orphans)
		if len(b.barriers) == 0 {
			continue
		}
		if provider := b.providerOf(orphans[0]); provider != nil {
			b.graph.AddDependency(block, b.nodes[provider.ID])
		}
		// The engine counts an orphan as part of its module, if that is still called.
		if module := b.Config.Module(address.Module.Module()); module != nil && module.Call != nil {
			b.graph.AddDependency(block, b.nodes[module.Call.ID])
			b.graph.AddDependency(b.nodes[module.Done.ID], block)
		}
	}
	b.addMovedOrphans()
}

func blockAddress(block addrs.Block) splitter.Address {
	return splitter.Address{Module: block.Module.Unkeyed(), Resource: block.Resource}
}

func (b *builder) addInstances(block splitter.Node, instances []*forecast.Instance) {
	for _, instance := range instances {
		movedFrom := b.movedFrom[instance.Address]
		isManaged := instance.Address.Resource.Mode == addrs.Managed
		if instance.Change != nil && isManaged {
			movedFrom = instance.Change.MovedFrom
		}
		action := actionOf(instance)
		if action == splitter.NoOp && isManaged && !movedFrom.IsZero() {
			action = splitter.Move
		}
		b.instances[instance] = b.graph.AddInstance(block, splitter.Instance{
			Address: instance.Address, Action: action, MovedFrom: movedFrom, Forecast: instance.Change == nil, CreatesFirst: b.createsFirst(instance),
			ModuleGone: instance.HasLostModule(),
		})
	}
}

func actionOf(instance *forecast.Instance) splitter.Action {
	action := instance.Action()
	switch {
	case action == planjson.NoOp && instance.Deposed:
		return splitter.Delete
	case action == planjson.NoOp && instance.Change != nil && instance.Change.Importing,
		action == planjson.Create && instance.Change == nil && len(instance.Node.Imports) > 0:
		return splitter.Import
	case action == planjson.NoOp:
		return splitter.NoOp
	default:
		return splitter.Action(action)
	}
}

func (b *builder) consumerNode(c consumer) splitter.Node {
	if c.instance != nil {
		return b.instances[c.instance]
	}
	return b.nodes[c.node.ID]
}

func (b *builder) instanceNodes(instances []*forecast.Instance) []splitter.Node {
	nodes := make([]splitter.Node, len(instances))
	for i, instance := range instances {
		nodes[i] = b.instances[instance]
	}
	return nodes
}

func (b *builder) addBarriers() {
	for _, barrier := range b.barriers {
		b.graph.AddBarrier(splitter.Barrier{
			Supplier: b.instances[barrier.supplier], Consumer: b.consumerNode(barrier.consumer), Reason: barrier.reason, NeedsValue: barrier.needsValue,
		})
	}
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Provider && len(b.barriers) > 0 {
			b.graph.AddProvider(b.nodes[node.ID], b.instanceNodes(b.provider(node).configuredBy))
		}
	}
}

// Located is a node of the graph, with its address.
type Located struct {
	Address string
	Node    splitter.Node
	// Action is empty for what does not change.
	Action splitter.Action
}

// Find returns the instances that an address matches. Where a block has none, it returns the block.
func (r *Result) Find(target addrs.Target) []Located {
	b := r.builder
	var found []Located
	for instance := range b.allInstances {
		if node, ok := b.instances[instance]; ok && target.Matches(instance.Address) {
			found = append(found, Located{instance.Address.String(), node, b.graph.Action(node)})
		}
	}
	if node := b.Config.Block(addrs.Instance(target).Block()); len(found) == 0 && node != nil && target.Key.IsZero() && b.nodes != nil {
		found = append(found, Located{Address: node.String(), Node: b.nodes[node.ID]})
	}
	return found
}
