package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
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
		"a misspelled kind that the plan failed on": {
			Recorded: "crd-nobody-installs",
			Apply: []string{
				`final diagnosis of kubernetes_manifest.pool: kubernetes_manifest.pool has the kind
				Poool.balancer.example.com, but helm_release.balancer (main.tf:1) installs
				Pool.balancer.example.com. ` + spellingRemedy,
			},
		},
		"a misspelled kind, without a plan": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Release("unreadable", "") +
				ruletest.Manifest("w", "example.com/v1", "Widgte", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply: []string{
				`final diagnosis: kubernetes_manifest.w has the kind Widgte.example.com, but helm_release.operator
				(main.tf:3) installs Widget.example.com. ` + spellingRemedy,
			},
			Destroy: []string{"kubernetes_manifest.w < helm_release.unreadable (crd, guessed)"},
		},
		"a similar kind that is declared to be there": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v1", "Widgets", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD) + `-- .tfsplit.yaml --
installed: {kinds: [Widgets.example.com]}`,
		},
		"a kind that differs by more than a slip": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v1", "Gadget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply: []string{
				`warning (guess): Could not tell what supplies the kind Gadget.example.com, so tfsplit assumes that
				the cluster already has it. helm_release.operator (main.tf:3) installs Widget.example.com, but not
				Gadget.example.com. ` + spellingRemedy,
			},
		},
		"the right kind in another group": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.org/v1", "Widget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply: []string{
				`warning (guess): Could not tell what supplies the kind Widget.example.org, so tfsplit assumes that
				the cluster already has it. helm_release.operator (main.tf:3) installs Widget.example.com, but not
				Widget.example.org. ` + spellingRemedy,
			},
		},
		"a kind that is like none in the chart": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.org/v1", "Gadget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply: []string{
				`warning (guess): Could not tell what supplies the kind Gadget.example.org, so tfsplit assumes that
				the cluster already has it. supplies: - by: ADDRESS kinds: [Gadget.example.org]`,
			},
		},
		"a version that the chart lacks gets no hint to paste": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v2", "Widget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Apply: []string{
				`warning (guess): Could not tell what supplies the kind Widget.example.com, so tfsplit assumes that
				the cluster already has it. helm_release.operator (main.tf:3) installs Widget.example.com in v1,
				not in v2.`,
			},
		},
		"a new kind in the crds directory of an upgrade": {
			Source: widgetBesideCRDsDirectory,
			Plan:   widgetFailsBesideUpgrade(planjson.MissingKind),
			Apply: []string{
				"final diagnosis of kubernetes_manifest.w: " + skippedCRDClue + ` kubernetes_manifest.w needs the
				kind Widget.example.com, and no pending change installs it. ` + skippedCRDRemedy,
			},
		},
		"a newer manifest supplies a kind, and needs it only during the apply": {
			Source: ruletest.OneCluster + crdAsNewerManifest("") + widgetAsNewerManifest +
				ruletest.Manifest("old", "example.com/v1", "Widget", "default", ""),
			Apply: []string{"kubernetes_manifest_v2.crd < kubernetes_manifest.old (crd, proven)"},
			Destroy: []string{
				"kubernetes_manifest.old < kubernetes_manifest_v2.crd (crd, proven)",
				"kubernetes_manifest_v2.w < kubernetes_manifest_v2.crd (crd, proven)",
			},
		},
		"its retries do not outlast a CRD that waits for something else": {
			Source: ruletest.OneCluster + "resource \"terraform_data\" \"slow\" {}\n" +
				crdAsNewerManifest("depends_on = [terraform_data.slow]") + widgetAsNewerManifest,
			Apply:   []string{"kubernetes_manifest_v2.crd < kubernetes_manifest_v2.w (order, proven)"},
			Destroy: []string{"kubernetes_manifest_v2.w < kubernetes_manifest_v2.crd (crd, proven)"},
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
				`final diagnosis of kubernetes_manifest.w: helm_release.operator (main.tf:3) installed this CRD, so
				it was removed outside Terraform. Put the CRD back with kubectl apply, from the chart or the
				manifest that holds it. Do not replace
				helm_release.operator for that: uninstalling it can delete its other CRDs, and every object of
				those kinds. kubernetes_manifest.w needs the kind Widget.example.com, and no pending change installs
				it. If another resource installs it, list that under supplies in .tfsplit.yaml.`,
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
		Changes:     []planjson.Change{{Address: operator, Action: splitter.NoOp, Before: values, After: values}},
		Diagnostics: []planjson.Diagnostic{{Summary: "Failed", Address: widget, Class: planjson.Class{Cause: cause}}},
	}
}

func TestLikelySuppliers(t *testing.T) {
	const installed = `-- .tfsplit.yaml --
installed: {kinds: [Issuer.cert-manager.io, Provider.pkg.crossplane.io]}
`
	widget := func(dependencies string) string {
		return ruletest.Manifest("w", "example.com/v1", "Widget", "default", "depends_on = ["+dependencies+"]")
	}
	operator := ruletest.Release("operator", "")

	ruletest.Run(t, ruletest.Rules{Apply: MissingCRDs{}}, map[string]ruletest.Case{
		"its own operator, and nothing that its module depends on": {
			Source: ruletest.OneCluster + ruletest.Release("earlier", "") + `module "m" {
  source     = "./m"
  depends_on = [helm_release.earlier]
}
-- m/main.tf --
` + operator + widget("helm_release.operator"),
			Apply: []string{"module.m.helm_release.operator < module.m.kubernetes_manifest.w (crd, inferred)"},
		},
		"what its module depends on, if there is nothing nearer": {
			Source: ruletest.OneCluster + operator + `module "m" {
  source     = "./m"
  depends_on = [helm_release.operator]
}
-- m/main.tf --
` + widget(""),
			Apply: []string{"helm_release.operator < module.m.kubernetes_manifest.w (crd, inferred)"},
		},
		"a release, and not an unrelated custom resource": {
			Source: ruletest.OneCluster + operator +
				ruletest.Manifest("other", "other.example.com/v1", "Thing", "default", "") +
				widget("helm_release.operator, kubernetes_manifest.other") +
				"-- .tfsplit.yaml --\ninstalled: {kinds: [Thing.other.example.com]}",
			Apply: []string{"helm_release.operator < kubernetes_manifest.w (crd, inferred)"},
		},
		"the release behind an object that installs nothing": {
			Source: ruletest.OneCluster + operator +
				ruletest.Manifest("issuer", "cert-manager.io/v1", "Issuer", "default",
					"depends_on = [helm_release.operator]") +
				widget("kubernetes_manifest.issuer") + installed,
			Apply: []string{"helm_release.operator < kubernetes_manifest.w (crd, inferred)"},
		},
		"an object that makes its operator install kinds": {
			Source: ruletest.OneCluster + operator +
				ruletest.Manifest("provider", "pkg.crossplane.io/v1", "Provider", "",
					"depends_on = [helm_release.operator]") +
				widget("helm_release.operator, kubernetes_manifest.provider") + installed,
			Apply: []string{
				"helm_release.operator kubernetes_manifest.provider < kubernetes_manifest.w (crd, inferred)",
			},
		},
	})
}

const (
	spellingRemedy = `Correct the apiVersion or the kind. If they are right, list the kind under "installed" or
		"supplies" in .tfsplit.yaml.`

	skippedCRDClue = `helm_release.operator (main.tf:3) has the CRD in its chart's crds directory, which Helm does
		not apply in an upgrade.`
	skippedCRDRemedy = `Apply the chart's CRDs yourself, and run tfsplit again: kubectl apply --server-side
		--force-conflicts -f CHART/crds If a resource in this configuration applies them, name it under supplies in
		.tfsplit.yaml.`

	widgetAsNewerManifest = `resource "kubernetes_manifest_v2" "w" {
  manifest = { apiVersion = "example.com/v1", kind = "Widget", metadata = { name = "w" } }
}
`
)

func crdAsNewerManifest(arguments string) string {
	return "resource \"kubernetes_manifest_v2\" \"crd\" {\nyaml_body = <<YAML\n" + ruletest.WidgetCRD + "\nYAML\n" +
		arguments + "\n}\n"
}

var widgetBesideCRDsDirectory = ruletest.OneCluster +
	ruletest.Release("operator", "") +
	ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") +
	ruletest.Chart("operator") + "-- operator/crds/widget.yaml --\n" + ruletest.WidgetCRD

// widgetFailsBesideUpgrade is like widgetFailsBesideOperator, but the release is updated.
func widgetFailsBesideUpgrade(cause planjson.Cause) *planjson.Run {
	plan := widgetFailsBesideOperator(cause)
	plan.Changes[0].Action = splitter.Update
	return plan
}
