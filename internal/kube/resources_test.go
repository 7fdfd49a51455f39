package kube

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/addrs"
)

func resourceOfType(name string) addrs.Resource {
	if dataType, ok := strings.CutPrefix(name, "data."); ok {
		return addrs.Resource{Mode: addrs.Data, Type: dataType}
	}
	return addrs.Resource{Type: name}
}

func TestObjects(t *testing.T) {
	const widget = `apiVersion: example.com/v1\nkind: Widget\nmetadata:\n  name: w\n  namespace: ns\n`
	for _, test := range []struct{ resource, attributes, want string }{
		{"kubernetes_manifest", `"manifest": {"apiVersion": "a.io/v1", "kind": "A", "metadata": {"name": "x-?", "namespace": "ns"}}`, "A.a.io v1 ns/"},
		{"kubernetes_manifest", `"manifest": {"apiVersion": "a.io/?", "kind": "A", "metadata": "?"}`, "A.a.io  /"},
		{"kubernetes_manifest", `"manifest": {"apiVersion": "?/v1", "kind": "A"}`, "A  /"},
		{"kubernetes_manifest", `"manifest": "?"`, "  /"},
		{"kubernetes_manifest", `"manifest": {"apiVersion": "v1", "kind": "Service", "spec": {"type": "LoadBalancer"}}`, "Service v1 / balanced"},
		{"kubectl_manifest", `"yaml_body": "# comment\n---\n` + widget + `---\nkind: Second"`, "Widget.example.com v1 ns/w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `", "override_namespace": "other"`, "Widget.example.com v1 other/w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `", "override_namespace": "?"`, "Widget.example.com v1 /w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `?\nspec: {}"`, "Widget.example.com v1 ns/w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `data:\n  a: &a b\nspec: *a"`, "Widget.example.com v1 ns/w"},
		{"kubectl_manifest", `"yaml_body": "?", "api_version": "v1", "kind": "Pod", "name": "p", "namespace": "ns"`, "Pod v1 ns/p"},
		{"kubectl_manifest", `"yaml_body": "["`, "  /"},
		{"kustomization_resource", `"manifest": "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"ns\"}}"`, "Namespace v1 /ns"},
		{"k8s_manifest", `"content": "apiVersion: v1\nkind: Pod", "namespace": "ns"`, "Pod v1 ns/"},
		{"kubernetes_namespace", `"metadata": [{"name": "ns"}]`, "Namespace v1 /ns"},
		{"kubernetes_daemonset", `"metadata": [{"name": "d"}]`, "DaemonSet.apps v1 default/d"},
		{"kubernetes_daemon_set_v1", `"metadata": [{"name": "d", "namespace": "?"}]`, "DaemonSet.apps v1 /d"},
		{"kubernetes_secret_v1", `"metadata": "?"`, "Secret v1 /"},
		{"kubernetes_horizontal_pod_autoscaler_v2beta2", ``, "HorizontalPodAutoscaler.autoscaling v2beta2 default/"},
		{"kubernetes_service_v1", `"spec": [{"type": "LoadBalancer"}]`, "Service v1 default/ balanced"},
		{"data.kubernetes_secret", `"metadata": [{"name": "s", "namespace": "ns"}]`, "Secret v1 ns/s"},
		{"data.kubernetes_resource", `"api_version": "a.io/v1", "kind": "A", "metadata": [{"name": "a"}]`, "A.a.io v1 /a"},
		{"data.kubernetes_resources", `"api_version": "a.io/v1", "kind": "A", "namespace": "ns"`, "A.a.io v1 ns/"},
		{"data.kubectl_manifest", `"api_version": "a.io/v1", "kind": "A", "name": "a"`, "A.a.io v1 /a"},
	} {
		r, a := resourceOfType(test.resource), attributesOf(t, "{"+test.attributes+"}")
		for name := range a {
			if !slices.Contains(Reads(r), name) {
				t.Errorf("Reads(%s) lacks %s", test.resource, name)
			}
		}
		o := Objects(r, a)[0]
		got := fmt.Sprintf("%s %s %s/%s", o.GroupKind, o.Version, o.Namespace, o.Name)
		if o.LoadBalancer {
			got += " balanced"
		}
		if got != test.want {
			t.Errorf("%s {%s}\n got %q\nwant %q", test.resource, test.attributes, got, test.want)
		}
	}
}

// patches are the kubernetes provider's resources that make no lasting object.
var patches = strings.Fields(`kubernetes_annotations kubernetes_config_map_v1_data kubernetes_default_service_account
	kubernetes_default_service_account_v1 kubernetes_env kubernetes_labels kubernetes_node_taint
	kubernetes_secret_v1_data kubernetes_token_request_v1`)

func TestNoObjects(t *testing.T) {
	for _, name := range append([]string{"aws_vpc", "data.helm_template", "data.kubectl_path_documents"}, patches...) {
		if r := resourceOfType(name); Objects(r, Attributes{}) != nil || Reads(r) != nil {
			t.Errorf("%s makes no object", name)
		}
	}
}

func TestDefinitions(t *testing.T) {
	widget := GroupKind{"example.com", "Widget"}
	for spec, want := range map[string]Definition{
		`versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:
          # comment

          spec: {}
    served: true
  - {name: v2, served: true, schema: {openAPIV3Schema: {type: object}}}
  - schema:
      openAPIV3Schema:
        properties:
          {}
    name: v3
  - {name: v0, served: false}`: {widget, []string{"v1", "v2", "v3"}, []string{"v2", "v3"}},
		`version: v1`: {widget, []string{"v1"}, []string{"v1"}},
		"version: v1\n  validation: {openAPIV3Schema: {properties: {a: {}}}}": {widget, []string{"v1"}, nil},
		`versions: [{name: v1, schema: ` + Placeholder + `}]`:                 {widget, []string{"v1"}, nil},
		`versions: [{name: v1}, {name: ` + Placeholder + `}]`:                 {GroupKind: widget},
		`versions: ` + Placeholder:                                            {GroupKind: widget},
	} {
		body := objectYAML("apiextensions.k8s.io/v1", crdKind.Kind, "widgets.example.com") + "spec:\n  " + spec + "\n  names: {kind: Widget}"
		got := Objects(resourceOfType("kubectl_manifest"), Attributes{"yaml_body": body})[0].Defines
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s\n%s", spec, diff)
		}
	}
}

func TestTables(t *testing.T) {
	certificate, rollout := GroupKind{"cert-manager.io", "Certificate"}, GroupKind{"argoproj.io", "Rollout"}
	for claim, holds := range map[string]bool{
		"apps is built in":            BuiltIn(GroupKind{"apps", "Deployment"}),
		"the Gateway API is not":      !BuiltIn(GroupKind{"gateway.networking.k8s.io", "Gateway"}),
		"snapshots are not":           !BuiltIn(GroupKind{"snapshot.storage.k8s.io", "VolumeSnapshot"}),
		"system namespaces":           SystemNamespace("kube-system") && !SystemNamespace("kube-flannel"),
		"a chart in a repository":     KnownToSupply("jetstack/cert-manager", certificate),
		"a chart in an archive":       KnownToSupply("https://example.com/cert-manager-v1.2.3-rc.1.tgz", certificate),
		"a chart with a tag":          KnownToSupply("oci://example.com/cert-manager:1.2.3", certificate),
		"a chart with a longer name":  !KnownToSupply("cert-manager-webhook", certificate),
		"a group with a wildcard":     KnownToSupply("base", GroupKind{"networking.istio.io", "Gateway"}),
		"charts that share a group":   KnownToSupply("argo-rollouts", rollout) && !KnownToSupply("argo-cd", rollout),
		"address pools":               IsAddressPool(GroupKind{"metallb.io", "IPAddressPool"}) && !IsAddressPool(GroupKind{"metallb.io", "BGPPeer"}),
		"add-ons":                     IsAddOn("aws_eks_addon") && !IsAddOn("aws_eks_cluster"),
		"providers":                   IsProvider("helm") && !IsProvider("aws"),
		"data sources that need none": !TalksToCluster(resourceOfType("data.helm_template")),
		"data sources that need one":  TalksToCluster(resourceOfType("data.kubectl_server_version")),
	} {
		if !holds {
			t.Error(claim)
		}
	}
}
