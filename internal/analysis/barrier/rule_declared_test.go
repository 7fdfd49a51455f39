package barrier

import "testing"

func TestDeclaredOrder(t *testing.T) {
	testRule(t, declaredOrder, map[string]ruleCase{
		"an order holds on the way up, and the other way round on the way down": {
			source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.b}]`,
			up:   "terraform_data.a < terraform_data.b (order, declared)",
			down: "terraform_data.b < terraform_data.a (order, declared)",
		},
		"a first with no instance orders nothing": {source: `resource "terraform_data" "a" { count = 0 }
resource "terraform_data" "b" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.b}]`},
	})
}
