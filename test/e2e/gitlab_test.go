//go:build e2e && unix

package e2e

import (
	"bytes"
	"os"
	"strings"
	"testing"

	"tfsplit/render"
	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// pipelineModule needs two stages, and its first target must stay text in YAML and sh.
const pipelineModule = `
resource "terraform_data" "a" {
  for_each = toset(["it's $(touch ~/INJECTED) $HOME: #1"])
  input    = fileexists("input") ? file("input") : null
}
resource "terraform_data" "b" {
  for_each = toset(values(terraform_data.a)[*].id)
}
`

func pipelinePlan(dir string) *splitter.Plan {
	const first = `terraform_data.a["it's $(touch ~/INJECTED) $HOME: #1"]`
	return &splitter.Plan{
		FormatVersion: splitter.FormatVersion, Basis: splitter.FromPlan, Complete: true, Scope: splitter.Safe,
		Run: splitter.Run{Dir: dir, Engine: lab.Terraform, Workspace: "default", Backend: "http"},
		Stages: []splitter.Stage{
			{Targets: []string{first}, Changes: []splitter.Change{{Address: first, Action: splitter.Create}}},
			{Changes: []splitter.Change{{Address: "terraform_data.b[*]", Action: splitter.Create}}},
		},
	}
}

// gitlabProject is a repository whose jobs each get a checkout of their own.
type gitlabProject struct {
	*lab.Env
	t       *testing.T
	backend *lab.Backend
}

func newGitLabProject(t *testing.T) gitlabProject {
	t.Parallel()
	env := newEnv(t, lab.Versions{})
	return gitlabProject{Env: env, t: t, backend: env.StartBackend()}
}

func (p gitlabProject) write(name, content string) {
	p.t.Helper()
	labtest.Check(p.t, p.Write(name, content))
}

// expand replaces $BACKEND with the backend's address.
func (p gitlabProject) expand(text string) string {
	return strings.ReplaceAll(text, "$BACKEND/", p.backend.Address(""))
}

func (p gitlabProject) writeAll(files map[string]string) {
	p.t.Helper()
	for name, content := range files {
		p.write(name, p.expand(content))
	}
}

func (p gitlabProject) generate(plans ...*splitter.Plan) {
	p.t.Helper()
	var child bytes.Buffer
	labtest.Check(p.t, render.Write(&child, render.GitLab, render.Options{}, plans...))
	p.write("child.gitlab-ci.yml", child.String())
}

func (p gitlabProject) run(args ...string) lab.Result {
	p.t.Helper()
	labtest.Must(p.t, p.Env, "git", "init", "-q", "-b", "main")
	p.write(".gitignore", ".gitlab-ci-local/\n.terraform/\n")
	labtest.Must(p.t, p.Env, "git", "add", ".")
	labtest.Must(p.t, p.Env, "git", "-c", "user.name=lab", "-c", "user.email=lab@example.com", "commit", "-qm", "Test", "--allow-empty")
	return p.Run("gitlab-ci-local", append([]string{"--force-shell-executor", "--shell-isolation", "--no-artifacts-to-source", "--no-color"}, args...)...)
}

// parent runs examples/gitlab, which installs tfsplit from a release on loopback.
func (p gitlabProject) parent(args ...string) lab.Result {
	p.t.Helper()

	example, err := os.ReadFile(lab.Path("examples", "gitlab", ".gitlab-ci.yml"))
	labtest.Check(p.t, err)
	p.write(".gitlab-ci.yml", serveRelease(p.t, p.Env, "").fillIn(string(example)))

	return p.run(args...)
}

// child runs the child on its own, since a parent hides its failure.
func (p gitlabProject) child(args ...string) lab.Result {
	p.t.Helper()
	return p.run(append([]string{"--file", "child.gitlab-ci.yml"}, args...)...)
}

func (p gitlabProject) wantObjects(result lab.Result, name string, want int) {
	p.t.Helper()
	state, err := p.backend.State(name)
	labtest.Check(p.t, err)
	if len(state) != want || p.backend.Locked(name) {
		p.t.Fatalf("the state %s holds %v, want %d objects and no lock:\n%s", name, state.Addresses(), want, result)
	}
	if _, err := os.Stat(p.Getenv("HOME") + "/INJECTED"); err == nil {
		p.t.Error("a key ran as a command")
	}
}

func TestGitLabParentRunsTheChild(t *testing.T) {
	p := newGitLabProject(t)
	_, err := p.StartCluster()
	labtest.Check(t, err)
	labtest.Check(t, os.CopyFS(p.Dir+"/charts", os.DirFS(lab.Path("fixtures", "scenarios", "charts"))))
	labtest.Check(t, lab.CopyModule(p.Dir+"/infra", lab.Path("fixtures", "scenarios", "helm-crd"), lab.Versions{}))
	p.write("infra/backend.tf", p.backend.Block("main"))

	result := p.parent("--variable", "ROOT_MODULES=infra", "--manual", "infra:apply-1", "--manual", "infra:apply-2")
	labtest.Check(t, result.Err())
	p.Dir += "/infra"
	labtest.Check(t, p.Init())
	if err := p.Converged(); err != nil {
		t.Fatalf("%v\nafter:\n%s", err, result)
	}
}

func TestGitLabGatesAndMergeRequests(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	p.generate(pipelinePlan("."))

	result := p.child("--variable", "CI_MERGE_REQUEST_ID=7", "--manual", "apply-1")
	labtest.Check(t, result.Err())
	p.wantObjects(result, "main", 0)
	report, _ := p.Read(".gitlab-ci-local/artifacts/plan-1/.tfsplit/stage/report.json")
	if report != `{"create":1,"update":0,"delete":0}`+"\n" || strings.Contains(result.Output(), "plan-2") {
		t.Errorf("the report is %q after:\n%s", report, result)
	}
	if _, err := p.Read(".gitlab-ci-local/artifacts/plan-1/.tfsplit/stage/stage.tfplan"); err == nil {
		t.Error("a merge request keeps a plan that nothing will apply")
	}

	result = p.child("--manual", "apply-1")
	labtest.Check(t, result.Err())
	p.wantObjects(result, "main", 1)
}

func TestGitLabRunsIndependentChains(t *testing.T) {
	p := newGitLabProject(t)
	p.write("ci.yml", ".cloud:\n  before_script:\n    - export TF_HTTP_ADDRESS="+p.backend.Address("")+"$TFSPLIT_CHAIN\n    - cd /\n")
	var plans []*splitter.Plan
	for _, dir := range []string{"eu/app", "us app", "idle", "broken"} {
		plan := pipelinePlan(dir)
		plan.Run.Pipeline = splitter.Pipeline{AutoApprove: true, Include: []splitter.Include{{Local: "ci.yml"}}, Extends: []string{".cloud"}}
		plans = append(plans, plan)
		p.write(dir+"/main.tf", pipelineModule)
		p.write(dir+"/backend.tf", "terraform {\n  backend \"http\" {}\n}\n")
	}
	p.write("idle/main.tf", "")
	// With no changes there is nothing to approve, so this chain has no gate either.
	plans[2].Stages = []splitter.Stage{{}}
	plans[2].Run.Pipeline.AutoApprove = false
	p.write("broken/main.tf", `resource "terraform_data" "a" { typo = 1 }`)
	p.generate(plans...)

	result := p.child()
	p.wantObjects(result, "eu-app", 2)
	p.wantObjects(result, "us-app", 2)
	if result.Exit == 0 || strings.Count(result.Output(), "Stage 1 of 1 has nothing to do") != 2 || strings.Contains(result.Output(), "broken:apply-1") {
		t.Errorf("one chain must pass idly, and one stop at its plan:\n%s", result)
	}
}

func TestGitLabAppliesOnlyWhatWasReviewed(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	p.write("ci.yml", ".drift:\n  before_script:\n    - echo $TFSPLIT_STEP >input\n")
	plan := pipelinePlan(".")
	plan.Run.StaleTokens = true
	plan.Run.Pipeline = splitter.Pipeline{Include: []splitter.Include{{Local: "ci.yml"}}, Extends: []string{".drift"}}
	p.generate(plan)

	result := p.child("--manual", "apply-1")
	p.wantObjects(result, "main", 0)
	if result.Exit == 0 || !strings.Contains(result.Output(), "was not reviewed") {
		t.Errorf("a changed plan must be refused:\n%s", result)
	}

	// As the message says, the plan job runs again, now that nothing drifts.
	p.write("ci.yml", ".drift:\n  before_script:\n    - echo apply >input\n")
	p.wantObjects(p.child("--manual", "apply-1"), "main", 1)
}

func TestGitLabSkipsAPauseThatHasNoJob(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	plan := pipelinePlan(".")
	plan.Stages[0].Changes = nil
	plan.Run.Pipeline.AutoApprove = true
	plan.Steps = []splitter.Step{{
		Name: "registrar", Kind: splitter.StepPause, Text: "Call the registrar.", AfterStage: 1,
		After: []string{"terraform_data.a"}, Before: []string{"terraform_data.c"},
	}}
	p.generate(plan)
	allow := []string{"--variable", "TFSPLIT_ALLOW=unreviewed"}

	wantExit(t, p.child(allow...), 1, "run this again with its name in TFSPLIT_DONE")

	labtest.Check(t, p.Write("main.tf", pipelineModule+p.backend.Block("other")))
	p.wantObjects(p.child(append(allow, "--variable", "TFSPLIT_DONE=registrar")...), "other", 2)
}

func TestGitLabAppliesEnvironmentsInOrder(t *testing.T) {
	p := newGitLabProject(t)
	p.writeAll(map[string]string{
		"main.tf": `
terraform {
  backend "http" {}
}
data "external" "code" {
  program = ["sh", "-c", "touch code.zip && echo {}"]
}
resource "terraform_data" "function" {
  provisioner "local-exec" { command = "test -f code.zip" }
}`,
		".tfsplit.yaml": `
environments:
  test: {backend_config: ["address=$BACKEND/test"]}
  live: {backend_config: ["address=$BACKEND/live"], after: test}`,
	})
	labtest.Must(t, p.Env, "tfsplit", "check", "--environment", "live", "--environment", "test",
		"--auto-approve", "-o", "child.gitlab-ci.yml")

	// Each apply job also needs the archive, which only a plan writes.
	result := p.child()
	p.wantObjects(result, "test", 1)
	p.wantObjects(result, "live", 1)
	if output := result.Stdout; strings.Index(output, "live:plan-1") < strings.Index(output, "Apply complete") {
		t.Errorf("live did not wait for test:\n%s", result)
	}
}

// A runner may keep its directory, whose lock file then names a provider that an earlier stage has done with.
func TestGitLabPlansInADirectoryThatWasSetUpBefore(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	p.write("ci.yml", `.kept:
  before_script:
    - echo 'resource "local_file" "gone" {}' >gone.tf && terraform init -input=false && rm gone.tf
`)
	plan := pipelinePlan(".")
	plan.Run.Pipeline = splitter.Pipeline{Include: []splitter.Include{{Local: "ci.yml"}}, Extends: []string{".kept"}}
	p.generate(plan)

	result := p.child("--manual", "apply-1")
	labtest.Check(t, result.Err())
	p.wantObjects(result, "main", 1)
}
