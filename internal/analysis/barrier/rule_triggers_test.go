package barrier

import "testing"

func TestTriggers(t *testing.T) {
	testRule(t, triggers, map[string]ruleCase{
		"a source takes its follower": {recorded: "replace-trigger", ties: "terraform_data.source takes terraform_data.follower (trigger)"},
		"an attribute that stays fires only on a later run": {
			recorded: "trigger-on-unchanged-attribute", ties: `terraform_data.src takes terraform_data.f[*] (rerun)`,
		},
	})
}
