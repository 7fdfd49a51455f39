package providers

var tls = Provider{
	Type:        "tls",
	IsStateOnly: true,
	Defaults: Defaults{"rsa_bits": "2048", "ecdsa_curve": "P224"}.withEmpty(
		"subject", "dns_names", "ip_addresses", "uris", "early_renewal_hours",
		"is_ca_certificate", "set_authority_key_id", "set_subject_key_id",
		"common_name", "organization", "organizational_unit", "country", "province", "locality",
	),
	resources: map[string]Resource{
		"tls_private_key": {Sensitive: []string{"private_key_pem", "private_key_pem_pkcs8", "private_key_openssh"}},
	},
}
