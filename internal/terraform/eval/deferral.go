package eval

// This file forecasts whether Terraform reads a data source while it plans, or
// defers the read to the apply. It also covers opening an ephemeral resource.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// DeferralKind is a reason for Terraform to defer the read of a data source.
type DeferralKind uint8

const (
	// DeferredByDependsOn is the data source's own depends_on.
	DeferredByDependsOn DeferralKind = iota + 1

	// DeferredByModuleDependsOn is the depends_on of a module call that contains the
	// data source, or that the data source refers to as a whole.
	DeferredByModuleDependsOn

	// DeferredByReference is a direct reference to a resource that has a pending change.
	DeferredByReference

	// DeferredByArgument is an argument that is unknown.
	DeferredByArgument

	// DeferredByCondition is a precondition or postcondition. A data source that has
	// one waits for every change upstream of it.
	DeferredByCondition
)

// Deferral is one place in the configuration that defers the read of a data source.
type Deferral struct {
	Kind DeferralKind
	At   hcl.Range

	// Name is the module call for DeferredByModuleDependsOn, and the argument for
	// DeferredByArgument.
	Name string

	// On holds the addresses that are written at that place and lead to Changes.
	On []string

	// Changes are the pending changes that the read waits for, in address order.
	Changes []*Instance
}

// DeferredBy returns the pending changes that defer the read of a data source.
func (i *Instance) DeferredBy() Sources {
	return i.deferralOrigins().sources()
}

// Deferrals returns the places in the configuration that defer the read of a data
// source.
func (i *Instance) Deferrals() []Deferral {
	if !i.mayBeDeferred() {
		return nil
	}

	var deferrals []Deferral
	for _, name := range i.argumentNames() {
		sources := i.ArgumentSources(name)
		if !sources.IsUnknownInPlan() {
			continue
		}

		deferrals = append(deferrals, Deferral{
			Kind:    DeferredByArgument,
			At:      i.Node.ArgumentRange(name),
			Name:    name,
			Changes: sources.Instances(),
		})
	}

	for _, dependency := range i.forecast.readDependencies(i.Node) {
		changes := i.deferringChanges(dependency.blocks)
		if len(changes) == 0 {
			continue
		}

		// Dependencies from the same place are adjacent, and share one Deferral.
		place, last := dependency.place, len(deferrals)-1
		if last < 0 || deferrals[last].Kind != place.Kind || deferrals[last].At != place.At {
			deferrals = append(deferrals, place)
		}

		deferral := &deferrals[len(deferrals)-1]
		deferral.On = append(deferral.On, dependency.node.String())
		deferral.Changes = append(deferral.Changes, changes...)
	}

	for n := range deferrals {
		slices.SortFunc(deferrals[n].Changes, compareInstances)
		deferrals[n].Changes = slices.Compact(deferrals[n].Changes)
	}

	return deferrals
}

// mayBeDeferred reports whether the instance is a data source or ephemeral resource
// that Terraform has not already read while planning.
func (i *Instance) mayBeDeferred() bool {
	if i.isManaged() || i.Node == nil {
		return false
	}

	wasRead := i.Change == nil && i.Prior != nil && i.forecast.Planned(i.Node)

	return !wasRead
}

// deferralOrigins returns everything that keeps Terraform from reading a data source
// while it plans: unknown arguments, and pending changes in its dependencies. The
// set is empty for a managed resource.
func (i *Instance) deferralOrigins() *originSet {
	if i.cache.hasDeferralOrigins {
		return i.cache.deferralOrigins
	}

	// A cycle of references finds the empty set instead of recursing forever.
	i.cache.hasDeferralOrigins = true

	if !i.mayBeDeferred() {
		return nil
	}

	origins := i.argumentOrigins(i.argumentNames())
	for _, dependency := range i.forecast.readDependencies(i.Node) {
		for _, change := range i.deferringChanges(dependency.blocks) {
			origins = origins.union(originOf(change, ""))
		}
	}

	// If the plan deferred the read for a reason that the rules above do not know, the
	// nearest changes upstream are the best guess.
	if !origins.isDeferred() && i.Change != nil && i.Change.Action == splitter.Read {
		for _, change := range i.forecast.NearestPending(i.Node.Dependencies) {
			origins = origins.union(originOf(change, ""))
		}
	}

	if i.Address.Resource.Mode == addrs.Ephemeral {
		origins = origins.union(&originSet{ephemeral: i})
	}

	i.cache.deferralOrigins = origins.through(i)

	return i.cache.deferralOrigins
}

// deferringChanges returns the pending changes in the given blocks that defer the
// read of this instance. The delete of a deposed object does not.
func (i *Instance) deferringChanges(blocks []*config.Node) []*Instance {
	ownModule := addrs.Instance{Module: i.Address.Module}

	var changes []*Instance
	for _, block := range blocks {
		for _, other := range i.forecast.Instances(block) {
			// For a block in the same module, only the same module instance counts.
			otherModule := addrs.Instance{Module: other.Address.Module}
			if block.Module == i.Node.Module && !otherModule.MayEqual(ownModule) {
				continue
			}

			if other.isManaged() && other.Action() != splitter.NoOp {
				changes = append(changes, other)
			}
		}
	}

	return changes
}

// readDependency is a node that a data source must wait for if it has pending changes.
type readDependency struct {
	// place says where the dependency comes from. Its On and Changes are empty.
	place Deferral
	node  *config.Node

	// blocks are the managed blocks that Terraform checks for changes on behalf of node.
	blocks []*config.Node
}

// readDependencies returns the dependencies whose pending changes defer the read of
// a data block.
func (f *Forecast) readDependencies(data *config.Node) []readDependency {
	// Terraform opens an ephemeral resource as soon as its arguments are known.
	// OpenTofu treats it like a data source.
	if data.Resource.Mode == addrs.Ephemeral && !f.config.Tofu {
		return nil
	}
	if cached, ok := f.cache.readDependencies[data]; ok {
		return cached
	}

	var dependencies readDependencyList

	dependencies.addDependsOn(data, Deferral{Kind: DeferredByDependsOn})
	for _, call := range f.callsAffectingRead(data) {
		dependencies.addDependsOn(call, Deferral{Kind: DeferredByModuleDependsOn, Name: call.String()})
	}

	for _, node := range data.DirectReferences() {
		if node.IsManaged() {
			dependencies.add(Deferral{Kind: DeferredByReference, At: data.Range}, node, blocksForDependsOn)
		}
	}

	if conditions := data.Conditions(); len(conditions) > 0 {
		for _, node := range data.Dependencies {
			dependencies.add(Deferral{Kind: DeferredByCondition, At: conditions[0].Range()}, node, managedUpstream)
		}
	}

	f.cache.readDependencies[data] = dependencies

	return dependencies
}

type readDependencyList []readDependency

// add adds a dependency, unless the list has that node from the same place already.
// A direct reference is also left out if the list has the node from any other place.
func (l *readDependencyList) add(place Deferral, node *config.Node, blocksFor func(*config.Node) []*config.Node) {
	for _, existing := range *l {
		if existing.node == node && (existing.place.At == place.At || place.Kind == DeferredByReference) {
			return
		}
	}

	*l = append(*l, readDependency{place: place, node: node, blocks: blocksFor(node)})
}

// addDependsOn adds the items in the depends_on of a data block or module call.
func (l *readDependencyList) addDependsOn(block *config.Node, place Deferral) {
	expr := block.Attribute("depends_on")
	if expr == nil {
		return
	}

	place.At = expr.Range()
	for _, node := range block.Module.References(expr) {
		l.add(place, node, blocksForDependsOn)
	}
}

// callsAffectingRead returns the module calls whose depends_on applies to a data
// block. Those are the calls that contain it.
//
// Terraform 1.8 and later also count a call that is referred to as a whole, as in
// module.zone[*].id, either by the data block or by another call that counts.
func (f *Forecast) callsAffectingRead(data *config.Node) []*config.Node {
	followsReferences := !f.config.Tofu && f.EngineIsAtLeast("1.8.0", "0")

	var calls []*config.Node
	var visit func(node *config.Node)

	add := func(call *config.Node) {
		if call != nil && !slices.Contains(calls, call) {
			calls = append(calls, call)
			visit(call)
		}
	}

	visit = func(node *config.Node) {
		add(node.Module.Call)

		for _, referenced := range node.DirectReferences() {
			if followsReferences && referenced.Kind == config.Completion {
				add(referenced.Child.Call)
			}
		}
	}

	visit(data)

	return calls
}

// blocksForDependsOn returns the managed blocks that an item of depends_on waits
// for. A managed resource means itself, and a data source means nothing. Anything
// else, such as a module, means everything upstream of it.
func blocksForDependsOn(node *config.Node) []*config.Node {
	if node.IsManaged() {
		return []*config.Node{node}
	}
	if node.Kind == config.Resource {
		return nil
	}

	return managedUpstream(node)
}

// managedUpstream returns the managed blocks among a node and everything upstream of it.
func managedUpstream(start *config.Node) []*config.Node {
	var blocks []*config.Node
	config.WalkDependencies([]*config.Node{start}, func(node *config.Node) bool {
		if node.IsManaged() {
			blocks = append(blocks, node)
		}
		return true
	})

	return blocks
}

// NearestPending returns the pending changes that are among the nodes, or upstream
// of them with no other pending change in between.
func (f *Forecast) NearestPending(nodes []*config.Node) []*Instance {
	var nearest []*Instance

	config.WalkDependencies(nodes, func(node *config.Node) (goFurther bool) {
		if !node.IsManaged() {
			return true
		}

		hasPending := false
		for _, instance := range f.Instances(node) {
			if instance.IsPending() {
				nearest = append(nearest, instance)
				hasPending = true
			}
		}

		return !hasPending
	})

	return nearest
}
