//go:build e2e

package render_test

import (
	"strings"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

const replacedUnderDependents = `
resource "terraform_data" "a" { triggers_replace = file("revision") }
resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}`

// destroyFirstPlan deletes the dependents, replaces terraform_data.a, and creates the dependents again.
func destroyFirstPlan() *splitter.Plan {
	plan := planOf([]string{"terraform_data.b"}, []string{"terraform_data.a"})
	plan.Stages[0].Kind = splitter.DestroyStage
	plan.Stages[0].Precedes = []string{"terraform_data.a"}
	plan.Stages[0].Changes = changes(splitter.Delete, "terraform_data.b[*]")
	plan.Stages[1].Changes = changes(splitter.Replace, "terraform_data.a")
	plan.Stages[2].Changes = changes(splitter.Create, "terraform_data.b[*]")
	return plan
}

func newModuleWithDependents(t *testing.T, plan *splitter.Plan) module {
	t.Helper()
	m := newModule(t, replacedUnderDependents, plan)
	m.write("revision", "1")
	labtest.Check(t, m.Apply([]string{"terraform_data.a"}))
	labtest.Check(t, m.Apply(nil))
	return m
}

func TestScriptRunsADestroyStageOnce(t *testing.T) {
	m := newModuleWithDependents(t, destroyFirstPlan())
	m.write("revision", "2")
	m.useBusybox()

	for range 2 {
		m.must("sh", "apply.sh", "--auto-approve")
		m.wantCalls("apply", 3)
	}
	labtest.Check(t, m.Converged())
}

func TestScriptDestroysNothingForAStageThatAPolicyRefuses(t *testing.T) {
	plan := destroyFirstPlan()
	plan.Run.Policy = []string{`! grep -q '"actions":\["delete","create"\]'`}
	m := newModuleWithDependents(t, plan)
	m.write("revision", "2")

	m.fails(m.approved(), "a policy refused the plan of stage 2")
	m.wantCalls("apply", 0)
}

func TestFilesReplaceOnRequestOnce(t *testing.T) {
	plan := destroyFirstPlan()
	plan.Run.Replace = []string{"terraform_data.a"}
	plan.Stages[1].Replace = plan.Run.Replace
	m := newModuleWithDependents(t, plan)

	// The printed command asks for the replacement only while that is owed.
	m.write("new.tf", `resource "terraform_data" "new" {}`)
	result := m.approved()
	m.fails(result, "create terraform_data.new", "Write it again")
	if strings.Contains(result.Stderr, "--replace") {
		t.Errorf("the command would replace it again:\n%s", result)
	}
	m.must("rm", "new.tf")

	for range 2 {
		m.succeeds(m.approved())
		m.wantCalls("apply", 3)
	}

	// To write the file again is to ask for another replacement.
	m.generate(plan)
	m.write("typo.tf", `variable "unset" {}`)
	m.fails(m.approved(), "--replace 'terraform_data.a'")
	m.must("rm", "typo.tf")
	m.must("make", "-f", "stages.mk", "AUTO_APPROVE=1")
	m.wantCalls("apply", 6)
}

func TestScriptRecordsAMoveInARefreshOnlyStage(t *testing.T) {
	plan := planOf([]string{"terraform_data.old", "terraform_data.new"})
	plan.Stages[0].Kind = splitter.RefreshOnlyStage
	plan.Stages[0].Changes = changes(splitter.Move, "terraform_data.new")
	m := newModule(t, `resource "terraform_data" "old" {}`, plan)
	labtest.Check(t, m.Apply(nil))
	m.write("main.tf", `
resource "terraform_data" "new" {}
moved {
  from = terraform_data.old
  to   = terraform_data.new
}`)

	m.succeeds(m.approved("--through", "1"))
	if _, moved := m.state()["terraform_data.new"]; !moved {
		t.Errorf("the state holds %v", m.state().Addresses())
	}
	m.succeeds(m.approved())
	m.wantCalls("apply", 1)
}

func TestScriptAppliesOnlyWhatItsPoliciesAccept(t *testing.T) {
	plan := twoStagePlan()
	plan.Run.Policy = []string{"true", "cat >seen\n! grep -q '\"terraform_data.b\\[' seen"}
	m := newModule(t, twoStages, plan)

	m.fails(m.approved("--allow", "unreviewed"), "a policy refused the plan of stage 2")
	m.wantCalls("apply", 1)
	if seen, _ := m.Read("seen"); !strings.HasPrefix(seen, `{"format_version"`) {
		t.Errorf("the policy got %.100q", seen)
	}
}

func TestScriptDestroysAfterADataSourceIsGone(t *testing.T) {
	plan := planOf()
	plan.Destroy = true
	plan.Stages[0].Changes = changes(splitter.Delete, "terraform_data.a")
	m := newModule(t, `
data "terraform_remote_state" "base" {
  backend = "local"
  config  = { path = "base.tfstate" }
}
resource "terraform_data" "a" { input = data.terraform_remote_state.base.backend }`, plan)
	m.write("base.tfstate", `{"version": 4}`)
	labtest.Check(t, m.Apply(nil))

	m.must("rm", "base.tfstate")
	m.succeeds(m.approved())
	if state := m.state(); len(state) > 0 {
		t.Errorf("left: %v", state.Addresses())
	}
}

func TestScriptKeepsThePlanForAPolicyFromGitHubsWrapper(t *testing.T) {
	plan := twoStagePlan()
	plan.Run.Policy = []string{"true"}
	m := newModule(t, twoStages, plan)
	labtest.Check(t, m.Link("terraform-bin", m.EnginePath))
	labtest.Check(t, m.Script("terraform", `terraform-bin "$@" | tee -a github-output`))

	m.succeeds(m.approved("--through", "1"))

	if copied, _ := m.Read("github-output"); strings.Contains(copied, "resource_changes") {
		t.Error("the wrapper copied the JSON of the plan")
	}
}
