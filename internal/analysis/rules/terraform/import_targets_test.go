package terraform

import (
	"testing"

	"tfsplit/internal/analysis/model/load"
	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestImportTargets(t *testing.T) {
	// Each key is a count, and each value says whether a stage may bring port[1] into being.
	for count, isExcused := range map[string]bool{"terraform_data.size.output": true, "1": false} {
		testCase := ruletest.Case{
			Source: `resource "terraform_data" "size" { input = 2 }
resource "random_integer" "port" { count = ` + count + ` }`,
			Plan: &planjson.Run{
				HasValues: true,
				Changes: []planjson.Change{
					{Address: ruletest.Address("terraform_data.size"), Action: splitter.Create},
				},
				Diagnostics: []planjson.Diagnostic{{
					Address: ruletest.Address("random_integer.port[1]"),
					Class:   planjson.Class{Cause: planjson.MissingImportTarget},
				}},
			},
		}

		m, err := load.New(t.Context(), testCase.Input(t)).ForApply()
		if err != nil {
			t.Fatal(err)
		}
		if got := len(ImportTargets{}.Check(m)) > 0; got != isExcused {
			t.Errorf("count = %s: the error is excused: %t, want %t", count, got, isExcused)
		}
	}
}
