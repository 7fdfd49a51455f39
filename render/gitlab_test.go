package render_test

import (
	"bytes"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"gopkg.in/yaml.v3"

	"tfsplit/render"
	"tfsplit/splitter"
)

func TestGitLabJobNamesAreUnique(t *testing.T) {
	var plans []*splitter.Plan
	for _, run := range [][3]string{
		{".", "", "default"}, {"..", "", "default"}, {"a/b", "", "default"}, {"a", "b", "default"}, {"a", "", "b"}, {"A/B", "", "default"},
		{"東京", "", "default"}, {"大阪", "", "default"}, {"x" + strings.Repeat("/long", 80), "", "default"}, {"y" + strings.Repeat("/long", 80), "", "default"},
	} {
		plan := planOf()
		plan.Run.Dir, plan.Run.Environment, plan.Run.Workspace = run[0], run[1], run[2]
		plans = append(plans, plan)
	}
	var pipeline map[string]yaml.Node // Decoding refuses a key that is there twice.
	if err := yaml.Unmarshal([]byte(written(t, render.GitLab, plans...)), &pipeline); err != nil {
		t.Fatal(err)
	}
	if want := 2 + 5*len(plans); len(pipeline) != want {
		t.Errorf("%d keys, want %d", len(pipeline), want)
	}
	for name := range pipeline {
		if len(name) > 255 {
			t.Errorf("%s is too long", name)
		}
	}
}

func TestGitLabKeepsAddressesAsText(t *testing.T) {
	plan := awkwardPlan()
	var pipeline struct {
		Hidden struct{ Script []string } `yaml:".tfsplit"`
	}
	if err := yaml.Unmarshal([]byte(written(t, render.GitLab, plan)), &pipeline); err != nil {
		t.Fatal(err)
	}
	targets := func(script string) []string {
		return slices.DeleteFunc(strings.Split(script, "\n"), func(line string) bool { return !strings.HasPrefix(line, "    '-target=") })
	}
	got := targets(pipeline.Hidden.Script[0])
	if diff := cmp.Diff(targets(written(t, render.Shell, plan)), got); diff != "" || len(got) != len(awkwardKeys) {
		t.Errorf("%d targets:\n%s", len(got), diff)
	}
}

func TestPipelineWarnings(t *testing.T) {
	if got := render.PipelineWarnings(operatorPlan()); len(got) > 0 {
		t.Errorf("a sound plan has the warnings %q", got)
	}
	plan := versionOne(t)
	plan.Run.Backend = "local"
	plan.Run.Variables = []splitter.Input{{File: "../../common.tfvars"}, {File: "../../../outside.tfvars"}, {File: "C:/prod.tfvars"}}
	got := render.PipelineWarnings(plan)
	want := []string{
		"is local", "a file that local_file.kubeconfig writes in stage 1",
		"../outside.tfvars may not", "C:/prod.tfvars may not",
	}
	if !slices.EqualFunc(got, want, strings.Contains) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestPipelineHasAGateOnlyIfSomethingChanges(t *testing.T) {
	forecast := planOf()
	forecast.Basis = splitter.FromConfiguration

	for plan, want := range map[*splitter.Plan]bool{planOf(): false, operatorPlan(): true, forecast: true} {
		if got := strings.Contains(written(t, render.GitLab, plan), "when: manual"); got != want {
			t.Errorf("a manual job is there: %t, want %t, for %+v", got, want, plan.Stages)
		}
	}
}

func TestPipelinePastTheSizeLimitIsRefused(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	var out bytes.Buffer
	err := render.Write(&out, render.GitLab, render.Options{}, hugePlan(20_000))
	if err == nil || !strings.Contains(err.Error(), "GitLab accepts 2000000") || out.Len() > 0 {
		t.Errorf("%v after %d bytes", err, out.Len())
	}
}

func TestEnvironmentWaitsForAnother(t *testing.T) {
	environment := func(dir, name string, after ...string) *splitter.Plan {
		plan := operatorPlan()
		plan.Run.Dir = dir
		plan.Run.Environment = name
		plan.Run.Pipeline.After = after
		return plan
	}

	text := written(t, render.GitLab,
		environment("app", "live", "test", "absent"), environment("app", "test"), environment("dns", "live", "test"))
	for _, want := range []string{
		`"app-live:plan-1": {extends: ".tfsplit-app-live:plan", stage: stage-3, ` +
			`needs: [{job: "app-test:apply-2", optional: true, artifacts: false}]`,
		`"dns-live:plan-1": {extends: ".tfsplit-dns-live:plan", stage: stage-1, needs: []`,
		"stages: [stage-1, stage-2, stage-3, stage-4]",
	} {
		if !strings.Contains(text, want) {
			t.Errorf("the pipeline lacks %s:\n%.2000s", want, text)
		}
	}

	err := render.Write(io.Discard, render.GitLab, render.Options{}, environment(".", "a", "b"), environment(".", "b", "a"))
	if err == nil || !strings.Contains(err.Error(), "wait for each other") {
		t.Errorf("a cycle gave %v", err)
	}
}
