package barrier

import (
	"iter"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
)

// users finds the existing instances with a change that use a block.
type users struct {
	facts   *facts
	byState map[addrs.Block][]*eval.Instance
	// unplaced are orphans whose state is not at hand, and which may have used anything.
	unplaced []*eval.Instance
}

func (f *facts) changingUsers() users {
	u := users{facts: f, byState: map[addrs.Block][]*eval.Instance{}}
	for instance := range f.allInstances {
		if !instance.IsPending() {
			continue
		}
		if instance.Node == nil && instance.Before() == nil {
			u.unplaced = append(u.unplaced, instance)
		}
		if instance.Prior != nil {
			for _, dependency := range instance.Prior.DependsOn {
				u.byState[dependency] = append(u.byState[dependency], instance)
			}
		}
	}
	return u
}

// of takes some instances of one block, and asks both the state and the configuration.
func (u users) of(used []*eval.Instance) []*eval.Instance {
	found := u.inState(used)
	if node := used[0].Node; node != nil {
		found = append(found, u.facts.changingDependents(node)...)
	}
	return lists.Distinct(found)
}

func (u users) inState(used []*eval.Instance) []*eval.Instance {
	found := slices.Clone(u.byState[used[0].Address.Block()])
	for _, instance := range used {
		// The state knows a block that has moved by its old name.
		if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
			found = append(found, u.byState[instance.Change.MovedFrom.Block()]...)
		}
	}
	return lists.Distinct(found)
}

// byBlock returns the chosen instances, a list for each run of one block.
func byBlock(instances iter.Seq[*eval.Instance], chosen func(*eval.Instance) bool) [][]*eval.Instance {
	var blocks [][]*eval.Instance
	for instance := range instances {
		if !chosen(instance) {
			continue
		}
		if len(blocks) == 0 || blocks[len(blocks)-1][0].Address.Block() != instance.Address.Block() {
			blocks = append(blocks, nil)
		}
		blocks[len(blocks)-1] = append(blocks[len(blocks)-1], instance)
	}
	return blocks
}
