package barrier

import (
	"os"
	"path/filepath"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// provider is a provider configuration, evaluated.
type provider struct {
	forecast.Provider
	node    *config.Node
	cluster kube.Cluster
	// waitsOn is what leaves the configuration unknown, or writes the kubeconfig that it names.
	waitsOn   []*forecast.Instance
	needsFile bool
	// configuredBy is waitsOn, or else the new things that the configuration is known from.
	configuredBy []*forecast.Instance
}

func (b *builder) provider(node *config.Node) *provider {
	if p := b.providers[node]; p != nil {
		return p
	}
	p := &provider{node: node}
	b.providers[node] = p
	if node == nil {
		return p
	}
	p.Provider = b.forecast.Provider(node)
	p.waitsOn = p.Instances()
	nearest := b.forecast.NearestPending(node.Dependencies)
	if kube.IsProvider(node.ProviderType) {
		p.cluster = kube.ClusterOf(p.Settings, b.Config.Dir)
		if _, err := os.Stat(p.cluster.Path); p.cluster.Path != "" && err != nil {
			path, _ := filepath.Abs(p.cluster.Path)
			writers := b.fileSuppliers(path, node.Dependencies, node).suppliers
			p.waitsOn, p.needsFile = distinct(append(p.waitsOn, writers...)), len(writers) > 0
		}
	}
	if p.configuredBy = p.waitsOn; len(p.waitsOn) == 0 {
		p.configuredBy = slices.DeleteFunc(nearest, func(i *forecast.Instance) bool { return !isNew(i) })
	}
	return p
}

// isNew reports whether applying an instance makes a new object.
func isNew(instance *forecast.Instance) bool {
	return instance.Action() == planjson.Create || instance.Action() == planjson.Replace
}

// providerOf returns the provider configuration of an instance, or nil if it has none.
func (b *builder) providerOf(instance *forecast.Instance) *config.Node {
	if instance.Node != nil {
		return instance.Node.Provider
	}
	stored := instance.Address
	if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
		stored = instance.Change.MovedFrom
	}
	if object := b.state()[stored]; object != nil {
		return b.Config.Provider(object.Provider.Module, object.Provider.Type, object.Provider.Alias)
	}
	// Only the state says which configuration an orphan has. Take the default, or else any.
	providerType := config.ImpliedProvider(instance.Address.Resource.Type)
	if node := b.Config.Provider(addrs.Module{}, providerType, ""); node != nil {
		return node
	}
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Provider && node.ProviderType == providerType {
			return node
		}
	}
	return nil
}

// unconfiguredProviders blocks what would fail, or reach the wrong server,
// while its provider's configuration is not known.
func (b *builder) unconfiguredProviders() {
	blocked := map[consumer]bool{}
	for _, f := range b.failures {
		if c, p := b.providerFailure(f); p != nil {
			b.awaitProvider(c, p, f, blocked)
		}
	}
	for _, node := range b.Config.Nodes {
		if node.Kind != config.Provider {
			continue
		}
		p := b.provider(node)
		if len(p.waitsOn) == 0 || neverSettles(p.Sources) != "" || blocked[consumer{node: node}] {
			continue
		}
		if p.needsFile && node.ProviderType == "kubernetes" && !b.forecast.Planned(node) && len(node.Dependents) > 0 {
			// It checks the path when it is configured.
			b.awaitProvider(consumer{node: node}, p, nil, blocked)
			continue
		}
		for _, c := range b.connectingUsers(p) {
			b.awaitProvider(c, p, nil, blocked)
		}
	}
}

// providerFailure judges an error by structure, since providers share no
// wording: it is on a provider, or on what a provider plans, and that
// provider's configuration waits on a pending change.
func (b *builder) providerFailure(f *failure) (consumer, *provider) {
	if f.explained || f.Class.Cause != planjson.Unrecognized && f.Class.Cause != planjson.ProviderUnconfigured {
		return consumer{}, nil
	}
	var c consumer
	var node *config.Node
	switch instance := b.instanceOf(f); {
	case len(f.nodes) == 1 && f.nodes[0].Kind == config.Provider && (f.Provider.Type != "" || f.Class.Cause != planjson.Unrecognized):
		c, node = consumer{node: f.nodes[0]}, f.nodes[0]
	case len(f.nodes) == 1 && f.nodes[0].Kind == config.Resource && !f.Address.IsZero():
		c, node = consumer{node: f.nodes[0]}, f.nodes[0].Provider
	case instance != nil:
		c, node = instanceConsumer(instance), b.providerOf(instance)
	}
	if node == nil {
		return consumer{}, nil
	}
	p := b.provider(node)
	if len(p.configuredBy) == 0 && f.Class.Cause == planjson.ProviderUnconfigured {
		p.configuredBy = b.forecast.NearestPending(node.Dependencies)
	}
	if why := neverSettles(p.Sources); why != "" {
		f.notes = append(f.notes, "No stage can make the configuration of "+node.String()+" known: "+why)
		return consumer{}, nil
	}
	if len(p.configuredBy) == 0 {
		return consumer{}, nil
	}
	// What the error shows to be missing is missing for the hidden users too.
	p.waitsOn = p.configuredBy
	return c, p
}

func (b *builder) awaitProvider(c consumer, p *provider, observed *failure, blocked map[consumer]bool) {
	if observed != nil {
		observed.explained = true
	}
	if blocked[c] {
		return
	}
	blocked[c] = true
	reason := splitter.Reason{Kind: splitter.BarrierProvider, Evidence: splitter.Proven, Observed: observed != nil, NeedsFile: p.needsFile}
	switch {
	case p.needsFile:
		reason.Detail = "names a kubeconfig that is still to be written"
	case p.Defers():
		reason.Detail = "has a configuration that is not known yet"
	default:
		reason.Detail, reason.Evidence = "is configured from something that is not there yet", splitter.Inferred
	}
	if c.node != p.node {
		reason.Detail = "uses " + p.node.String() + ", which " + reason.Detail
	}
	b.block(c, p.waitsOn, reason)
}

// connectingUsers returns what makes a provider connect while the engine plans:
// a refresh, a read, or a kubernetes_manifest.
func (b *builder) connectingUsers(p *provider) []consumer {
	// The Kubernetes providers fall back to whichever cluster the environment
	// names, so for them a plan that went well proves nothing.
	ambient := kube.IsProvider(p.node.ProviderType)
	var users []consumer
	for _, node := range p.node.Dependents {
		if node.Kind != config.Resource || !slices.ContainsFunc(b.forecast.Instances(node), func(i *forecast.Instance) bool { return b.connects(i, p) }) {
			continue
		}
		if !ambient && b.forecast.Planned(node) {
			return nil
		}
		users = append(users, consumer{node: node})
	}
	for _, orphans := range b.forecast.Orphans() {
		for _, orphan := range orphans {
			if (ambient || orphan.Change == nil) && b.providerOf(orphan) == p.node {
				users = append(users, instanceConsumer(orphan))
			}
		}
	}
	return users
}

func (b *builder) connects(instance *forecast.Instance, p *provider) bool {
	resource := instance.Address.Resource
	if kube.IsProvider(p.node.ProviderType) && !kube.TalksToCluster(resource) {
		return false
	}
	if resource.Mode == addrs.Managed {
		return resource.Type == manifestType || instance.Exists() || len(instance.Node.Imports) > 0
	}
	return len(b.notAwaitedBy(instance, p.waitsOn)) > 0
}

// likeness compares the clusters of two providers: by where they connect, or
// else by what they are configured from.
func (b *builder) likeness(x, y *provider) kube.Likeness {
	if x == y && x.node != nil {
		return kube.Same
	}
	if likeness := x.cluster.Compare(y.cluster); likeness != kube.InDoubt || len(x.configuredBy) == 0 || len(y.configuredBy) == 0 {
		return likeness
	}
	if slices.Equal(x.configuredBy, y.configuredBy) {
		return kube.Same
	}
	for _, a := range x.configuredBy {
		for _, c := range y.configuredBy {
			if a == c || b.dependsOn(a.Node, c.Node) || b.dependsOn(c.Node, a.Node) {
				return kube.InDoubt
			}
		}
	}
	return kube.Different
}
