package eval_test

import (
	"testing"

	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// withUnknownKeys has blocks whose keys come from the id of the gate, and so stay unknown in a sample too.
const withUnknownKeys = gate + `
resource "terraform_data" "rule" { for_each = toset([terraform_data.gate.id]) }
resource "random_password" "each" { for_each = toset([terraform_data.gate.id]) }
resource "random_password" "counted" { count = length(terraform_data.gate.id) }
resource "terraform_data" "zone" {
  depends_on = [terraform_data.gate]
  input      = "b"
}
`

func sampleOf(t *testing.T, blocks string) *eval.Forecast {
	t.Helper()

	return forecastOf(t, withUnknownKeys+blocks, eval.Evidence{Run: failedPlan(t, map[string]planjson.Values{
		`terraform_data.rule["old"]`: {"id": "r", "input": nil, "output": nil, "triggers_replace": nil},
	})}).Sample()
}

func TestASampleFindsMistakesBehindUnknownKeys(t *testing.T) {
	const (
		eachRule   = "for_each = terraform_data.rule\n"
		eachZone   = "for_each = toset([terraform_data.zone.output])\n"
		countZone  = "count = length(terraform_data.zone.output)\n"
		countRules = "count = length(terraform_data.rule)\n"
	)

	for body, isMistake := range map[string]bool{
		`input = [for rule in terraform_data.rule : rule.idd]`:               true,
		`input = { for key, rule in terraform_data.rule : key => rule.idd }`: true,
		eachRule + `input = each.value.idd`:                                  true,
		countZone + `input = cidrsubnet("10.0.0.0/28", 8, count.index)`:      true,
		eachZone + `input = { a = 1 }[each.key]`:                             true,

		`input = [for rule in terraform_data.rule : rule.id]`:                    false,
		`input = [for rule in terraform_data.rule : try(rule.idd, null)]`:        false,
		`input = [for rule in terraform_data.rule : rule.idd if rule.id == "x"]`: false,
		`input = terraform_data.rule["new"].id`:                                  false,
		`input = random_password.counted[3].not_in_the_state`:                    false,
		`input = [for rule in terraform_data.rule : split(":", rule.id)[5]]`:     false,
		eachRule + `input = { a = 1 }[each.key]`:                                 false,
		countRules + `input = element([], count.index)`:                          false,
		eachZone + `input = { b = 1 }[each.key]`:                                 false,
		"count = false && terraform_data.gate.id == \"\" ? 1 : 0\ninput = [][0]": false,
	} {
		mistakes := sampleOf(t, behindGate("terraform_data", "user", body)).Mistakes()
		want(t, body, len(mistakes) > 0, isMistake)
	}
}

func TestASampleFindsAMistakeInAnUnusedValue(t *testing.T) {
	mistakes := sampleOf(t, `locals { ids = [for rule in terraform_data.rule : rule.idd] }`).Mistakes()
	want(t, "mistakes", len(mistakes), 1)
}

func TestASampleFindsSensitiveOutputsBehindUnknownKeys(t *testing.T) {
	for value, reveals := range map[string]bool{
		`{ for key, password in random_password.each : key => password.result }`: true,
		`random_password.counted[0].result`:                                      true,
		`join(",", random_password.counted[*].result)`:                           true,

		`nonsensitive(join(",", random_password.counted[*].result))`:      false,
		`join(",", [for password in random_password.each : password.id])`: false,
		`keys(random_password.each)`:                                      false,
		`length(random_password.counted)`:                                 false,
		`one(random_password.counted[*].id)`:                              false,
		`try(random_password.counted[0].id, null)`:                        false,
	} {
		outputs := sampleOf(t, `output "it" { value = `+value+" }").RevealingOutputs()
		want(t, value, len(outputs) > 0, reveals)
	}
}
