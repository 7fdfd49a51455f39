package barrier

import "testing"

func TestUnknownValues(t *testing.T) {
	testRule(t, unknownValues, map[string]ruleCase{
		"keys that are not known": {
			source: `resource "terraform_data" "a" {}
resource "terraform_data" "keys" { for_each = toset([terraform_data.a.id]) }
resource "terraform_data" "values" { for_each = { k = terraform_data.a.id } }`,
			up: "terraform_data.a < terraform_data.keys (unknown, proven)",
		},
		"keys that no plan knows":              {source: `resource "terraform_data" "a" { for_each = toset([uuid()]) }`, up: "problem"},
		"an import id that the plan failed on": {recorded: "unknown-import-id", up: "terraform_data.source < random_integer.port (unknown, proven, observed)"},
		"a chart that is not known":            {source: unknownChart, up: "terraform_data.a < helm_release.app (unknown, proven)"},
		"which provider 2 can do without":      {source: unknownChart, locked: map[string]string{"helm": "2.17.0"}},
		"a secret key":                         {source: `resource "terraform_data" "a" { for_each = toset([sensitive("x")]) }`, up: "problem"},
	})
}

const unknownChart = `resource "terraform_data" "a" {}
resource "helm_release" "app" { chart = terraform_data.a.id }`
