//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// gitHubProject is a repository with examples/github as its .github, and a root module in infra.
type gitHubProject struct {
	*lab.Env
	t       *testing.T
	api     *gitHubAPI
	backend *lab.Backend
}

func newGitHubProject(t *testing.T) gitHubProject {
	t.Parallel()
	env := newEnv(t, lab.Versions{})
	p := gitHubProject{env, t, startGitHubAPI(t), env.StartBackend()}
	labtest.Check(t, os.CopyFS(filepath.Join(env.Dir, ".github"), os.DirFS(lab.Path("examples", "github"))))
	p.write("infra/backend.tf", p.backend.Block("site"))
	// act drops what it has not yet read of a step's output when the step fails.
	p.write("../linger.bash", `trap '[ $? = 0 ] || sleep 2' EXIT`)
	labtest.Must(t, env, "git", "init", "-q", "-b", "main")
	env.Setenv("ACT_DISABLE_VERSION_CHECK", "1")
	return p
}

func (p gitHubProject) write(name, content string) {
	p.t.Helper()
	labtest.Check(p.t, p.Write(name, content))
}

// act runs the workflows on this machine, each job in a copy of the repository of its own.
func (p gitHubProject) act(event string, args ...string) lab.Result {
	p.t.Helper()
	labtest.Must(p.t, p.Env, "git", "add", ".")
	labtest.Must(p.t, p.Env, "git", "-c", "user.name=lab", "-c", "user.email=lab@example.com", "commit", "-qm", "Test", "--allow-empty")
	return p.Run("act", append([]string{
		event, "--workflows", ".github/workflows/infrastructure.yml", "--platform", "ubuntu-latest=-self-hosted",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-", "--secret", "GITHUB_TOKEN=" + gitHubToken,
		"--env", "BASH_ENV=" + filepath.Join(p.Root, "linger.bash"),
		"--env", "GITHUB_API_URL=" + p.api.URL, "--env", "GITHUB_SERVER_URL=" + p.api.URL, "--env", "GITHUB_REPOSITORY=" + gitHubRepository,
	}, args...)...)
}

func (p gitHubProject) pullRequest(from string) lab.Result {
	p.t.Helper()
	p.write("../event.json", fmt.Sprintf(`{"pull_request": {"number": 7, "head": {"ref": "change", "repo": {"full_name": %q}}, "base": {"ref": "main"}}}`, from))
	return p.act("pull_request", "--eventpath", filepath.Join(p.Root, "event.json"))
}

func (p gitHubProject) wantObjects(result lab.Result, want int) {
	p.t.Helper()
	state, err := p.backend.State("site")
	labtest.Check(p.t, err)
	if len(state) != want || p.backend.Locked("site") {
		p.t.Fatalf("the state holds %v, want %d objects and no lock:\n%s", state.Addresses(), want, result)
	}
}

// unknownChain needs a stage for each of its blocks.
func unknownChain(blocks int) string {
	text := `resource "terraform_data" "n1" { for_each = toset(["it's $(touch ~/INJECTED), 100%: #1"]) }` + "\n"
	for n := 2; n <= blocks; n++ {
		text += fmt.Sprintf("resource \"terraform_data\" \"n%d\" { for_each = toset(values(terraform_data.n%d)[*].id) }\n", n, n-1)
	}
	return text
}

func TestGitHubWorkflowsAreSound(t *testing.T) {
	p := newGitHubProject(t)
	labtest.Must(t, p.Env, "actionlint")
	labtest.Must(t, p.Env, "shellcheck", ".github/tfsplit/stage.sh")

	type step struct{ Run, Uses string }
	files, err := filepath.Glob(filepath.Join(p.Dir, ".github", "workflows", "*.yml"))
	labtest.Check(t, err)
	for _, file := range append(files, filepath.Join(p.Dir, ".github", "actions", "tfsplit-setup", "action.yml")) {
		var workflow struct {
			Jobs map[string]struct{ Steps []step }
			Runs struct{ Steps []step }
		}
		text, err := os.ReadFile(file)
		labtest.Check(t, err)
		labtest.Check(t, yaml.Unmarshal(text, &workflow))
		steps := workflow.Runs.Steps
		for _, job := range workflow.Jobs {
			steps = append(steps, job.Steps...)
		}
		for _, s := range steps {
			if strings.Contains(s.Run, "${{") || strings.Contains(s.Uses, "artifact") {
				t.Errorf("%s pastes text into a shell, or keeps an artifact: %+v", file, s)
			}
		}
		if jobs := fmt.Sprintf("STAGE_JOBS: %d\n", len(workflow.Jobs)-1); strings.HasSuffix(file, "deploy.yml") && !strings.Contains(string(text), jobs) {
			t.Errorf("%s lacks %q", file, jobs)
		}
	}
}

// The scenario makes a cluster's kubeconfig known, installs an operator, and then makes its custom resources.
func TestGitHubDeploysThreeStages(t *testing.T) {
	p := newGitHubProject(t)
	_, err := p.StartCluster()
	labtest.Check(t, err)
	labtest.Check(t, os.CopyFS(p.Dir+"/charts", os.DirFS(lab.Path("fixtures", "scenarios", "charts"))))
	labtest.Check(t, lab.CopyModule(p.Dir+"/infra", lab.Path("fixtures", "scenarios", "cluster-then-crd"), lab.Versions{}))
	p.Unsetenv("TF_VAR_token")

	result := p.act("workflow_dispatch", "--secret", "TFSPLIT_VARIABLES=TF_VAR_token="+lab.Token+"\r\n")
	labtest.Check(t, result.Err())
	jobs := regexp.MustCompile(`(?m)^\[(?:.*/)?([^/\]]*?) *\] .*Job succeeded`).FindAllStringSubmatch(result.Output(), -1)
	var order []string
	for _, job := range jobs {
		order = append(order, job[1])
	}
	if got := strings.Join(order, ", "); got != "split, plan 1, apply 1, plan 2, apply 2, plan 3, apply 3" || strings.Contains(result.Output(), lab.Token) {
		t.Errorf("the jobs were %s, or the token shows:\n%s", got, result)
	}
	p.Dir += "/infra"
	p.Setenv("TF_VAR_token", lab.Token)
	labtest.Check(t, p.Init())
	if err := p.Converged(); err != nil {
		t.Fatalf("%v\nafter:\n%s", err, result)
	}
}

func TestGitHubRefusesMoreStagesThanJobs(t *testing.T) {
	p := newGitHubProject(t)
	p.write("infra/main.tf", unknownChain(6))
	result := p.act("workflow_dispatch")
	if result.Exit == 0 {
		t.Errorf("the run succeeded:\n%s", result)
	}
	wantSaid(t, result.Output(), "6 stages are needed, and tfsplit-deploy.yml has jobs for 5")
	p.wantObjects(result, 0)
}

// On the second day a step is due only because its "after" changes, which an earlier job saw.
// It then makes the last stage replace something that the review did not show.
func TestGitHubRunsStepsAndHoldsToTheReview(t *testing.T) {
	p := newGitHubProject(t)
	p.write("../secret", "1")
	p.Setenv("LAB", p.Root)
	module := func(image int) string {
		return fmt.Sprintf(`
resource "terraform_data" "registry" { input = %d }
resource "terraform_data" "service" { input = terraform_data.registry.output }
resource "terraform_data" "database" { triggers_replace = file("%s/secret") }
`, image, p.Root)
	}
	p.write("infra/main.tf", module(1))
	labtest.Must(t, p.Env, "sh", "-ec", "cp -r infra ../first; cd ../first; terraform init; terraform apply -auto-approve")
	p.write("infra/main.tf", module(2))
	p.write("infra/.tfsplit.yaml", `version: 1
steps:
  - name: it's $(touch ~/INJECTED)
    after: terraform_data.registry
    before: terraform_data.service
    pause: Delegate the zone.
  - name: push
    after: terraform_data.registry
    before: terraform_data.service
    run: echo 2 >"$LAB/secret"
`)
	result := p.act("workflow_dispatch")
	if result.Exit == 0 {
		t.Errorf("the run succeeded:\n%s", result)
	}
	wantSaid(t, result.Output(), "Approve stage 2 only once this is done", "Delegate the zone.", "terraform_data.database", "--allow unreviewed")
	if _, err := os.Stat(p.Getenv("HOME") + "/INJECTED"); err == nil || strings.Contains(result.Output(), "database: Destroying") {
		t.Errorf("a name ran as a command, or the database was replaced:\n%s", result)
	}
}

func TestGitHubReviewsAPullRequest(t *testing.T) {
	p := newGitHubProject(t)
	p.write("infra/main.tf", `module "chain" { source = "../modules/chain" }`)
	p.write("modules/chain/main.tf", unknownChain(2))
	wantComment := func(result lab.Result, count int, words ...string) (body string) {
		t.Helper()
		p.api.edit(func() {
			if len(p.api.comments) != count {
				t.Fatalf("%d comments, want %d:\n%s", len(p.api.comments), count, result)
			}
			body = p.api.comments[count-1].Body
		})
		wantSaid(t, body, words...)
		return body
	}
	p.api.edit(func() {
		for range 120 {
			p.api.add("someone", "Looks good.")
		}
	})

	result := p.pullRequest(gitHubRepository)
	labtest.Check(t, result.Err())
	wantSaid(t, result.Output(), "::warning title=Not before stage 2,file=modules/chain/main.tf,line=2::module.chain.terraform_data.n2 has a for_each", "Summary")
	first := wantComment(result, 121, "2 stages")

	// A copy of the comment by someone else is not the one to update.
	p.api.edit(func() { p.api.comments[0].Body = first })
	p.write("modules/chain/main.tf", unknownChain(2)+`resource "terraform_data" "broken" { input = var.absent }`)
	if result = p.pullRequest(gitHubRepository); result.Exit == 0 {
		t.Errorf("a broken configuration passed:\n%s", result)
	}
	wantComment(result, 121, "tfsplit check failed", "var.absent is not declared")

	p.write("modules/chain/main.tf", unknownChain(3))
	result = p.pullRequest("someone/fork")
	labtest.Check(t, result.Err())
	wantComment(result, 121, "tfsplit check failed")
	p.wantObjects(result, 0)
}
