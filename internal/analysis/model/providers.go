package model

import (
	"maps"
	"path/filepath"
	"reflect"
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

// Provider is an evaluated provider configuration.
type Provider struct {
	// Provider has the Settings, and the Sources that make any of them unknown.
	eval.Provider
	// Node is nil for the provider of an orphan whose provider configuration is gone too.
	Node *config.Node
	// Type is what tfsplit knows about this type of provider. It is never nil.
	Type *providers.Provider

	// WaitsOn lists the changes without which the provider cannot work: those that make its configuration unknown,
	// write its kubeconfig or start its server.
	WaitsOn []*eval.Instance
	// ConfiguredBy is WaitsOn or, if that is empty, the new objects that the known configuration comes from.
	ConfiguredBy []*eval.Instance

	// LogsIn is set if the provider contacts its server as soon as it is configured.
	LogsIn bool
	// AwaitsServer is set if the configuration is known, but the server at that address is still to be started.
	AwaitsServer bool
	// AwaitsKubeconfig is set if the provider's kubeconfig or context is missing, and WaitsOn is not empty.
	AwaitsKubeconfig bool
	// WarnedOfKubeconfig is set if the plan reported the missing kubeconfig.
	WarnedOfKubeconfig bool

	// NewClusters lists the provider's clusters that are created or replaced. Nothing in the state is on them.
	NewClusters []*eval.Instance
	// ReplacedServers lists the servers of another kind that the provider connects to, and that are replaced.
	ReplacedServers []*eval.Instance

	connection kubernetes.Connection
}

// providerInstance is a provider block, with a key if it uses OpenTofu's for_each. The unknown key means all keys.
type providerInstance struct {
	node *config.Node
	key  addrs.Key
}

// Provider evaluates a provider block. For nil it returns a provider that waits on nothing.
func (m *Model) Provider(block *config.Node) *Provider {
	return m.providerInstance(block, addrs.UnknownKey())
}

// UsersOf returns the resource, data and ephemeral blocks that use a provider block and have an instance.
func (m *Model) UsersOf(provider *config.Node) []*config.Node {
	return lists.Filter(provider.Dependents, func(node *config.Node) bool {
		return node.Kind == config.Resource && len(m.InstancesOf(node)) > 0
	})
}

// ProviderBlockOf returns the provider configuration of an instance, or nil. For an orphan it pulls the state.
func (m *Model) ProviderBlockOf(instance *eval.Instance) *config.Node {
	if instance.Node != nil {
		return instance.Node.Provider
	}

	storedAddress := instance.Address
	if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
		storedAddress = instance.Change.MovedFrom
	}
	stored := m.StoredState()[storedAddress]
	if stored != nil {
		return m.Config().Provider(stored.Provider.Module, stored.Provider.Type, stored.Provider.Alias)
	}

	// Only the state says which configuration an orphan has. Without it, take the default one, or else any.
	providerType := providers.ImpliedProvider(instance.Address.Resource.Type)
	defaultBlock := m.Config().Provider(addrs.Module{}, providerType, "")
	if defaultBlock != nil {
		return defaultBlock
	}
	for _, node := range m.Config().Nodes {
		if node.Kind == config.Provider && node.ProviderType == providerType {
			return node
		}
	}
	return nil
}

func (m *Model) providerInstance(block *config.Node, key addrs.Key) *Provider {
	if key.IsZero() {
		key = addrs.UnknownKey()
	}

	id := providerInstance{node: block, key: key}
	if m.providers[id] == nil {
		m.providers[id] = m.evaluateProvider(block, key)
	}
	return m.providers[id]
}

func (m *Model) evaluateProvider(block *config.Node, key addrs.Key) *Provider {
	if block == nil {
		return &Provider{Type: providers.ForProvider("")}
	}

	provider := &Provider{
		Provider: m.forecast.ProviderAt(block, key),
		Node:     block,
		Type:     providers.ForProvider(block.ProviderType),
	}
	provider.WaitsOn = provider.Instances()
	provider.LogsIn = provider.Type.NeedsServerToConfigure(m.ProviderVersion(block.ProviderType), provider.Settings)

	lacksKubeconfig := false
	if provider.Type.Connection != nil {
		provider.connection = m.input.Reader.ResolveConnection(provider.Type.Connection(provider.Settings))
		path := provider.connection.Path
		lacksKubeconfig = path != "" && (!m.FileExists(path) || provider.connection.LacksContext)
	}
	if lacksKubeconfig {
		path, _ := filepath.Abs(provider.connection.Path)
		writers := m.FileSuppliers(block, path, block.Dependencies)
		clusters := m.clustersAddingContext(block, provider.connection.Context)
		provider.WaitsOn = lists.Distinct(slices.Concat(provider.WaitsOn, writers.Instances, clusters))
		provider.WarnedOfKubeconfig = m.planSaysUnconfigured(block)
	}

	provider.ReplacedServers = m.replacedServers(provider)
	provider.WaitsOn = lists.Distinct(slices.Concat(provider.WaitsOn, provider.ReplacedServers))

	provider.ConfiguredBy = provider.WaitsOn
	if len(provider.WaitsOn) == 0 {
		provider.ConfiguredBy = m.NearestNew(block.Dependencies)
	}
	m.addServerDependencies(provider, lacksKubeconfig)

	// A provider tolerates a path that is not known yet, unless it also names a context to find there.
	provider.AwaitsKubeconfig = (lacksKubeconfig || provider.connection.LacksContext) && len(provider.WaitsOn) > 0
	provider.NewClusters = m.newClusters(provider)
	return provider
}

// clustersAddingContext returns the new local clusters that will write a context, as a kind_cluster called "dev"
// writes "kind-dev". Nothing need refer to them.
func (m *Model) clustersAddingContext(provider *config.Node, context string) []*eval.Instance {
	var clusters []*eval.Instance
	for _, block := range m.ManagedBlocks() {
		naming, addsContext := providers.ContextNamingOf(block.Resource.Type)
		if !addsContext || m.DependsOn(block, provider) {
			continue
		}

		for _, cluster := range m.InstancesOf(block) {
			name := ArgumentText(cluster, naming.NameArgument)
			if IsNew(cluster) && name != "" && naming.Prefix+name == context {
				clusters = append(clusters, cluster)
			}
		}
	}
	return clusters
}

// LacksContext reports whether the provider names a context that it cannot find in its kubeconfig.
func (p *Provider) LacksContext() bool { return p.connection.LacksContext }

// planSaysUnconfigured looks at warnings too. A provider may only warn of a missing kubeconfig, and then go on
// without any cluster.
func (m *Model) planSaysUnconfigured(provider *config.Node) bool {
	if m.Plan() == nil {
		return false
	}

	return slices.ContainsFunc(m.Plan().Diagnostics, func(diagnostic planjson.Diagnostic) bool {
		return diagnostic.Class.Cause == planjson.ProviderUnconfigured &&
			slices.Contains(m.forecast.NodesForDiagnostic(diagnostic), provider)
	})
}

// HaveSameAccount reports whether two provider blocks reach the same objects, as google and google-beta usually do.
// That takes one provider, and settings that agree.
func (m *Model) HaveSameAccount(a, b *config.Node) bool {
	if a == b {
		return true
	}
	if a == nil || b == nil {
		return false
	}

	first, second := m.Provider(a), m.Provider(b)
	if a.ProviderType == b.ProviderType {
		isKnown := !kubernetes.HoldsUnknown(first.Settings)
		return isKnown && reflect.DeepEqual(accountSettings(first), accountSettings(second))
	}
	if first.Type != second.Type {
		return false
	}

	// The block for a provider's other name often repeats only some of the settings.
	for name, setting := range accountSettings(first) {
		other, isSet := second.Settings[name]
		if isSet && !reflect.DeepEqual(setting, other) {
			return false
		}
	}
	return true
}

func accountSettings(provider *Provider) planjson.Values {
	settings := maps.Clone(provider.Settings)
	delete(settings, "alias")
	return settings
}

// ClustersOf returns the instances that a provider is configured from, and that have a known type of cluster such
// as aws_eks_cluster.
func (m *Model) ClustersOf(provider *Provider) []*eval.Instance {
	if provider.Node == nil {
		return nil
	}

	var clusters []*eval.Instance
	config.WalkDependencies(provider.Node.Dependencies, func(node *config.Node) bool {
		if node.IsManaged() && providers.ForResource(node.Resource).Cluster != nil {
			clusters = append(clusters, m.InstancesOf(node)...)
			return false
		}
		return node.Kind != config.Provider
	})
	return clusters
}

// newClusters returns the changes after which a provider will connect to another cluster than it has so far.
func (m *Model) newClusters(provider *Provider) []*eval.Instance {
	if provider.Type.Connection == nil {
		return nil
	}

	clusters := m.ClustersOf(provider)
	if len(clusters) > 0 {
		return lists.Filter(clusters, IsNew)
	}

	// If the address is known, only a credential is new. The exception is an address from terraform_data, whose
	// output the evaluator predicts from its input.
	isAddressUnknown := provider.connection.Host == "" && provider.connection.Path == ""
	for _, origin := range provider.Origins {
		mayBeAddress := isAddressUnknown || origin.Instance.Address.Resource.Type == providers.TerraformData
		if mayBeAddress && origin.Attribute != "" && IsNew(origin.Instance) {
			clusters = append(clusters, origin.Instance)
		}
	}
	return lists.Distinct(clusters)
}

// CompareClusters returns kubeconfig.Same, Different or Unknown for the clusters of two providers. It compares
// their addresses or, if those do not tell, the resources that they are configured from.
func (m *Model) CompareClusters(a, b *Provider) kubeconfig.Comparison {
	if a == b && a.Node != nil {
		return kubeconfig.Same
	}

	byAddress := kubeconfig.Compare(a.connection, b.connection)
	if byAddress != kubeconfig.Unknown || len(a.ConfiguredBy) == 0 || len(b.ConfiguredBy) == 0 {
		return byAddress
	}
	if slices.Equal(a.ConfiguredBy, b.ConfiguredBy) {
		return kubeconfig.Same
	}

	for _, first := range a.ConfiguredBy {
		for _, second := range b.ConfiguredBy {
			if first == second || m.DependsOn(first.Node, second.Node) || m.DependsOn(second.Node, first.Node) {
				return kubeconfig.Unknown
			}
		}
	}
	return kubeconfig.Different
}
