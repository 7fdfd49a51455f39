package barrier

import "testing"

func TestUnknownDefaults(t *testing.T) {
	testRule(t, unknownDefaults, map[string]ruleCase{
		"a tag from a new resource": {
			source: `resource "terraform_data" "a" {}
provider "aws" {
  default_tags { tags = { A = terraform_data.a.id } }
}
resource "aws_vpc" "main" {}
data "aws_region" "here" {}`,
			up: "terraform_data.a < aws_vpc.main (unknown, proven)",
		},
		"a tag that no plan knows": {source: `provider "aws" {
  default_tags { tags = { A = timestamp() } }
}
resource "aws_vpc" "main" {}`},
	})
}
