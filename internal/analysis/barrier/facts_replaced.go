package barrier

import (
	"context"
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// reconsidered returns the facts as they are once a plan's silence on two things is made good.
//
//   - While its configuration is not known, the helm provider cannot read a release, drops it from
//     the state, and plans to create it.
//   - What the state holds on a cluster that is being replaced is not on the new one.
//
// All that was planned from either is void, as if the provider had failed.
func (f *facts) reconsidered(ctx context.Context) (*facts, error) {
	if f.Evidence.Run == nil {
		return f, nil
	}
	in, run := f.Input, *f.Evidence.Run
	in.Evidence.Run, in.Evidence.Gone = &run, map[addrs.Instance]bool{}
	var failed []*config.Node
	fail := func(node *config.Node, address addrs.Instance, summary string) {
		failed = append(failed, node)
		run.Diagnostics = append(slices.Clip(run.Diagnostics), planjson.Diagnostic{Summary: summary, Address: address, Class: planjson.Class{Cause: planjson.ProviderUnconfigured}})
	}
	for _, object := range run.Vanished {
		if node := f.Config.Block(object.Address.Block()); node != nil && f.provider(node.Provider).known.DropsUnreadable && len(f.provider(node.Provider).waitsOn) > 0 {
			run.Prior = append(slices.Clip(run.Prior), object)
			fail(node, object.Address, "The helm provider could not read a release, and dropped it from the state")
			if f.provider(node.Provider).isReplaced {
				in.Evidence.Gone[object.Address] = true
			}
		}
	}
	for _, m := range f.members {
		if m.provider.isReplaced && m.IsConfigured() && m.Node.IsManaged() && m.Exists() {
			if in.Evidence.Gone[m.Address] = true; m.Change != nil {
				fail(m.Node, m.Address, "The object was read from a cluster that is being replaced")
			}
		}
	}
	if len(failed)+len(in.Evidence.Gone) == 0 {
		return f, nil
	}
	void := map[*config.Node]bool{}
	config.Downstream(failed, func(node *config.Node) bool {
		void[node] = true
		return true
	})
	run.Changes = slices.DeleteFunc(slices.Clone(run.Changes), func(c planjson.Change) bool { return void[f.Config.Block(c.Address.Block())] })
	return newFacts(ctx, in, f.stored)
}

// leadsToNewCluster reports whether a provider will connect to another cluster than it has so far.
func (f *facts) leadsToNewCluster(p *provider) bool {
	if clusters := f.clustersBehind(p); len(clusters) > 0 {
		return slices.ContainsFunc(clusters, isNew)
	}
	return slices.ContainsFunc(p.Origins, func(o eval.Origin) bool {
		// With a known address only a credential is new, unless that address is a draft from the input of the engine's own type.
		isAddress := p.cluster.Host == "" && p.cluster.Path == "" || o.Instance.Address.Resource.Type == providers.TerraformData
		return isAddress && o.Attribute != "" && isNew(o.Instance)
	})
}

// isGone reports whether the state held an instance that its cluster does not have, or will not.
func (f *facts) isGone(instance *eval.Instance) bool {
	return f.Evidence.Gone[instance.Address] || f.Evidence.Run != nil &&
		slices.ContainsFunc(f.Evidence.Run.Vanished, func(o planjson.Object) bool { return o.Address == instance.Address })
}
