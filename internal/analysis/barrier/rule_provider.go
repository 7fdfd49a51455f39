package barrier

import (
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// unconfiguredProviders parts what configures a provider from what would fail,
// or reach the wrong server, without it.
var unconfiguredProviders = rule{up: awaitProviders, down: serversOutliveContents}

func awaitProviders(f *facts, out *findings) {
	blocked := map[consumer]bool{}
	await := func(c consumer, p *provider, observed bool) {
		if !blocked[c] {
			blocked[c] = true
			awaitProvider(out, c, p, observed)
		}
	}
	for _, failed := range f.failures {
		p := f.provider(failed.provider)
		if why := neverSettles(p.Sources); why != "" {
			out.refuse(failed, "No stage can make the configuration of "+p.node.String()+" known: "+why)
		} else if len(p.waitsOn) > 0 {
			await(failed.user, p, out.explain(failed))
		}
	}
	for _, node := range f.Config.Nodes {
		if node.Kind != config.Provider {
			continue
		}
		switch p := f.provider(node); {
		case len(p.waitsOn) == 0 || neverSettles(p.Sources) != "" || blocked[consumer{node: node}]:
		case len(f.usersOf(node)) > 0 && (p.logsIn || p.needsFile && p.known.ChecksKubeconfig && !isConfiguredInTime(f, p)):
			await(consumer{node: node}, p, p.warned)
		default:
			for _, c := range connectingUsers(f, p) {
				await(c, p, false)
			}
		}
	}
}

// isConfiguredInTime reports whether a provider has planned without its kubeconfig, and the apply configures it only once that is there.
func isConfiguredInTime(f *facts, p *provider) bool {
	return f.forecast.Planned(p.node) && !slices.ContainsFunc(p.waitsOn, func(i *eval.Instance) bool { return !f.dependsOn(p.node, i.Node) })
}

func awaitProvider(out *findings, c consumer, p *provider, observed bool) {
	s, reason := proven(p.waitsOn...), splitter.Reason{Kind: splitter.BarrierProvider, Observed: observed, NeedsFile: p.needsFile}
	switch {
	case p.isStarted:
		reason.Detail, s.evidence = "has a fixed address or kubeconfig that does not work yet", splitter.Inferred
	case p.needsFile:
		reason.Detail = "names a kubeconfig that is still to be written"
	case p.Defers():
		reason.Detail = "has a configuration that is not known yet"
	default:
		reason.Detail, s.evidence = "is configured from something that is not there yet", splitter.Inferred
	}
	if c.node != p.node {
		reason.Detail = "uses " + p.node.String() + ", which " + reason.Detail
	}
	out.block(c, s, reason)
}

// connectingUsers returns what makes a provider connect while the engine plans:
// a refresh, a read, or a manifest.
func connectingUsers(f *facts, p *provider) []consumer {
	// A provider takes an unknown setting for one that is not set, and falls back to the
	// environment: another cluster, or another account. So a plan that went well proves nothing.
	ambient := p.known.Connection != nil || p.Defers()
	var users []consumer
	for _, node := range p.node.Dependents {
		if node.Kind != config.Resource || !slices.ContainsFunc(f.forecast.Instances(node), func(i *eval.Instance) bool { return connects(f, i, p) }) {
			continue
		}
		if !ambient && f.forecast.Planned(node) {
			return nil
		}
		users = append(users, consumer{node: node})
	}
	for _, orphans := range f.forecast.Orphans() {
		for _, orphan := range orphans {
			if (ambient || orphan.Change == nil) && f.providerOf(orphan) == p.node {
				users = append(users, instanceConsumer(orphan))
			}
		}
	}
	return users
}

func connects(f *facts, instance *eval.Instance, p *provider) bool {
	resource := instance.Address.Resource
	if providers.For(resource).Offline {
		return false
	}
	if resource.Mode == addrs.Managed {
		known := providers.For(resource)
		return known.Manifest != "" || known.Connects != nil && known.Connects(instance.After(known.Reads)) || instance.Exists() || len(instance.Node.Imports) > 0
	}
	return len(f.notAwaitedBy(instance, proven(p.waitsOn...)).suppliers) > 0
}

func serversOutliveContents(f *facts, out *findings) {
	servers := map[*config.Node]found{}
	for _, node := range f.Config.Nodes {
		if node.Kind == config.Provider && len(f.forecast.NearestPending(node.Dependencies)) > 0 {
			servers[node] = proven(f.forecast.NearestPending(node.Dependencies)...)
		}
	}
	for instance := range f.allInstances {
		if len(servers) == 0 || !instance.IsPending() {
			continue
		}
		if provider := f.providerOf(instance); provider != nil {
			out.outlive(f, servers[provider], instance, splitter.BarrierProvider, "configures "+provider.String()+", through which that is deleted")
		}
	}
}
