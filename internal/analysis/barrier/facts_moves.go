package barrier

import (
	"maps"
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// storedData returns the data sources in the real state, if any of them could move.
func (f *facts) storedData() []addrs.Instance {
	if f.State == nil {
		return f.dataOfMovedModules()
	}
	hasMoves := slices.ContainsFunc(f.Config.Modules(), func(m *config.Module) bool { return len(m.Moves) > 0 })
	hasData := slices.ContainsFunc(f.Config.Nodes, func(n *config.Node) bool { return n.Kind == config.Resource && n.Resource.Mode == addrs.Data })
	isNew := true
	for instance := range f.allInstances {
		isNew = isNew && (instance.Prior == nil || instance.Address.Resource.Mode != addrs.Managed)
	}
	if isNew || !hasMoves && !hasData {
		return nil
	}
	return slices.DeleteFunc(slices.Collect(maps.Keys(f.state())), func(a addrs.Instance) bool { return a.Resource.Mode != addrs.Data })
}

// dataOfMovedModules stands in for the state, which saved output lacks. Where
// a resource moves with its module, the module's data sources are taken to do so too.
func (f *facts) dataOfMovedModules() (stored []addrs.Instance) {
	var data []*eval.Instance
	origins := map[addrs.ModuleInstance]addrs.ModuleInstance{}
	for instance := range f.allInstances {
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
			if old.Module = old.Module.Rebase(module.Depth(), origin); f.destination(old) == instance.Address {
				stored = append(stored, old)
				break
			}
		}
	}
	return stored
}

// movedTo is destination, and then the move that gaining or losing a count implies.
func (f *facts) movedTo(stored addrs.Instance) addrs.Instance {
	to := f.destination(stored)
	if node := f.Config.Block(to.Block()); node != nil {
		switch argument, _ := node.Repetition(); {
		case argument == "count" && to.Key.IsZero():
			to.Key = addrs.IntKey(0)
		case (argument == "" || argument == "enabled") && to.Key == addrs.IntKey(0):
			to.Key = addrs.Key{}
		}
	}
	return to
}

// destination follows the moved blocks from an address in the state.
func (f *facts) destination(address addrs.Instance) addrs.Instance {
	seen := map[addrs.Instance]bool{}
	for !seen[address] {
		seen[address] = true
		for _, module := range f.Config.Modules() {
			for _, move := range module.Moves {
				address = moveOnce(address, module.Path, move)
			}
		}
	}
	return address
}

func moveOnce(address addrs.Instance, declaredIn addrs.Module, move config.Move) addrs.Instance {
	if !declaredIn.Contains(address.Module.Module()) {
		return address
	}
	base := address.Module.Ancestor(declaredIn.Depth())
	from, to := move.From, move.To
	from.Module, to.Module = base.Join(from.Module), base.Join(to.Module)
	// With a key on either side it moves one instance. With none it moves all, each keeping its key.
	switch {
	case !from.Contains(address):
		return address
	case from.IsModule():
		own := address.Module.Ancestor(from.Module.Depth())
		if from.Module.Key().IsZero() && to.Module.Key().IsZero() {
			to.Module = to.Module.Parent().Child(to.Module.Name(), own.Key())
		} else if own != from.Module {
			return address
		}
		address.Module = address.Module.Rebase(own.Depth(), to.Module)
		return address
	case from.Key.IsZero() && to.Key.IsZero():
		to.Key = address.Key
	case from.Key != address.Key:
		return address
	}
	return addrs.Instance(to)
}
