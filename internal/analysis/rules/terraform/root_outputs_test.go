package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestRootOutputs(t *testing.T) {
	rules := ruletest.Rules{Apply: RootOutputs{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a module's keys without its resources": {
			Source: `resource "terraform_data" "a" {}
module "site" {
  source   = "./site"
  for_each = toset([terraform_data.a.id])
}
output "names" { value = try(module.site["b"].name, "") }
-- site/main.tf --
resource "terraform_data" "b" {}
output "name" { value = "site" }`,
			Apply: []string{"output.names indexes=true checks=[] calls=[module.site]"},
		},
		"keys and preconditions": {
			Source: `resource "terraform_data" "a" { count = 2 }
resource "terraform_data" "b" {}
output "picked" { value = terraform_data.a[1].id }
output "checked" {
  value = terraform_data.a[*].id
  precondition {
    condition     = terraform_data.b.id != ""
    error_message = "None."
  }
}`,
			Apply: []string{
				"output.picked indexes=true checks=[]",
				"output.checked indexes=false checks=[terraform_data.b]",
			},
		},
	})
}
