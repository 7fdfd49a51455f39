package barrier

import "testing"

func TestPendingMoves(t *testing.T) {
	testRule(t, pendingMoves, map[string]ruleCase{
		"saved output cannot show a move into what failed": {recorded: "move-into-blocked", ties: "warning (input)"},
		"a move that the plan shows needs no rule":         {recorded: "moved-block"},
	})
}
