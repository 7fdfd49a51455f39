package providers

// From release 1.10 on, the provider connects when it is first used. Planning a new resource does not use it.
var postgresql = Provider{
	Type:                "postgresql",
	HasServer:           true,
	ConnectsOnConfigure: VersionRange{constraint: "< 1.10"},
	resources: map[string]Resource{
		"postgresql_database": {Parent: &Parent{Argument: "name", NamedIn: []string{"database"}}},
		"postgresql_role":     {Parent: &Parent{Argument: "name", NamedIn: []string{"grant_role", "owner", "role"}}},
	},
}
