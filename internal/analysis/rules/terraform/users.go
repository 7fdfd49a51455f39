package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// userIndex finds the existing instances with a pending change that use a block.
type userIndex struct {
	model *model.Model
	// byStoredDependency holds the changes by each block that the state records as their dependency.
	byStoredDependency map[addrs.Block][]*eval.Instance
	// withoutState holds the orphans whose state is not available, and which may have used anything.
	withoutState []*eval.Instance
}

func indexUsers(m *model.Model) userIndex {
	index := userIndex{model: m, byStoredDependency: map[addrs.Block][]*eval.Instance{}}
	for _, instance := range m.Instances() {
		if !instance.IsPending() || instance.IsLost() {
			continue
		}

		if instance.Node == nil && instance.Before() == nil {
			index.withoutState = append(index.withoutState, instance)
		}
		if instance.Prior != nil {
			for _, dependency := range instance.Prior.DependsOn {
				index.byStoredDependency[dependency] = append(index.byStoredDependency[dependency], instance)
			}
		}
	}
	return index
}

// usersOf returns the users of some instances of one block, according to the state or the configuration.
func (index userIndex) usersOf(used []*eval.Instance) []*eval.Instance {
	users := index.storedUsersOf(used)
	if used[0].Node != nil {
		users = append(users, changingDependents(index.model, used[0].Node)...)
	}
	return lists.Distinct(users)
}

// storedUsersOf is usersOf according to the state alone.
func (index userIndex) storedUsersOf(used []*eval.Instance) []*eval.Instance {
	users := slices.Clone(index.byStoredDependency[used[0].Address.Block()])

	// The state knows a block that has moved by its old name.
	for _, instance := range used {
		if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
			users = append(users, index.byStoredDependency[instance.Change.MovedFrom.Block()]...)
		}
	}
	return lists.Distinct(users)
}

// changingDependents returns the existing instances with a pending change that depend on a block in the
// configuration.
func changingDependents(m *model.Model, block *config.Node) []*eval.Instance {
	return lists.Filter(m.DependentInstances(block), func(instance *eval.Instance) bool {
		return instance.MayExist() && instance.IsPending() && !instance.IsLost()
	})
}

// groupByBlock returns the instances that keep accepts, with one list for each run of instances of the same block.
func groupByBlock(instances []*eval.Instance, keep func(*eval.Instance) bool) [][]*eval.Instance {
	var groups [][]*eval.Instance
	for _, instance := range lists.Filter(instances, keep) {
		last := len(groups) - 1
		if last >= 0 && groups[last][0].Address.Block() == instance.Address.Block() {
			groups[last] = append(groups[last], instance)
		} else {
			groups = append(groups, []*eval.Instance{instance})
		}
	}
	return groups
}

// groupDeletes returns the instances that may be destroyed, with one list for all of a block that are destroyed
// alike: as surely, and in the same order.
func groupDeletes(m *model.Model, instances []*eval.Instance) [][]*eval.Instance {
	type likeness struct {
		block       addrs.Block
		order       model.DeleteOrder
		isUndecided bool
	}

	return lists.GroupBy(lists.Filter(instances, model.MayDestroy), func(instance *eval.Instance) likeness {
		return likeness{
			block:       instance.Address.Block(),
			order:       m.DeleteOrder(instance),
			isUndecided: instance.Action() == splitter.Undecided,
		}
	})
}

// tiesByModule ties some instances of one block to their dependents, separately for each module instance. A
// dependent in module.site["a"] cannot be using a source in module.site["b"], so the two are not tied.
func tiesByModule(kind splitter.AdditionKind, sources, dependents []*eval.Instance) []model.Finding {
	var findings []model.Finding
	for _, use := range usesByModule(sources, dependents) {
		findings = append(findings, model.Tie{Kind: kind, Sources: use.used, Dependents: use.users})
	}
	return findings
}

// use is the instances of one block in one module instance, with the dependents that may be using them.
type use struct {
	used  []*eval.Instance
	users []*eval.Instance
}

func usesByModule(sources, dependents []*eval.Instance) []use {
	// Index each dependent by the part of its module path that it shares with the sources' block.
	sourceModule := sources[0].Address.Module.Module()
	bySharedPath := map[addrs.ModuleInstance][]*eval.Instance{}
	var withUnknownPath []*eval.Instance

	for _, dependent := range dependents {
		shared := dependent.Address.Module
		for !shared.Module().Contains(sourceModule) {
			shared = shared.Parent()
		}

		if shared.IsKnown() {
			bySharedPath[shared] = append(bySharedPath[shared], dependent)
		} else {
			withUnknownPath = append(withUnknownPath, dependent)
		}
	}

	var uses []use
	moduleOf := func(instance *eval.Instance) addrs.ModuleInstance { return instance.Address.Module }
	for _, group := range lists.GroupBy(sources, moduleOf) {
		module := moduleOf(group[0])

		users := slices.Clone(withUnknownPath)
		for depth := range module.Depth() + 1 {
			users = append(users, bySharedPath[module.Ancestor(depth)]...)
		}
		if len(users) > 0 {
			uses = append(uses, use{used: group, users: users})
		}
	}
	return uses
}
