package barrier

import (
	"context"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// BuildDestroy returns the graph of a destroy, from a destroy plan that succeeded.
//
// It looks at the objects as if they were about to be created, with the values
// that they have, finds what would supply what, and turns that round. Barriers
// of unknown values and reads are left out: they run along dependencies, which
// the engine reverses by itself.
func BuildDestroy(ctx context.Context, in Input) (*Result, error) {
	destroyPlan := in.Evidence.Run
	in.Evidence.Run = asCreation(destroyPlan)
	b, err := newBuilder(ctx, in)
	if err != nil {
		return nil, err
	}
	b.takeInventory()
	b.addDoomed(destroyPlan)
	b.kindsOutliveObjects()
	b.namespacesOutliveObjects()
	b.clustersOutliveContents()
	for _, order := range b.Hints.Order {
		for _, then := range b.pendingIn(order.Then...) {
			b.outlive(found{b.pendingIn(order.First...), splitter.Declared}, then, splitter.BarrierOrder, "is declared to come before it, and so goes after it")
		}
	}
	b.warnings = nil
	result, err := b.result()
	if err != nil {
		return nil, err
	}
	// The guards judge the deletes, and not the creations that stood in for them.
	in.Evidence.Run = destroyPlan
	result.guarded, err = b.restart(ctx, in)
	return result, err
}

func asCreation(destroyPlan *planjson.Run) *planjson.Run {
	creation := *destroyPlan
	creation.Changes, creation.Prior = nil, nil
	for _, change := range destroyPlan.Changes {
		if change.Address.Resource.Mode == addrs.Managed && change.Action != planjson.NoOp {
			creation.Changes = append(creation.Changes, planjson.Change{Address: change.Address, Action: planjson.Create, After: change.Before})
		}
	}
	for _, object := range destroyPlan.Prior {
		if object.Address.Resource.Mode == addrs.Data {
			creation.Prior = append(creation.Prior, object)
		}
	}
	return &creation
}

// addDoomed adds the objects. A destroy target pulls in what depends on it in the state.
func (b *builder) addDoomed(destroyPlan *planjson.Run) {
	blocks := map[addrs.Block]splitter.Node{}
	for _, change := range destroyPlan.Changes {
		instance := b.forecast.Instance(change.Address)
		if _, added := b.instances[instance]; added || instance == nil || instance.Change == nil {
			continue
		}
		action := splitter.Delete
		if change.Action == planjson.Forget {
			action = splitter.Forget
		}
		block := b.graph.AddBlock(change.Address, locate(instance))
		blocks[change.Address.Block()] = block
		b.instances[instance] = b.graph.AddInstance(block, splitter.Instance{Address: change.Address, Action: action, MovedFrom: change.MovedFrom})
	}
	linked := map[[2]splitter.Node]bool{}
	for _, object := range destroyPlan.Prior {
		user, doomed := blocks[object.Address.Block()]
		for _, dependency := range object.DependsOn {
			if used, ok := blocks[dependency]; ok && doomed && used != user && !linked[[2]splitter.Node{used, user}] {
				linked[[2]splitter.Node{used, user}] = true
				b.graph.AddDependency(used, user)
			}
		}
	}
}

// outlive keeps suppliers until a stage after the one that deletes their consumer.
func (b *builder) outlive(f found, user *forecast.Instance, kind splitter.BarrierKind, detail string) {
	first, doomed := b.instances[user]
	for _, supplier := range f.suppliers {
		if last, ok := b.instances[supplier]; ok && doomed && supplier != user && !b.dependsOn(supplier.Node, user.Node) {
			b.graph.AddBarrier(splitter.Barrier{Supplier: first, Consumer: last, Reason: splitter.Reason{Kind: kind, Evidence: f.evidence, Detail: detail}})
		}
	}
}

func (b *builder) kindsOutliveObjects() {
	for _, m := range b.members {
		for _, need := range b.kindsUsed(m) {
			f := b.kindSuppliers(m, need, m.after.release == nil)
			if f.evidence == splitter.Proven {
				// Any of them may be the one whose removal takes the CRD along.
				for _, d := range b.definersOf(need.GroupKind) {
					if !b.isElsewhere(d.Instance, m) {
						f.suppliers = append(f.suppliers, d.Instance)
					}
				}
			}
			b.outlive(f, m.Instance, splitter.BarrierCRD, "must still serve the kind "+need.String()+" while that is deleted")
		}
	}
}

func (b *builder) namespacesOutliveObjects() {
	index := b.indexNamespaces()
	for _, m := range b.members {
		for _, name := range m.after.namespaces() {
			// Helm leaves a namespace that it created, so only what is the namespace counts.
			f := found{b.unordered(m, b.oneOf(index.makers[name], m)), splitter.Proven}
			b.outlive(f, m.Instance, splitter.BarrierOrder, "is the namespace that it is in, and nothing orders the two")
		}
	}
}

func (b *builder) clustersOutliveContents() {
	servers := map[*config.Node][]*forecast.Instance{}
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Provider {
			if nearest := b.forecast.NearestPending(node.Dependencies); len(nearest) > 0 {
				servers[node] = nearest
			}
		}
	}
	if len(servers) == 0 {
		return
	}
	for _, instance := range slices.Collect(b.allInstances) {
		if provider := b.providerOf(instance); instance.IsPending() && provider != nil {
			b.outlive(found{servers[provider], splitter.Proven}, instance, splitter.BarrierProvider, "configures "+provider.String()+", through which that is deleted")
		}
	}
}
