package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDeletes(t *testing.T) {
	rules := ruletest.Rules{Apply: Deletes{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a delete takes its changing dependents": {
			Recorded: "delete-under-its-user",
			Apply:    []string{`terraform_data.subnet["q"] takes local_file.server (delete)`},
		},
		"a delete that comes last takes its new dependents": {
			Recorded: "new-dependent-creates-first",
			Apply: []string{
				"terraform_data.certificate takes terraform_data.listener terraform_data.record[*] (delete)",
			},
		},
		"an empty environment deletes nothing": {
			Source: `resource "terraform_data" "a" {}`,
		},
	})
}
