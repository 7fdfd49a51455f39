package providers

import (
	"cmp"

	"tfsplit/internal/kubernetes"
)

var k8s = Provider{
	Type:       "k8s",
	Connection: kubernetesConnection,
	resources: map[string]Resource{
		"k8s_manifest": {Object: k8sManifestObject, ReadAttributes: []string{"content", "namespace"}},
	},
}

func k8sManifestObject(attributes kubernetes.Attributes) kubernetes.Object {
	object := objectInYAML(attributes, "content")
	object.Namespace = cmp.Or(object.Namespace, kubernetes.Text(attributes, "namespace"))

	return object
}
