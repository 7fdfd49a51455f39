package barrier

import (
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// triggerTies holds a follower to the source of its replace_triggered_by, which
// fires only in the plan that changes the source.
func (b *builder) triggerTies() {
	for _, node := range b.Config.Nodes {
		if !node.IsManaged() || node.Lifecycle("replace_triggered_by") == nil {
			continue
		}
		for _, follower := range b.forecast.Instances(node) {
			if action := follower.Action(); follower.Exists() && action != planjson.Replace && action != forecast.Undecided {
				continue
			}
			if sources := follower.TriggeredBy(); len(sources) > 0 {
				b.graph.AddTie(splitter.Tie{Kind: splitter.TieTrigger, Sources: b.instanceNodes(sources), Followers: []splitter.Node{b.instances[follower]}})
			}
		}
	}
}
