package model

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// This file finds what a provider waits on although its configuration is known. For example, a vault provider with
// a fixed address cannot log in until the Helm release that runs Vault is applied.

// providerErrors summarizes the errors that may be the fault of one provider.
type providerErrors struct {
	failed       bool
	unconfigured bool
	unreachable  bool
	// ofProvider is set if configuring the provider failed, and not only one of its users.
	ofProvider bool
	// unresolvedHost is a host name that was not found, if there is one.
	unresolvedHost string
}

func (m *Model) errorsOfProvider(provider *config.Node) providerErrors {
	var summary providerErrors
	for _, planError := range m.planErrors {
		if planError.Provider != provider {
			continue
		}

		summary.failed = true
		if planError.Class.Cause == planjson.ProviderUnconfigured {
			summary.unconfigured = true
		}
		if planError.ProviderUser.Node == provider {
			summary.ofProvider = true
		}
		if summary.unconfigured || summary.ofProvider || planError.Class.Unreachable {
			summary.unreachable = true
		}
		if planError.Class.UnresolvedHost != "" {
			summary.unresolvedHost = planError.Class.UnresolvedHost
		}
	}
	return summary
}

// addServerDependencies completes ConfiguredBy, WaitsOn and AwaitsServer of a provider that is being evaluated.
func (m *Model) addServerDependencies(provider *Provider, lacksKubeconfig bool) {
	reported := m.errorsOfProvider(provider.Node)
	if len(provider.ConfiguredBy) == 0 && reported.unconfigured {
		provider.ConfiguredBy = m.forecast.NearestPending(provider.Node.Dependencies)
	}

	failedOnServer := reported.unreachable && mayAwaitServer(provider, reported)
	isUnreachable := failedOnServer || provider.WarnedOfKubeconfig
	isServerUp := !reported.failed && m.hasRefreshedAnything(provider.Node)
	needsServer := provider.Type.HasServer && !isServerUp
	hasNoSource := len(provider.ConfiguredBy) == 0

	var starters []*eval.Instance
	switch {
	case isUnreachable && (hasNoSource || needsServer):
		starters = m.likelyServerStarters(provider.Node)
	case needsServer:
		starters = m.declaredServerStarters(provider.Node, startsServer)
	case lacksKubeconfig && hasNoSource:
		// The file may be missing only on this machine, so this asks for stronger evidence.
		starters = m.declaredServerStarters(provider.Node, func(block *config.Node) bool {
			return mayWriteKubeconfig(block, provider.connection.Path)
		})
	}
	if reported.unresolvedHost != "" {
		starters = lists.Filter(starters, func(starter *eval.Instance) bool {
			return m.mayMakeHostResolve(starter, reported.unresolvedHost)
		})
	}
	if len(starters) > 0 {
		provider.ConfiguredBy = lists.Distinct(slices.Concat(provider.ConfiguredBy, starters))
		provider.AwaitsServer = len(provider.WaitsOn) == 0
	}

	// What an error shows to be missing is also missing for the users that the plan skipped.
	if (reported.failed || needsServer || provider.AwaitsServer) && NeverKnown(provider.Sources) == nil {
		provider.WaitsOn = provider.ConfiguredBy
	}
}

// mayAwaitServer reports whether the address that a provider could not reach may be that of a server which the
// configuration starts. A cloud's own endpoints are not. Nor is the address in a block such as data.http, which says
// nothing about the provider's other users.
func mayAwaitServer(provider *Provider, reported providerErrors) bool {
	if provider.Type.IsCloud {
		overridesEndpoint := func(setting string) bool { return strings.Contains(setting, "endpoint") }
		return slices.ContainsFunc(provider.Node.Arguments(), overridesEndpoint)
	}

	return provider.Type.HasServer || provider.Type.Connection != nil || provider.Node.IsConfigured() ||
		reported.ofProvider
}

// mayMakeHostResolve reports whether applying an instance may give a host name an address. A resource that exists
// only in the state can do so only through a provisioner that names the host, or by waiting for a real resource.
func (m *Model) mayMakeHostResolve(instance *eval.Instance, host string) bool {
	resolvesHost := func(block *config.Node) bool {
		facts := providers.ForProvider(block.Resource.ImpliedProvider())
		if !facts.IsStateOnly && block == instance.Node {
			return true
		}
		if block.HasCreateProvisioner() {
			return strings.Contains(provisionerText(block), host)
		}
		return startsServer(block)
	}

	return len(m.leadingTo([]*eval.Instance{instance}, resolvesHost)) > 0
}

// hasRefreshedAnything reports whether the plan refreshed an object through a provider, which shows that its server
// is up.
func (m *Model) hasRefreshedAnything(provider *config.Node) bool {
	return slices.ContainsFunc(m.UsersOf(provider), func(user *config.Node) bool {
		return m.forecast.Planned(user) && slices.ContainsFunc(m.InstancesOf(user), (*eval.Instance).Exists)
	})
}

// declaredServerStarters returns the new objects that the users of a provider name in depends_on, and that are or
// depend on a block that starts the server.
func (m *Model) declaredServerStarters(provider *config.Node, starts func(*config.Node) bool) []*eval.Instance {
	declared := m.newDependenciesOfUsers(provider, DeclaredDependencies)
	return m.leadingTo(declared, starts)
}

// likelyServerStarters is for a provider that is known to be unreachable, so it accepts weaker evidence: first a
// plain reference in place of depends_on, and then a depends_on that leads to no known kind of server.
func (m *Model) likelyServerStarters(provider *config.Node) []*eval.Instance {
	declared := m.newDependenciesOfUsers(provider, DeclaredDependencies)
	starters := m.leadingTo(declared, startsServer)
	if len(starters) > 0 {
		return starters
	}

	referenced := m.newDependenciesOfUsers(provider, (*config.Node).DirectReferences)
	starters = m.leadingTo(referenced, startsServer)
	if len(starters) > 0 {
		return starters
	}
	return declared
}

// newDependenciesOfUsers returns the nearest new objects behind some dependencies of a provider's users. It leaves
// out those that need the provider's server themselves.
func (m *Model) newDependenciesOfUsers(
	provider *config.Node, dependenciesOf func(*config.Node) []*config.Node,
) []*eval.Instance {
	var dependencies []*config.Node
	for _, user := range m.UsersOf(provider) {
		dependencies = append(dependencies, dependenciesOf(user)...)
	}

	needsServer := WithDependents(m.providersOfSameServer(provider)...)

	var nearest []*eval.Instance
	config.WalkDependencies(dependencies, func(node *config.Node) bool {
		if !node.IsManaged() || needsServer[node] {
			return node.Kind != config.Provider
		}

		created := lists.Filter(m.InstancesOf(node), IsNew)
		nearest = append(nearest, created...)
		return len(created) == 0
	})
	return nearest
}

// providersOfSameServer returns a provider block, and the others that name the same host or kubeconfig. It runs while
// a provider is being evaluated, so it must not call Provider.
func (m *Model) providersOfSameServer(provider *config.Node) []*config.Node {
	connectionOf := func(block *config.Node) kubernetes.Connection {
		read := providers.ForProvider(block.ProviderType).Connection
		if read == nil {
			return kubernetes.Connection{}
		}
		return m.input.Reader.ResolveConnection(read(m.forecast.ProviderAt(block, addrs.UnknownKey()).Settings))
	}

	own := connectionOf(provider)
	return lists.Filter(m.Nodes(config.Provider), func(other *config.Node) bool {
		return other == provider || kubeconfig.Compare(own, connectionOf(other)) == kubeconfig.Same
	})
}

// leadingTo returns the instances that are in, or depend on, a matching block with a new instance.
func (m *Model) leadingTo(instances []*eval.Instance, matches func(*config.Node) bool) []*eval.Instance {
	return lists.Filter(instances, func(instance *eval.Instance) bool {
		found := false
		config.WalkDependencies([]*config.Node{instance.Node}, func(node *config.Node) bool {
			if node.IsManaged() && matches(node) && slices.ContainsFunc(m.InstancesOf(node), IsNew) {
				found = true
			}
			return !found && node.Kind != config.Provider
		})
		return found
	})
}

// addressSetting matches the name of a setting that tells a provider where its server is.
var addressSetting = regexp.MustCompile(`^(host|hostname|address|server|server_addr|endpoint|uri|url|base_url)$`)

// replacedServers returns the replacements after which a provider that is not for Kubernetes finds an empty server.
//
// Those are the resources that its unknown address comes from. For a provider that is known to have a server, they
// also include a server or a provisioner that its settings refer to. A new password alone loses nothing.
func (m *Model) replacedServers(provider *Provider) []*eval.Instance {
	if provider.Type.Connection != nil {
		return nil
	}

	block := provider.Node
	var servers []*eval.Instance
	for _, name := range block.Arguments() {
		for _, source := range nearestResources(block.Module.References(block.Attribute(name))) {
			for _, instance := range m.InstancesOf(source) {
				givesAddress := addressSetting.MatchString(name) && slices.Contains(provider.Instances(), instance)
				isServer := provider.Type.HasServer &&
					(providers.ForResource(source.Resource).IsServer || stopsServer(source))

				if (givesAddress || isServer) && instance.Action() == splitter.Replace {
					servers = append(servers, instance)
				}
			}
		}
	}
	return servers
}

// stopsServer reports whether a resource has a provisioner that runs when it is destroyed. One that only runs on
// creation may merely wait for a server.
func stopsServer(resource *config.Node) bool {
	return slices.ContainsFunc(resource.Body.Blocks, func(block *hclsyntax.Block) bool {
		when := block.Body.Attributes["when"]
		return block.Type == "provisioner" && when != nil && hcl.ExprAsKeyword(when.Expr) == "destroy"
	})
}

// nearestResources returns the managed blocks among some nodes or behind them, with no other block in between. It
// does not follow the depends_on of a module call.
func nearestResources(nodes []*config.Node) []*config.Node {
	var blocks []*config.Node
	config.WalkDependencies(nodes, func(node *config.Node) bool {
		if node.IsManaged() {
			blocks = append(blocks, node)
		}
		return node.Kind != config.Resource && node.Kind != config.Call
	})
	return blocks
}

func startsServer(block *config.Node) bool {
	facts := providers.ForResource(block.Resource)
	installsOnCluster := facts.Release != nil || facts.IsAddOn

	return block.HasCreateProvisioner() || installsOnCluster || facts.IsServer || facts.Cluster != nil
}

var (
	fetchKubeconfigCommand = regexp.MustCompile(`(update|create|get)[- ]kubeconfig|kubeconfig (get|save|write)|` +
		`get-credentials|create cluster|cluster create|k3sup`)
	copyCommand = regexp.MustCompile(`\b(s?cp|rsync|tee) | > ?[^&/ ]| > ?/[^d]`)
)

// mayWriteKubeconfig reports whether a block is a cluster, or has a provisioner that fetches a kubeconfig or copies
// something to this path.
func mayWriteKubeconfig(block *config.Node, path string) bool {
	if providers.ForResource(block.Resource).Cluster != nil {
		return true
	}
	if !block.HasCreateProvisioner() {
		return false
	}

	text := provisionerText(block)
	namesFile := strings.Contains(text, filepath.Base(path)) || strings.Contains(text, "kubeconfig")
	copiesFile := namesFile && copyCommand.MatchString(text)

	return fetchKubeconfigCommand.MatchString(text) || copiesFile
}
