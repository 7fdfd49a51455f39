package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestFailedReads(t *testing.T) {
	rules := ruletest.Rules{Apply: FailedReads{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a data source whose argument comes through a local value": {
			Source: `resource "terraform_data" "a" { input = "name" }
locals { name = terraform_data.a.input }
data "example_thing" "it" { name = local.name }`,
			Plan: &planjson.Run{
				HasValues: true,
				Changes: []planjson.Change{{
					Address: addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: "a"}},
					Action:  splitter.Create,
					After:   planjson.Values{"input": "name"},
				}},
				Diagnostics: []planjson.Diagnostic{{
					Summary: "Not found",
					Address: addrs.Instance{
						Resource: addrs.Resource{Mode: addrs.Data, Type: "example_thing", Name: "it"},
					},
				}},
			},
			Apply: []string{"terraform_data.a < data.example_thing.it (read, inferred, observed)"},
		},
	})
}
