package barrier

import (
	"maps"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/splitter"
)

// findDataMoves finds the data sources that move in the state, with their module
// or by gaining or losing a count. No plan shows that, yet a targeted one demands both addresses.
func (b *builder) findDataMoves() {
	for _, stored := range b.storedData() {
		to := b.destination(stored)
		if node := b.Config.Block(to.Block()); node != nil {
			switch argument, _ := node.Repetition(); {
			case argument == "count" && to.Key.IsZero():
				to.Key = addrs.IntKey(0)
			case (argument == "" || argument == "enabled") && to.Key == addrs.IntKey(0):
				to.Key = addrs.Key{}
			}
		}
		if to != stored {
			b.movedFrom[to] = stored
		}
	}
}

// storedData returns the data sources in the real state, if any of them could move.
func (b *builder) storedData() []addrs.Instance {
	if b.State == nil {
		return b.dataOfMovedModules()
	}
	hasMoves := slices.ContainsFunc(b.Config.Modules(), func(m *config.Module) bool { return len(m.Moves) > 0 })
	hasData := slices.ContainsFunc(b.Config.Nodes, func(n *config.Node) bool { return n.Kind == config.Resource && n.Resource.Mode == addrs.Data })
	isNew := true
	for instance := range b.allInstances {
		isNew = isNew && (instance.Prior == nil || instance.Address.Resource.Mode != addrs.Managed)
	}
	if isNew || !hasMoves && !hasData {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(b.state())), func(a addrs.Instance) bool { return a.Resource.Mode != addrs.Data })
}

// dataOfMovedModules stands in for the state, which saved output lacks. Where
// a resource moves with its module, the module's data sources are taken to do so too.
func (b *builder) dataOfMovedModules() (stored []addrs.Instance) {
	var data []*forecast.Instance
	origins := map[addrs.ModuleInstance]addrs.ModuleInstance{}
	for instance := range b.allInstances {
		if instance.Address.Resource.Mode == addrs.Data && instance.Address.Module.IsKnown() && !instance.Address.Key.IsUnknown() {
			data = append(data, instance)
		}
		if instance.Change == nil || instance.Change.MovedFrom.IsZero() {
			continue
		}
		from, to := instance.Change.MovedFrom.Module, instance.Address.Module
		for ; from != to && !from.IsRoot() && !to.IsRoot(); from, to = from.Parent(), to.Parent() {
			origins[to] = from
		}
	}
	for _, instance := range data {
		for module := instance.Address.Module; !module.IsRoot(); module = module.Parent() {
			origin, ok := origins[module]
			if !ok {
				continue
			}
			old := instance.Address
			if old.Module = old.Module.Rebase(module.Depth(), origin); b.destination(old) == instance.Address {
				stored = append(stored, old)
				break
			}
		}
	}
	return stored
}

// addMovedOrphans adds the data sources that move and are then dropped from the state.
func (b *builder) addMovedOrphans() {
	for _, to := range slices.SortedFunc(maps.Keys(b.movedFrom), addrs.Instance.Compare) {
		if _, added := b.instances[b.forecast.Instance(to)]; !added {
			block := b.graph.AddBlock(to, splitter.Location{})
			b.graph.AddInstance(block, splitter.Instance{Address: to, Action: splitter.NoOp, MovedFrom: b.movedFrom[to]})
		}
	}
}
