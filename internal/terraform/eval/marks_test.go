package eval

import (
	"encoding/json"
	"os"
	"testing"

	"tfsplit/internal/terraform/config"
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

// wantMarks demands that a case is marked where every engine finds it sensitive, and only there.
func wantMarks(t *testing.T, byEngine map[string]map[string]bool) {
	t.Helper()
	f := forecastIn(t, config.Folder{Dir: marksDir}, Evidence{})
	cases := f.root.valueOf(f.config.Root.Locals["cases"])
	if len(cases.keys) == 0 || len(byEngine) == 0 {
		t.Fatalf("%d cases on %d engines", len(cases.keys), len(byEngine))
	}
	for _, name := range cases.keys {
		everywhere := true
		for engine, answers := range byEngine {
			answer, ok := answers[name]
			if everywhere = everywhere && answer; !ok {
				t.Errorf("%s has no answer to %s: record them again", engine, name)
			}
		}
		want(t, name+" is sensitive", cases.get(name).marks == sensitive, everywhere)
	}
}
