package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUnknownValues(t *testing.T) {
	rules := ruletest.Rules{Apply: UnknownValues{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"keys that are not known": {
			Source: `resource "terraform_data" "a" {}
resource "terraform_data" "keys" { for_each = toset([terraform_data.a.id]) }
resource "terraform_data" "values" { for_each = { k = terraform_data.a.id } }`,
			Apply: []string{"terraform_data.a < terraform_data.keys (unknown, proven)"},
		},
		"keys that no plan knows": {
			Source: `resource "terraform_data" "a" { for_each = toset([uuid()]) }`,
			Apply: []string{
				`final diagnosis: terraform_data.a (main.tf:1) has a for_each whose keys are not known yet, and
				no stage can make it known: it comes from uuid(), whose result is unknown in every plan. Keep the
				value in a resource, such as time_static or random_uuid.`,
			},
		},
		"an import id that the plan failed on": {
			Recorded: "unknown-import-id",
			Apply:    []string{"terraform_data.source < random_integer.port (unknown, proven, observed)"},
		},
		"a chart that is not known": {
			Source: unknownChart,
			Apply:  []string{"terraform_data.a < helm_release.app (unknown, proven)"},
		},
		"version 2 of the provider plans without the chart": {
			Source:           unknownChart,
			ProviderVersions: map[string]string{"helm": "2.17.0"},
		},
		"a secret key": {
			Source: `resource "terraform_data" "a" { for_each = toset([sensitive("x")]) }`,
			Apply: []string{
				`final diagnosis: the for_each of terraform_data.a is made from a sensitive or ephemeral value,
				which is an error in every stage. Take it from a value that is not secret. If the value is
				sensitive and not ephemeral, you can also wrap it in nonsensitive().`,
			},
		},
	})
}

const unknownChart = `resource "terraform_data" "a" {}
resource "helm_release" "app" { chart = terraform_data.a.id }`
