package eval

import (
	"encoding/json"
	"os"
	"testing"
)

const (
	marksDir  = "testdata/marks"
	marksFile = marksDir + "/sensitive.json"
)

func TestMarksAgreeWithRecordedPlans(t *testing.T) {
	text, err := os.ReadFile(marksFile)
	if err != nil {
		t.Fatal(err)
	}
	var byEngine map[string]map[string]bool
	if err := json.Unmarshal(text, &byEngine); err != nil {
		t.Fatal(err)
	}
	wantMarks(t, byEngine)
}

// wantMarks checks that a case is marked exactly if both Terraform and OpenTofu find it sensitive.
func wantMarks(t *testing.T, byEngine map[string]map[string]bool) {
	t.Helper()
	f := emptyEnvironment(t, marksDir)
	cases := f.root.valueOf(f.config.Root.Locals["cases"])
	if len(cases.keys) == 0 || len(byEngine) == 0 {
		t.Fatalf("%d cases on %d engines", len(cases.keys), len(byEngine))
	}
	for _, name := range cases.keys {
		everywhere := true
		for engine, answers := range byEngine {
			answer, ok := answers[name]
			if !ok {
				t.Errorf("%s has no answer to %s: record them again", engine, name)
			}
			everywhere = everywhere && answer
		}

		if got := cases.attribute(name).marks == markSensitive; got != everywhere {
			t.Errorf("%s is sensitive: got %t, want %t", name, got, everywhere)
		}
	}
}
