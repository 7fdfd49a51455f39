package providers

import "slices"

// storedSecrets are the ephemeral resources that only read what is stored elsewhere.
var storedSecrets = []string{
	"aws_kms_secrets",
	"aws_secretsmanager_secret_version",
	"aws_ssm_parameter",
	"azurerm_key_vault_certificate",
	"azurerm_key_vault_secret",
	"google_secret_manager_secret_version",
	"kubernetes_secret_v1",
	"vault_generic_secret",
	"vault_kv_secret_v2",
}

// ReadsStoredSecret reports whether an ephemeral resource type is known to give the same value each time that it
// is opened. Any other may generate a new one, as random_password does.
func ReadsStoredSecret(resourceType string) bool {
	return slices.Contains(storedSecrets, resourceType)
}
