package barrier

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// mayDestroy reports whether applying an instance may delete an object.
func mayDestroy(instance *eval.Instance) bool {
	action := instance.Action()
	return instance.IsPending() && (action == planjson.Delete || action == planjson.Replace || action == eval.Undecided || instance.Deposed)
}

// deletes holds the changing dependents of a delete or replacement to its
// stage, where the engine changes them first. Else a subnet goes before the server in it.
var deletes = rule{ties: tieDeletes}

func tieDeletes(f *facts, out *findings) {
	users, blocks := f.changingUsers(), byBlock(f.allInstances, mayDestroy)
	if len(users.unplaced) > 0 && len(blocks) > 1 {
		out.warn(splitter.WarnInput, splitter.Location{}, "", "A log does not say what %s used, so its delete goes with the first stage that deletes anything. "+
			"Add the plan's JSON with --from-plan for the exact stages.", users.unplaced[0].Address)
	}
	for _, sources := range blocks {
		tieByModule(out, splitter.TieDelete, sources, lists.Distinct(slices.Concat(users.of(sources), f.successors(sources), users.unplaced)))
	}
}

// successors returns the new dependents of a block whose deletes come last, under create_before_destroy.
// The engine creates those first. Else an old server goes before anything points to the new one.
func (f *facts) successors(leaving []*eval.Instance) (created []*eval.Instance) {
	if !comeLast(leaving) {
		return nil
	}
	config.Downstream(leaving[0].Node.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() {
			for _, instance := range f.forecast.Instances(dependent) {
				if instance.Action() == planjson.Create {
					created = append(created, instance)
				}
			}
		}
		return true
	})
	return created
}

// comeLast reports whether the deletes in a block have create_before_destroy, its own or a dependent's.
func comeLast(leaving []*eval.Instance) bool {
	node := leaving[0].Node
	return node != nil && (node.CreatesFirst() || slices.ContainsFunc(leaving, deletesLast) || len(lendersOfCreateFirst(node)) > 0)
}

// tieByModule ties the sources in each module instance to the followers that
// are not in another instance of the same call, where they cannot be using it.
func tieByModule(out *findings, kind splitter.AdditionKind, sources, followers []*eval.Instance) {
	var modules []addrs.ModuleInstance
	grouped := map[addrs.ModuleInstance][]*eval.Instance{}
	for _, source := range sources {
		module := source.Address.Module
		modules, grouped[module] = append(modules, module), append(grouped[module], source)
	}
	// Each follower is filed under the part of its path that it has in common with the sources' block.
	static := sources[0].Address.Module.Module()
	filed := map[addrs.ModuleInstance][]*eval.Instance{}
	var anywhere []*eval.Instance
	for _, follower := range followers {
		common := follower.Address.Module
		for !common.Module().Contains(static) {
			common = common.Parent()
		}
		if common.IsKnown() {
			filed[common] = append(filed[common], follower)
		} else {
			anywhere = append(anywhere, follower)
		}
	}
	for _, module := range lists.Distinct(modules) {
		tied := slices.Clone(anywhere)
		for depth := range module.Depth() + 1 {
			tied = append(tied, filed[module.Ancestor(depth)]...)
		}
		if len(tied) > 0 {
			out.ties = append(out.ties, tie{kind: kind, sources: grouped[module], followers: tied})
		}
	}
}
