package checks

import (
	"strings"
	"testing"

	"tfsplit/internal/diag"
	"tfsplit/splitter"
)

// wantOneRefusal checks that there is exactly one refusal, and that it says all of these things.
func wantOneRefusal(t *testing.T, refusals diag.List, texts ...string) {
	t.Helper()

	if len(refusals) != 1 {
		t.Fatalf("got the refusals %v, want one", refusals)
	}

	message := refusals[0].Summary + "\n" + refusals[0].Detail
	for _, text := range texts {
		if !strings.Contains(message, text) {
			t.Errorf("no %q in:\n%s", text, message)
		}
	}
}

func TestLocalStateRefusesALocalBackend(t *testing.T) {
	plan := &splitter.Plan{Run: splitter.Run{Dir: "infra", Backend: "local"}}
	wantOneRefusal(t, LocalState(plan), "the state of infra is local", "Configure a backend", "--allow local-state")

	plan.Run.Pipeline.AllowLocalState = true
	if refusals := LocalState(plan); len(refusals) > 0 {
		t.Errorf("an allowed check refuses: %v", refusals)
	}
}

func TestLocalStateRefusesAFileBetweenJobs(t *testing.T) {
	plan := &splitter.Plan{
		Run: splitter.Run{Dir: ".", Backend: "s3"},
		Stages: []splitter.Stage{{Reasons: []splitter.Reason{
			{Supplier: "local_file.names[0]", Consumer: "terraform_data.each", NeedsFile: true},
			{Supplier: "local_file.names[1]", Consumer: "terraform_data.each", NeedsFile: true},
			{Supplier: "terraform_data.seed", Consumer: "terraform_data.keys"},
		}}, {}},
	}
	wantOneRefusal(t, LocalState(plan),
		"terraform_data.each reads a file that local_file.names writes in stage 1", "Pass the value")

	plan.Destroy = true
	if refusals := LocalState(plan); len(refusals) > 0 {
		t.Errorf("a destroy writes no file, and is refused: %v", refusals)
	}
}
