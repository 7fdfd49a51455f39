package barrier

import (
	"slices"

	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// createsFirst reports whether applying an instance may end with a delete, under create_before_destroy.
func (b *builder) createsFirst(instance *forecast.Instance) bool {
	if instance.Change != nil || len(b.barriers) == 0 {
		return instance.Deposed || instance.Change != nil && instance.Change.CreatesFirst
	}
	return mayReplace(instance) && (instance.Node.CreatesFirst() || len(b.lendersOf(instance.Node, []*forecast.Instance{instance})) > 0)
}

// lendersOf returns the dependents from which a replacement among the instances
// of a block inherits create_before_destroy. A plan without any of them forgets it.
func (b *builder) lendersOf(node *config.Node, instances []*forecast.Instance) []*config.Node {
	if node.CreatesFirst() || !slices.ContainsFunc(instances, mayReplace) {
		return nil
	}
	var lenders []*config.Node
	config.Downstream(node.Dependents, func(dependent *config.Node) bool {
		if dependent.IsManaged() && dependent.CreatesFirst() {
			lenders = append(lenders, dependent)
		}
		return true
	})
	return lenders
}

func mayReplace(instance *forecast.Instance) bool {
	return instance.Action() == planjson.Replace || instance.Action() == forecast.Undecided
}

// lostCreateBeforeDestroy handles a replacement that must go before all that
// it inherits create_before_destroy from. The state keeps the setting for the
// deletes between the two, and the engine finds a cycle in a plan that holds both.
func (b *builder) lostCreateBeforeDestroy() {
	barriers := b.barriers
	if len(barriers) == 0 {
		return
	}
	leadsTo := func(later, earlier *config.Node) bool { return later == earlier || b.dependsOn(later, earlier) }
	for _, node := range b.Config.Nodes {
		if !node.IsManaged() {
			continue
		}
		instances := b.forecast.Instances(node)
		lenders := b.lendersOf(node, instances)
		joinable := slices.DeleteFunc(slices.Clone(lenders), func(lender *config.Node) bool {
			return slices.ContainsFunc(barriers, func(x barrier) bool { return leadsTo(x.supplier.Node, node) && leadsTo(lender, x.consumer.node) })
		})
		// A lender that is in the state is tied like any other dependent.
		if len(lenders) == 0 || slices.ContainsFunc(joinable, b.isInState) {
			continue
		}
		between := slices.DeleteFunc(b.changingDependents(node), func(dependent *forecast.Instance) bool {
			deleted := dependent.Action() == planjson.Delete || !dependent.IsConfigured()
			return !deleted || !slices.ContainsFunc(lenders, func(lender *config.Node) bool { return b.dependsOn(lender, dependent.Node) })
		})
		replaced := slices.DeleteFunc(slices.Clone(instances), func(i *forecast.Instance) bool { return !mayReplace(i) })
		if len(between) > 0 && len(joinable) > 0 {
			b.loans = append(b.loans, loan{joinable[0], replaced})
			continue
		}
		for _, dependent := range between {
			b.block(instanceConsumer(dependent), replaced, splitter.Reason{
				Kind: splitter.BarrierOrder, Evidence: splitter.Proven,
				Detail: "has create_before_destroy in the state, which its replacement loses in a targeted plan, and the two would make a cycle",
			})
		}
	}
}

func (b *builder) isInState(node *config.Node) bool {
	return slices.ContainsFunc(b.forecast.Instances(node), (*forecast.Instance).Exists)
}

// loan is create_before_destroy that replacements must not lose, from a block with nothing in the state.
type loan struct {
	lender   *config.Node
	replaced []*forecast.Instance
}

// loanTies puts the lender of each loan in the stage of its replacements. A
// block lends even with no instance, and then gets an unchanged one to be named by.
func (b *builder) loanTies() {
	named := map[*config.Node][]splitter.Node{}
	for _, l := range b.loans {
		if named[l.lender] == nil {
			named[l.lender] = b.instanceNodes(b.forecast.Instances(l.lender))
		}
		if len(named[l.lender]) == 0 {
			standIn := splitter.Instance{Address: blockAddress(l.lender.Address()), Action: splitter.NoOp}
			named[l.lender] = []splitter.Node{b.graph.AddInstance(b.nodes[l.lender.ID], standIn)}
		}
		b.graph.AddTie(splitter.Tie{Kind: splitter.TieDelete, Sources: b.instanceNodes(l.replaced), Followers: named[l.lender]})
	}
}
