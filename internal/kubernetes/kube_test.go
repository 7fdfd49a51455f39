package kubernetes

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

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
  - {name: v0, served: false}`: {widget, []string{"v1", "v2", "v3"}, nil, []string{"v2", "v3"}},
		`version: v1`: {widget, []string{"v1"}, nil, []string{"v1"}},
		"version: v1\n  validation: {openAPIV3Schema: {properties: {a: {}}}}": {widget, []string{"v1"}, nil, nil},
		`versions: [{name: v1, schema: ` + Placeholder + `}]`:                 {widget, []string{"v1"}, nil, nil},
		`versions: [{name: v1}, {name: ` + Placeholder + `}]`:                 {GroupKind: widget},
		`versions: ` + Placeholder:                                            {GroupKind: widget},
	} {
		body := "apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\nspec:\n  " + spec + "\n  names: {kind: Widget}"
		got := ObjectOf(FirstManifest(body)).Defines
		got.Schemas = nil
		if diff := cmp.Diff(&want, got); diff != "" {
			t.Errorf("%s\n%s", spec, diff)
		}
	}
}

func TestTables(t *testing.T) {
	certificate, rollout := GroupKind{"cert-manager.io", "Certificate"}, GroupKind{"argoproj.io", "Rollout"}
	for claim, holds := range map[string]bool{
		"apps is built in":           BuiltIn(GroupKind{"apps", "Deployment"}),
		"the Gateway API is not":     !BuiltIn(GroupKind{"gateway.networking.k8s.io", "Gateway"}),
		"snapshots are not":          !BuiltIn(GroupKind{"snapshot.storage.k8s.io", "VolumeSnapshot"}),
		"system namespaces":          SystemNamespace("kube-system") && !SystemNamespace("kube-flannel"),
		"a chart in a repository":    KnownToSupply("jetstack/cert-manager", certificate),
		"a chart in an archive":      KnownToSupply("https://example.com/cert-manager-v1.2.3-rc.1.tgz", certificate),
		"a chart with a tag":         KnownToSupply("oci://example.com/cert-manager:1.2.3", certificate),
		"a chart with a longer name": !KnownToSupply("cert-manager-webhook", certificate),
		"a group with a wildcard":    KnownToSupply("base", GroupKind{"networking.istio.io", "Gateway"}),
		"charts that share a group":  KnownToSupply("argo-rollouts", rollout) && !KnownToSupply("argo-cd", rollout),
		"address pools":              IsAddressPool(GroupKind{"metallb.io", "IPAddressPool"}) && !IsAddressPool(GroupKind{"metallb.io", "BGPPeer"}),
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
	for manifest, want := range map[string]string{
		`{kind: Pod, spec: {serviceAccountName: a, imagePullSecrets: [{name: b}, {name: c}], containers: [{envFrom: [{configMapRef: {name: d}}]}]}}`: "[{ConfigMap d} {Secret b} {Secret c} {ServiceAccount a}]",
		`{kind: StatefulSet, spec: {volumeClaimTemplates: [{spec: {}}]}}`:                                                                            "[{StorageClass }]",
		`{kind: PersistentVolumeClaim, spec: {storageClassName: fast}}`:                                                                              "[{StorageClass fast}]",
		`{kind: Ingress, metadata: {annotations: {kubernetes.io/ingress.class: alb}}}`:                                                               "[{IngressClass alb}]",
		`{apiVersion: v1, kind: Service, spec: {type: LoadBalancer}}`:                                                                                "[{LoadBalancerClass }]",
		`{apiVersion: v1, kind: Service, spec: {type: ClusterIP}}`:                                                                                   "[]",
		`{kind: StorageClass, provisioner: disks.example.com}`:                                                                                       "[{CSIDriver disks.example.com}]",
	} {
		if got := fmt.Sprint(ObjectOf(FirstManifest(manifest)).Uses); got != want {
			t.Errorf("%s: got %s, want %s", manifest, got, want)
		}
	}
}
