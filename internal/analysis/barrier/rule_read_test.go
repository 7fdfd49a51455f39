package barrier

import "testing"

func TestFailingReads(t *testing.T) {
	const umbrella = `resource "terraform_data" "fetch" {
  provisioner "local-exec" { command = "helm dependency update app" }
}
-- app/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}
`
	testRule(t, failingReads, map[string]ruleCase{
		"a function reads a file that is to be written": {
			source: `resource "local_file" "a" { filename = "a.txt" }
locals { text = file("a.txt") }`,
			up: "local_file.a < local.text (read, proven)",
		},
		"a data source that waits for the file anyway": {source: `resource "local_file" "a" { filename = "a.txt" }
data "local_file" "a" {
  filename   = "a.txt"
  depends_on = [local_file.a]
}`},
		"a read that the plan failed on": {recorded: "file-made-at-apply", up: "local_file.token < terraform_data.reader (read, proven, observed)"},
		"a chart that is written file by file": {
			source: release("app", "") + `resource "local_file" "a" { filename = "app/Chart.yaml" }
resource "local_file" "b" { filename = "apple" }`,
			up: "local_file.a < helm_release.app (read, proven)",
		},
		"a provisioner fetches a chart's dependency": {
			source: release("app", "depends_on = [terraform_data.fetch]") + umbrella,
			up:     "terraform_data.fetch < helm_release.app (read, inferred)",
		},
		"the provider fetches it": {source: release("app", "dependency_update = true\ndepends_on = [terraform_data.fetch]") + umbrella},
		"it is there already": {
			source: release("app", "depends_on = [terraform_data.fetch]") + umbrella + "-- app/charts/db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}",
		},
		"a provisioner rebuilds one file, and not another": {
			source: `resource "terraform_data" "build" {
  provisioner "local-exec" { command = "make bundle.zip" }
}
resource "terraform_data" "hash" {
  for_each   = toset(["bundle.zip", "notes.txt"])
  input      = filesha256(each.key)
  depends_on = [terraform_data.build]
}
-- bundle.zip --
-- notes.txt --`,
			up: `terraform_data.build < terraform_data.hash["bundle.zip"] (read, inferred)`,
		},
	})
}
