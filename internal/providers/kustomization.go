package providers

import "tfsplit/internal/kubernetes"

var kustomization = Provider{
	Type:       "kustomization",
	Connection: kustomizationConnection,
	resources: map[string]Resource{
		"kustomization_resource": {
			Object:         kustomizationObject,
			ReadAttributes: []string{"manifest"},
			WaitsByItself:  true,
		},
	},

	// The other types are data sources that only build manifests.
	unlisted: func(string) Resource { return Resource{Offline: true} },
}

func kustomizationConnection(settings kubernetes.Attributes) kubernetes.Connection {
	return kubernetes.Connection{
		Path:       kubernetes.Text(settings, "kubeconfig_path"),
		Context:    kubernetes.Text(settings, "context"),
		HostInFile: !kubernetes.IsUnknown(settings["context"]),
	}
}

func kustomizationObject(attributes kubernetes.Attributes) kubernetes.Object {
	return objectInYAML(attributes, "manifest")
}
