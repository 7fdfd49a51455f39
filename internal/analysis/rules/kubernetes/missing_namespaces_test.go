package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestMissingNamespaces(t *testing.T) {
	rules := ruletest.Rules{Apply: MissingNamespaces{}, Destroy: NamespacesOnDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"an object races its namespace, unless it depends on it": {
			Source: ruletest.OneCluster + `resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
` +
				ruletest.Manifest("racing", "v1", "ConfigMap", "app", "") +
				ruletest.Manifest("ordered", "v1", "ConfigMap", "app", "depends_on = [kubernetes_namespace_v1.app]"),
			Apply:   []string{"kubernetes_namespace_v1.app < kubernetes_manifest.racing (order, proven)"},
			Destroy: []string{"kubernetes_manifest.racing < kubernetes_namespace_v1.app (order, proven)"},
		},
		"a dry run that the plan failed on": {
			Recorded: "namespace-dry-run",
			Apply: []string{
				"kubernetes_namespace_v1.region < kubernetes_manifest.mesh (namespace, proven, observed)",
			},
		},
		"a CRD that cannot be read may have no schema, unless it comes with the cluster": {
			Source: ruletest.OneCluster + `resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
` +
				ruletest.Manifest("w", "example.com/v1", "Widget", "app",
					"depends_on = [kubernetes_namespace_v1.app]") +
				ruletest.Manifest("tls", "networking.gke.io/v1", "ManagedCertificate", "app",
					"depends_on = [kubernetes_namespace_v1.app]"),
			Apply: []string{"kubernetes_namespace_v1.app < kubernetes_manifest.w (namespace, guessed)"},
		},
		"a namespace that is declared to be there": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "namespace = \"app\"\ncreate_namespace = true") +
				ruletest.Manifest("a", "v1", "ConfigMap", "app", "") + `-- .tfsplit.yaml --
installed: {namespaces: [app]}`,
		},
	})
}
