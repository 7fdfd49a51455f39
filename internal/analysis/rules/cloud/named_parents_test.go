package cloud

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestNamedParents(t *testing.T) {
	ruletest.Run(t, ruletest.Rules{Apply: NamedParents{}}, map[string]ruletest.Case{
		"only what names the parent without depending on it": {
			Source: `resource "vault_mount" "apps" { path = "apps" }
resource "vault_kv_secret_v2" "named" { mount = "apps" }
resource "vault_kv_secret_v2" "referring" { mount = vault_mount.apps.path }
resource "vault_kv_secret_v2" "elsewhere" { mount = "secret" }
resource "vault_policy" "namesake" { name = "apps" }`,
			Apply: []string{"vault_mount.apps < vault_kv_secret_v2.named (order, known)"},
		},
	})
}
