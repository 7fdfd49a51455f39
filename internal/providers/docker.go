package providers

var docker = Provider{
	Type: "docker",
	resources: map[string]Resource{
		"docker_container":      {IsServer: true},
		"docker_service":        {IsServer: true},
		"docker_registry_image": {ManualSteps: ManualSteps{Fills: pushedImage}},
	},
}
