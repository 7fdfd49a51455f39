package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestInheritedCreateBeforeDestroy(t *testing.T) {
	rules := ruletest.Rules{Apply: InheritedCreateBeforeDestroy{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a new dependent goes with the replacement": {
			Recorded: "new-dependent-creates-first",
			Apply:    []string{"terraform_data.certificate takes terraform_data.listener (creates_first)"},
		},
		"nothing is replaced in an empty environment": {
			Source: `resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  input = terraform_data.a.id
  lifecycle { create_before_destroy = true }
}`,
		},
	})
}
