package barrier

import "testing"

func TestDeclaredTogether(t *testing.T) {
	testRule(t, declaredTogether, map[string]ruleCase{
		"each takes the other": {
			source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
together: [[terraform_data.a, terraform_data.b]]`,
			ties: "terraform_data.a terraform_data.b takes terraform_data.a terraform_data.b (together)",
		},
	})
}
