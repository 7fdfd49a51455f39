package barrier

import "testing"

func TestRootOutputs(t *testing.T) {
	testRule(t, rootOutputs, map[string]ruleCase{
		"a module's keys without its resources": {
			source: `resource "terraform_data" "a" {}
module "site" {
  source   = "./site"
  for_each = toset([terraform_data.a.id])
}
output "names" { value = try(module.site["b"].name, "") }
-- site/main.tf --
resource "terraform_data" "b" {}
output "name" { value = "site" }`,
			ties: "output.names indexes=true checks=[]\nwarning (unsure)",
		},
		"keys and preconditions": {
			source: `resource "terraform_data" "a" { count = 2 }
resource "terraform_data" "b" {}
output "picked" { value = terraform_data.a[1].id }
output "checked" {
  value = terraform_data.a[*].id
  precondition {
    condition     = terraform_data.b.id != ""
    error_message = "None."
  }
}`,
			ties: `output.picked indexes=true checks=[]
output.checked indexes=false checks=[terraform_data.b]`,
		},
	})
}
