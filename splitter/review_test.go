package splitter_test

import (
	"strings"
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// plannedChange parses "ACTION ADDRESS ATTRIBUTE...".
func plannedChange(t *testing.T, text string) splitter.PlannedChange {
	t.Helper()
	words := strings.Fields(text)
	address, err := addrs.ParseInstance(words[1])
	if err != nil {
		t.Fatal(err)
	}
	return splitter.PlannedChange{Action: splitter.Action(words[0]), Address: address, Attributes: words[2:]}
}

func TestReviewVerdicts(t *testing.T) {
	review := splitter.NewReview([]splitter.Stage{
		{Changes: []splitter.Change{
			{Address: "a.new", Action: splitter.Create},
			{Address: "a.planned", Action: splitter.Update, Attributes: []string{"tags"}},
			{Address: "a.forecast", Action: splitter.Update, Attributes: []string{"tags"}, Forecast: true},
			{Address: `a.queue["orders[test]"]`, Action: splitter.Delete},
		}},
		{Changes: []splitter.Change{
			{Address: "a.late", Action: splitter.Replace},
			{Address: "a.keyed[*]", Action: splitter.Create},
			{Address: `a.keyed["old"]`, Action: splitter.Undecided},
		}},
	})
	modes := []splitter.ReviewMode{
		splitter.UnattendedPlan, splitter.UnattendedForecast, splitter.UnattendedLive, splitter.Attended,
	}
	names := map[splitter.Verdict]string{splitter.Accept: "accept", splitter.PointOut: "point", splitter.Refuse: "refuse"}

	const (
		listed   = "accept accept accept accept"
		harmless = "refuse accept accept point"
		harmful  = "refuse refuse refuse refuse"
	)
	tests := []struct {
		change string
		stage  int
		want   string
	}{
		{change: "create a.new", stage: 1, want: listed},
		{change: "tainted a.new", stage: 1, want: listed},
		{change: "update a.new", stage: 1, want: "refuse refuse accept point"},
		{change: "update a.new", stage: 2, want: listed},
		{change: "replace a.new", stage: 2, want: harmful},
		{change: "update a.planned tags", stage: 1, want: listed},
		{change: "update a.planned acl tags", stage: 2, want: harmless},
		{change: "update a.forecast acl", stage: 1, want: listed},
		{change: `delete a.queue["orders[test]"]`, stage: 2, want: listed},
		{change: `delete a.queue["orders[live]"]`, stage: 2, want: harmful},
		{change: "replace a.late", stage: 1, want: harmful},
		{change: "replace a.late", stage: 2, want: listed},
		{change: "create a.late", stage: 2, want: listed},
		{change: `create a.keyed["new"]`, stage: 2, want: listed},
		{change: `delete a.keyed["old"]`, stage: 2, want: listed},
		{change: `delete a.keyed["other"]`, stage: 2, want: harmful},
		{change: "create a.other", stage: 1, want: harmless},
		{change: "import a.other", stage: 1, want: harmless},
		{change: "move a.other", stage: 1, want: harmless},
		{change: "update a.other", stage: 2, want: harmless},
		{change: "forget a.other", stage: 2, want: harmful},
		{change: "tainted a.other", stage: 2, want: harmful},
	}
	for _, test := range tests {
		var got []string
		for _, mode := range modes {
			verdict := review.Check(plannedChange(t, test.change), test.stage, test.stage == 1, mode)
			got = append(got, names[verdict])
		}
		if strings.Join(got, " ") != test.want {
			t.Errorf("%s in stage %d: got %v, want %s", test.change, test.stage, got, test.want)
		}
	}
}

func TestWhenAStepIsDue(t *testing.T) {
	tests := []struct {
		name      string
		kind      splitter.StepKind
		listedDue bool
		record    splitter.StepRecord
		upcoming  string
		want      bool
	}{
		{name: "it failed here", record: splitter.StepPending, upcoming: "update a.other", want: true},
		{name: "the stage plan says so", listedDue: true, upcoming: "update a.other", want: true},
		{name: "a finished run", listedDue: true, record: splitter.StepSucceeded, upcoming: "update a.other"},
		{name: "an old record", listedDue: true, record: splitter.StepSucceeded, upcoming: "update a.app", want: true},
		{name: "a fresh checkout", kind: splitter.StepRun, upcoming: "update a.app", want: true},
		{name: "a pause in a fresh checkout", kind: splitter.StepPause, upcoming: "update a.app"},
		{name: "an ordinary day", kind: splitter.StepRun, record: splitter.StepSucceeded, upcoming: "update a.app"},
		{name: "before is new", record: splitter.StepSucceeded, upcoming: "create a.app[0]", want: true},
		{name: "nothing changes", kind: splitter.StepRun, upcoming: "create a.other"},
	}
	for _, test := range tests {
		step := splitter.Step{Kind: test.kind, Before: []string{"a.app"}, Due: test.listedDue}
		got := step.IsDue(test.record, []splitter.PlannedChange{plannedChange(t, test.upcoming)})
		if got != test.want {
			t.Errorf("%s: got %t, want %t", test.name, got, test.want)
		}
	}
}
