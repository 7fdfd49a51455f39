package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUnwrittenCharts(t *testing.T) {
	const umbrella = `resource "terraform_data" "fetch" {
  provisioner "local-exec" { command = "helm dependency update app" }
}
-- app/Chart.yaml --
{apiVersion: v2, name: app, version: 1.0.0, dependencies: [{name: db, version: 1.0.0}]}
`
	rules := ruletest.Rules{Apply: UnwrittenCharts{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a chart that is written file by file": {
			Source: ruletest.Release("app", "") + `resource "local_file" "a" { filename = "app/Chart.yaml" }
resource "local_file" "b" { filename = "apple" }`,
			Apply: []string{"local_file.a < helm_release.app (read, proven)"},
		},
		"a provisioner fetches a chart's dependency": {
			Source: ruletest.Release("app", "depends_on = [terraform_data.fetch]") +
				umbrella,
			Apply: []string{"terraform_data.fetch < helm_release.app (read, inferred)"},
		},
		"the provider fetches it": {
			Source: ruletest.Release("app", "dependency_update = true\ndepends_on = [terraform_data.fetch]") +
				umbrella,
		},
		"it is there already": {
			Source: ruletest.Release("app", "depends_on = [terraform_data.fetch]") +
				umbrella +
				"-- app/charts/db/Chart.yaml --\n{apiVersion: v2, name: db, version: 1.0.0}",
		},
	})
}
