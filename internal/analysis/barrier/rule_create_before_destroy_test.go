package barrier

import "testing"

func TestInheritedCreateBeforeDestroy(t *testing.T) {
	testRule(t, inheritedCreateBeforeDestroy, map[string]ruleCase{
		"a new dependent goes with the replacement": {
			recorded: "new-dependent-creates-first", ties: "terraform_data.certificate takes terraform_data.listener (creates_first)",
		},
		"nothing is replaced in an empty environment": {source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  input = terraform_data.a.id
  lifecycle { create_before_destroy = true }
}`},
	})
}
