package command

import (
	"bytes"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/analysis"
	"tfsplit/internal/project"
	"tfsplit/internal/runner"
	"tfsplit/render"
	"tfsplit/splitter"
)

const twoStages = `
variable "password" { default = "" }
resource "terraform_data" "seed" {}
resource "terraform_data" "keys" { for_each = toset([terraform_data.seed.id]) }
`

const productionSettings = `
defaults:
  var_files: [common.tfvars]
  parallelism: 3
  wait_timeout: 0s
  scope: minimal
environments:
  production:
    workspace: live
    var_files: [production.tfvars]
    backend_config: [path=production.tfstate]
`

// testApp is an App whose runner only records what it is asked to run.
type testApp struct {
	App

	stdout, stderr bytes.Buffer
	requests       []analysis.Request
	options        []runner.Options
}

// newTestApp moves to a new directory with a root module that needs two stages, and with these further files.
func newTestApp(t *testing.T, files map[string]string) *testApp {
	t.Helper()
	t.Chdir(t.TempDir())

	writeFile(t, "main.tf", twoStages)
	for name, content := range files {
		writeFile(t, name, content)
	}

	app := &testApp{}
	app.App = App{
		Stdout:  &app.stdout,
		Stderr:  &app.stderr,
		Environ: project.Environ{},
		CatchSignals: func(ctx context.Context) (context.Context, func()) {
			return ctx, func() {}
		},
		runStages: func(_ context.Context, request analysis.Request, opts runner.Options) error {
			app.requests = append(app.requests, request)
			app.options = append(app.options, opts)

			return nil
		},
	}

	return app
}

func newProductionApp(t *testing.T) *testApp {
	t.Helper()

	return newTestApp(t, map[string]string{
		".tfsplit.yaml": productionSettings, "common.tfvars": "", "production.tfvars": "", "other.tfvars": "",
	})
}

func writeFile(t *testing.T, name, content string) {
	t.Helper()

	must(t, os.MkdirAll(filepath.Dir(name), 0o700))
	must(t, os.WriteFile(name, []byte(content), 0o600))
}

func must(t *testing.T, err error) {
	t.Helper()

	if err != nil {
		t.Fatal(err)
	}
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()

	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one that says %q", err, text)
	}
}

func wantEqual[T any](t *testing.T, want, got T) {
	t.Helper()

	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func toStagesFile() Output {
	return Output{Format: render.Text, Files: []OutputFile{{Path: "stages.json", Format: render.JSON}}}
}

func TestSettingsFillInWhatNoFlagGives(t *testing.T) {
	app := newProductionApp(t)

	must(t, app.Apply(t.Context(), ApplyOptions{Inputs: Inputs{Environments: []string{"production"}}}))

	request := app.requests[0]
	wantEqual(t, "live", request.Workspace)
	wantEqual(t, 3, request.Parallelism)
	wantEqual(t, splitter.Minimal, request.Scope)
	wantEqual(t, time.Duration(0), request.Wait)
}

func TestFlagsWinOverSettings(t *testing.T) {
	app := newProductionApp(t)
	wait := time.Minute

	must(t, app.Apply(t.Context(), ApplyOptions{Inputs: Inputs{
		Environments:  []string{"production"},
		Variables:     []project.Variable{{File: "other.tfvars"}},
		BackendConfig: []string{"path=other.tfstate"},
		Parallelism:   7,
		Scope:         splitter.Eager,
		Wait:          &wait,
	}}))

	request := app.requests[0]
	wantEqual(t, []project.Variable{{File: "common.tfvars"}, {File: "production.tfvars"}, {File: "other.tfvars"}},
		request.Variables)
	wantEqual(t, []string{"path=production.tfstate", "path=other.tfstate"}, request.BackendConfig)
	wantEqual(t, 7, request.Parallelism)
	wantEqual(t, splitter.Eager, request.Scope)
	wantEqual(t, wait, request.Wait)
}

func TestApplyRefusesOptionsThatDoNotFit(t *testing.T) {
	app := newTestApp(t, nil)
	must(t, app.Check(t.Context(), CheckOptions{Output: toStagesFile()}))

	const saved = "stages.json"
	for message, opts := range map[string]ApplyOptions{
		"--dry-run goes with --stages": {DryRun: true},
		"one saved stage":              {StagesFile: "stages.json", From: 1, ExpectedPlan: "abc"},
		"--from goes with --stages":    {From: 2},
		"is after --through":           {StagesFile: saved, From: 2, Through: 1},
		"do not go with --all":         {Through: 1, Inputs: Inputs{All: true}},
		"at a time":                    {Inputs: Inputs{Workspaces: []string{"a", "b"}}},
		"no such step":                 {DoneSteps: []string{"typo"}},
		"has no stage 3":               {StagesFile: saved, From: 3},
		"is for tfsplit apply":         {StagesFile: saved, Destroy: true},
		"was not written for":          {StagesFile: saved, Inputs: Inputs{Environments: []string{"production"}}},
	} {
		err := app.Apply(t.Context(), opts)

		wantError(t, err, message)
		if _, isUsage := errors.AsType[*UsageError](err); !isUsage {
			t.Errorf("%v is not a usage error", err)
		}
	}

	wantEqual(t, 0, len(app.requests))
}

func TestSavedStagesRunWithTheInputsOfTheirReview(t *testing.T) {
	app := newProductionApp(t)
	must(t, app.Check(t.Context(), CheckOptions{
		Inputs: Inputs{Environments: []string{"production"}},
		Output: toStagesFile(),
	}))

	writeFile(t, ".tfsplit.yaml", strings.ReplaceAll(productionSettings, "production.tf", "other.tf"))
	must(t, app.Apply(t.Context(), ApplyOptions{StagesFile: "stages.json"}))

	request := app.requests[0]
	wantEqual(t, "production", request.Environment)
	wantEqual(t, "live", request.Workspace)
	wantEqual(t, []project.Variable{{File: "common.tfvars"}, {File: "production.tfvars"}}, request.Variables)
	wantEqual(t, []string{"path=production.tfstate"}, request.BackendConfig)
	wantEqual(t, 2, len(app.options[0].Saved.Stages))
}

func TestSavedStagesNeedValuesFromFlagsAgain(t *testing.T) {
	app := newTestApp(t, nil)
	must(t, app.Check(t.Context(), CheckOptions{
		Inputs: Inputs{
			Variables:     []project.Variable{{Name: "password", Value: "first"}},
			BackendConfig: []string{"token=first"},
		},
		Output: toStagesFile(),
	}))
	opts := ApplyOptions{StagesFile: "stages.json"}

	wantError(t, app.Apply(t.Context(), opts), "set TF_VAR_password")

	app.Environ["TF_VAR_password"] = "second"
	wantError(t, app.Apply(t.Context(), opts), "set TFSPLIT_BACKEND_token")

	opts.Inputs.BackendConfig = []string{"token=second"}
	must(t, app.Apply(t.Context(), opts))

	wantEqual(t, []project.Variable{{Name: "password", Value: "second"}}, app.requests[0].Variables)
	wantEqual(t, []string{"token=second"}, app.requests[0].BackendConfig)
}

func TestCheckWritesItsFilesPastTheLimit(t *testing.T) {
	app := newTestApp(t, nil)

	err := app.Check(t.Context(), CheckOptions{Output: toStagesFile(), MaxStages: 1})
	if !errors.Is(err, ErrGateFailed) {
		t.Fatalf("got %v", err)
	}

	plan, err := app.readStagePlan("stages.json")
	must(t, err)
	wantEqual(t, 2, len(plan.Stages))
}

func TestGateFailsWhereAGapCouldChangeItsVerdict(t *testing.T) {
	for _, test := range []struct {
		gap        splitter.GapKind
		limit      int
		verify     bool
		conclusive bool
	}{
		{gap: splitter.GapModule, conclusive: true},
		{gap: splitter.GapModule, limit: 1},
		{gap: splitter.GapExpression, verify: true},
		{gap: splitter.GapVariable, limit: 2},
		{gap: splitter.GapVariable, limit: 1, conclusive: true},
		{gap: splitter.GapVariable, verify: true, conclusive: true},
		{gap: splitter.GapChart, limit: 2, conclusive: true},
	} {
		plan := &splitter.Plan{Stages: make([]splitter.Stage, 2), Gaps: []splitter.Gap{{Kind: test.gap}}}

		if err := requireConclusive(plan, test.limit, test.verify); (err == nil) != test.conclusive {
			t.Errorf("%+v: got %v", test, err)
		}
	}
}

func TestVerifyComparesAndWritesNothing(t *testing.T) {
	app := newTestApp(t, nil)
	verify := CheckOptions{Output: toStagesFile(), Verify: true}

	must(t, app.Check(t.Context(), CheckOptions{Output: toStagesFile()}))
	must(t, app.Check(t.Context(), verify))

	writeFile(t, "main.tf", strings.ReplaceAll(twoStages, "seed", "source"))
	for range 2 {
		if err := app.Check(t.Context(), verify); !errors.Is(err, ErrGateFailed) {
			t.Errorf("got %v", err)
		}
	}
}

func TestParseOutputFile(t *testing.T) {
	for argument, want := range map[string]OutputFile{
		"apply.sh":     {Path: "apply.sh", Format: render.Shell},
		"json=plan.sh": {Path: "plan.sh", Format: render.JSON},
		"a=b.md":       {Path: "a=b.md", Format: render.Markdown},
	} {
		got, err := ParseOutputFile(argument)
		must(t, err)
		wantEqual(t, want, got)
	}

	for argument, message := range map[string]string{
		"-":              "use --format",
		"stages.tf.json": "as configuration or variables",
		"stages":         "cannot tell the format",
	} {
		_, err := ParseOutputFile(argument)
		wantError(t, err, message)
	}
}

func TestSavedStagesDemandTheArgumentsThatTheEnvironmentGave(t *testing.T) {
	app := newTestApp(t, map[string]string{"big.tfvars": ""})
	must(t, app.Check(t.Context(), CheckOptions{Output: toStagesFile()}))

	plan, err := app.readStagePlan("stages.json")
	must(t, err)
	plan.Run.BackendFromEnvironment = true
	plan.Run.VariablesFromEnvironment = true
	apply := func() error { return app.applyStagePlan(t.Context(), ApplyOptions{StagesFile: "stages.json"}, plan) }

	wantError(t, apply(), "Set TF_CLI_ARGS_init")

	app.Environ["TF_CLI_ARGS_init"] = "-backend-config=path=staging.tfstate"
	wantError(t, apply(), "Set TF_CLI_ARGS_plan")

	app.Environ["TF_CLI_ARGS_plan"] = "-var-file=big.tfvars"
	must(t, apply())
}

func TestAnEnvironmentDoesNotInheritTheWorkspaceOfAnother(t *testing.T) {
	app := newTestApp(t, map[string]string{
		".tfsplit.yaml":          "environments: {staging: {}, production: {workspace: live}}",
		".terraform/environment": "live",
	})
	staging := ApplyOptions{Inputs: Inputs{Environments: []string{"staging"}}}

	wantError(t, app.Apply(t.Context(), staging), "live, belongs to the environment production")

	writeFile(t, ".terraform/environment", "blue")
	must(t, app.Apply(t.Context(), staging))

	app.Environ["TF_WORKSPACE"] = "live"
	wantError(t, app.Apply(t.Context(), staging), "live, belongs to the environment production")

	staging.Inputs.Workspaces = []string{"live"}
	must(t, app.Apply(t.Context(), staging))
}

func TestTerraformsArgumentsWinOverSettings(t *testing.T) {
	app := newProductionApp(t)
	must(t, os.Mkdir("bin", 0o700))
	must(t, os.WriteFile("bin/terraform", []byte("#!/bin/sh\n"), 0o700))
	bin, err := filepath.Abs("bin")
	must(t, err)
	t.Setenv("PATH", bin)

	role := &EngineRole{name: project.Terraform}
	must(t, app.AsEngine(t.Context(), role, []string{"apply", "-var", "password=given", "-parallelism=7"}))
	must(t, app.AsEngine(t.Context(), role, []string{"apply"}))

	given := app.requests[0].Args
	wantEqual(t, []project.Variable{{File: "common.tfvars"}, {Name: "password", Value: "given"}}, given.Variables)
	wantEqual(t, 7, given.Apply.Parallelism)
	wantEqual(t, 3, app.requests[1].Args.Apply.Parallelism)
}

func TestSavedStagesRefuseATargetFromTerragrunt(t *testing.T) {
	app := newTestApp(t, nil)
	call := &project.TerraformCall{Targets: []string{"terraform_data.seed"}}

	err := app.stageHandedOffRun(t.Context(), handedOffRun{StagePlan: []byte("{}")}, call, "terraform")

	wantError(t, err, "extra_arguments give -target or -replace")
}
