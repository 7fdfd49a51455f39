package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestFilledByUpdates(t *testing.T) {
	failing := func(secondLine string, barriers ...string) ruletest.Case {
		return ruletest.Case{
			Source: `resource "example_db" "main" { zones = [] }` + "\n" + secondLine,
			Plan: &planjson.Run{
				HasValues: true,
				Changes: []planjson.Change{{
					Address: ruletest.Address("example_db.main"),
					Action:  splitter.Update,
					After: planjson.Values{
						"zones":  []any{},
						"secret": []any{},
						"ports":  []any{"1"},
						"status": []any{planjson.Values{"host": nil}},
					},
				}},
				Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 2}}},
			},
			Apply: barriers,
		}
	}
	user := func(input string) string { return `resource "terraform_data" "user" { input = ` + input + ` }` }
	const userWaits = "example_db.main < terraform_data.user (unknown, inferred, observed)"

	ruletest.Run(t, ruletest.Rules{Apply: FilledByUpdates{}}, map[string]ruletest.Case{
		"an empty list": failing(user(`example_db.main.secret[0].arn`), userWaits),
		"a nested null": failing(user(`"https://${example_db.main.status[0].host}"`), userWaits),
		"a local value": failing(`locals { arn = element(example_db.main.secret, 0) }`,
			"example_db.main < local.arn (unknown, inferred, observed)"),
		"a root output, which no target leaves out": failing(`output "arn" { value = example_db.main.secret[0] }`,
			`final diagnosis: This expression uses an attribute that is empty until example_db.main is updated.
			Because of output.arn, even a plan that targets only the update evaluates the expression. Wrap the
			expression in try(), or make the output depend, with depends_on, on a resource that can wait for the
			next stage.`),
		"a list that the configuration leaves empty": failing(user(`example_db.main.zones[0]`)),
		"a list that is not empty":                   failing(user(`example_db.main.ports[1]`)),
		"a mistake beside it":                        failing(user(`[example_db.main.secret, [][0]]`)),
	})
}
