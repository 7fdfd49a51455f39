package diag_test

import (
	"testing"

	"tfsplit/internal/diag"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestListIsSortedAndPrintedWithoutRepeats(t *testing.T) {
	late := diag.Diagnostic{Summary: "late", Detail: "Fix it.", Range: splitter.Location{File: "main.tf", Line: 10}}
	early := diag.Diagnostic{Summary: "early", Range: splitter.Location{File: "main.tf", Line: 9}}
	list := diag.List{late, early, late, {Summary: "nowhere"}}

	got := list.Distinct().Sorted().String()
	if want := "nowhere\n\nmain.tf:9: early\n\nmain.tf:10: late\nFix it."; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestTerraformsErrorKeepsItsSnippet(t *testing.T) {
	reported := planjson.Diagnostic{
		Summary:  "Invalid index",
		Detail:   "No such key.",
		Range:    planjson.Range{File: "main.tf", Line: 3},
		Code:     "x = y[1]",
		CodeLine: 3,
		Class:    planjson.Class{Remedy: "Correct it."},
	}
	const quote = "Error: Invalid index\n\n  on main.tf line 3:\n   3: x = y[1]\n\nNo such key.\n\n"

	if got := diag.ListFromTerraform([]planjson.Diagnostic{reported, reported}).String(); got != quote+"Correct it." {
		t.Errorf("with its remedy: got %q", got)
	}
	if got := diag.FromTerraform(reported, "One.", "Two.").String(); got != quote+"One.\n\nTwo." {
		t.Errorf("with notes: got %q", got)
	}
}

func TestOnlyTerraformsWordsLoseGivenValues(t *testing.T) {
	mask := &diag.Mask{}
	mask.Add("production")
	mask.AddSecret("hunter2")
	list := diag.List{
		diag.FromTerraform(planjson.Diagnostic{Summary: "production hunter2"}, "Pass --var-file production.tfvars."),
		{Summary: "production hunter2"},
	}

	got := list.Masked(mask).String()
	if want := "Error: (hidden) (hidden)\n\nPass --var-file production.tfvars.\n\nproduction (hidden)"; got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}
