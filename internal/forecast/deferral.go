package forecast

import (
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/planjson"
)

// deferredBy returns an unknown from all that keeps the engine from reading a
// data source while it plans: unknown arguments, and pending changes in what it
// names directly or through depends_on. It is from nothing for a managed resource.
func (i *Instance) deferredBy() *value {
	if i.deferral != nil {
		return i.deferral
	}
	i.deferral = unknownFrom(nil)
	f := i.forecast
	if i.Address.Resource.Mode == addrs.Managed || i.Node == nil || i.Change == nil && i.Prior != nil && f.Planned(i.Node) {
		return i.deferral
	}
	from := i.argumentTrail(i.argumentNames())
	for _, node := range awaitedBy(i.Node) {
		for _, other := range f.Instances(node) {
			// Within one module, only the same instance of it counts.
			elsewhere := node.Module == i.Node.Module && !(addrs.Instance{Module: other.Address.Module}).MayEqual(addrs.Instance{Module: i.Address.Module})
			if !elsewhere && other.IsPending() {
				from = from.and(originTrail(other, ""))
			}
		}
	}
	if !from.isDeferred() && i.Change != nil && i.Change.Action == planjson.Read {
		for _, other := range f.NearestPending(i.Node.Dependencies) {
			from = from.and(originTrail(other, ""))
		}
	}
	i.deferral = unknownFrom(from)
	return i.deferral
}

// DeferredBy returns the pending changes that leave a data source to the apply.
func (i *Instance) DeferredBy() Sources { return i.deferredBy().from.sources() }

// awaitedBy returns the managed blocks whose pending changes defer a data source.
func awaitedBy(data *config.Node) []*config.Node {
	if data.Resource.Mode == addrs.Ephemeral {
		return nil
	}
	direct := slices.DeleteFunc(data.DirectReferences(), func(n *config.Node) bool { return !n.IsManaged() })
	declared := data.Module.References(data.Attribute("depends_on"))
	for m := data.Module; m.Parent != nil; m = m.Parent {
		declared = append(declared, m.Parent.References(m.Call.Attribute("depends_on"))...)
	}
	// depends_on on anything but a resource stands for all that lies upstream of it.
	var indirect []*config.Node
	for _, n := range declared {
		switch {
		case n.IsManaged():
			direct = append(direct, n)
		case n.Kind != config.Resource:
			indirect = append(indirect, n)
		}
	}
	if len(data.Conditions()) > 0 {
		indirect = append(indirect, data.Dependencies...)
	}
	config.Upstream(indirect, func(n *config.Node) bool {
		if n.IsManaged() {
			direct = append(direct, n)
		}
		return true
	})
	return direct
}

// NearestPending returns the pending changes that are among nodes, or upstream
// of them with no other pending change in between.
func (f *Forecast) NearestPending(nodes []*config.Node) []*Instance {
	var nearest []*Instance
	config.Upstream(nodes, func(n *config.Node) bool {
		if !n.IsManaged() {
			return true
		}
		found := len(nearest)
		for _, instance := range f.Instances(n) {
			if instance.IsPending() {
				nearest = append(nearest, instance)
			}
		}
		return len(nearest) == found
	})
	return nearest
}
