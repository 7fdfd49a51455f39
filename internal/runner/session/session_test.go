package session

import (
	"path/filepath"
	"testing"

	"tfsplit/internal/analysis"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/terragrunt"
)

// A generated file and the GitHub workflows look for the records in the unit, and not in Terragrunt's copy of it.
func TestStepRecordDirWhenTerragruntCallsTfsplit(t *testing.T) {
	unit := filepath.Join("live", "app")
	workDir := filepath.Join(unit, ".terragrunt-cache", "a", "b")

	call := &project.TerraformCall{Unit: &terragrunt.Layout{Dir: unit, WorkDir: workDir}}
	root := &project.Root{Options: project.Options{Dir: unit, Call: call}, WorkDir: workDir}
	s := &Session{request: analysis.Request{Root: root}}

	want := filepath.Join(unit, ".terragrunt-cache", "tfsplit-due")
	if got := s.StepRecordDir(); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
