package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUnwrittenFiles(t *testing.T) {
	rules := ruletest.Rules{Apply: UnwrittenFiles{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"nothing writes the file": {
			Source: `resource "random_pet" "machine" {}` + moduleReadingAFile("random_pet.machine"),
			Apply: []string{
				`warning (unsure): module.app.terraform_data.reader reads a file that is not there, and no change is
				known to write it. Put the file there first, or name what writes it in an order or a step in
				.tfsplit.yaml.`,
			},
		},
		"a resource writes it": {
			Source: `resource "local_file" "a" { filename = "missing.txt" }` + moduleReadingAFile("local_file.a"),
		},
	})
}
