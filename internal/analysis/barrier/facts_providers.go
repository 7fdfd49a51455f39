package barrier

import (
	"os"
	"path/filepath"
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// provider is a provider configuration, evaluated.
type provider struct {
	eval.Provider
	node    *config.Node
	known   *providers.Provider
	cluster kubernetes.Connection
	// waitsOn is what leaves the configuration unknown, or writes the kubeconfig that it names.
	waitsOn []*eval.Instance
	// needsFile is set in the second case, and warned where the plan has said that the file is not there.
	needsFile, warned bool
	// configuredBy is waitsOn, or else the new things that the configuration is known from.
	configuredBy []*eval.Instance
	// logsIn is set if it needs its server once it is configured, and isStarted if that has a fixed address and is still to come.
	logsIn, isStarted bool
	// isReplaced is set if its cluster is new, so that nothing in the state is on it.
	isReplaced bool
}

// providerInstance is a provider block, with a key where it has OpenTofu's for_each. The unknown key stands for all.
type providerInstance struct {
	node *config.Node
	key  addrs.Key
}

func (f *facts) provider(node *config.Node) *provider { return f.providerAt(node, addrs.UnknownKey()) }

func (f *facts) providerAt(node *config.Node, key addrs.Key) *provider {
	if key.IsZero() {
		key = addrs.UnknownKey()
	}
	if p := f.providers[providerInstance{node, key}]; p != nil {
		return p
	}
	p := &provider{node: node, known: providers.Of("")}
	f.providers[providerInstance{node, key}] = p
	if node == nil {
		return p
	}
	p.Provider, p.known = f.forecast.ProviderAt(node, key), providers.Of(node.ProviderType)
	p.waitsOn, p.logsIn = p.Instances(), p.known.LogsIn.Include(f.ProviderVersions[node.ProviderType])
	missingFile := false
	if p.known.Connection != nil {
		p.cluster = kubeconfig.Resolve(p.known.Connection(p.Settings), f.Config.Dir, f.Evidence.Home)
		if _, err := os.Stat(p.cluster.Path); p.cluster.Path != "" && err != nil {
			path, _ := filepath.Abs(p.cluster.Path)
			missingFile, p.waitsOn = true, lists.Distinct(append(p.waitsOn, f.fileSuppliers(path, node.Dependencies, node).suppliers...))
		}
	}
	if p.configuredBy = p.waitsOn; len(p.waitsOn) == 0 {
		p.configuredBy = f.newBehind(node.Dependencies)
	}
	f.judgeConnection(p, missingFile)
	p.needsFile = missingFile && len(p.waitsOn) > 0
	p.isReplaced = p.known.Connection != nil && f.leadsToNewCluster(p)
	return p
}

// judgeConnection finds what a provider waits on although its configuration is known.
func (f *facts) judgeConnection(p *provider, missingFile bool) {
	var failed, unconfigured, unreachable bool
	for _, failure := range f.failures {
		if failure.provider == p.node {
			failed, unconfigured = true, unconfigured || failure.Class.Cause == planjson.ProviderUnconfigured
			unreachable = unreachable || unconfigured || failure.Class.NoAnswer || failure.user.node == p.node
		}
	}
	// Of a kubeconfig that is not there, a provider may only warn, and then goes on with no cluster at all.
	p.warned = missingFile && f.Evidence.Run != nil && slices.ContainsFunc(f.Evidence.Run.Diagnostics, func(d planjson.Diagnostic) bool {
		return d.Class.Cause == planjson.ProviderUnconfigured && slices.Contains(f.forecast.Locate(d), p.node)
	})
	unreachable = unreachable || p.warned
	if len(p.configuredBy) == 0 && unconfigured {
		p.configuredBy = f.forecast.NearestPending(p.node.Dependencies)
	}
	// What the plan has refreshed shows the server to be up.
	isUp := !failed && slices.ContainsFunc(f.usersOf(p.node), func(user *config.Node) bool {
		return f.forecast.Planned(user) && slices.ContainsFunc(f.forecast.Instances(user), (*eval.Instance).Exists)
	})
	needsServer := p.logsIn && p.known.Connection == nil && !isUp
	var starters []*eval.Instance
	switch {
	case unreachable && len(p.configuredBy) == 0, needsServer:
		starters = f.serverStarters(p.node, unreachable, startsServer)
	case missingFile && len(p.configuredBy) == 0:
		// The file may only be missing on this machine, so it takes more to go by.
		starters = f.serverStarters(p.node, false, func(n *config.Node) bool { return mayWriteKubeconfig(n, p.cluster.Path) })
	}
	if len(starters) > 0 {
		p.configuredBy, p.isStarted = lists.Distinct(append(slices.Clip(p.configuredBy), starters...)), len(p.waitsOn) == 0
	}
	// What an error shows to be missing is missing for the hidden users too.
	if (failed || needsServer || p.isStarted) && neverSettles(p.Sources) == "" {
		p.waitsOn = p.configuredBy
	}
}

// providerAtFault judges an error by structure, since providers share no
// wording: it is on a provider, or on what a provider plans.
func (f *facts) providerAtFault(failed *failure) (user consumer, provider *config.Node) {
	if failed.Class.Cause != planjson.Unrecognized && failed.Class.Cause != planjson.ProviderUnconfigured {
		return consumer{}, nil
	}
	switch instance, alone := f.instanceOf(failed), len(failed.nodes) == 1; {
	case alone && failed.nodes[0].Kind == config.Provider && (failed.Provider.Type != "" || failed.Class.Cause != planjson.Unrecognized):
		return consumer{node: failed.nodes[0]}, failed.nodes[0]
	case alone && failed.nodes[0].Kind == config.Resource && !failed.Address.IsZero():
		return consumer{node: failed.nodes[0]}, failed.nodes[0].Provider
	case instance != nil:
		return instanceConsumer(instance), f.providerOf(instance)
	}
	return consumer{}, nil
}

// providerOf returns the provider configuration of an instance, or nil if it has none.
func (f *facts) providerOf(instance *eval.Instance) *config.Node {
	if instance.Node != nil {
		return instance.Node.Provider
	}
	stored := instance.Address
	if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
		stored = instance.Change.MovedFrom
	}
	if object := f.state()[stored]; object != nil {
		return f.Config.Provider(object.Provider.Module, object.Provider.Type, object.Provider.Alias)
	}
	// Only the state says which configuration an orphan has. Take the default, or else any.
	providerType := providers.Implied(instance.Address.Resource.Type)
	if node := f.Config.Provider(addrs.Module{}, providerType, ""); node != nil {
		return node
	}
	for _, node := range f.Config.Nodes {
		if node.Kind == config.Provider && node.ProviderType == providerType {
			return node
		}
	}
	return nil
}

// sharesCluster reports whether any of some providers may connect to a member's cluster.
func (f *facts) sharesCluster(m *member, others []*provider) bool {
	return slices.ContainsFunc(others, func(p *provider) bool { return f.likeness(p, m.provider) != kubeconfig.Different })
}

// likeness compares the clusters of two providers: by where they connect, or
// else by what they are configured from.
func (f *facts) likeness(x, y *provider) kubeconfig.Likeness {
	if x == y && x.node != nil {
		return kubeconfig.Same
	}
	if likeness := kubeconfig.Compare(x.cluster, y.cluster); likeness != kubeconfig.InDoubt || len(x.configuredBy) == 0 || len(y.configuredBy) == 0 {
		return likeness
	}
	if slices.Equal(x.configuredBy, y.configuredBy) {
		return kubeconfig.Same
	}
	for _, a := range x.configuredBy {
		for _, c := range y.configuredBy {
			if a == c || f.dependsOn(a.Node, c.Node) || f.dependsOn(c.Node, a.Node) {
				return kubeconfig.InDoubt
			}
		}
	}
	return kubeconfig.Different
}
