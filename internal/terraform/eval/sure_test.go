package eval_test

import (
	"strings"
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// growing has the tenant "a" with the id "old", and adds the tenant "b". Its database is keyed by that id.
var growing = gate + behindGate("terraform_data", "tenant", `for_each = toset(["a", "b"])`) +
	behindGate("terraform_data", "settings", `input = { names = ["old", "new"], size = 2 }`) + `
resource "terraform_data" "database" {
  for_each = { for tenant in terraform_data.tenant : tenant.id => tenant }
}
locals {
  ids   = values(terraform_data.tenant)[*].id
  newID = terraform_data.tenant["b"].id
  byID  = { for name, tenant in terraform_data.tenant : tenant.id => name }
}
`

// growingForecast adds blocks to growing, and one more object to its state. The preview plan shows no change to that.
func growingForecast(t *testing.T, blocks, stored string, values planjson.Values) forecast {
	t.Helper()

	previewed := eval.PreviewResult{NoKnownChange: map[addrs.Instance]bool{address(t, stored): true}}

	return forecastOf(t, growing+blocks, eval.Evidence{Preview: previewed, Run: failedPlan(t, map[string]planjson.Values{
		`terraform_data.tenant["a"]`:     {"id": "old"},
		`terraform_data.database["old"]`: {"id": "old"},
		"terraform_data.settings":        {"id": "s", "input": "before", "output": "before"},
		stored:                           values,
	})})
}

func TestKeysThatAreSureToStay(t *testing.T) {
	for repetition, isSure := range map[string]bool{
		`for_each = toset(local.ids)`:                                                      true,
		`for_each = local.byID`:                                                            true,
		`for_each = toset(keys(tomap(local.byID)))`:                                        true,
		`for_each = toset(sort(compact(distinct(local.ids))))`:                             true,
		`for_each = setunion(toset(local.ids), ["other"])`:                                 true,
		`for_each = toset(flatten([distinct(local.ids), ["other"]]))`:                      true,
		`for_each = toset(concat(tolist(toset(local.ids)), ["other"]))`:                    true,
		`for_each = merge([for id in reverse(local.ids) : { for k in [id] : k => 1 }]...)`: true,
		`for_each = { for id in distinct(local.ids) : id => 1 if id != "x" }`:              true,
		`for_each = terraform_data.database`:                                               true,
		`for_each = toset(values(terraform_data.database)[*].id)`:                          true,
		`for_each = toset(terraform_data.settings.output.names)`:                           true,
		`count = length(toset(local.ids))`:                                                 true,
		`count = length(terraform_data.database)`:                                          true,
		`count = terraform_data.settings.output.size`:                                      true,

		`for_each = toset([local.newID])`:                                                    false,
		`for_each = toset([for id in local.ids : id if id != local.newID])`:                  false,
		`for_each = local.newID == "x" ? {} : local.byID`:                                    false,
		`for_each = setsubtract(local.ids, [local.newID])`:                                   false,
		`for_each = toset(slice(sort(local.ids), 0, 1))`:                                     false,
		`for_each = toset([keys(local.byID)[0]])`:                                            false,
		`for_each = { for n, id in distinct(local.ids) : id => 1 if n == 0 }`:                false,
		`for_each = length(local.byID) == 1 ? local.byID : {}`:                               false,
		`for_each = { for n, id in tolist(toset(distinct(local.ids))) : id => 1 if n != 0 }`: false,
		`count = 2 - length(toset(local.ids))`:                                               false,
		`count = length(compact(["", local.newID]))`:                                         false,
		`count = length([for id in local.ids : id if length(local.byID) == 1])`:              false,
	} {
		stored := `terraform_data.user["old"]`
		if strings.HasPrefix(repetition, "count") {
			stored = "terraform_data.user[0]"
		}
		f := growingForecast(t, behindGate("terraform_data", "user", repetition), stored, planjson.Values{})

		action := splitter.Undecided
		if isSure {
			action = splitter.NoOp
		}
		want(t, repetition, instance(t, f, stored).Action(), action)
		want(t, repetition+": new instances", instance(t, f, "terraform_data.user[*]").Action(), splitter.Create)
	}
}

func TestArgumentsUnderAKeyThatIsSureToStay(t *testing.T) {
	const stored = `terraform_data.user["old"]`

	for _, test := range []struct {
		forEach, trigger, before string
		action                   splitter.Action
	}{
		{"local.byID", "each.value", "a", splitter.NoOp},
		{"local.byID", "each.value", "other", splitter.Undecided},
		{"toset(local.ids)", "each.value", "old", splitter.NoOp},
		{"local.byID", "terraform_data.database[each.key].id", "old", splitter.NoOp},
		{"merge(local.byID, { old = \"last\" })", "each.value", "last", splitter.NoOp},

		{"{ for n, id in tolist(toset(distinct(local.ids))) : id => \"n${n}\" }", "each.value", "n0", splitter.Undecided},

		// The new key may override the value.
		{"merge({ old = \"first\" }, { (local.newID) = \"x\" })", "each.value", "first", splitter.Undecided},
		{"{ for id in local.ids : id => 1... }", "length(each.value) == 1 ? \"a\" : \"b\"", "a", splitter.Undecided},
		// A plan may come before the new tenant, and does not know any part of the map then.
		{"toset(terraform_data.settings.output.names)", "local.byID[each.key]", "a", splitter.Undecided},
	} {
		user := behindGate("terraform_data", "user", "for_each = "+test.forEach+"\ntriggers_replace = "+test.trigger)
		f := growingForecast(t, user, stored, planjson.Values{"triggers_replace": test.before})

		want(t, test.forEach+", "+test.trigger, instance(t, f, stored).Action(), test.action)
	}
}

func TestModuleInstancesThatAreSureToStay(t *testing.T) {
	const stored = `module.app["old"].terraform_data.part["old"]`

	f := growingForecast(t, `
module "app" {
  source     = "./app"
  for_each   = local.byID
  name       = each.value
  parts      = distinct(local.ids)
  depends_on = [terraform_data.gate]
}
-- app/main.tf --
variable "name" {}
variable "parts" { type = set(string) }
resource "terraform_data" "part" {
  for_each = var.parts
  input    = var.name
}
`, stored, planjson.Values{"input": "a"})

	want(t, "action", instance(t, f, stored).Action(), splitter.NoOp)
	want(t, "in a removed module", instance(t, f, stored).IsInRemovedModule(), false)
}

func TestOnlyAPreviewPlanSettlesAnInstanceUnderUnknownKeys(t *testing.T) {
	f := growingForecast(t, "", "terraform_data.gone", planjson.Values{})
	database := instance(t, f, `terraform_data.database["old"]`)

	want(t, "by its arguments", database.SeemsUnchanged(), true)
	want(t, "action", database.Action(), splitter.Undecided)
}

func TestASureKeyDestroysNothing(t *testing.T) {
	const stored = `terraform_data.user["old"]`

	// Terraform converts the number to a string, which the forecast does not.
	f := growingForecast(t, behindGate("terraform_data", "user", `
for_each         = tomap({ for id in local.ids : id => 10 })
triggers_replace = each.value`), stored, planjson.Values{"triggers_replace": "10"})

	want(t, "must go", instance(t, f, stored).MustGo(), false)
}
