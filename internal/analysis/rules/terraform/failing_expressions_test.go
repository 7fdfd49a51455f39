package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
)

func TestFailingExpressions(t *testing.T) {
	const failing = `resource "terraform_data" "a" { input = ["only"][1] }`

	ruletest.Run(t, ruletest.Rules{Apply: FailingExpressions{}}, map[string]ruletest.Case{
		"an index past the end of a list": {
			Source: failing,
			Apply: []string{`warning (unsure): Could not tell whether terraform_data.a can be planned:
				it names an element or attribute that is not there.`},
		},
		"an index within the list":      {Source: `resource "terraform_data" "a" { input = ["only"][0] }`},
		"a plan reports its own errors": {Source: failing, Plan: &planjson.Run{}},
	})
}
