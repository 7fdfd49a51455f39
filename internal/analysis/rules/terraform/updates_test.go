package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUpdates(t *testing.T) {
	rules := ruletest.Rules{Apply: Updates{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"an update takes the delete of its dependent": {
			Recorded: "update-behind-a-delete",
			Apply:    []string{"terraform_data.role takes terraform_data.bucket (update)"},
		},
		"an update takes a dependent that may be deleted": {
			Recorded: "trigger-on-unchanged-attribute",
			Apply:    []string{`terraform_data.src takes terraform_data.f["1"] (update)`},
		},
		"a replacement is no update": {
			Recorded: "new-dependent-creates-first",
		},
	})
}
