package kubernetes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestDefinitions(t *testing.T) {
	widget := GroupKind{Group: "example.com", Kind: "Widget"}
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
  - {name: v0, served: false}`: {
			GroupKind: widget, Versions: []string{"v1", "v2", "v3"}, Schemaless: []string{"v2", "v3"},
		},
		`version: v1`: {
			GroupKind: widget, Versions: []string{"v1"}, Schemaless: []string{"v1"},
		},
		"version: v1\n  validation: {openAPIV3Schema: {properties: {a: {}}}}": {
			GroupKind: widget, Versions: []string{"v1"},
		},
		`versions: [{name: v1, schema: ` + Placeholder + `}]`: {
			GroupKind: widget, Versions: []string{"v1"},
		},
		`versions: [{name: v1}, {name: ` + Placeholder + `}]`: {GroupKind: widget},
		`versions: ` + Placeholder:                            {GroupKind: widget},
	} {
		body := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\n" +
			"metadata: {name: widgets.example.com}\nspec:\n  " + spec + "\n  names: {kind: Widget}"
		got := ObjectOf(FirstManifest(body)).Defines
		got.Schemas = nil
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s\n%s", spec, diff)
		}
	}
}

func TestTables(t *testing.T) {
	certificate := GroupKind{Group: "cert-manager.io", Kind: "Certificate"}
	rollout := GroupKind{Group: "argoproj.io", Kind: "Rollout"}
	for claim, holds := range map[string]bool{
		"apps is built in":           IsBuiltIn(GroupKind{Group: "apps", Kind: "Deployment"}),
		"the Gateway API is not":     !IsBuiltIn(GroupKind{Group: "gateway.networking.k8s.io", Kind: "Gateway"}),
		"snapshots are not":          !IsBuiltIn(GroupKind{Group: "snapshot.storage.k8s.io", Kind: "VolumeSnapshot"}),
		"system namespaces":          IsSystemNamespace("kube-system") && !IsSystemNamespace("kube-flannel"),
		"a chart in a repository":    KnownToSupply("jetstack/cert-manager", certificate),
		"a chart in an archive":      KnownToSupply("https://example.com/cert-manager-v1.2.3-rc.1.tgz", certificate),
		"a chart with a tag":         KnownToSupply("oci://example.com/cert-manager:1.2.3", certificate),
		"a chart with a longer name": !KnownToSupply("cert-manager-webhook", certificate),
		"a group with a wildcard":    KnownToSupply("base", GroupKind{Group: "networking.istio.io", Kind: "Gateway"}),
		"charts that share a group":  KnownToSupply("argo-rollouts", rollout) && !KnownToSupply("argo-cd", rollout),
		"address pools":              IsAddressPool(GroupKind{Group: "metallb.io", Kind: "IPAddressPool"}),
		"a peer is not a pool":       !IsAddressPool(GroupKind{Group: "metallb.io", Kind: "BGPPeer"}),
	} {
		if !holds {
			t.Error(claim)
		}
	}
}

func TestSchemasDifferInAllButDescriptions(t *testing.T) {
	digest := func(properties string) SchemaDigest {
		return ObjectOf(FirstManifest(`apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
spec:
  versions:
  - name: v1
    schema:
      openAPIV3Schema:
        properties:` + strings.ReplaceAll(properties, "\n", "\n          "))).Defines.Schemas[0]
	}
	for _, c := range []struct {
		a, b string
		same bool
	}{
		{"\na:\n  type: string", "\na:\n  description: |\n    Two\n    lines.\n  type: string", true},
		{"\na:\n  type: string", "\na:\n  type: integer", false},
		{"\na:\n  type: string", "\na:\n  type: string\ndescription:\n  type: string", false},
		{" {a: {type: string}}", " {a: {type: string, description: One.}}", true},
		{" {a: {type: string}}", " {a: {type: string}, description: {type: string}}", false},
	} {
		if got := digest(c.a) == digest(c.b); got != c.same {
			t.Errorf("%q and %q: same is %t", c.a, c.b, got)
		}
	}
}

func TestUses(t *testing.T) {
	for _, test := range []struct{ manifest, want string }{
		{
			`{kind: Pod, spec: {serviceAccountName: a, imagePullSecrets: [{name: b}, {name: c}],
			  containers: [{envFrom: [{configMapRef: {name: d}}]}]}}`,
			"[{ConfigMap d} {Secret b} {Secret c} {ServiceAccount a}]",
		},
		{
			`{kind: StatefulSet, spec: {volumeClaimTemplates: [{spec: {}}]}}`,
			"[{StorageClass }]",
		},
		{
			`{kind: PersistentVolumeClaim, spec: {storageClassName: fast}}`,
			"[{StorageClass fast}]",
		},
		{
			`{kind: Ingress, metadata: {annotations: {kubernetes.io/ingress.class: alb}}}`,
			"[{IngressClass alb}]",
		},
		{
			`{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}`,
			"[{LoadBalancerClass }]",
		},
		{
			`{apiVersion: v1, kind: Service, spec: {type: ClusterIP}}`,
			"[]",
		},
		{
			`{kind: StorageClass, provisioner: disks.example.com}`,
			"[{CSIDriver disks.example.com}]",
		},
	} {
		if got := fmt.Sprint(ObjectOf(FirstManifest(test.manifest)).Uses); got != test.want {
			t.Errorf("%s: got %s, want %s", test.manifest, got, test.want)
		}
	}
}
