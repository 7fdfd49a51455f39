package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
)

func TestUnwrittenFiles(t *testing.T) {
	const notThere = `reads a file that is not there, and no change is known to write it. Put the file there first, or
		name what writes it in an order or a step in .tfsplit.yaml.`

	rules := ruletest.Rules{Apply: UnwrittenFiles{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"nothing writes the file": {
			Source: `resource "random_pet" "machine" {}` + moduleReadingAFile("random_pet.machine"),
			Apply:  []string{"warning (unsure): module.app.terraform_data.reader " + notThere},
		},
		"a resource writes another file": {
			Source: `resource "local_file" "a" { filename = "other.txt" }` + moduleReadingAFile("local_file.a"),
			Apply:  []string{"warning (unsure): module.app.terraform_data.reader " + notThere},
		},
		"the path comes from a key that no plan knows yet": {
			Source: `resource "terraform_data" "zone" { input = "b" }
resource "terraform_data" "policy" {
  for_each = toset([terraform_data.zone.output])
  input    = file("${each.key}.json")
}`,
			Plan:  &planjson.Run{HasValues: true, Diagnostics: []planjson.Diagnostic{{Range: planjson.Range{File: "main.tf", Line: 1}}}},
			Apply: []string{"warning (unsure): terraform_data.policy " + notThere},
		},
		"a resource writes it": {
			Source: `resource "local_file" "a" { filename = "missing.txt" }` + moduleReadingAFile("local_file.a"),
		},
	})
}
