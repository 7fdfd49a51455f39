package barrier

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// declaredDependencies returns what depends_on names, on a block and on the calls around it.
func declaredDependencies(node *config.Node) []*config.Node {
	declared := node.Module.References(node.Attribute("depends_on"))
	for m := node.Module; m.Parent != nil; m = m.Parent {
		declared = append(declared, m.Parent.References(m.Call.Attribute("depends_on"))...)
	}
	return declared
}

// usersOf returns the blocks that use a provider, and have an instance.
func (f *facts) usersOf(provider *config.Node) []*config.Node {
	return slices.DeleteFunc(slices.Clone(provider.Dependents), func(n *config.Node) bool { return n.Kind != config.Resource || len(f.forecast.Instances(n)) == 0 })
}

// serverStarters finds what makes a provider with a fixed address work: the new things that its
// users wait for by depends_on. Unless it has failed, they must lead to a block that starts it.
func (f *facts) serverStarters(provider *config.Node, failed bool, starts func(*config.Node) bool) []*eval.Instance {
	var declared, referred []*config.Node
	for _, user := range f.usersOf(provider) {
		declared, referred = append(declared, declaredDependencies(user)...), append(referred, user.DirectReferences()...)
	}
	nearest := func(nodes []*config.Node) (found []*eval.Instance) {
		config.Upstream(nodes, func(n *config.Node) bool {
			before := len(found)
			if n.IsManaged() && !f.dependsOn(n, provider) {
				found = append(found, slices.DeleteFunc(slices.Clone(f.forecast.Instances(n)), func(i *eval.Instance) bool { return !isNew(i) })...)
			}
			return len(found) == before && n.Kind != config.Provider
		})
		return found
	}
	starting := func(nodes []*config.Node) found {
		return inferred(nearest(nodes)...).unless(func(i *eval.Instance) bool {
			leads := false
			config.Upstream([]*config.Node{i.Node}, func(n *config.Node) bool {
				leads = leads || n.IsManaged() && starts(n) && slices.ContainsFunc(f.forecast.Instances(n), isNew)
				return !leads && n.Kind != config.Provider
			})
			return !leads
		})
	}
	if !failed {
		return starting(declared).suppliers
	}
	return best(func() found { return starting(declared) }, func() found { return starting(referred) }, func() found { return inferred(nearest(declared)...) }).suppliers
}

func startsServer(n *config.Node) bool {
	known := providers.For(n.Resource)
	return n.Provisions() || known.Release != nil || known.IsServer || known.IsAddOn || known.Cluster != nil
}

// mayWriteKubeconfig reports whether a block is a cluster, or has a provisioner that fetches a kubeconfig or copies to this one.
func mayWriteKubeconfig(n *config.Node, path string) bool {
	text := provisionerText(n)
	copiesToIt := copies.MatchString(text) && (strings.Contains(text, filepath.Base(path)) || strings.Contains(text, "kubeconfig"))
	return providers.For(n.Resource).Cluster != nil || n.Provisions() && (copiesToIt || fetchesKubeconfig.MatchString(text))
}

var (
	fetchesKubeconfig = regexp.MustCompile(`(update|create|get)[- ]kubeconfig|kubeconfig (get|save|write)|get-credentials|create cluster|cluster create|k3sup`)
	copies            = regexp.MustCompile(`\b(s?cp|rsync|tee) | > ?[^&/ ]| > ?/[^d]`)
)

// clustersBehind returns the instances of known types of cluster that a provider is configured from.
func (f *facts) clustersBehind(p *provider) (clusters []*eval.Instance) {
	if p.node == nil {
		return nil
	}
	config.Upstream(p.node.Dependencies, func(n *config.Node) bool {
		isCluster := n.IsManaged() && providers.For(n.Resource).Cluster != nil
		if isCluster {
			clusters = append(clusters, f.forecast.Instances(n)...)
		}
		return !isCluster && n.Kind != config.Provider
	})
	return clusters
}

// comesWithCluster reports whether a kind is built into a member's managed cluster.
func (f *facts) comesWithCluster(m *member, kind kubernetes.GroupKind) bool {
	return providers.IsVendorGroup(kind.Group) || slices.ContainsFunc(f.clustersBehind(m.provider), func(cluster *eval.Instance) bool {
		set := slices.DeleteFunc(cluster.Node.Arguments(), func(name string) bool {
			value := cluster.After([]string{name})[name]
			items, isList := value.([]any)
			return value == nil || value == false || isList && len(items) == 0
		})
		return cluster.IsConfigured() && providers.For(cluster.Address.Resource).Cluster.Serves(kind.Group, set)
	})
}
