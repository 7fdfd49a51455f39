package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

func TestMissingCRDs(t *testing.T) {
	rules := ruletest.Rules{Apply: MissingCRDs{}, Destroy: CRDsOnDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a chart that renders the CRD": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply:   []string{"helm_release.operator < kubernetes_manifest.w (crd, proven)"},
			Destroy: []string{"kubernetes_manifest.w < helm_release.operator (crd, proven)"},
		},
		"either of two will do, and both outlive the object": {
			Source: ruletest.OneCluster +
				ruletest.Release("a", "") +
				ruletest.Release("b", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "depends_on = [helm_release.b]") +
				ruletest.Chart("a", ruletest.WidgetCRD) +
				ruletest.Chart("b", ruletest.WidgetCRD),
			Apply: []string{"helm_release.b or helm_release.a < kubernetes_manifest.w (crd, proven)"},
			Destroy: []string{
				"kubernetes_manifest.w < helm_release.a (crd, proven)",
				"kubernetes_manifest.w < helm_release.b (crd, proven)",
			},
		},
		"a kind that the plan found missing": {
			Recorded: "helm-crd",
			Apply:    []string{"helm_release.balancer < kubernetes_manifest.pool (crd, proven, observed)"},
		},
		"a kind that nothing installs": {
			Recorded: "crd-nobody-installs",
			Apply: []string{
				`diagnosis of kubernetes_manifest.pool: helm_release.balancer (main.tf:1) installs
				Pool.balancer.example.com, which is spelt almost the same. kubernetes_manifest.pool needs the
				kind Poool.balancer.example.com, and nothing that is still to be applied installs it. Check its
				apiVersion and kind. If something in this configuration does, add this to .tfsplit.yaml:
				supplies: - by: ADDRESS kinds: [Poool.balancer.example.com]`,
			},
		},
		"a kind that is declared to be there": {
			Source: ruletest.OneCluster +
				ruletest.Release("absent", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") + `-- .tfsplit.yaml --
installed: {kinds: ["*.example.com"]}`,
		},
		"a kind that comes with the cluster": {
			Source: `resource "azurerm_kubernetes_cluster" "it" {
  workload_autoscaler_profile { keda_enabled = true }
}
provider "kubernetes" { host = azurerm_kubernetes_cluster.it.fqdn }
` +
				ruletest.Release("absent", "") +
				ruletest.Manifest("w", "keda.sh/v1", "ScaledObject", "default", ""),
		},
		"a provider that waits by itself": {
			Source: ruletest.Release("operator", "") + `resource "kustomization_resource" "w" {
  manifest = jsonencode({ apiVersion = "example.com/v1", kind = "Widget" })
}
` +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Destroy: []string{"kustomization_resource.w < helm_release.operator (crd, proven)"},
		},
		"an operator that was removed": {
			Recorded: "operator-removed",
			Apply:    []string{"helm_release.balancer < kubernetes_manifest.pool (crd, proven, observed)"},
		},
		"a cluster that is replaced": {
			Recorded: "cluster-replaced",
			Apply:    []string{"helm_release.balancer < kubernetes_manifest.pool (crd, proven)"},
		},
		"a CRD that was removed is put back without replacing its release": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Plan: widgetFailsBesideOperator(planjson.MissingKind),
			Apply: []string{
				`diagnosis of kubernetes_manifest.w: helm_release.operator (main.tf:3) installed this CRD, so it
				was removed outside Terraform. Put the CRD back with kubectl apply. Do not replace
				helm_release.operator for that: uninstalling it can delete its other CRDs, and every object of
				those kinds. kubernetes_manifest.w needs the kind Widget.example.com, and nothing that is still
				to be applied installs it. Check its apiVersion and kind. If something in this configuration
				does, add this to .tfsplit.yaml: supplies: - by: ADDRESS kinds: [Widget.example.com]`,
			},
		},
	})
}

// widgetFailsBesideOperator returns a plan in which helm_release.operator is applied and unchanged, and
// kubernetes_manifest.w fails.
func widgetFailsBesideOperator(cause planjson.Cause) *planjson.Run {
	operator := addrs.Instance{Resource: addrs.Resource{Type: "helm_release", Name: "operator"}}
	widget := addrs.Instance{Resource: addrs.Resource{Type: "kubernetes_manifest", Name: "w"}}
	values := planjson.Values{"name": "operator", "chart": "./operator"}

	return &planjson.Run{
		HasValues:   true,
		Prior:       []planjson.Object{{Address: operator, Values: values}},
		Changes:     []planjson.Change{{Address: operator, Action: planjson.NoOp, Before: values, After: values}},
		Diagnostics: []planjson.Diagnostic{{Summary: "Failed", Address: widget, Class: planjson.Class{Cause: cause}}},
	}
}
