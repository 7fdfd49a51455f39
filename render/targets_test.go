package render_test

import (
	"fmt"
	"io"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/render"
	"tfsplit/splitter"
)

// longTargets are more than a command line holds.
func longTargets(block string) (targets []string) {
	for i := range 10_000 {
		targets = append(targets, keyed(block, fmt.Sprintf("%0250d", i)))
	}
	return targets
}

func TestTargetsTooLongForACommandLine(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	outline := func(plan *splitter.Plan) []string {
		t.Helper()
		lines, err := render.Outline(render.Shell, []byte(written(t, render.Shell, plan)))
		if err != nil {
			t.Fatal(err)
		}
		return lines[1:] // The first has the settings.
	}
	plan := planOf(append(longTargets("module.m"), "terraform_data.a[0]", "terraform_data.b[0]"))
	plan.Stages[1].Changes = changes(splitter.Create, "terraform_data.b[*]")
	want := []string{
		"stage 1", "  target module.m", "  target terraform_data.a", "  target terraform_data.b[0]", "stage 2",
	}
	if diff := cmp.Diff(want, outline(plan)); diff != "" {
		t.Errorf("wider targets must select no more:\n%.1000s", diff)
	}

	plan.Stages[1].Changes = changes(splitter.Create, `module.m["late"].terraform_data.c`)
	for _, format := range []render.Format{render.Shell, render.Make, render.GitLab} {
		err := render.Write(io.Discard, format, render.Options{}, plan)
		if err == nil || !strings.Contains(err.Error(), "stage 1 has 10002 targets") {
			t.Errorf("%s: %v", format, err)
		}
	}

	plan.Run.Engine, plan.Run.EngineVersion = "tofu", "1.10.0"
	if got := len(outline(plan)); got != 10_004 {
		t.Errorf("an engine that reads targets from a file needs no wider ones: %d lines", got)
	}
}

func TestWrittenBy(t *testing.T) {
	plan := destroyPlan()
	plan.Run.Dir, plan.Run.Environment, plan.Scope = "my infra", "prod", splitter.Eager
	plan.Run.Variables = []splitter.Input{{File: "a.tfvars"}, {Name: "db-password"}}
	plan.Run.Pipeline = splitter.Pipeline{
		Image:   "tf:1",
		Include: []splitter.Include{{Project: "ci", File: "/a.yml"}, {Local: "b.yml"}},
		Extends: []string{".login"},
	}
	const want = `tfsplit plan 'my infra' --destroy --environment prod --var-file a.tfvars --var "db-password=${TF_VAR_db_password?}" --scope eager --wait-timeout 60s` +
		` --image tf:1 --include project:ci:/a.yml --include b.yml --extends .login -o json='my plan'`
	if got := render.WrittenBy(plan, render.JSON, "my plan"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWrittenByLeavesOutWhatCameFromTheSettings(t *testing.T) {
	const want = `tfsplit plan infra --destroy --environment production --var "password=${TF_VAR_password?}"` +
		` --backend-config "access_key=${TFSPLIT_BACKEND_production_access_key?}" -o json=stages.json`
	if got := render.WrittenBy(savedPlan(t, 3), render.JSON, "stages.json"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestWrittenByRepeatsWhatNarrowsOrGatesARun(t *testing.T) {
	plan := planOf()
	plan.Run.Targets = []string{"module.dns"}
	plan.Run.Replace = []string{`a.b["c"]`}
	plan.Run.Policy = []string{"from the file", "conftest test -"}
	plan.Run.PolicyFromSettings = 1

	const want = `tfsplit plan --target module.dns --policy 'conftest test -' --wait-timeout 60s --replace 'a.b["c"]'` +
		` -o sh=apply.sh`
	if got := render.WrittenBy(plan, render.Shell, "apply.sh"); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
