package checks

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/splitter"
)

func TestOrderWarnings(t *testing.T) {
	type tie = splitter.BrokenTie
	const harm, unsure = splitter.WarnHarm, splitter.WarnUnsure

	for want, test := range map[string]struct {
		tie  tie
		kind splitter.WarningKind
	}{
		"Stage 2 changes t.a before a later stage may delete or replace what uses it: t.b.": {
			tie: tie{Kind: splitter.TieUpdate, DependentAction: splitter.Delete}, kind: unsure,
		},
		"t.b, whose replace_triggered_by names it": {tie: tie{Kind: splitter.TieRerun}, kind: unsure},
		"t.b. If it times out, use --scope safe": {
			tie: tie{Kind: splitter.ScopeReadiness, LeftOut: true}, kind: harm,
		},
		"need t.b, which cannot be planned until later": {tie: tie{Kind: splitter.ScopeReadiness}, kind: harm},
	} {
		test.tie.Stage = 2
		test.tie.Source = "t.a"
		test.tie.Dependent = "t.b"

		got := Run(Facts{BrokenTies: []tie{test.tie}}, nil).Warnings
		if len(got) != 1 || got[0].Kind != test.kind || !strings.Contains(got[0].Message, want) {
			t.Errorf("want a %s warning with %q, got %v", test.kind, want, got)
		}
	}
}

func TestOneBlocksKeysDoNotHideAnother(t *testing.T) {
	dependents := []string{"t.volume"}
	for i := range 30 {
		dependents = append(dependents, fmt.Sprintf("t.server[%d]", i))
	}

	var broken []splitter.BrokenTie
	for _, dependent := range dependents {
		tie := splitter.BrokenTie{Kind: splitter.TieUpdate, Stage: 1, Source: "t.subnet", Dependent: dependent}
		broken = append(broken, tie)
	}

	got := orderWarnings(broken)
	if len(got) != 1 || !strings.Contains(got[0].Message, "uses it: t.server (30 instances), t.volume.") {
		t.Errorf("got %v", got)
	}
}

func TestRepeatWarnings(t *testing.T) {
	got := Run(Facts{Repeats: []splitter.Repeat{
		{Address: "t.migrate", Action: splitter.Replace, Stages: []int{1, 3}},
		{Address: "t.seed", Action: splitter.Replace, Stages: []int{1, 3}},
	}}, nil).Warnings
	if len(got) != 1 {
		t.Fatalf("got %v, want one warning", got)
	}

	for _, want := range []string{"replaces t.migrate, t.seed, so the change", "2 times", "in stages 1, 3."} {
		if !strings.Contains(got[0].Message, want) {
			t.Errorf("%q lacks %q", got[0].Message, want)
		}
	}
}

func TestLostTriggerGetsNoNoteThatNothingIsLost(t *testing.T) {
	result := Run(Facts{BrokenTies: []splitter.BrokenTie{
		{Kind: splitter.TieTrigger, Stage: 1, Source: "t.a", Dependent: "t.b[0]"},
		{Kind: splitter.TieRerun, Stage: 1, Source: "t.a", Dependent: "t.b[*]"},
	}}, nil)

	if len(result.Refusals) != 1 || len(result.Warnings) != 0 {
		t.Errorf("got the refusals %v and the warnings %v", result.Refusals, result.Warnings)
	}
}
