package barrier

import "testing"

func TestDeletes(t *testing.T) {
	testRule(t, deletes, map[string]ruleCase{
		"a delete takes its changing dependents": {recorded: "delete-under-its-user", ties: `terraform_data.subnet["q"] takes local_file.server (delete)`},
		"a delete that comes last takes its new dependents": {
			recorded: "new-dependent-creates-first",
			ties:     "terraform_data.certificate takes terraform_data.listener terraform_data.record[*] (delete)",
		},
		"an empty environment deletes nothing": {source: `resource "terraform_data" "a" {}`},
	})
}
