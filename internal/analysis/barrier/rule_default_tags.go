package barrier

import (
	"slices"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// unknownDefaults parts what a provider's default tags are unknown from, from what it plans with
// them. The plan leaves them out, and the apply then fails on a result that differs from it.
var unknownDefaults = rule{up: func(f *facts, out *findings) {
	for _, node := range f.Config.Nodes {
		if node.Kind != config.Provider {
			continue
		}
		sources := f.forecast.SettingSources(node, f.provider(node).known.PlansWith)
		if len(sources.Origins) == 0 || neverSettles(sources) != "" {
			continue
		}
		for _, user := range f.usersOf(node) {
			if slices.ContainsFunc(f.forecast.Instances(user), func(i *eval.Instance) bool { return user.IsManaged() && i.IsConfigured() }) {
				out.prefer(consumer{node: user}, proven(sources.Instances()...), splitter.Reason{Kind: splitter.BarrierUnknown, Detail: "takes default tags that are not known yet"})
			}
		}
	}
}}
