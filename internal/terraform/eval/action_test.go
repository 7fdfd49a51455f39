package eval_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// TestHiddenChangesAgreeWithRealPlans checks the providers that tfsplit knows
// against real plans. These cases are for a provider that it does not know.
func TestActionOfAHiddenInstance(t *testing.T) {
	for _, test := range []struct{ arguments, state, want string }{
		{`name = "a"`, `{"name": "a", "arn": "computed", "tags": {}}`, "no-op []"},
		{`name = "a"`, `{"name": "a", "tags": {"team": "x"}}`, "update [tags]"},
		{`tags = { a = 1 }`, `{"tags": {"a": "1", "b": ""}}`, "update [tags]"},
		{`tags = { a = null }`, `{"tags": {"a": "1"}}`, "update [tags]"},
		{
			"tags = { a = 1 }\nlifecycle { ignore_changes = [tags[\"b\"]] }",
			`{"tags": {"a": "1", "b": "2"}}`,
			"no-op []",
		},
		{`lifecycle { ignore_changes = [tags.b] }`, `{"tags": {"b": "2"}}`, "no-op []"},
		{"name = \"b\"\nlifecycle { ignore_changes = all }", `{"name": "a"}`, "no-op []"},
		{`ids = ["b", "a"]`, `{"ids": ["a", "b"]}`, "no-op []"},
		{`ids = ["a", "b"]`, `{"ids": ["b", "a"]}`, "undecided [ids]"},
		{`ids = ["a", "a"]`, `{"ids": ["a", "b"]}`, "undecided [ids]"},
		{`rule { port = 1 }`, `{"rule": [{"port": 1, "protocol": "filled in"}]}`, "no-op []"},
		{`rule = { port = 1 }`, `{"rule": [{"port": 1, "protocol": "filled in"}]}`, "no-op []"},
		{`secret_wo = "x"`, `{"secret_wo": null}`, "no-op []"},
		{`name = "a"`, `{"name": "a", "triggers": {"a": "1"}}`, "replace [triggers]"},
	} {
		var state planjson.Values
		decoder := json.NewDecoder(strings.NewReader(test.state))
		decoder.UseNumber()
		if err := decoder.Decode(&state); err != nil {
			t.Fatal(err)
		}

		f := forecastOf(t, gate+behindGate("cloud_thing", "a", test.arguments),
			eval.Evidence{Run: failedPlan(t, map[string]planjson.Values{"cloud_thing.a": state})})
		thing := instance(t, f, "cloud_thing.a")

		got := fmt.Sprint(thing.Action(), " ", thing.ChangedArguments())
		want(t, test.arguments+" over "+test.state, got, test.want)
		want(t, "assumed to be unchanged", thing.AssumedUnchanged(), thing.Action() == splitter.NoOp)
	}
}

func TestTriggers(t *testing.T) {
	const source = gate + `resource "terraform_data" "updated" {
  input      = "new"
  depends_on = [terraform_data.gate]
}
resource "cloud_thing" "undecided" {
  size       = "new"
  depends_on = [terraform_data.gate]
}
resource "terraform_data" "sure" {
  lifecycle { replace_triggered_by = [terraform_data.updated] }
}
resource "terraform_data" "same_id" {
  lifecycle { replace_triggered_by = [terraform_data.updated.id] }
}
resource "terraform_data" "perhaps" {
  lifecycle { replace_triggered_by = [cloud_thing.undecided] }
}
resource "terraform_data" "new" {
  lifecycle { replace_triggered_by = [terraform_data.updated] }
}
resource "terraform_data" "imported" {
  lifecycle { replace_triggered_by = [terraform_data.updated] }
}
import {
  to = terraform_data.imported
  id = "x"
}
`
	f := forecastOf(t, source, eval.Evidence{Run: failedPlan(t, map[string]planjson.Values{
		"terraform_data.updated": {"id": "1", "input": "old"},
		"cloud_thing.undecided":  {"size": "old"},
		"terraform_data.sure":    {},
		"terraform_data.same_id": {},
		"terraform_data.perhaps": {},
	})})

	for name, action := range map[string]string{
		"sure":     "replace terraform_data.updated",
		"imported": "replace terraform_data.updated",
		"perhaps":  "undecided cloud_thing.undecided",
		"same_id":  "no-op ",
		"new":      "create ",
	} {
		dependent := instance(t, f, "terraform_data."+name)
		want(t, name, fmt.Sprint(dependent.Action(), " ", addresses(dependent.TriggeredBy())), action)
		want(t, "sources of "+name, len(dependent.TriggerSources()), 1)
	}
}

func TestConfirmedChangesReplaceTheForecast(t *testing.T) {
	change := func(text string, action splitter.Action, after planjson.Values) planjson.Change {
		return planjson.Change{Address: address(t, text), Action: action, After: after}
	}
	f := forecastOf(t, gate+`resource "cloud_thing" "replaced" { depends_on = [terraform_data.gate] }
resource "cloud_thing" "gone" { depends_on = [terraform_data.gate] }
data "cloud_zones" "all" { depends_on = [terraform_data.gate] }
resource "cloud_thing" "zone" { for_each = toset([data.cloud_zones.all.first, cloud_thing.replaced.region]) }
`, eval.Evidence{
		Run: failedPlan(t, map[string]planjson.Values{
			"terraform_data.gate":      {},
			"cloud_thing.replaced":     {},
			"cloud_thing.gone":         {},
			`cloud_thing.zone["old"]`:  {},
			`cloud_thing.zone["read"]`: {},
		}),
		Preview: eval.PreviewResult{
			Changes: []planjson.Change{
				change("cloud_thing.replaced", splitter.Replace, planjson.Values{"region": "planned"}),
			},
			IfConfigured: []planjson.Change{
				change(`cloud_thing.zone["old"]`, splitter.NoOp, nil),
				change(`cloud_thing.zone["read"]`, splitter.Update, nil),
			},
			Read: []planjson.Object{
				{Address: address(t, "data.cloud_zones.all"), Values: planjson.Values{"first": "read"}},
			},
		},
		Lost: eval.Losses{address(t, "cloud_thing.gone"): {address(t, "cloud_thing.replaced")}},
	})

	for text, action := range map[string]splitter.Action{
		"cloud_thing.replaced":        splitter.Replace,
		"cloud_thing.gone":            splitter.Create,
		`cloud_thing.zone["old"]`:     splitter.Delete,
		`cloud_thing.zone["read"]`:    splitter.Update,
		`cloud_thing.zone["planned"]`: splitter.Create,
	} {
		want(t, text, instance(t, f, text).Action(), action)
	}
}
