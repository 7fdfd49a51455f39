package barrier

import (
	"slices"

	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// triggers holds a follower to the source of its replace_triggered_by, which
// fires only in the plan that changes the source. Where a change fires nothing
// now, a later run of the same stages may make one that does, and would find it reviewed.
var triggers = rule{ties: func(f *facts, out *findings) {
	for _, node := range f.Config.Nodes {
		if !node.IsManaged() || node.Lifecycle("replace_triggered_by") == nil {
			continue
		}
		for _, follower := range f.forecast.Instances(node) {
			add := func(kind splitter.AdditionKind, sources []*eval.Instance) {
				if len(sources) > 0 {
					out.ties = append(out.ties, tie{kind: kind, sources: sources, followers: []*eval.Instance{follower}})
				}
			}
			var firing []*eval.Instance
			if !follower.Exists() || mayReplace(follower) {
				firing = follower.TriggeredBy()
			}
			add(splitter.TieTrigger, firing)
			if len(firing) == 0 && follower.IsConfigured() {
				add(splitter.TieRerun, slices.DeleteFunc(follower.TriggerSources(), func(source *eval.Instance) bool {
					return source.Action() != planjson.Update && !mayReplace(source)
				}))
			}
		}
	}
}}
