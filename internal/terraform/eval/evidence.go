package eval

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// record indexes the instances that the plan and its state name.
func (f *Forecast) record() {
	f.instances = make(map[addrs.Instance]*Instance, len(f.run.Changes))
	f.recorded, f.calls = map[addrs.Block][]*Instance{}, map[addrs.ModuleInstance][]addrs.Key{}
	modules := map[addrs.ModuleInstance]bool{}
	for i := range f.run.Changes {
		change := &f.run.Changes[i]
		instance := f.meet(change.Address)
		if change.Deposed {
			instance.Deposed = true
			continue
		}
		if instance.Change = change; leaves(change) {
			continue
		}
		for m := change.Address.Module; !m.IsRoot() && !modules[m]; m = m.Parent() {
			call := m.Parent().Child(m.Name(), addrs.Key{})
			modules[m], f.calls[call] = true, append(f.calls[call], m.Key())
		}
	}
	for i := range f.run.Prior {
		f.meet(f.run.Prior[i].Address).Prior = &f.run.Prior[i]
	}
	// A log lists them in the order that they were reached.
	for _, instances := range f.recorded {
		slices.SortFunc(instances, compareInstances)
	}
	slices.SortFunc(f.orphans, func(a, b addrs.Block) int { return f.recorded[a][0].Address.Compare(f.recorded[b][0].Address) })
}

func (f *Forecast) meet(address addrs.Instance) *Instance {
	instance := f.instances[address]
	if instance == nil {
		block := address.Block()
		instance = &Instance{Address: address, Node: f.config.Block(block), forecast: f}
		if instance.Node == nil && f.recorded[block] == nil && address.Resource.Mode == addrs.Managed {
			f.orphans = append(f.orphans, block)
		}
		f.instances[address], f.recorded[block] = instance, append(f.recorded[block], instance)
	}
	return instance
}

func compareInstances(a, b *Instance) int { return a.Address.Compare(b.Address) }

// Locate returns the nodes that a diagnostic may be about. One that has only a
// range in a module's source may be about any call of that source.
func (f *Forecast) Locate(d planjson.Diagnostic) []*config.Node {
	var node *config.Node
	switch {
	case !d.Address.IsZero():
		node = f.config.Block(d.Address.Block())
	case d.Provider.Type != "":
		node = f.config.Provider(d.Provider.Module, d.Provider.Type, d.Provider.Alias)
	}
	if node != nil {
		return []*config.Node{node}
	}
	return f.config.At(d.Range.File, d.Range.Line)
}

// judge works out which nodes the engine got through. It skips, in silence,
// all that is downstream of a failure.
func (f *Forecast) judge() {
	nodes := f.config.Nodes
	f.planned, f.failed = make([]bool, len(nodes)), make([]bool, len(nodes))
	if f.evidence.Run == nil {
		return
	}
	var shown []*config.Node
	for _, node := range nodes {
		if node.Kind == config.Resource && slices.ContainsFunc(f.recorded[node.Address()], (*Instance).showsReached) {
			shown = append(shown, node)
		}
	}
	config.Upstream(shown, func(node *config.Node) bool {
		f.planned[node.ID] = true
		return true
	})
	for _, d := range f.run.Errors() {
		suspects := f.Locate(d)
		for _, node := range suspects {
			f.failed[node.ID] = f.failed[node.ID] || len(suspects) == 1 || !f.planned[node.ID]
		}
	}
	for _, node := range nodes {
		f.planned[node.ID] = !f.failed[node.ID] && (f.planned[node.ID] || f.Reached(node))
	}
}

// showsReached reports whether the instance proves that the engine got to its block.
func (i *Instance) showsReached() bool {
	// A log names only what was refreshed, where a state also holds what was skipped.
	return i.Change != nil && !leaves(i.Change) || !i.forecast.run.HasValues && i.Change == nil && i.Prior != nil
}

// Planned reports whether the engine got through a node without an error.
func (f *Forecast) Planned(node *config.Node) bool { return f.planned[node.ID] }

// Reached reports whether the engine got as far as a node.
func (f *Forecast) Reached(node *config.Node) bool {
	return f.evidence.Run != nil && !slices.ContainsFunc(node.Dependencies, func(d *config.Node) bool { return !f.planned[d.ID] })
}

// answered reports whether the plan lists all instances of a block, with their values.
func (f *Forecast) answered(node *config.Node) bool {
	return f.planned[node.ID] && f.run.HasValues && node.Resource.Mode != addrs.Ephemeral
}
