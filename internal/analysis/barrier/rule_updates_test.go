package barrier

import "testing"

func TestUpdates(t *testing.T) {
	testRule(t, updates, map[string]ruleCase{
		"an update takes the delete of its dependent": {recorded: "update-behind-a-delete", ties: "terraform_data.role takes terraform_data.bucket (update)"},
		"and one that may be deleted":                 {recorded: "trigger-on-unchanged-attribute", ties: `terraform_data.src takes terraform_data.f["1"] (update)`},
		"a replacement is no update":                  {recorded: "new-dependent-creates-first"},
	})
}
