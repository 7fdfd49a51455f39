package analysis

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/splitter"
)

func TestTieWarnings(t *testing.T) {
	for want, c := range map[string]struct {
		tie  splitter.BrokenTie
		kind splitter.WarningKind
	}{
		"Stage 2 replaces t.a under dependents":      {splitter.BrokenTie{Kind: splitter.TieDelete, Action: splitter.Replace}, splitter.WarnHarm},
		"Stage 2 changes t.a before the delete":      {splitter.BrokenTie{Kind: splitter.TieUpdate, FollowerAction: splitter.Delete}, splitter.WarnHarm},
		"t.a ahead of the update of what it used":    {splitter.BrokenTie{Kind: splitter.TieUpdate, FollowerAction: splitter.Update}, splitter.WarnHarm},
		"t.b. If any of those turns out":             {splitter.BrokenTie{Kind: splitter.TieUpdate, FollowerAction: splitter.Undecided}, splitter.WarnUnsure},
		"destroys t.a before its successor exists":   {splitter.BrokenTie{Kind: splitter.TieCreatesFirst, Action: splitter.Replace}, splitter.WarnHarm},
		"t.a without t.b, although a together hint":  {splitter.BrokenTie{Kind: splitter.TieTogether}, splitter.WarnHarm},
		"t.b, whose replace_triggered_by names it":   {splitter.BrokenTie{Kind: splitter.TieRerun}, splitter.WarnUnsure},
		"t.b. If it times out, use --scope safe":     {splitter.BrokenTie{Kind: splitter.ScopeReadiness, LeftOut: true}, splitter.WarnHarm},
		"can be planned: t.b. Set wait = false on t": {splitter.BrokenTie{Kind: splitter.ScopeReadiness}, splitter.WarnHarm},
	} {
		c.tie.Stage, c.tie.Source, c.tie.Follower = 2, "t.a", "t.b"
		if got := tieWarnings([]splitter.BrokenTie{c.tie}); len(got) != 1 || got[0].Kind != c.kind || !strings.Contains(got[0].Message, want) {
			t.Errorf("want a %s warning with %q, got %v", c.kind, want, got)
		}
	}
}

func TestOneBlocksKeysDoNotHideAnother(t *testing.T) {
	var broken []splitter.BrokenTie
	for i := range 30 {
		broken = append(broken, splitter.BrokenTie{Kind: splitter.TieDelete, Stage: 1, Source: "t.subnet", Follower: fmt.Sprintf("t.server[%d]", i)})
	}
	broken = append(broken, splitter.BrokenTie{Kind: splitter.TieDelete, Stage: 1, Source: "t.subnet", Follower: "t.volume"})
	if got := tieWarnings(broken); len(got) != 1 || !strings.Contains(got[0].Message, "later: t.server (30 instances), t.volume.") {
		t.Errorf("got %v", got)
	}
}

func TestRepeatWarnings(t *testing.T) {
	got := repeatWarnings([]splitter.Repeat{
		{Address: "t.migrate", Action: splitter.Replace, Stages: []int{1, 3}},
		{Address: "t.seed", Action: splitter.Replace, Stages: []int{1, 3}},
	})
	if len(got) != 1 || !strings.Contains(got[0].Message, "replaces t.migrate, t.seed, so the stages do that 2 times") || !strings.Contains(got[0].Message, "in stages 1, 3.") {
		t.Errorf("got %v", got)
	}
}
