package barrier

import (
	"context"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// BuildDestroy returns the graph of a destroy, from a destroy plan that succeeded.
//
// It looks at the objects as if they were about to be created, with the values
// that they have, finds what would supply what, and turns that round.
func BuildDestroy(ctx context.Context, in Input) (*Result, error) {
	// The guards judge the deletes, and not the creations that stand in for them.
	guarded, err := newFacts(ctx, in, &storedState{})
	if err != nil {
		return nil, err
	}
	if err := guarded.checkHints(); err != nil {
		return nil, err
	}
	in.Evidence.Run = asCreation(in.Evidence.Run)
	f, err := newFacts(ctx, in, guarded.stored)
	if err != nil {
		return nil, err
	}
	out := &findings{}
	out.ask(f, func(r rule) judge { return r.down })
	out.resolveTentatives(f, true)
	g := newGraph(f, out)
	g.addDoomed(guarded.Evidence.Run)
	g.addBarriers()
	result, err := newResult(g, out)
	result.guarded = guarded
	return result, err
}

// outlive keeps suppliers until a stage after the one that deletes their user.
func (out *findings) outlive(f *facts, s found, user *eval.Instance, kind splitter.BarrierKind, detail string) {
	// A block of which nothing is in the state is forecast too, and has nothing to delete.
	exists := func(i *eval.Instance) bool { return i.Change != nil || f.Evidence.Run == nil }
	for _, supplier := range s.suppliers {
		if exists(user) && exists(supplier) && supplier != user && !f.dependsOn(supplier.Node, user.Node) {
			out.block(instanceConsumer(supplier), found{suppliers: []*eval.Instance{user}, evidence: s.evidence}, splitter.Reason{Kind: kind, Detail: detail})
		}
	}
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
func (g *graph) addDoomed(destroyPlan *planjson.Run) {
	blocks := map[addrs.Block]splitter.Node{}
	for _, change := range destroyPlan.Changes {
		instance := g.forecast.Instance(change.Address)
		if _, added := g.instances[instance]; added || instance == nil || instance.Change == nil {
			continue
		}
		action := splitter.Delete
		if change.Action == planjson.Forget {
			action = splitter.Forget
		}
		block := g.AddBlock(change.Address, locate(instance))
		blocks[change.Address.Block()] = block
		g.instances[instance] = g.AddInstance(block, splitter.Instance{Address: change.Address, Action: action, MovedFrom: change.MovedFrom})
	}
	linked := map[[2]splitter.Node]bool{}
	for _, object := range destroyPlan.Prior {
		user, doomed := blocks[object.Address.Block()]
		for _, dependency := range object.DependsOn {
			if used, ok := blocks[dependency]; ok && doomed && used != user && !linked[[2]splitter.Node{used, user}] {
				linked[[2]splitter.Node{used, user}] = true
				g.AddDependency(used, user)
			}
		}
	}
}
