package terraform

import (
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
