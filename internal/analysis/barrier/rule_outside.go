package barrier

import (
	"slices"

	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// outsideSteps adds no stage. It prints the step that would, where something new is of
// no use to what refers to it until a person or a script has done their part.
var outsideSteps = rule{up: func(f *facts, out *findings) {
	for _, node := range f.Config.Nodes {
		known := providers.For(node.Resource)
		if !node.IsManaged() || known.Lacks == nil {
			continue
		}
		i := slices.IndexFunc(f.forecast.Instances(node), func(i *eval.Instance) bool {
			unless := i.After([]string{known.Unless})[known.Unless]
			blocks, isList := unless.([]any)
			return i.Action() == planjson.Create && (unless == nil || isList && len(blocks) == 0)
		})
		if i < 0 {
			continue
		}
		lacking := f.forecast.Instances(node)[i]
		for _, user := range unservedUsers(f, node, known.Lacks) {
			if !isDeclared(f, lacking, user) {
				step := known.Lacks
				out.warn(splitter.WarnGuess, location(user.Range), settings.StepHint(step.Step+"-"+node.Resource.Name, node.String(), user.String(), step.Kind, step.Text),
					"%s is new and %s, which %s needs. Unless something else sees to that in time, add this step to %s.", node, step.Lack, user, settings.FileName)
				break
			}
		}
	}
}}

// unservedUsers returns the new blocks that need what a block lacks, unless something in the configuration gives it.
func unservedUsers(f *facts, lacking *config.Node, need *providers.Outside) (users []*config.Node) {
	filled := false
	config.Downstream(lacking.Dependents, func(n *config.Node) bool {
		if n.Kind != config.Resource {
			return n.Kind != config.Done && n.Kind != config.Call && n.Kind != config.Provider
		}
		known, instances := providers.For(n.Resource), f.forecast.Instances(n)
		filled = filled || slices.ContainsFunc(instances, func(i *eval.Instance) bool {
			readsIt := func(o eval.Origin) bool { return o.Instance.Node == lacking && o.Attribute == known.FillsFrom }
			return n.Provisions() || known.Fills == need && (known.FillsFrom == "" || slices.ContainsFunc(i.ArgumentSources().Origins, readsIt))
		})
		if slices.Contains(known.Needs, need) && slices.ContainsFunc(instances, func(i *eval.Instance) bool { return isNew(i) || !n.IsManaged() }) {
			users = append(users, n)
		}
		return known.Passes
	})
	if filled {
		return nil
	}
	return users
}

func isDeclared(f *facts, first *eval.Instance, then *config.Node) bool {
	return slices.ContainsFunc(f.Hints.Order, func(order settings.Order) bool {
		return slices.ContainsFunc(order.First, func(ref settings.Ref) bool { return ref.Target.Matches(first.Address) }) &&
			slices.ContainsFunc(order.Then, func(ref settings.Ref) bool { return ref.Target.Touches(then.Address()) })
	})
}
