//go:build e2e

package render_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/render"
	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

func TestScriptPassesShellcheck(t *testing.T) {
	m := newModule(t, "", awkwardPlan())

	unit := savedPlan(t, 2)
	unit.Run.Terragrunt = true
	unit.Run.Variables = []splitter.Input{{File: "a.tfvars"}, {Name: "text"}, {Name: "list", Expression: true}}

	replacing := destroyFirstPlan()
	replacing.Run.Policy = []string{"conftest test -"}
	replacing.Run.Replace = []string{"terraform_data.a"}

	files := []string{"apply.sh"}
	for i, plan := range []*splitter.Plan{versionOne(t), savedPlan(t, 2), savedPlan(t, 3), unit, replacing} {
		name := fmt.Sprint(i, ".sh")
		m.write(name, written(t, render.Shell, plan))
		files = append(files, name)
	}
	m.must("shellcheck", files...)
}

func TestScriptConvergesAndIsSafeToRerun(t *testing.T) {
	for engine, shell := range map[string][]string{lab.Terraform: {"dash"}, lab.Tofu: {"busybox", "sh"}} {
		t.Run(engine, func(t *testing.T) {
			plan := planOf([]string{})
			plan.Run.Engine = engine
			var keys []string
			for _, key := range awkwardKeys {
				plan.Stages[0].Targets = append(plan.Stages[0].Targets, keyed("terraform_data.a", key))
				keys = append(keys, strings.TrimSuffix(strings.TrimPrefix(keyed("", key), "["), "]"))
			}
			plan.Stages[0].Changes = changes(splitter.Create, plan.Stages[0].Targets...)
			plan.Stages[1].Changes = changes(splitter.Create, "terraform_data.b[*]")
			m := newModule(t, fmt.Sprintf(`
resource "terraform_data" "a" {
  for_each = toset([%s])
}
resource "terraform_data" "b" {
  for_each = toset(values(terraform_data.a)[*].id)
}`, strings.Join(keys, ",")), plan)
			if shell[0] == "busybox" {
				m.useBusybox()
			}
			for range 2 {
				m.must(shell[0], append(shell[1:], "apply.sh", "--auto-approve")...)
				m.wantCalls("apply", 2)
			}
			labtest.Check(t, m.Converged())
			if _, err := m.Read("INJECTED"); err == nil {
				t.Error("a key ran as a command")
			}
		})
	}
}

func TestScriptAsks(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	result := m.Run("dash", "apply.sh")
	m.fails(result, "no terminal", "--auto-approve")
	if !strings.Contains(result.Stdout, "terraform_data.a will be created") {
		t.Errorf("the plan was not shown:\n%s", result)
	}
	m.wantCalls("apply", 0)

	m.fails(m.converse(m.Command("dash", "apply.sh"), func() string {
		plans, _ := filepath.Glob(m.Getenv("TMPDIR") + "/*/*.tfplan")
		if len(plans) != 1 {
			t.Errorf("the saved plans are %v", plans)
			return no()
		}
		for path, want := range map[string]os.FileMode{plans[0]: 0o600, filepath.Dir(plans[0]): 0o700} {
			if info, err := os.Stat(path); err != nil || info.Mode().Perm() != want {
				t.Errorf("%s: %v, %v; want mode %v", path, info, err, want)
			}
		}
		return yes()
	}, no), "stage 2 was not approved")
	m.wantCalls("apply", 1)
}

func TestScriptStopsWhereItMust(t *testing.T) {
	plan := planOf([]string{"terraform_data.a"}, []string{"module.m[*].terraform_data.c"})
	plan.Complete = false
	plan.Stages[0].Changes = changes(splitter.Create, "terraform_data.a")
	plan.Stages[1].Incomplete = true
	m := newModule(t, twoStages, plan)
	m.fails(m.approved("--through", "4"), "from 1 to 3")
	m.fails(m.approved("--thru", "1"), "usage: ")
	for name, value := range map[string]string{
		"TF_CLI_ARGS":       "-no-color '-target=terraform_data.b'",
		"TF_CLI_ARGS_plan":  "--destroy",
		"TF_CLI_ARGS_apply": "-exclude a.b",
		"TERRAFORM":         "absent",
		"TF_CLI_ARGS_init":  "-force-copy",
	} {
		m.Setenv(name, value)
		m.fails(m.approved(), strings.TrimRight(name, "_abcdefghijklmnopqrstuvwxyz"))
		m.Unsetenv(name)
	}
	m.Setenv("TF_WORKSPACE", "other")
	m.fails(m.approved(), "Select default, or set TFSPLIT_WORKSPACE")
	m.Unsetenv("TF_WORKSPACE")
	m.wantCalls("plan", 0)

	m.Setenv("TF_CLI_ARGS_plan", "-lock-timeout=5s")
	m.succeeds(m.approved("--through", "1"))
	m.fails(m.approved(), "tfsplit apply", "Write it again")
	m.wantCalls("apply", 1)
}

func TestScriptRunsInAnotherWorkspaceWhenTold(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	m.succeeds(m.RunEngine("workspace", "new", "other"))
	m.fails(m.approved(), "TFSPLIT_WORKSPACE")
	m.Setenv("TFSPLIT_WORKSPACE", "other")
	m.succeeds(m.approved())
	labtest.Check(t, m.Converged())
}

func TestScriptPassesVariablesInOrder(t *testing.T) {
	for _, engine := range []string{lab.Terraform, lab.Tofu} {
		t.Run(engine, func(t *testing.T) {
			plan := oneStagePlan("terraform_data.a")
			plan.Run.Engine, plan.Run.Ephemeral = engine, []string{"token"}
			plan.Run.Variables = []splitter.Input{
				{Name: "early"}, {File: "it's $HOME.tfvars"}, {Name: "late-one"}, {Name: "token"},
			}
			m := newModule(t, `
variable "early" {}
variable "late-one" {}
variable "token" { ephemeral = true }
resource "terraform_data" "a" {
  input = "${var.early} ${var.late-one}"
  provisioner "local-exec" {
    command = "echo ${var.token} >token"
  }
}`, plan)
			m.write("it's $HOME.tfvars", "early = \"file\"\nlate-one = \"file\"\ntoken = \"file\"\n")
			m.Setenv("TF_VAR_early", "flag")
			m.Setenv("TF_VAR_token", "flag")
			m.fails(m.approved(), "TF_VAR_late_one")
			m.Setenv("TF_VAR_late_one", "$flag  * it's\n")
			m.succeeds(m.approved())
			token, _ := m.Read("token")
			if input := m.state()["terraform_data.a"].Input; !strings.Contains(input, `file $flag  * it's\n`) || token != "flag\n" {
				t.Errorf("the input is %s and the token %q", input, token)
			}
		})
	}
}

func TestScriptInitializesTheBackend(t *testing.T) {
	plan := oneStagePlan("terraform_data.a")
	plan.Run.BackendConfig = []splitter.Input{{Name: "path"}}
	m := newModule(t, "terraform {\n backend \"local\" {}\n}\nresource \"terraform_data\" \"a\" {}", plan)
	appliesTo := func(file string) {
		t.Helper()
		m.succeeds(m.approved())
		if state, _ := m.Read(file); !strings.Contains(state, "terraform_data") {
			t.Fatalf("%s holds %q", file, state)
		}
	}
	m.fails(m.approved(), "TFSPLIT_BACKEND_path")
	m.Setenv("TFSPLIT_BACKEND_path", "one.tfstate")
	appliesTo("one.tfstate")
	// Other arguments get another data directory.
	m.Setenv("TFSPLIT_BACKEND_path", "two.tfstate")
	appliesTo("two.tfstate")

	// An environment has variables of its own, and keeps nothing of another's backend.
	plan.Run.Environment = "prod-eu"
	m.generate(plan)
	m.Setenv("TFSPLIT_BACKEND_prod_eu_path", "prod.tfstate")
	appliesTo("prod.tfstate")
	plan.Run.Environment, plan.Run.BackendConfig = "dev", nil
	m.generate(plan)
	appliesTo("terraform.tfstate")

	// Its workspace need not exist yet, and is not left selected.
	plan.Run.Workspace = "dev"
	plan.Run.FromSettings = []splitter.Option{splitter.OptionWorkspace}
	m.generate(plan)
	appliesTo("terraform.tfstate.d/dev/terraform.tfstate")

	for _, name := range []string{".terraform/terraform.tfstate", ".terraform/environment"} {
		if _, err := m.Read(name); err == nil {
			t.Errorf("the user's own data directory has %s", name)
		}
	}
}

func TestScriptInitializesANewModule(t *testing.T) {
	m := newModule(t, `module "m" { source = "./m" }`, oneStagePlan("module.m.terraform_data.a"))
	m.write("m/main.tf", `resource "terraform_data" "a" {}`)
	m.write(".terraform/from-before", "")
	m.succeeds(m.approved())
	m.wantCalls("init", 1)
	m.wantCalls("apply", 1)
}

func TestScriptLeavesOutputsToTheLastStage(t *testing.T) {
	m := newModule(t, `resource "terraform_data" "a" {}`, twoStagePlan())
	labtest.Check(t, m.Apply(nil))
	m.write("outputs.tf", `output "id" { value = terraform_data.a.id }`)
	if result := m.approved(); !strings.Contains(result.Stderr, "Stage 1 of 2 has nothing to do") {
		t.Fatal(result)
	}
	m.wantCalls("apply", 1)
	labtest.Check(t, m.Converged())
}

func TestScriptFindsTheRootModule(t *testing.T) {
	plan := oneStagePlan("terraform_data.a")
	plan.Run.Dir = "-my infra"
	m := newModule(t, "", plan)
	m.write("-my infra/main.tf", `resource "terraform_data" "a" {}`)
	m.write("elsewhere/-my infra/main.tf", `resource "terraform_data" "wrong" {}`)
	m.write("-my infra/apply.sh", written(t, render.Shell, plan))
	from := func(dir string, args ...string) lab.Result {
		cmd := m.Command("dash", append(args, "--auto-approve")...)
		cmd.Dir = filepath.Join(m.Dir, dir)
		return lab.Capture(cmd)
	}
	m.fails(from("elsewhere", "../apply.sh"), "both", "--dir")
	m.succeeds(from("elsewhere", "../apply.sh", "--dir", "../-my infra"))
	m.succeeds(from("..", "work/apply.sh"))
	m.succeeds(from("-my infra", "apply.sh"))
	m.wantCalls("plan", 3)
	m.wantCalls("apply", 1)
}

func TestScriptPlansAgainForAFreshToken(t *testing.T) {
	plan := planOf()
	plan.Run.StaleTokens = true
	m := newModule(t, `resource "terraform_data" "a" { input = file("input") }`, plan)
	m.write("input", "one")
	m.fails(m.converse(m.Command("dash", "apply.sh"), func() string {
		m.write("input", "two")
		return yes()
	}, no), "not those that were approved")
	m.wantCalls("apply", 0)
	m.succeeds(m.converse(m.Command("dash", "apply.sh"), yes))
	m.wantCalls("plan", 4)
	m.wantCalls("apply", 1)
}

func TestScriptDestroysWhatIsHalfGone(t *testing.T) {
	plan := planOf([]string{"terraform_data.b"})
	plan.Destroy = true
	plan.Stages[0].Changes = changes(splitter.Delete, "terraform_data.b[*]", "terraform_data.c[*]")
	m := newModule(t, twoStages+`
resource "terraform_data" "c" {
  for_each = toset([terraform_data.a.id])
}`, plan)
	labtest.Check(t, m.Apply([]string{"terraform_data.a"}))
	labtest.Check(t, m.Apply(nil))
	m.succeeds(m.RunEngine("state", "rm", "terraform_data.a"))
	m.useBusybox()
	if result := m.must("sh", "apply.sh", "--auto-approve"); !strings.Contains(result.Stderr, "without a refresh") {
		t.Fatal(result)
	}
	m.succeeds(m.approved())
	m.wantCalls("apply", 2)
	if state := m.state(); len(state) > 0 {
		t.Errorf("left: %v", state.Addresses())
	}
}

func TestScriptPassesOverAFailingStageOnlyWhenItIsGone(t *testing.T) {
	plan := planOf([]string{"terraform_data.a"})
	plan.Destroy = true
	m := newModule(t, `
resource "terraform_data" "a" { count = 1 }
resource "terraform_data" "ab" {}`, plan)
	labtest.Check(t, m.Apply(nil))
	m.write("broken.tf", `variable "unset" {}`)
	m.fails(m.approved(), "the plan of stage 1 failed")
	m.succeeds(m.RunEngine("state", "rm", "terraform_data.a"))
	m.useBusybox()
	m.fails(m.Run("sh", "apply.sh"), "Stage 1 of 2 has nothing to do", "the plan of stage 2 failed")
}

func TestScriptGivesOpenTofuItsTargetsInAFile(t *testing.T) {
	plan := planOf(append(longTargets("terraform_data.absent"), keyed("terraform_data.a", "#1 it's")))
	plan.Run.Engine = lab.Tofu
	plan.Stages[0].Changes = changes(splitter.Create, keyed("terraform_data.a", "#1 it's"))
	m := newModule(t, `resource "terraform_data" "a" { for_each = toset(["#1 it's", "later"]) }`, plan)
	m.succeeds(m.approved("--through", "1"))
	if state := m.state(); len(state) != 1 {
		t.Errorf("the state holds %v", state.Addresses())
	}
}

func TestScriptPointsOutWhatIsHarmlessToAPerson(t *testing.T) {
	m := newModule(t, `resource "terraform_data" "a" {}`, planOf())

	result := m.converse(m.Command("dash", "apply.sh"), yes)
	m.succeeds(result)
	if !strings.Contains(result.Stderr, "not reviewed:\ncreate terraform_data.a") {
		t.Errorf("the create was not pointed out:\n%s", result)
	}

	// Nobody is asked about a delete.
	m.write("main.tf", "")
	m.fails(m.converse(m.Command("dash", "apply.sh")), "delete terraform_data.a", "--allow unreviewed")
	m.wantCalls("apply", 1)
}

func TestScriptFinishesAReplacementThatFailed(t *testing.T) {
	plan := planOf()
	plan.Stages[0].Changes = changes(splitter.Replace, "terraform_data.a")
	m := newModule(t, `
resource "terraform_data" "a" {
  triggers_replace = file("revision")
  lifecycle { create_before_destroy = true }
  provisioner "local-exec" { command = "test ! -f fails" }
}`, plan)
	m.write("revision", "1")
	labtest.Check(t, m.Apply(nil))

	// This leaves one object tainted and one deposed.
	m.write("revision", "2")
	m.write("fails", "")
	m.fails(m.approved(), "the apply of stage 1 failed")

	m.must("rm", "fails")
	m.succeeds(m.approved())
	labtest.Check(t, m.Converged())
}

func TestScriptDoesNotFailOpen(t *testing.T) {
	wrappers := map[string]string{
		"no plan":               `[ "$1" = plan ] || exec "$real" "$@"`,
		"no apply":              `[ "$1" = apply ] || exec "$real" "$@"`,
		"changes of a new type": `"$real" "$@" | sed s/planned_change/change_planned/`,
		"changes of a new form": `"$real" "$@" | sed s/addr/address/`,
		"no exit code":          `[ "$1" != plan ] || echo typo >typo.tf; "$real" "$@"; exit 0`,
	}
	for name, wrapper := range wrappers {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, `resource "terraform_data" "a" {}`, oneStagePlan("terraform_data.a"))
			labtest.Check(t, m.Script("terraform", fmt.Sprintf("real='%s'; %s", m.EnginePath, wrapper)))

			m.fails(m.approved(), "==> Stage 1")
			if state := m.state(); len(state) > 0 {
				t.Errorf("it applied %v", state.Addresses())
			}
		})
	}
}

func TestScriptPrintsACommandThatWritesItAgain(t *testing.T) {
	plan := planOf()
	plan.Run.Dir = "my infra"
	plan.Run.Environment = "prod"
	plan.Run.Variables = []splitter.Input{{File: "prod.tfvars", FromSettings: true}, {Name: "v"}}
	m := newModule(t, "", plan)
	m.write("my infra/main.tf", "variable \"v\" {}\nresource \"terraform_data\" \"a\" {}")
	m.write("my infra/prod.tfvars", "")
	m.Setenv("TF_VAR_v", "a b")

	_, command, _ := strings.Cut(m.approved().Stderr, "Write it again: ")
	labtest.Check(t, m.Script("tfsplit", `printf '%s|' "$@"`))
	const want = "plan|--environment|prod|--var|v=a b|--wait-timeout|60s|-o|sh=apply.sh|my infra|"
	if got := m.must("sh", "-c", command).Stdout; got != want {
		t.Errorf("%s runs\n%s, want\n%s", command, got, want)
	}
}

func TestScriptRunsAStepThatAFreshCheckoutHasNoRecordOf(t *testing.T) {
	plan := planOf()
	plan.Stages[0].Changes = changes(splitter.Update, `module.app["x"].terraform_data.a`)
	plan.Steps = []splitter.Step{{
		Name: "migrate", Kind: splitter.StepRun, Text: "printf 'a\tb' >>ran\nprintf . >>ran",
		After: []string{"terraform_data.database"}, Before: []string{"module.app"},
	}}
	m := newModule(t, "module \"app\" {\n source = \"./app\"\n for_each = toset([\"x\"])\n}", plan)
	release := func(number int) {
		m.write("app/main.tf", fmt.Sprintf(`resource "terraform_data" "a" { input = %d }`, number))
	}
	release(1)
	labtest.Check(t, m.Init())
	labtest.Check(t, m.Apply(nil))
	m.useBusybox()

	// The second time, the checkout knows that the step has succeeded.
	for _, number := range []int{2, 3} {
		release(number)
		m.must("sh", "apply.sh", "--auto-approve")
		if ran, _ := m.Read("ran"); ran != "a\tb." {
			t.Fatalf("release %d: the step wrote %q", number, ran)
		}
	}
}

func TestScriptChecksALargeReviewAsText(t *testing.T) {
	plan := twoStagePlan()
	for i := range 300 {
		plan.Stages[1].Changes = append(plan.Stages[1].Changes,
			changes(splitter.Create, fmt.Sprintf("terraform_data.c[%d]", i))...)
	}
	m := newModule(t, twoStages, plan)
	m.useBusybox()

	m.write("more.tf", `resource "terraform_data" "c" { count = 301 }`)
	m.fails(m.Run("sh", "apply.sh", "--auto-approve"), "not reviewed:\ncreate terraform_data.c[300]\nError")

	m.write("more.tf", `resource "terraform_data" "c" { count = 2 }`)
	m.must("sh", "apply.sh", "--auto-approve")
	labtest.Check(t, m.Converged())
}

func TestScriptPlansWithTheVariablesForApply(t *testing.T) {
	m := newModule(t, `
variable "size" { default = "small" }
resource "terraform_data" "a" { input = var.size }`, oneStagePlan("terraform_data.a"))
	m.Setenv("TF_CLI_ARGS_apply", "-auto-approve -var 'size=very big'")

	m.succeeds(m.approved())

	if state, _ := m.Read("terraform.tfstate"); !strings.Contains(state, "very big") {
		t.Errorf("the variable was lost:\n%s", state)
	}
}

func TestScriptAsksAgainAfterAnApprovalOfOutputsAlone(t *testing.T) {
	m := newModule(t, `output "a" { value = 1 }`, oneStagePlan("terraform_data.a"))
	m.useBusybox()

	// Another run makes the saved plan stale, and the next plan has a change.
	anotherRun := func() string {
		labtest.Check(t, m.Apply(nil))
		m.write("new.tf", `resource "terraform_data" "a" {}`)

		return yes()
	}
	m.fails(m.converse(m.Command("sh", "apply.sh"), anotherRun, no), "stage 1 was not approved")
}

func TestScriptNamesTheEnvironmentWhenItAsksAboutAStep(t *testing.T) {
	plan := oneStagePlan("terraform_data.a")
	plan.Run.Environment = "production"
	plan.Steps = []splitter.Step{{
		Name: "delegate", Kind: splitter.StepPause, Text: "Call the registrar.", Due: true,
		After: []string{"terraform_data.zone"}, Before: []string{"terraform_data.a"},
	}}
	m := newModule(t, `resource "terraform_data" "a" {}`, plan)

	m.fails(m.converse(m.Command("dash", "apply.sh"), no), "Is that done for production?")
}
