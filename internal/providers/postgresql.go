package providers

// The provider contacts its PostgreSQL server as soon as it is configured.
var postgresql = Provider{
	Type:                "postgresql",
	ConnectsOnConfigure: allReleases,
}
