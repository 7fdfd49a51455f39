package providers

// The provider contacts its Keycloak server as soon as it is configured.
var keycloak = Provider{
	Type:                "keycloak",
	ConnectsOnConfigure: allReleases,
}
