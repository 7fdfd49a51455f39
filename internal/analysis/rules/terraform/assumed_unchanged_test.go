package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
)

func TestAssumedUnchanged(t *testing.T) {
	skipped := func(resourceType, input string) ruletest.Case {
		return ruletest.Case{
			Source: `resource "terraform_data" "failed" {}
resource "` + resourceType + `" "a" {
  input      = "` + input + `"
  depends_on = [terraform_data.failed]
}`,
			Plan: &planjson.Run{
				HasValues: true,
				Prior: []planjson.Object{
					{Address: ruletest.Address(resourceType + ".a"), Values: planjson.Values{"input": "same"}},
				},
				Diagnostics: []planjson.Diagnostic{{Summary: "failed", Address: ruletest.Address("terraform_data.failed")}},
			},
		}
	}

	unknownDefaults := skipped("example_thing", "same")
	unknownDefaults.Apply = []string{`warning (unsure): The plan skipped instances that tfsplit assumes are
		unchanged: 1, such as example_thing.a. Their arguments match the state, but tfsplit cannot tell whether
		an argument was removed.`}

	ruletest.Run(t, ruletest.Rules{Apply: AssumedUnchanged{}}, map[string]ruletest.Case{
		"a type whose defaults are not known": unknownDefaults,
		"a type whose defaults are known":     skipped("terraform_data", "same"),
		"an argument that changes":            skipped("example_thing", "other"),
	})
}
