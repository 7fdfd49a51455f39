package terraform

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestMoves(t *testing.T) {
	rules := ruletest.Rules{Apply: Moves{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"saved output cannot show a move into what failed": {
			Recorded: "move-into-blocked",
			Apply: []string{
				`warning (unsure): Could not tell whether the move of terraform_data.old to terraform_data.new[0]
				is still pending: that needs the state, which saved output lacks. If it is, the first stage
				fails: make the move first with "terraform state mv".`,
			},
		},
		"a move that the plan shows needs no rule": {
			Recorded: "moved-block",
		},
	})
}
