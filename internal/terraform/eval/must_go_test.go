package eval_test

import (
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// A value that is unknown only because the keys of another block are may well stay the same.
func TestUnknownKeysAloneDestroyNothing(t *testing.T) {
	const (
		stored    = `terraform_data.user["old"]`
		withInput = `resource "terraform_data" "copy" {
  for_each = terraform_data.database
  input    = local.newID
}
`
		someInput = `try(terraform_data.copy["other"].input, "none")`
	)

	for name, test := range map[string]struct{ blocks, stored string }{
		"each.value": {
			blocks: behindGate("terraform_data", "user", "for_each = { old = "+someInput+" }\ntriggers_replace = each.value"),
			stored: stored,
		},
		"each.value of a module": {
			blocks: `module "app" {
  source   = "./app"
  for_each = { old = ` + someInput + ` }
  value    = each.value
}
-- app/main.tf --
variable "value" {}
resource "terraform_data" "user" { triggers_replace = var.value }
`,
			stored: `module.app["old"].terraform_data.user`,
		},
	} {
		f := growingForecast(t, withInput+test.blocks, test.stored, planjson.Values{"triggers_replace": "none"})
		want(t, name, instance(t, f, test.stored).MustGo(), false)
	}
}

func TestATriggerIsCertainOnlyIfItsSourceIs(t *testing.T) {
	const (
		someID = "element(values(terraform_data.database)[*].id, 0)"
		pick   = `resource "terraform_data" "pick" { input = ` + someID + " }\n"
	)

	for _, test := range []struct {
		server, watched string
		mustGo          bool
	}{
		{server: "input = " + someID},
		{server: "input = terraform_data.pick.output"},
		{server: "triggers_replace = 2\ninput = " + someID, watched: ".input"},
		{server: "triggers_replace = 2\ninput = " + someID, mustGo: true},
		{server: "input = local.newID", watched: ".input", mustGo: true},
	} {
		disk := behindGate("terraform_data", "disk",
			"lifecycle { replace_triggered_by = [terraform_data.server"+test.watched+"] }")
		f := forecastOf(t, growing+pick+behindGate("terraform_data", "server", test.server)+disk, eval.Evidence{
			Run: failedPlan(t, map[string]planjson.Values{
				"terraform_data.pick":   {"input": "old", "output": "old"},
				"terraform_data.server": {"input": "old"},
				"terraform_data.disk":   {},
			}),
		})

		want(t, test.server+test.watched, instance(t, f, "terraform_data.disk").MustGo(), test.mustGo)
	}
}

func TestAnUpdateKeepsWhatItIgnores(t *testing.T) {
	f := forecastOf(t, gate+behindGate("terraform_data", "server", `
input = { image = "new", size = "large" }
lifecycle { ignore_changes = [input.image] }`)+`
resource "terraform_data" "disk" { triggers_replace = terraform_data.server.input.image }
resource "terraform_data" "swap" { triggers_replace = terraform_data.server.input.size }`, eval.Evidence{
		Run: failedPlan(t, map[string]planjson.Values{
			"terraform_data.server": {"input": planjson.Values{"image": "old", "size": "small"}},
			"terraform_data.disk":   {"triggers_replace": "old"},
			"terraform_data.swap":   {"triggers_replace": "small"},
		}),
	})

	want(t, "ignored", instance(t, f, "terraform_data.disk").Action(), splitter.NoOp)
	want(t, "changed", instance(t, f, "terraform_data.swap").Action(), splitter.Replace)
}

func TestAGuessDoesNotTakeAnIgnoredInput(t *testing.T) {
	const stored = `terraform_data.user["old"]`

	f := forecastOf(t, gate+behindGate("terraform_data", "settings", `
input = { revision = 2, sizes = { old = "large" } }
lifecycle { ignore_changes = [input.sizes] }`)+`
resource "terraform_data" "user" {
  for_each         = terraform_data.settings.output.sizes
  triggers_replace = each.value
}`, eval.Evidence{Run: failedPlan(t, map[string]planjson.Values{
		"terraform_data.settings": {"input": planjson.Values{"revision": "1", "sizes": planjson.Values{"old": "small"}}},
		stored:                    {"triggers_replace": "small"},
	})})

	want(t, "the guess", instance(t, forecast{Forecast: f.Guess(), config: f.config}, stored).MustGo(), false)
}

func TestWhatHoldsTheIDOfAnObjectThatMustGoMustGo(t *testing.T) {
	const (
		id     = "subnet-0123456789"
		goes   = "triggers_replace = terraform_data.gate.id"
		server = "terraform_data.server"
	)

	for name, test := range map[string]struct {
		subnet, server, address string
		stored                  any
		mustGo                  bool
	}{
		"by index": {goes, "triggers_replace = terraform_data.subnet[0].id", server, id, true},
		"in a text": {
			goes, `triggers_replace = "${terraform_data.subnet[0].id}.log"`, server, id + ".log", true,
		},
		"through each.value": {
			goes,
			"for_each = { for n, subnet in terraform_data.subnet : n => subnet.id }\ntriggers_replace = each.value",
			server + `["0"]`, id, true,
		},
		"in a part that is ignored": {
			goes,
			"triggers_replace = { subnet = terraform_data.subnet[0].id, n = length(terraform_data.subnet) }\n" +
				`lifecycle { ignore_changes = [triggers_replace["subnet"]] }`,
			server, planjson.Values{"subnet": id, "n": "1"}, false,
		},
		"in a part that is constant": {
			goes, `triggers_replace = { a = "` + id + `", b = try(terraform_data.subnet[1].id, "none") }`,
			server, planjson.Values{"a": id, "b": "none"}, false,
		},
		"in a part that comes from the subnet": {
			goes, `triggers_replace = { subnets = [terraform_data.subnet[0].id] }`,
			server, planjson.Values{"subnets": []any{id}}, true,
		},
		"the id is the subnet's name": {
			goes + "\ninput = \"" + id + "\"", "triggers_replace = terraform_data.subnet[0].id", server, id, false,
		},
		"the subnet may stay": {"", "triggers_replace = terraform_data.subnet[0].id", server, id, false},
		"the state has the fallback": {
			goes, `triggers_replace = try(terraform_data.subnet[1].id, "none")`, server, "none", false,
		},
		"the id is a key, which may come back": {
			goes,
			"for_each = toset(terraform_data.subnet[*].id)\ntriggers_replace = each.value",
			server + `["` + id + `"]`, id, false,
		},
	} {
		blocks := behindGate("terraform_data", "subnet", "count = length(terraform_data.gate.id)\n"+test.subnet) +
			behindGate("terraform_data", "server", test.server)

		subnet := planjson.Values{"id": id}
		if test.subnet != "" {
			subnet["triggers_replace"] = "old"
			subnet["input"] = id
		}

		f := forecastOf(t, gate+blocks, eval.Evidence{Run: failedPlan(t, map[string]planjson.Values{
			"terraform_data.subnet[0]": subnet,
			test.address:               {"triggers_replace": test.stored},
		})})
		want(t, name, instance(t, f, test.address).MustGo(), test.mustGo)
	}
}

func TestWhatTerraformMayKnowDestroysNothing(t *testing.T) {
	const server = "terraform_data.server"

	mustGo := func(value string, preview eval.PreviewResult) bool {
		f := forecastOf(t, gate+behindGate("terraform_data", "server", "triggers_replace = "+value), eval.Evidence{
			Preview: preview,
			Run:     failedPlan(t, map[string]planjson.Values{server: {"triggers_replace": "1"}}),
		})
		return instance(t, f, server).MustGo()
	}

	const unknown = "terraform_data.gate.id"
	kept := eval.PreviewResult{Kept: map[addrs.Instance]bool{address(t, server): true}}

	want(t, "an unknown value", mustGo(unknown, eval.PreviewResult{}), true)
	want(t, "the preview plan keeps the object", mustGo(unknown, kept), false)
	want(t, "its length", mustGo("length("+unknown+")", eval.PreviewResult{}), false)
	want(t, "its keys", mustGo("keys("+unknown+")", eval.PreviewResult{}), false)
}
