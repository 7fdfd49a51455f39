package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// planOfCreates returns a plan that creates a terraform_data for each name.
func planOfCreates(valuesByName map[string]planjson.Values, read ...planjson.Object) *planjson.Run {
	run := &planjson.Run{HasValues: true, Prior: read}
	for name, values := range valuesByName {
		address := addrs.Instance{Resource: addrs.Resource{Type: "terraform_data", Name: name}}
		run.Changes = append(run.Changes, planjson.Change{Address: address, Action: splitter.Create, After: values})
	}
	return run
}

func TestSharedValues(t *testing.T) {
	const tied = "terraform_data.a terraform_data.b takes terraform_data.a terraform_data.b (shared)"

	const twoPasswords = `ephemeral "random_password" "p" { for_each = toset(["x", "y"]) }`

	// users returns two resources that have the same body.
	users := func(body string) string {
		return "\nresource \"terraform_data\" \"a\" {\n" + body + "\n}\nresource \"terraform_data\" \"b\" {\n" + body + "\n}"
	}
	unknownKeys := func(password string) string {
		return `
resource "terraform_data" "seed" {}
resource "terraform_data" "a" {
  for_each    = toset([terraform_data.seed.id])
  password_wo = ` + password + "\n}"
	}
	keep := func(expr string) string { return "input = " + expr + "\nlifecycle { ignore_changes = [input] }" }

	ruletest.Run(t, ruletest.Rules{Apply: SharedValues{}}, map[string]ruletest.Case{
		"a uuid through two local values": {
			Source: "locals {\n  id = uuid()\n  name = \"logs-${local.id}\"\n}" + users(keep("local.name")),
			Apply:  []string{tied},
		},
		"a part of a local value that is the same in each run": {
			Source: `locals { all = { id = uuid(), team = "a" } }` + users(keep("local.all.team")),
		},
		"users that the last stage updates again": {
			Source: "locals { now = timestamp() }" + users("input = local.now"),
		},
		"a uuid in write-only arguments": {
			Source: "locals { id = uuid() }" + users("password_wo = local.id"),
			Apply:  []string{tied},
		},
		"a uuid that provisioners read through self": {
			Source: "locals { id = uuid() }" + users("input = local.id\n"+`provisioner "local-exec" { command = self.output }`),
			Apply:  []string{tied},
		},
		"provisioners that do not read it": {
			Source: "locals { id = uuid() }" + users("input = local.id\n"+`provisioner "local-exec" { command = "true" }`),
		},
		"separate calls": {
			Source: users(keep("uuid()")),
		},
		"separate calls of plantimestamp": {
			Source: users(keep("plantimestamp()")),
			Apply:  []string{tied},
		},
		"plantimestamp in provisioners": {
			Source: users(`provisioner "local-exec" { command = formatdate("hhmmss", plantimestamp()) }`),
			Apply:  []string{tied},
		},
		"a function with its namespace": {
			Source: "locals { id = core::uuid() }" + users(keep("local.id")),
			Apply:  []string{tied},
		},
		"a template that calls uuid": {
			Source: `locals { id = templatefile("id.tpl", {}) }` + users(keep("local.id")) + "\n-- id.tpl --\n${uuid()}",
			Apply:  []string{tied},
		},
		"a template that does not": {
			Source: `locals { id = templatefile("id.tpl", {}) }` + users(keep("[local.id, uuid()]")) + "\n-- id.tpl --\nid",
		},
		"a resource that every plan replaces": {
			Source: `resource "random_password" "p" { keepers = { now = timestamp() } }` +
				users(keep("random_password.p.result")),
			Apply: []string{tied},
		},
		"a constant part of a resource that every plan updates": {
			Source: `resource "terraform_data" "vpc" { input = { created = timestamp(), name = "main" } }` +
				users(keep("terraform_data.vpc.output.name")),
		},
		"the part that differs": {
			Source: `resource "terraform_data" "vpc" { input = { created = timestamp(), name = "main" } }` +
				users(keep("terraform_data.vpc.output.created")),
			Apply: []string{tied},
		},
		"plantimestamp through a planned argument": {
			Source: `resource "terraform_data" "run" { input = plantimestamp() }` + users(keep("terraform_data.run.input")),
			Plan:   planOfCreates(map[string]planjson.Values{"run": {"input": "12:00"}, "a": {"input": "12:00"}, "b": {"input": "12:00"}}),
			Apply:  []string{tied},
		},
		"plantimestamp through a data source that the plan has read": {
			Source: `data "example_text" "it" { template = plantimestamp() }` +
				users(`provisioner "local-exec" { command = data.example_text.it.rendered }`),
			Plan: planOfCreates(map[string]planjson.Values{"a": {}, "b": {}}, planjson.Object{
				Address: addrs.Instance{Resource: addrs.Resource{Mode: addrs.Data, Type: "example_text", Name: "it"}},
				Values:  planjson.Values{"template": "12:00", "rendered": "12:00"},
			}),
			Apply: []string{tied},
		},
		"a part of an ephemeral value and of plantimestamp": {
			Source: `ephemeral "random_password" "p" { length = 9 }
resource "terraform_data" "a" { password_wo = ephemeral.random_password.p.result }
resource "terraform_data" "b" { password_wo = substr("${ephemeral.random_password.p.result}${plantimestamp()}", 0, 9) }`,
			Apply: []string{tied},
		},
		"a resource that keeps its value": {
			Source: "resource \"terraform_data\" \"id\" {\n" + keep("uuid()") + "\n}" + users(keep("terraform_data.id.output")),
		},
		"provisioners that read the constant part of a local value": {
			Source: `locals { all = { id = uuid(), team = "a" } }` +
				users("provisioner \"local-exec\" {\ncommand = local.all.team\non_failure = continue\n}"),
		},
		"an ephemeral value that a condition does not choose": {
			Source: `ephemeral "random_password" "p" { length = 9 }
locals { password = true ? "given" : ephemeral.random_password.p.result }` + users("password_wo = local.password"),
		},
		"separate keys through a local value": {
			Source: twoPasswords + `
locals { all = ephemeral.random_password.p }
resource "terraform_data" "a" { password_wo = local.all["x"].result }
resource "terraform_data" "b" { password_wo = local.all["y"].result }`,
		},
		"an ephemeral value through a function that tfsplit lacks": {
			Source: `ephemeral "random_password" "p" { length = 9 }` +
				users("password_wo = provider::example::hash(ephemeral.random_password.p.result)"),
			Apply: []string{tied},
		},
		"an ephemeral value through another ephemeral resource": {
			Source: `ephemeral "random_password" "p" { length = 9 }
ephemeral "example_hash" "h" { text = ephemeral.random_password.p.result }
resource "terraform_data" "a" { password_wo = ephemeral.random_password.p.result }
resource "terraform_data" "b" { password_wo = ephemeral.example_hash.h.result }`,
			Apply: []string{tied},
		},
		"an ephemeral value in provisioners": {
			Source: `ephemeral "random_password" "p" { length = 9 }` +
				users(`provisioner "local-exec" { command = ephemeral.random_password.p.result }`),
			Apply: []string{tied},
		},
		"separate keys of an ephemeral resource": {
			Source: twoPasswords + `
resource "terraform_data" "a" { password_wo = ephemeral.random_password.p["x"].result }
resource "terraform_data" "b" { password_wo = ephemeral.random_password.p["y"].result }`,
		},
		"each instance reads its own key": {
			Source: twoPasswords + users(`for_each = toset(["x", "y"])`+"\npassword_wo = ephemeral.random_password.p[each.key].result"),
			Apply: []string{
				`terraform_data.a["x"] terraform_data.b["x"] takes terraform_data.a["x"] terraform_data.b["x"] (shared)`,
				`terraform_data.a["y"] terraform_data.b["y"] takes terraform_data.a["y"] terraform_data.b["y"] (shared)`,
			},
		},
		"a number and its text are one key": {
			Source: `ephemeral "random_password" "p" { count = 2 }
resource "terraform_data" "a" { password_wo = ephemeral.random_password.p[0].result }
resource "terraform_data" "b" { password_wo = ephemeral.random_password.p["0"].result }`,
			Apply: []string{tied},
		},
		"the instances of a block with unknown keys": {
			Source: twoPasswords + unknownKeys(`ephemeral.random_password.p["x"].result`),
			Apply:  []string{"terraform_data.a[*] takes terraform_data.a[*] (shared)"},
		},
		"unknown keys that each have their own value": {
			Source: twoPasswords + unknownKeys(`ephemeral.random_password.p[each.key].result`),
		},
		"one of two keys is shared": {
			Source: twoPasswords + `
locals { all = ephemeral.random_password.p }
resource "terraform_data" "a" { password_wo = ephemeral.random_password.p["x"].result }
resource "terraform_data" "b" { password_wo = "${ephemeral.random_password.p["y"].result}${local.all["x"].result}" }`,
			Apply: []string{tied},
		},
		"a secret that is only read": {
			Source: `ephemeral "aws_ssm_parameter" "p" { arn = "a" }` +
				users(`provisioner "local-exec" { command = ephemeral.aws_ssm_parameter.p.value }`),
		},
		"depends_on passes no value on": {
			Source: `ephemeral "random_password" "p" { length = 9 }` + users("depends_on = [ephemeral.random_password.p]"),
		},
		"nor does a provider": {
			Source: `ephemeral "random_password" "p" { length = 9 }
provider "postgresql" { password = ephemeral.random_password.p.result }
resource "postgresql_role" "a" {}
resource "postgresql_role" "b" {}`,
		},
		"each instance of a module has its own value": {
			Source: "module \"m\" {\n  source = \"./m\"\n  count = 2\n}\n-- m/main.tf --\nlocals { id = uuid() }\n" +
				"resource \"terraform_data\" \"a\" {\n" + keep("local.id") + "\n}",
		},
	})
}
