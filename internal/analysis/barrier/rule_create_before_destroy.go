package barrier

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// inheritedCreateBeforeDestroy keeps a replacement from losing the setting in a targeted plan, which would
// destroy the old object first. The state also keeps it for the deletes between the two, and the engine
// finds a cycle in a plan that holds both.
var inheritedCreateBeforeDestroy = rule{ties: func(f *facts, out *findings) {
	for _, node := range f.Config.Nodes {
		if !node.IsManaged() {
			continue
		}
		replaced := slices.DeleteFunc(slices.Clone(f.forecast.Instances(node)), func(i *eval.Instance) bool { return !mayReplace(i) })
		if from := f.createFirstDependents(node, replaced); len(from) > 0 {
			between := slices.DeleteFunc(f.changingDependents(node), func(dependent *eval.Instance) bool {
				deleted := dependent.Action() == planjson.Delete || !dependent.IsConfigured()
				return !deleted || !slices.ContainsFunc(from, func(n *config.Node) bool { return f.dependsOn(n, dependent.Node) })
			})
			out.inheritances = append(out.inheritances, inheritance{replaced, between, from})
		}
	}
}}

// inheritance is create_before_destroy that some replacements have from any of their dependents.
type inheritance struct {
	replaced, between []*eval.Instance
	from              []*config.Node
}

// resolveInheritances ties each to a dependent that no barrier parts it from. With none,
// it parts it from the deletes between, and the tie is broken and warned of.
func (out *findings) resolveInheritances(f *facts) {
	barriers := out.barriers
	leadsTo := func(later, earlier *config.Node) bool { return later == earlier || f.dependsOn(later, earlier) }
	isNewBlock := func(n *config.Node) bool {
		return !slices.ContainsFunc(f.forecast.Instances(n), (*eval.Instance).Exists)
	}
	for _, i := range out.inheritances {
		follows := func(s *eval.Instance) bool { return leadsTo(s.Node, i.replaced[0].Node) }
		joinable := slices.DeleteFunc(slices.Clone(i.from), func(dependent *config.Node) bool {
			return slices.ContainsFunc(barriers, func(b barrier) bool {
				return slices.ContainsFunc(b.suppliers, follows) && leadsTo(dependent, b.consumer.node)
			})
		})
		// Any one will do. One in the state draws the least into the stage.
		from := lists.Distinct(slices.Concat(slices.DeleteFunc(slices.Clone(joinable), isNewBlock), joinable, i.from))
		passOn := tie{kind: splitter.TieCreatesFirst, sources: i.replaced, followers: f.forecast.Instances(from[0]), block: from[0]}
		for _, other := range from[1:] {
			if len(passOn.followers) > 0 {
				passOn.followers = slices.Concat(passOn.followers, f.forecast.Instances(other))
			}
		}
		// It goes first, to be the reason that a review gives where the tie of a delete takes the same dependent.
		out.ties = slices.Insert(out.ties, 0, passOn)
		if len(joinable) == 0 {
			for _, dependent := range i.between {
				// The cycle runs through the new object alone.
				out.barriers = append(out.barriers, barrier{found: proven(i.replaced...), consumer: instanceConsumer(dependent), needsValue: true, reason: splitter.Reason{
					Kind: splitter.BarrierOrder, Evidence: splitter.Proven,
					Detail: "has create_before_destroy in the state, which its replacement loses in a targeted plan, and the two would make a cycle",
				}})
			}
		}
	}
}
