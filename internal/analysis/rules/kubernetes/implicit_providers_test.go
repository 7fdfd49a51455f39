package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestImplicitProviders(t *testing.T) {
	rules := ruletest.Rules{Apply: ImplicitProviders{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a new cluster, and a provider with no block": {
			Source: `resource "kind_cluster" "it" {}
` +
				ruletest.Manifest("a", "v1", "ConfigMap", "default", ""),
			Apply: []string{
				`gap (provider): provider.kubernetes has no configuration, so only the environment says which
				cluster kubernetes_manifest.a is on. If that cluster is kind_cluster.it, another stage is needed.
				Configure the provider from it.`,
			},
		},
		"no block, and no cluster either": {
			Source: ruletest.Manifest("a", "v1", "ConfigMap", "default", ""),
		},
	})
}
