package barrier

import "testing"

func TestMissingKinds(t *testing.T) {
	testRule(t, missingKinds, map[string]ruleCase{
		"a chart that renders the CRD": {
			source: oneCluster + release("operator", "") + manifest("w", "example.com/v1", "Widget", "default", "") + chart("operator", widgetCRD),
			up:     "helm_release.operator < kubernetes_manifest.w (crd, proven)",
			down:   "kubernetes_manifest.w < helm_release.operator (crd, proven)",
		},
		"either of two will do, and both outlive the object": {
			source: oneCluster + release("a", "") + release("b", "") + manifest("w", "example.com/v1", "Widget", "default", "depends_on = [helm_release.b]") +
				chart("a", widgetCRD) + chart("b", widgetCRD),
			up: "helm_release.b or helm_release.a < kubernetes_manifest.w (crd, proven)",
			down: `kubernetes_manifest.w < helm_release.a (crd, proven)
kubernetes_manifest.w < helm_release.b (crd, proven)`,
		},
		"a kind that the plan found missing": {recorded: "helm-crd", up: "helm_release.balancer < kubernetes_manifest.pool (crd, proven, observed)"},
		"a kind that nothing installs":       {recorded: "crd-nobody-installs", up: "note on kubernetes_manifest.pool"},
		"a kind that is declared to be there": {source: oneCluster + release("absent", "") + manifest("w", "example.com/v1", "Widget", "default", "") + `-- .tfsplit.yaml --
installed: {kinds: ["*.example.com"]}`},
		"a kind that comes with the cluster": {source: `resource "azurerm_kubernetes_cluster" "it" {
  workload_autoscaler_profile { keda_enabled = true }
}
provider "kubernetes" { host = azurerm_kubernetes_cluster.it.fqdn }
` + release("absent", "") + manifest("w", "keda.sh/v1", "ScaledObject", "default", "")},
		"a provider that waits by itself": {
			source: release("operator", "") + `resource "kustomization_resource" "w" { manifest = jsonencode({ apiVersion = "example.com/v1", kind = "Widget" }) }
` + chart("operator", widgetCRD),
			down: "kustomization_resource.w < helm_release.operator (crd, proven)",
		},
		"an operator that was removed": {recorded: "operator-removed", up: "helm_release.balancer < kubernetes_manifest.pool (crd, proven, observed)"},
		"a cluster that is replaced":   {recorded: "cluster-replaced", up: "helm_release.balancer < kubernetes_manifest.pool (crd, proven)"},
	})
}
