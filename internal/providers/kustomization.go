package providers

import "tfsplit/internal/kubernetes"

var kustomization = Provider{
	Type: "kustomization",
	Connection: func(settings kubernetes.Attributes) kubernetes.Connection {
		return kubernetes.Connection{Path: kubernetes.Text(settings, "kubeconfig_path"), Context: kubernetes.Text(settings, "context"), HostInFile: !kubernetes.IsUnknown(settings["context"])}
	},
	// Its data sources only build manifests.
	byName: func(string) Resource { return Resource{Offline: true} },
	resources: map[string]Resource{"kustomization_resource": {
		Reads: []string{"manifest"}, WaitsByItself: true,
		Object: func(a kubernetes.Attributes) kubernetes.Object {
			return kubernetes.ObjectOf(kubernetes.FirstManifest(kubernetes.RawText(a, "manifest")))
		},
	}},
}
