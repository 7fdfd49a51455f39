package barrier

import (
	"slices"

	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// reportFailures sorts the errors that no barrier mends into those that are known to be final, and the rest.
func (r *Result) reportFailures(f *facts, out *findings) {
	var unexplained []*failure
	for _, failed := range f.failures {
		text := diag.FromTerraform(failed.Diagnostic, lists.Distinct(out.notes[failed])...)
		switch {
		case out.explained[failed]:
		case out.final[failed] || failed.Class.Cause.Final():
			r.Problems = append(r.Problems, text)
		default:
			r.Unexplained, unexplained = append(r.Unexplained, text), append(unexplained, failed)
		}
	}
	r.Problems, r.Unexplained = lists.Distinct(r.Problems), lists.Distinct(r.Unexplained)
	if len(unexplained) > 0 {
		r.Hint, r.HeldBack = f.orderHint(unexplained), f.hiddenTriggerSources()
	}
}

// hiddenTriggerSources returns what fires a trigger whose follower was not planned, and all that would bring that along.
func (f *facts) hiddenTriggerSources() (addresses []string) {
	var out findings
	triggers.ties(f, &out)
	held := map[*config.Node]bool{}
	isHeld := func(i *eval.Instance) bool { return i.Change == nil || held[i.Node] }
	for size := -1; size != len(held); {
		size = len(held)
		for _, t := range out.ties {
			for _, source := range t.sources {
				if source.Node != nil && !held[source.Node] && slices.ContainsFunc(t.followers, isHeld) {
					config.Downstream([]*config.Node{source.Node}, func(n *config.Node) bool {
						held[n] = true
						return true
					})
				}
			}
		}
	}
	for instance := range f.allInstances {
		if held[instance.Node] && instance.IsPending() {
			addresses = append(addresses, instance.Address.String())
		}
	}
	return addresses
}

// orderHint returns the order that is most likely to mend some errors, or "" if nothing is left to go first.
func (f *facts) orderHint(failures []*failure) string {
	const maxNamed = 10
	var failing []*config.Node
	for _, failed := range failures {
		for _, node := range failed.nodes {
			failing = append(failing, addressable(node)...)
		}
	}
	failing = lists.Distinct(failing)
	var planned, upstream, opaque []string
	for instance := range f.allInstances {
		behind := slices.ContainsFunc(failing, func(n *config.Node) bool { return n == instance.Node || f.dependsOn(instance.Node, n) })
		if behind || !instance.IsPending() || !instance.IsConfigured() || instance.Change == nil {
			continue
		}
		block := instance.Node.String()
		if planned = append(planned, block); slices.ContainsFunc(failing, func(n *config.Node) bool { return f.dependsOn(n, instance.Node) }) {
			upstream = append(upstream, block)
		}
		if f.isOpaque(instance) || f.startsOperator(instance) {
			opaque = append(opaque, block)
		}
	}
	first := lists.Distinct(append(upstream, opaque...))
	if len(first) == 0 {
		first = lists.Distinct(planned)
	}
	var then []string
	for _, node := range failing {
		then = append(then, node.String())
	}
	if len(first) == 0 || len(then) == 0 {
		return ""
	}
	return settings.OrderHint(first[:min(len(first), maxNamed)], then)
}

// addressable returns what a hint can name in order to keep a node out of a plan.
func addressable(node *config.Node) (named []*config.Node) {
	config.Downstream([]*config.Node{node}, func(n *config.Node) bool {
		hasAddress := n.Kind == config.Resource || n.Kind == config.Call
		if hasAddress {
			named = append(named, n)
		}
		return !hasAddress
	})
	return named
}
