package terraform

import (
	"strings"
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestFileFunctions(t *testing.T) {
	rules := ruletest.Rules{Apply: FileFunctions{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a function reads a file that is to be written": {
			Source: `resource "local_file" "a" { filename = "a.txt" }
locals { text = file("a.txt") }`,
			Apply: []string{"local_file.a < local.text (read, proven)"},
		},
		"a provisioner takes the file's name from its triggers": {
			Source: `resource "null_resource" "build" {
  triggers = { filename = "builds/app.zip" }
  provisioner "local-exec" { command = "zip ${self.triggers.filename} app" }
}
resource "terraform_data" "function" {
  input      = fileexists("builds/app.zip")
  depends_on = [null_resource.build]
}`,
			Apply: []string{"null_resource.build < terraform_data.function (read, inferred)"},
		},
		"a read that the plan failed on": {
			Recorded: "file-made-at-apply",
			Apply:    []string{"local_file.token < terraform_data.reader (read, proven, observed)"},
		},
		"a provider tries the file again during the apply": {
			Source: triedKubeconfig + `resource "kubernetes_namespace_v1" "app" {}`,
		},
		"unless it must connect during the plan": {
			Source: triedKubeconfig + ruletest.Manifest("a", "v1", "ConfigMap", "default", ""),
			Apply:  []string{"local_file.access < local.readable (read, proven)"},
		},
		"or a resource uses the result too": {
			Source: triedKubeconfig + `resource "terraform_data" "it" { input = local.readable }`,
			Apply:  []string{"local_file.access < local.readable (read, proven)"},
		},
		"fileexists may not change its answer": {
			Source: strings.Replace(triedKubeconfig, "can(file(", "(fileexists(", 1),
			Apply:  []string{"local_file.access < local.readable (read, proven)"},
		},
		"a dependency that cannot write the file": {
			Source: `resource "random_pet" "machine" {}` + moduleReadingAFile("random_pet.machine"),
		},
		"a provisioner on another machine": {
			Source: `resource "terraform_data" "setup" {
  provisioner "remote-exec" { inline = ["true"] }
}` + moduleReadingAFile("terraform_data.setup"),
		},
		"a wait that follows a local provisioner": {
			Source: `resource "terraform_data" "fetch" {
  provisioner "local-exec" { command = "./fetch.sh" }
}
resource "time_sleep" "wait" { depends_on = [terraform_data.fetch] }` + moduleReadingAFile("time_sleep.wait"),
			Apply: []string{"time_sleep.wait < module.app.terraform_data.reader (read, inferred)"},
		},
		"a change that defers a data source that writes": {
			Source: `resource "random_pet" "name" {}
data "archive_file" "code" { output_path = random_pet.name.id }` + moduleReadingAFile("data.archive_file.code"),
			Apply: []string{"random_pet.name < module.app.terraform_data.reader (read, inferred)"},
		},
		"another provider's resource that is given a path": {
			Source: `resource "example_export" "a" { destination_dir = "." }` + moduleReadingAFile("example_export.a"),
			Apply:  []string{"example_export.a < module.app.terraform_data.reader (read, inferred)"},
		},
		"a provisioner rebuilds one file, and not another": {
			Source: `resource "terraform_data" "build" {
  provisioner "local-exec" { command = "make bundle.zip" }
}
resource "terraform_data" "hash" {
  for_each   = toset(["bundle.zip", "notes.txt"])
  input      = filesha256(each.key)
  depends_on = [terraform_data.build]
}
-- bundle.zip --
-- notes.txt --`,
			Apply: []string{`terraform_data.build < terraform_data.hash["bundle.zip"] (read, inferred)`},
		},
	})
}

const triedKubeconfig = `resource "local_file" "access" { filename = "access.yaml" }
locals { readable = can(file(local_file.access.filename)) }
provider "kubernetes" { config_path = local.readable ? local_file.access.filename : null }
`

// moduleReadingAFile returns a module call with one dependency. The module reads a file that is not there.
func moduleReadingAFile(dependency string) string {
	return `
module "app" {
  source     = "./app"
  name       = "missing.txt"
  depends_on = [` + dependency + `]
}
-- app/main.tf --
variable "name" {}
resource "terraform_data" "reader" { input = file(var.name) }`
}
