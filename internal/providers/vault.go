package providers

// From release 3.23 on, the provider logs in when it is first used. Planning a new resource does not use it.
var vault = Provider{
	Type:                "vault",
	HasServer:           true,
	ConnectsOnConfigure: VersionRange{constraint: "< 3.23"},
	resources: map[string]Resource{
		"vault_auth_backend": {Parent: &Parent{Argument: "path", NamedIn: []string{"backend"}}},
		"vault_mount":        {Parent: &Parent{Argument: "path", NamedIn: []string{"backend", "mount"}}},
	},
}
