package providers

import "tfsplit/internal/kubernetes"

// The provider logs in as soon as it is configured, unless initial_login is false.
var keycloak = Provider{
	Type:                "keycloak",
	HasServer:           true,
	ConnectsOnConfigure: allReleases,
	ConnectsLate: func(settings kubernetes.Attributes) bool {
		return !kubernetes.Boolean(settings["initial_login"], true)
	},
}
