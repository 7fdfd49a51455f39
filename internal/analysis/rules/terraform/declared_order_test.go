package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDeclaredOrder(t *testing.T) {
	rules := ruletest.Rules{Apply: DeclaredOrder{}, Destroy: DeclaredOrderOnDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"an order holds for an apply, and is reversed for a destroy": {
			Source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.b}]`,
			Apply:   []string{"terraform_data.a < terraform_data.b (order, declared)"},
			Destroy: []string{"terraform_data.b < terraform_data.a (order, declared)"},
		},
		"a first with no instance orders nothing": {
			Source: `resource "terraform_data" "a" { count = 0 }
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.b}]`,
		},
	})
}
