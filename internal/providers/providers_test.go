package providers

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/terraform/addrs"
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
		{
			"kubernetes_manifest",
			`"manifest": {"apiVersion": "a.io/v1", "kind": "A", "metadata": {"name": "x-?", "namespace": "ns"}}`,
			"A.a.io v1 ns/",
		},
		{"kubernetes_manifest", `"manifest": {"apiVersion": "a.io/?", "kind": "A", "metadata": "?"}`, "A.a.io  /"},
		{"kubernetes_manifest", `"manifest": {"apiVersion": "?/v1", "kind": "A"}`, "A  /"},
		{"kubernetes_manifest", `"manifest": "?"`, "  /"},
		{
			"kubernetes_manifest",
			`"manifest": {"apiVersion": "v1", "kind": "Service", "spec": {"type": "LoadBalancer"}}`,
			"Service v1 / balanced",
		},
		{
			"kubectl_manifest",
			`"yaml_body": "# comment\n---\n` + widget + `---\nkind: Second"`,
			"Widget.example.com v1 ns/w",
		},
		{
			"kubectl_manifest",
			`"yaml_body": "` + widget + `", "override_namespace": "other"`,
			"Widget.example.com v1 other/w",
		},
		{"kubectl_manifest", `"yaml_body": "` + widget + `", "override_namespace": "?"`, "Widget.example.com v1 /w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `?\nspec: {}"`, "Widget.example.com v1 ns/w"},
		{"kubectl_manifest", `"yaml_body": "` + widget + `data:\n  a: &a b\nspec: *a"`, "Widget.example.com v1 ns/w"},
		{
			"kubectl_manifest",
			`"yaml_body": "?", "api_version": "v1", "kind": "Pod", "name": "p", "namespace": "ns"`,
			"Pod v1 ns/p",
		},
		{"kubectl_manifest", `"yaml_body": "["`, "  /"},
		{
			"kustomization_resource",
			`"manifest": "{\"apiVersion\": \"v1\", \"kind\": \"Namespace\", \"metadata\": {\"name\": \"ns\"}}"`,
			"Namespace v1 /ns",
		},
		{"k8s_manifest", `"content": "apiVersion: v1\nkind: Pod", "namespace": "ns"`, "Pod v1 ns/"},
		{"kubernetes_namespace", `"metadata": [{"name": "ns"}]`, "Namespace v1 /ns"},
		{"kubernetes_daemonset", `"metadata": [{"name": "d"}]`, "DaemonSet.apps v1 default/d"},
		{"kubernetes_daemon_set_v1", `"metadata": [{"name": "d", "namespace": "?"}]`, "DaemonSet.apps v1 /d"},
		{"kubernetes_secret_v1", `"metadata": "?"`, "Secret v1 /"},
		{"kubernetes_horizontal_pod_autoscaler_v2beta2", ``, "HorizontalPodAutoscaler.autoscaling v2beta2 default/"},
		{"kubernetes_service_v1", `"spec": [{"type": "LoadBalancer"}]`, "Service v1 default/ balanced"},
		{"data.kubernetes_secret", `"metadata": [{"name": "s", "namespace": "ns"}]`, "Secret v1 ns/s"},
		{
			"data.kubernetes_resource",
			`"api_version": "a.io/v1", "kind": "A", "metadata": [{"name": "a"}]`,
			"A.a.io v1 /a",
		},
		{"data.kubernetes_resources", `"api_version": "a.io/v1", "kind": "A", "namespace": "ns"`, "A.a.io v1 ns/"},
		{"data.kubectl_manifest", `"api_version": "a.io/v1", "kind": "A", "name": "a"`, "A.a.io v1 /a"},
	} {
		r, a := resourceOfType(test.resource), attributesOf(t, "{"+test.attributes+"}")
		for name := range a {
			if !slices.Contains(ForResource(r).ReadAttributes, name) {
				t.Errorf("Reads(%s) lacks %s", test.resource, name)
			}
		}
		o := ForResource(r).Object(a)
		got := fmt.Sprintf("%s %s %s/%s", o.GroupKind, o.Version, o.Namespace, o.Name)
		if o.UsesKind(kubernetes.LoadBalancerClass) {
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
		if r := resourceOfType(name); ForResource(r).Object != nil || ForResource(r).ReadAttributes != nil {
			t.Errorf("%s makes no object", name)
		}
	}
}

// attributesOf reads JSON in which a question mark stands for what is not known.
func attributesOf(t *testing.T, source string) (a kubernetes.Attributes) {
	t.Helper()
	if err := json.Unmarshal([]byte(strings.ReplaceAll(source, "?", kubernetes.Placeholder)), &a); err != nil {
		t.Fatal(err)
	}
	return a
}

func TestWhatNeedsACluster(t *testing.T) {
	for name, want := range map[string]bool{
		"helm_release": true, "kubernetes_labels": true, "data.kubectl_server_version": true,
		"data.helm_template": false, "aws_eks_addon": false,
	} {
		if got := TalksToCluster(resourceOfType(name)); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

func TestAddOns(t *testing.T) {
	for name, want := range map[string]bool{
		"aws_eks_addon":      true,
		"flux_bootstrap_git": true,
		"aws_eks_cluster":    false,
	} {
		if got := ForResource(resourceOfType(name)).IsAddOn; got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}

// A provider that is missing from knownProviders would silently have no effect.
func TestEveryProviderFileIsListed(t *testing.T) {
	files, err := filepath.Glob("*.go")
	if err != nil {
		t.Fatal(err)
	}

	declaration := regexp.MustCompile(`(?m)^var \w+ = Provider\{`)
	declared := 0
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		if !declaration.Match(source) {
			continue
		}
		declared++

		if name := strings.TrimSuffix(file, ".go"); ForProvider(name).Type != name {
			t.Errorf("%s declares a provider, but knownProviders has none of the type %q", file, name)
		}
	}

	if declared != len(knownProviders) {
		t.Errorf("%d files declare a provider, and knownProviders has %d", declared, len(knownProviders))
	}
}
