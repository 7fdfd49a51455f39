package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// ImplicitProviders reports a Kubernetes or Helm provider without any configuration next to a new cluster. Only the
// environment says whether the provider is meant for that cluster.
type ImplicitProviders struct{}

// Name implements model.Rule.
func (ImplicitProviders) Name() string { return "implicit-providers" }

// Check implements model.Rule.
func (ImplicitProviders) Check(m *model.Model) []model.Finding {
	newClusters := lists.Filter(m.ManagedBlocks(), func(block *config.Node) bool {
		return providers.ForResource(block.Resource).Cluster != nil &&
			slices.ContainsFunc(m.InstancesOf(block), model.IsNew)
	})
	if len(newClusters) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, provider := range m.Nodes(config.Provider) {
		users := lists.Filter(m.UsersOf(provider), func(user *config.Node) bool {
			return providers.TalksToCluster(user.Resource)
		})
		if provider.IsConfigured() || len(users) == 0 {
			continue
		}

		findings = append(findings, model.Gap{
			Kind: splitter.GapProvider,
			At:   model.Location(users[0].Range),
			Cause: fmt.Sprintf("%s has no configuration, so only the environment says which cluster %s is on.",
				provider, users[0]),
			Remedy: fmt.Sprintf("If that cluster is %s, another stage is needed. Configure the provider from it.",
				newClusters[0]),
		})
	}
	return findings
}
