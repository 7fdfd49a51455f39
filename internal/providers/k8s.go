package providers

import (
	"cmp"

	"tfsplit/internal/kubernetes"
)

var k8s = Provider{Type: "k8s", Connection: kubeConnection, resources: map[string]Resource{"k8s_manifest": {
	Reads: []string{"content", "namespace"},
	Object: func(a kubernetes.Attributes) kubernetes.Object {
		o := kubernetes.ObjectOf(kubernetes.FirstManifest(kubernetes.RawText(a, "content")))
		o.Namespace = cmp.Or(o.Namespace, kubernetes.Text(a, "namespace"))
		return o
	},
}}}
