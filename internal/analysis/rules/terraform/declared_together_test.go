package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDeclaredTogether(t *testing.T) {
	rules := ruletest.Rules{Apply: DeclaredTogether{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"each takes the other": {
			Source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
together: [[terraform_data.a, terraform_data.b]]`,
			Apply: []string{"terraform_data.a terraform_data.b takes terraform_data.a terraform_data.b (together)"},
		},
	})
}
