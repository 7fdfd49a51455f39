package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestTriggers(t *testing.T) {
	rules := ruletest.Rules{Apply: Triggers{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a change takes what it triggers": {
			Recorded: "replace-trigger",
			Apply:    []string{"terraform_data.source takes terraform_data.follower (trigger)"},
		},
		"an attribute that stays fires only on a later run": {
			Recorded: "trigger-on-unchanged-attribute",
			Apply:    []string{"terraform_data.src takes terraform_data.f[*] (rerun)"},
		},
	})
}
