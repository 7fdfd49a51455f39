package cloud

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDefaultTags(t *testing.T) {
	rules := ruletest.Rules{Apply: DefaultTags{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a tag from a new resource": {
			Source: `resource "terraform_data" "a" {}
provider "aws" {
  default_tags { tags = { A = terraform_data.a.id } }
}
resource "aws_vpc" "main" {}
data "aws_region" "here" {}`,
			Apply: []string{"terraform_data.a < aws_vpc.main (unknown, proven)"},
		},
		"a tag that no plan knows": {
			Source: `provider "aws" {
  default_tags { tags = { A = timestamp() } }
}
resource "aws_vpc" "main" {}`,
		},
	})
}
