package providers

// The provider contacts its Vault server as soon as it is configured.
var vault = Provider{
	Type:                "vault",
	ConnectsOnConfigure: allReleases,
}
