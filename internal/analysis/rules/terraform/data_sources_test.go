package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDataSources(t *testing.T) {
	rules := ruletest.Rules{Apply: DataSources{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a data source that waits for the file anyway": {
			Source: `resource "local_file" "a" { filename = "a.txt" }
data "local_file" "a" {
  filename   = "a.txt"
  depends_on = [local_file.a]
}`,
		},
		"a data source that names a file that is to be written": {
			Source: `resource "local_file" "a" { filename = "a.txt" }
data "local_file" "a" { filename = "a.txt" }`,
			Apply: []string{"local_file.a < data.local_file.a (read, proven)"},
		},
	})
}
