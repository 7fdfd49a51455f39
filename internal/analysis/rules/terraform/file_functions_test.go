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
