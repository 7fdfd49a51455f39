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
	m.write("full.sh", written(t, render.Shell, versionOne(t)))
	m.must("shellcheck", "apply.sh", "full.sh")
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
	plan.Complete, plan.Stages[1].Incomplete = false, true
	m := newModule(t, twoStages, plan)
	m.fails(m.approved("--through", "4"), "from 1 to 3")
	m.fails(m.approved("--thru", "1"), "unknown argument")
	for name, value := range map[string]string{
		"TF_CLI_ARGS": "-no-color '-target=terraform_data.b'", "TF_CLI_ARGS_plan": "--destroy", "TF_CLI_ARGS_apply": "-exclude a.b", "TERRAFORM": "absent",
	} {
		m.Setenv(name, value)
		m.fails(m.approved(), name)
		m.Unsetenv(name)
	}
	m.Setenv("TF_WORKSPACE", "other")
	m.fails(m.approved(), "workspace default, and other is selected")
	m.Unsetenv("TF_WORKSPACE")
	m.wantCalls("plan", 0)

	m.Setenv("TF_CLI_ARGS_plan", "-lock-timeout=5s")
	m.succeeds(m.approved("-through=1"))
	m.fails(m.approved(), "tfsplit apply", "generate this file again")
	m.wantCalls("apply", 1)
}

func TestScriptRunsInAnotherWorkspaceWhenTold(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	m.succeeds(m.RunEngine("workspace", "new", "other"))
	m.fails(m.approved(), "TFSPLIT_WORKSPACE=other")
	m.Setenv("TFSPLIT_WORKSPACE", "other")
	m.succeeds(m.approved())
	labtest.Check(t, m.Converged())
}

func TestScriptPassesVariablesInOrder(t *testing.T) {
	for _, engine := range []string{lab.Terraform, lab.Tofu} {
		t.Run(engine, func(t *testing.T) {
			plan := planOf()
			plan.Run.Engine, plan.Run.Ephemeral = engine, []string{"token"}
			plan.Run.Variables = []splitter.Input{{Name: "early"}, {File: "it's $HOME.tfvars"}, {Name: "late-one"}, {Name: "token"}}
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
			m.Setenv("TF_VAR_late_one", "$flag  *")
			m.succeeds(m.approved())
			token, _ := m.Read("token")
			if input := m.state()["terraform_data.a"].Input; !strings.Contains(input, "file $flag  *") || token != "flag\n" {
				t.Errorf("the input is %s and the token %q", input, token)
			}
		})
	}
}

func TestScriptInitializesTheBackend(t *testing.T) {
	plan := planOf()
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
	// A folder that is set up for another state is never applied to.
	m.Setenv("TFSPLIT_BACKEND_path", "two.tfstate")
	m.fails(m.approved(), "init failed")
	m.wantCalls("plan", 1)

	// An environment has variables of its own, and keeps nothing of another's backend.
	plan.Run.Environment = "prod-eu"
	m.generate(plan)
	m.Setenv("TFSPLIT_BACKEND_prod_eu_path", "prod.tfstate")
	appliesTo("prod.tfstate")
	plan.Run.Environment, plan.Run.BackendConfig = "dev", nil
	m.generate(plan)
	appliesTo("terraform.tfstate")
}

func TestScriptInitializesANewModule(t *testing.T) {
	m := newModule(t, `module "m" { source = "./m" }`, planOf())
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
	if result := m.approved(); strings.Count(result.Stdout, "Changes to Outputs") != 2 {
		t.Fatalf("both plans must change the output:\n%s", result)
	}
	m.wantCalls("apply", 1)
	labtest.Check(t, m.Converged())
}

func TestScriptFindsTheRootModule(t *testing.T) {
	plan := planOf()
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
	m := newModule(t, `resource "terraform_data" "a" { for_each = toset(["#1 it's", "later"]) }`, plan)
	m.succeeds(m.approved("--through", "1"))
	if state := m.state(); len(state) != 1 {
		t.Errorf("the state holds %v", state.Addresses())
	}
}
