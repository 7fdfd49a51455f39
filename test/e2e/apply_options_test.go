//go:build e2e && unix

package e2e

import (
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

const keptAndPrivate = `package main

deny contains message if {
	some change in input.resource_changes
	change.change.after.input == "public"
	message := sprintf("%s is public", [change.address])
}

deny contains message if {
	some change in input.resource_changes
	"delete" in change.change.actions
	message := sprintf("%s must be kept", [change.address])
}
`

// publicBucket breaks keptAndPrivate in its second stage.
const publicBucket = `
variable "acl" { default = "public" }
resource "terraform_data" "account" {}
resource "terraform_data" "bucket" {
  count = terraform_data.account.id == "x" ? 0 : 1
  input = var.acl
}
`

func TestConftestGatesEachStage(t *testing.T) {
	t.Parallel()
	env := newModule(t, lab.Versions{}, publicBucket)
	labtest.Check(t, env.Write("policy/main.rego", keptAndPrivate))
	labtest.Check(t, env.Write(".tfsplit.yaml", "policy: [conftest test --parser json --policy policy -]"))

	wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 4, "terraform_data.bucket[0] is public")
	wantInState(t, env, "terraform_data.account")

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--var", "acl=private")

	wantExit(t, env.Run("tfsplit", "destroy", "--auto-approve"), 4, "terraform_data.account must be kept")
	wantInState(t, env, "terraform_data.account", "terraform_data.bucket[0]")
}

// Outside the target there are objects with changes, a barrier, an order, a prevent_destroy and an error.
const partlyWanted = `
variable "revision" { default = 1 }
module "dns" {
  source   = "./dns"
  revision = var.revision
}
resource "terraform_data" "records" {
  count = module.dns.ids == "x" ? 0 : 1
  input = module.dns.ids
}
resource "terraform_data" "monitor" {
  triggers_replace = terraform_data.records[0].output
  lifecycle { prevent_destroy = true }
}
resource "terraform_data" "queue" { triggers_replace = var.revision }
resource "terraform_data" "workers" {
  count = terraform_data.queue.id == "x" ? 0 : 1
  input = ["", "fine"][var.revision]
}
`

func TestTargetLeavesEverythingElseAlone(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":       partlyWanted,
		".tfsplit.yaml": "order: {first: terraform_data.queue, then: terraform_data.workers}",
		"dns/main.tf": `
variable "revision" {}
resource "terraform_data" "zone" { input = var.revision }
resource "terraform_data" "key" { input = var.revision }
resource "terraform_data" "other" { input = var.revision }
output "ids" { value = "${terraform_data.zone.output} ${terraform_data.key.output}" }`,
	})

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	before, err := env.LocalState()
	labtest.Check(t, err)

	env.Setenv("TF_VAR_revision", "2")
	wantExit(t, env.Run("tfsplit", "explain", "--target", "terraform_data.records", "terraform_data.queue"), 0,
		"terraform_data.queue is in no stage, because --target leaves it out")
	labtest.Must(t, env, "tfsplit", "plan", "--target", "terraform_data.records", "-o", "stages.json")
	labtest.Must(t, env, "tfsplit", "apply", "--stages", "stages.json", "--auto-approve")

	after, err := env.LocalState()
	labtest.Check(t, err)
	want := []string{"module.dns.terraform_data.key", "module.dns.terraform_data.zone", "terraform_data.records[0]"}
	if changed := after.Changed(before); !slices.Equal(changed, want) {
		t.Errorf("%v changed, want %v", changed, want)
	}

	env.Setenv("TF_VAR_revision", "1")
	labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve", "--target", "terraform_data.queue")
	wantInState(t, env, "module.dns.terraform_data.key", "module.dns.terraform_data.other",
		"module.dns.terraform_data.zone", "terraform_data.monitor", "terraform_data.records[0]")
}

// Terraform evaluates a for_each in every instance of a module, including those that the target leaves out.
func TestTargetInOneInstanceOfAModule(t *testing.T) {
	t.Parallel()
	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf": `
module "site" {
  source   = "./site"
  for_each = toset(["a", "b"])
}`,
		"site/main.tf": `
resource "terraform_data" "zone" {}
resource "terraform_data" "records" { count = terraform_data.zone.id == "x" ? 0 : 1 }`,
	})
	const otherZone = `module.site["b"].terraform_data.zone`

	result := env.Run("tfsplit", "apply", "--auto-approve", "--target", `module.site["a"]`)
	wantExit(t, result, 3, "add --target '"+otherZone+"'")
	wantInState(t, env)

	labtest.Must(t, env, "tfsplit", "plan", "--target", `module.site["a"]`, "--target", otherZone, "-o", "apply.sh")
	wantExit(t, env.Run("sh", "apply.sh", "--auto-approve"), 0, "this run is partial")
	wantInState(t, env, `module.site["a"].terraform_data.records[0]`, `module.site["a"].terraform_data.zone`, otherZone)

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--target", `module.site["b"]`)
	labtest.Check(t, env.Converged())
}

func TestReplaceHappensOnceAcrossRuns(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
resource "terraform_data" "runner" {
  provisioner "local-exec" { command = "echo made >>made" }
}`)

	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("more.tf", chained))

	result := labtest.Must(t, env, "tfsplit", "apply", "--auto-approve",
		"--replace", "terraform_data.runner", "--through", "1")
	wantSaid(t, result.Stdout, "still to do: --replace 'terraform_data.runner'")

	labtest.Must(t, env, "tfsplit", "plan", "--replace", "terraform_data.runner", "-o", "stages.json")
	for range 2 {
		labtest.Must(t, env, "tfsplit", "apply", "--stages", "stages.json", "--auto-approve")
	}

	made, err := env.Read("made")
	labtest.Check(t, err)
	if count := strings.Count(made, "made"); count != 2 {
		t.Errorf("the runner was made %d times, want 2", count)
	}
}
