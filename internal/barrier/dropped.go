package barrier

import (
	"slices"

	"tfsplit/internal/config"
	"tfsplit/planjson"
)

// withDroppedReleases returns the plan as it would be had the helm provider
// failed honestly, or nil if it did. While its configuration is not known, it
// cannot read a release, drops it from the state, and plans to create it. All
// that was planned from that is void.
func (b *builder) withDroppedReleases() *planjson.Run {
	if b.Evidence.Run == nil {
		return nil
	}
	run := *b.Evidence.Run
	var failed []*config.Node
	for _, object := range run.Vanished {
		node := b.Config.Block(object.Address.Block())
		if node == nil || node.Provider.ProviderType != "helm" || len(b.provider(node.Provider).waitsOn) == 0 {
			continue
		}
		failed, run.Prior = append(failed, node), append(slices.Clip(run.Prior), object)
		run.Diagnostics = append(slices.Clip(run.Diagnostics), planjson.Diagnostic{
			Summary: "The helm provider could not read a release, and dropped it from the state",
			Address: object.Address, Class: planjson.Class{Cause: planjson.ProviderUnconfigured},
		})
	}
	if len(failed) == 0 {
		return nil
	}
	void := map[*config.Node]bool{}
	config.Downstream(failed, func(node *config.Node) bool {
		void[node] = true
		return true
	})
	run.Changes = slices.DeleteFunc(slices.Clone(run.Changes), func(c planjson.Change) bool { return void[b.Config.Block(c.Address.Block())] })
	return &run
}
