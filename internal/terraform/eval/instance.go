package eval

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// Instance is an instance of a resource: one that was planned, one that is
// forecast, or one that is only in the state. A block that cannot be expanded
// yet has one instance with the unknown key, which stands for all.
type Instance struct {
	Address addrs.Instance
	// Node is nil when the block is gone from the configuration.
	Node *config.Node
	// Change is nil unless the engine planned the instance.
	Change *planjson.Change
	// Confirmed is set where Change is not, and a confirming plan has the instance.
	Confirmed *planjson.Change
	// Prior is nil unless the instance is in the refreshed state.
	Prior *planjson.Object
	// Deposed is set when the plan deletes an object that a replacement left behind.
	Deposed bool

	forecast *Forecast
	// keyRemoved is set on an instance that the block's keys leave out, and
	// keyUndecided on one that an instance with an unknown key stands for.
	keyRemoved, keyUndecided bool
	action                   planjson.Action
	arguments                map[string]*value
	value                    *value
	deferral                 *value
	perpetual                *perpetualChange
}

// Instances returns the instances of a resource block in all instances of its
// module, those that are to be deleted included.
func (f *Forecast) Instances(node *config.Node) []*Instance {
	recorded := f.recorded[node.Address()]
	if f.answered(node) {
		return recorded
	}
	instances, ok := f.byNode[node]
	if ok {
		return instances
	}
	configured := map[*Instance]bool{}
	var standIns []*Instance
	for _, s := range f.scopesOf(node.Module) {
		for _, key := range s.keysOf(node) {
			instance := s.instance(node, key)
			configured[instance], instances = true, append(instances, instance)
			if key.IsUnknown() || !s.address.IsKnown() {
				standIns = append(standIns, instance)
			}
		}
	}
	for _, instance := range recorded {
		if configured[instance] || instance.Change == nil && !node.IsManaged() {
			continue
		}
		if instance.Confirmed == nil {
			instance.keyUndecided = slices.ContainsFunc(standIns, func(standIn *Instance) bool { return standIn.Address.MayEqual(instance.Address) })
			instance.keyRemoved = !instance.keyUndecided
		}
		instances = append(instances, instance)
	}
	f.byNode[node] = instances
	return instances
}

// Orphans returns the instances of blocks that are in the state and not in the
// configuration, a list for each block.
func (f *Forecast) Orphans() [][]*Instance {
	orphans := make([][]*Instance, len(f.orphans))
	for i, block := range f.orphans {
		orphans[i] = f.recorded[block]
	}
	return orphans
}

// Instance returns the instance at an address, or nil if none has been met.
func (f *Forecast) Instance(address addrs.Instance) *Instance { return f.instances[address] }

// leaves reports whether the engine planned to take an instance out of the state.
func leaves(change *planjson.Change) bool {
	return change != nil && (change.Action == planjson.Delete || change.Action == planjson.Forget)
}

// IsConfigured reports whether the block's arguments apply to this instance.
func (i *Instance) IsConfigured() bool {
	if change := i.verdict(); change != nil {
		return i.Node != nil && !leaves(change)
	}
	return i.Node != nil && !i.keyRemoved && !i.keyUndecided
}

// HasLostModule reports whether an instance of a block that is still configured
// is in the state under a module instance that is not, or may not be.
func (i *Instance) HasLostModule() bool {
	if i.Node == nil || !i.Node.IsManaged() || i.IsConfigured() || i.Address.Module.IsRoot() {
		return false
	}
	f := i.forecast
	if f.called[i.Node.Module] == nil {
		called := map[addrs.ModuleInstance]bool{}
		for _, s := range f.scopesOf(i.Node.Module) {
			called[s.address] = true
		}
		f.called[i.Node.Module] = called
	}
	return !f.called[i.Node.Module][i.Address.Module]
}

// Exists reports whether the instance is in the state.
func (i *Instance) Exists() bool {
	if i.Change == nil {
		return i.Prior != nil
	}
	return !i.Change.Importing && (i.Prior != nil || i.Change.Action != planjson.Create && i.Change.Action != planjson.Read)
}

// MayExist is Exists, or else that a log alone cannot tell: it is silent on what the plan skipped.
func (i *Instance) MayExist() bool {
	f := i.forecast
	if i.Exists() || f.evidence.Run == nil || f.run.HasValues || i.Change != nil || i.Node == nil {
		return i.Exists()
	}
	return !f.Reached(i.Node) || f.failed[i.Node.ID]
}
