package eval_test

import (
	"strings"
	"testing"

	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const secretSources = gate + `variable "secret" { sensitive = true }
variable "transient" { ephemeral = true }
module "m" { source = "./m" }
resource "cloud_database" "stored" {
  options    = { open = "open", newly_secret = var.secret }
  depends_on = [terraform_data.gate]
}
resource "random_password" "new" { depends_on = [terraform_data.gate] }
resource "terraform_data" "planned" {}
resource "terraform_data" "hidden" {
  input      = { name = "n", password = var.secret }
  depends_on = [terraform_data.gate]
}
ephemeral "cloud_token" "t" {}
`

const secretModule = `
-- m/main.tf --
output "secret" {
  value     = "of-the-module"
  sensitive = true
}
`

func withSecrets(t *testing.T, more string) forecast {
	t.Helper()
	run := failedPlan(t, map[string]planjson.Values{"cloud_database.stored": {
		"name":     "db",
		"user":     "stored",
		"password": "in-the-state",
		"options":  planjson.Values{"open": "open", "newly_secret": "variable"},
	}})
	run.Prior[0].Sensitive = planjson.Values{"user": true, "password": true}
	run.Changes = []planjson.Change{{
		Address:        address(t, "terraform_data.planned"),
		Action:         splitter.Create,
		After:          planjson.Values{"input": []any{"open", "in-the-plan"}},
		AfterSensitive: planjson.Values{"input": []any{false, true}},
	}}

	return forecastOf(t, secretSources+more+secretModule, eval.Evidence{
		Run:         run,
		Environment: map[string]string{"secret": "variable", "transient": "ephemeral-value"},
	})
}

func TestSecretKeys(t *testing.T) {
	for repetition, keys := range map[string]string{
		"for_each = toset([var.secret])":                                 "",
		"for_each = toset([md5(var.secret)])":                            "",
		"for_each = { (var.transient) = 1 }":                             "",
		"for_each = toset([module.m.secret])":                            "",
		"for_each = toset([cloud_database.stored.password])":             "",
		"for_each = toset([cloud_database.stored.options.newly_secret])": "",
		"for_each = toset([cloud_database.stored.options.open])":         `["open"]`,
		"for_each = toset([random_password.new.result])":                 "",
		"for_each = toset(terraform_data.planned.input)":                 "",
		"for_each = toset([terraform_data.hidden.input.password])":       "",
		"for_each = toset([ephemeral.cloud_token.t.token])":              "",
		"count = length(var.transient)":                                  "",
		"count = var.secret == \"\" ? 0 : 1":                             "[0]",
		"for_each = { k = var.secret }":                                  `["k"]`,
		"for_each = toset([nonsensitive(var.secret)])":                   `["variable"]`,
		"for_each = toset([cloud_database.stored.name])":                 `["db"]`,
		"for_each = toset([terraform_data.planned.input[0]])":            `["open"]`,
		"for_each = toset([terraform_data.hidden.input.name])":           `["n"]`,
		"for_each = ephemeralasnull({ k = [var.transient, \"\"] })":      `["k"]`,
	} {
		f := withSecrets(t, behindGate("terraform_data", "k", repetition))
		node := block(t, f, "terraform_data.k")
		want(t, repetition+" is refused", f.RequiredArguments(node)[0].Secret, keys == "")
		if keys == "" {
			keys = "[*]"
		}
		want(t, repetition, addresses(f.Instances(node)), "terraform_data.k"+keys)
	}
}

func TestSecretsThatTerraformAndOpenTofuTreatDifferently(t *testing.T) {
	const source = `variable "secret" {
  ephemeral = true
  default   = 1
}
resource "terraform_data" "counted" { count = var.secret }
resource "terraform_data" "imported" {}
import {
  to = terraform_data.imported
  id = var.secret
}
`
	for file, tofu := range map[string]bool{"": false, "-- main.tofu --\n": true} {
		f := forecastOf(t, file+source, eval.Evidence{})
		want(t, file+"the count is refused", f.RequiredArguments(block(t, f, "terraform_data.counted"))[0].Secret, !tofu)
		want(t, file+"the id is refused", f.RequiredArguments(block(t, f, "terraform_data.imported"))[0].Secret, tofu)
	}
}

func TestSecrets(t *testing.T) {
	f := withSecrets(t, `resource "terraform_data" "k" {
  input      = [upper(var.secret), module.m.secret, substr(var.secret, 0, 3), "public"]
  depends_on = [terraform_data.gate]
}`)
	f.Failures()
	// "stored" and "var" are parts of addresses.
	want(t, "secrets", strings.Join(f.Secrets(), " "),
		"VARIABLE ephemeral-value in-the-plan in-the-state of-the-module variable")

	var public []string
	for _, text := range []string{"var", "stored", "dir/in-the-state.txt", "public", "open", "various"} {
		if !f.IsSecret(text) {
			public = append(public, text)
		}
	}
	want(t, "texts that are not secret", strings.Join(public, " "), "public open various")
}
