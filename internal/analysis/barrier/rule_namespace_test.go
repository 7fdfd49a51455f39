package barrier

import "testing"

func TestMissingNamespaces(t *testing.T) {
	testRule(t, missingNamespaces, map[string]ruleCase{
		"an object races its namespace, unless it depends on it": {
			source: oneCluster + `resource "kubernetes_namespace_v1" "app" {
  metadata { name = "app" }
}
` + manifest("racing", "v1", "ConfigMap", "app", "") + manifest("ordered", "v1", "ConfigMap", "app", "depends_on = [kubernetes_namespace_v1.app]"),
			up:   "kubernetes_namespace_v1.app < kubernetes_manifest.racing (order, proven)",
			down: "kubernetes_manifest.racing < kubernetes_namespace_v1.app (order, proven)",
		},
		"a dry run that the plan failed on": {recorded: "namespace-dry-run", up: "kubernetes_namespace_v1.region < kubernetes_manifest.mesh (namespace, proven, observed)"},
		"a namespace that is declared to be there": {source: oneCluster + release("app", "namespace = \"app\"\ncreate_namespace = true") + manifest("a", "v1", "ConfigMap", "app", "") + `-- .tfsplit.yaml --
installed: {namespaces: [app]}`},
	})
}
