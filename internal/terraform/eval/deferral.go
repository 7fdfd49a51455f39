package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// DeferralKind is a way in which a read is left to the apply.
type DeferralKind uint8

const (
	// DeferredByDependsOn is the data source's own depends_on.
	DeferredByDependsOn DeferralKind = iota + 1
	// DeferredByModuleDependsOn is that of a module around it, or of one that it refers to as a whole.
	DeferredByModuleDependsOn
	// DeferredByReference is a direct reference to a resource that changes.
	DeferredByReference
	// DeferredByArgument is an argument that is not known.
	DeferredByArgument
	// DeferredByCondition is a condition, which makes it wait for all that lies upstream.
	DeferredByCondition
)

// Deferral is one thing in the configuration that defers a data source.
type Deferral struct {
	Kind DeferralKind
	At   hcl.Range
	// Name is the module call, or the argument, for those two kinds.
	Name string
	// On holds what is named there and leads to one of Changes.
	On      []string
	Changes []*Instance
}

// awaited is something that a data source names, with the managed blocks that the engine takes it to stand for.
type awaited struct {
	Deferral
	named  *config.Node
	blocks []*config.Node
}

// mayBeDeferred reports whether the instance is read or opened, and that was not done while planning.
func (i *Instance) mayBeDeferred() bool {
	return i.Address.Resource.Mode != addrs.Managed && i.Node != nil && (i.Change != nil || i.Prior == nil || !i.forecast.Planned(i.Node))
}

// deferredBy returns an unknown from all that keeps the engine from reading a
// data source while it plans: unknown arguments, and pending changes in what it
// names directly or through depends_on. It is from nothing for a managed resource.
func (i *Instance) deferredBy() *value {
	if i.deferral != nil {
		return i.deferral
	}
	if i.deferral = unknownFrom(nil); !i.mayBeDeferred() {
		return i.deferral
	}
	from := i.argumentTrail(i.argumentNames())
	for _, a := range i.forecast.awaitedBy(i.Node) {
		for _, other := range i.pendingIn(a.blocks) {
			from = from.and(originTrail(other, ""))
		}
	}
	if !from.isDeferred() && i.Change != nil && i.Change.Action == planjson.Read {
		for _, other := range i.forecast.NearestPending(i.Node.Dependencies) {
			from = from.and(originTrail(other, ""))
		}
	}
	i.deferral = unknownFrom(from.through(i))
	return i.deferral
}

// DeferredBy returns the pending changes that leave a data source to the apply.
func (i *Instance) DeferredBy() Sources { return i.deferredBy().from.sources() }

// Deferrals says what in the configuration leaves a data source to the apply.
func (i *Instance) Deferrals() []Deferral {
	if !i.mayBeDeferred() {
		return nil
	}
	var all []Deferral
	for _, name := range i.argumentNames() {
		if sources := i.ArgumentSources(name); sources.Defers() {
			all = append(all, Deferral{Kind: DeferredByArgument, At: i.Node.ArgumentRange(name), Name: name, Changes: sources.Instances()})
		}
	}
	for _, a := range i.forecast.awaitedBy(i.Node) {
		changes := i.pendingIn(a.blocks)
		if len(changes) == 0 {
			continue
		}
		if len(all) == 0 || all[len(all)-1].Kind != a.Kind || all[len(all)-1].At != a.At {
			all = append(all, a.Deferral)
		}
		d := &all[len(all)-1]
		d.On, d.Changes = append(d.On, a.named.String()), append(d.Changes, changes...)
	}
	for n := range all {
		slices.SortFunc(all[n].Changes, compareInstances)
		all[n].Changes = slices.Compact(all[n].Changes)
	}
	return all
}

// pendingIn returns the changes in some blocks that count for this instance.
func (i *Instance) pendingIn(blocks []*config.Node) []*Instance {
	var changes []*Instance
	for _, node := range blocks {
		for _, other := range i.forecast.Instances(node) {
			// Within one module, only the same instance of it counts.
			elsewhere := node.Module == i.Node.Module && !(addrs.Instance{Module: other.Address.Module}).MayEqual(addrs.Instance{Module: i.Address.Module})
			// Nor does the delete of a deposed object.
			if !elsewhere && other.IsPending() && other.Action() != planjson.NoOp {
				changes = append(changes, other)
			}
		}
	}
	return changes
}

// awaitedBy returns all whose pending changes defer a data source. OpenTofu treats
// an ephemeral resource likewise, where Terraform opens it as soon as its arguments are known.
func (f *Forecast) awaitedBy(data *config.Node) []awaited {
	all, ok := f.awaited[data]
	if ok || data.Resource.Mode == addrs.Ephemeral && !f.config.Tofu {
		return all
	}
	add := func(d Deferral, nodes []*config.Node, blocksOf func(*config.Node) []*config.Node) {
		for _, n := range nodes {
			if !slices.ContainsFunc(all, func(a awaited) bool { return a.named == n && (a.At == d.At || d.Kind == DeferredByReference) }) {
				all = append(all, awaited{d, n, blocksOf(n)})
			}
		}
	}
	dependsOn := func(kind DeferralKind, name string, node *config.Node) {
		if expr := node.Attribute("depends_on"); expr != nil {
			add(Deferral{Kind: kind, At: expr.Range(), Name: name}, node.Module.References(expr), standsFor)
		}
	}
	dependsOn(DeferredByDependsOn, "", data)
	for _, call := range f.callsOver(data) {
		dependsOn(DeferredByModuleDependsOn, call.String(), call)
	}
	direct := slices.DeleteFunc(data.DirectReferences(), func(n *config.Node) bool { return !n.IsManaged() })
	add(Deferral{Kind: DeferredByReference, At: data.Range}, direct, standsFor)
	if conditions := data.Conditions(); len(conditions) > 0 {
		add(Deferral{Kind: DeferredByCondition, At: conditions[0].Range()}, data.Dependencies, managedUpstream)
	}
	f.awaited[data] = all
	return all
}

// callsOver returns the module calls whose depends_on holds for a data source: those around it. For Terraform a
// call also counts where it is referred to as a whole, as in module.zone[*].id, by the data source or by another such call.
func (f *Forecast) callsOver(data *config.Node) (calls []*config.Node) {
	followsReferences := !f.config.Tofu && f.EngineIsAtLeast("1.8.0", "0")
	var visit func(node *config.Node)
	add := func(call *config.Node) {
		if call != nil && !slices.Contains(calls, call) {
			calls = append(calls, call)
			visit(call)
		}
	}
	visit = func(node *config.Node) {
		add(node.Module.Call)
		for _, n := range node.DirectReferences() {
			if n.Kind == config.Done && followsReferences {
				add(n.Child.Call)
			}
		}
	}
	visit(data)
	return calls
}

// standsFor returns the managed blocks that an item of depends_on waits for. Anything
// but a resource stands for all that lies upstream of it.
func standsFor(n *config.Node) []*config.Node {
	switch {
	case n.IsManaged():
		return []*config.Node{n}
	case n.Kind == config.Resource:
		return nil
	default:
		return managedUpstream(n)
	}
}

func managedUpstream(start *config.Node) (blocks []*config.Node) {
	config.Upstream([]*config.Node{start}, func(n *config.Node) bool {
		if n.IsManaged() {
			blocks = append(blocks, n)
		}
		return true
	})
	return blocks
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
