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
		"a namespace that is declared to be there": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "namespace = \"app\"\ncreate_namespace = true") +
				ruletest.Manifest("a", "v1", "ConfigMap", "app", "") + `-- .tfsplit.yaml --
installed: {namespaces: [app]}`,
		},
	})
}
