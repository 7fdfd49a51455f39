//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

const gitHubSetupAction = ".github/actions/tfsplit-setup/action.yml"

// gitHubProject is a repository with examples/github as its .github, and a root module in infra. Its jobs install
// tfsplit from a release on loopback.
type gitHubProject struct {
	*lab.Env
	t       *testing.T
	api     *gitHubAPI
	backend *lab.Backend
	release release
}

func newGitHubProject(t *testing.T) gitHubProject {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	env.Setenv("ACT_DISABLE_VERSION_CHECK", "1")
	env.Setenv("LAB", env.Root)

	p := gitHubProject{Env: env, t: t, api: startGitHubAPI(t), backend: env.StartBackend()}
	labtest.Check(t, os.CopyFS(filepath.Join(env.Dir, ".github"), os.DirFS(lab.Path("examples", "github"))))
	p.write("infra/backend.tf", p.backend.Block("site"))
	labtest.Must(t, env, "git", "init", "-q", "-b", "main")

	// act drops what it has not yet read of a step's output when the step fails, so a failing step lingers.
	// The script before-approval runs between a plan job and its apply job.
	p.write("../linger.bash", `trap '[ $? = 0 ] || sleep 2' EXIT`)
	p.write("../before-approval", "")
	p.release = serveRelease(t, env, `
[ $status = 0 ] || sleep 2
case "$*" in *--dry-run*) sh "$LAB/before-approval" ;; esac`)

	action, err := p.Read(gitHubSetupAction)
	labtest.Check(t, err)
	p.write(gitHubSetupAction, p.release.fillIn(action))

	return p
}

func (p gitHubProject) write(name, content string) {
	p.t.Helper()
	labtest.Check(p.t, p.Write(name, content))
}

func (p gitHubProject) replace(name, old, replacement string) {
	p.t.Helper()

	content, err := p.Read(name)
	labtest.Check(p.t, err)
	if !strings.Contains(content, old) {
		p.t.Fatalf("%s lacks %q", name, old)
	}

	p.write(name, strings.Replace(content, old, replacement, 1))
}

// applyByHand applies the root module from a copy, so that the repository stays as a fresh checkout is.
func (p gitHubProject) applyByHand() {
	p.t.Helper()
	labtest.Must(p.t, p.Env, "sh", "-ec",
		"cp -r infra ../copy; cd ../copy; terraform init; terraform apply -auto-approve")
}

// act runs the workflows on this machine, each job in a copy of the repository of its own.
func (p gitHubProject) act(event string, args ...string) lab.Result {
	p.t.Helper()

	labtest.Must(p.t, p.Env, "git", "add", ".")
	labtest.Must(p.t, p.Env, "git", "-c", "user.name=lab", "-c", "user.email=lab@example.com",
		"commit", "-qm", "Test", "--allow-empty")

	return p.Run("act", append([]string{
		event, "--workflows", ".github/workflows/infrastructure.yml", "--platform", "ubuntu-latest=-self-hosted",
		"--action-offline-mode", "--no-cache-server", "--container-daemon-socket", "-",
		"--secret", "GITHUB_TOKEN=" + gitHubToken,
		"--env", "BASH_ENV=" + filepath.Join(p.Root, "linger.bash"),
		"--env", "GITHUB_API_URL=" + p.api.URL,
		"--env", "GITHUB_SERVER_URL=" + p.api.URL,
		"--env", "GITHUB_REPOSITORY=" + gitHubRepository,
	}, args...)...)
}

func (p gitHubProject) pullRequest(from string, args ...string) lab.Result {
	p.t.Helper()

	p.write("../event.json", fmt.Sprintf(
		`{"pull_request": {"number": 7, "head": {"ref": "change", "repo": {"full_name": %q}}, "base": {"ref": "main"}}}`,
		from))

	return p.act("pull_request", append([]string{"--eventpath", filepath.Join(p.Root, "event.json")}, args...)...)
}

func (p gitHubProject) wantObjects(result lab.Result, want int) {
	p.t.Helper()

	state, err := p.backend.State("site")
	labtest.Check(p.t, err)
	if len(state) != want || p.backend.Locked("site") {
		p.t.Fatalf("the state holds %v, want %d objects and no lock:\n%s", state.Addresses(), want, result)
	}
}

var endedJob = regexp.MustCompile(`(?m)^\[(?:.*/)?([^/\]]*?) *\] .*Job (succeeded|failed)`)

// wantJobs demands that exactly these jobs ran, in this order, as in "split, plan 1, apply 1 failed".
func (p gitHubProject) wantJobs(result lab.Result, want string) {
	p.t.Helper()

	var jobs []string
	for _, match := range endedJob.FindAllStringSubmatch(result.Output(), -1) {
		jobs = append(jobs, strings.TrimSuffix(match[1]+" "+match[2], " succeeded"))
	}

	got := strings.Join(jobs, ", ")
	if got != want || (result.Exit != 0) != strings.HasSuffix(want, "failed") {
		p.t.Fatalf("the jobs were %q, want %q:\n%s", got, want, result)
	}
}

// wantNoOutputMasked demands that GitHub would keep every output. It drops one that holds a masked text, whereas act
// keeps it, and only masks it in the log.
func (p gitHubProject) wantNoOutputMasked(result lab.Result) {
	p.t.Helper()

	outputs := regexp.MustCompile(`::set-output:: .*`).FindAllString(result.Output(), -1)
	if len(outputs) == 0 || strings.Contains(strings.Join(outputs, "\n"), "***") {
		p.t.Errorf("the log shows no output, or one with a masked text:\n%s", result)
	}
}

// shortSecrets has values of which some are in any number, and in any text that is encoded as hex or base64.
const shortSecrets = "TF_VAR_replicas=3\nTF_VAR_grade=H\nTF_VAR_code=4s\n"

// unknownChain needs a stage for each of its blocks.
func unknownChain(blocks int) string {
	text := `resource "terraform_data" "n1" { for_each = toset(["it's $(touch ~/INJECTED), 100%: #1"]) }` + "\n"
	for n := 2; n <= blocks; n++ {
		text += fmt.Sprintf(
			`resource "terraform_data" "n%d" { for_each = toset(values(terraform_data.n%d)[*].id) }`+"\n", n, n-1)
	}

	return text
}

// The scenario makes a cluster's kubeconfig known, installs an operator, and then makes its custom resources.
func TestGitHubDeploysThreeStages(t *testing.T) {
	p := newGitHubProject(t)
	_, err := p.StartCluster()
	labtest.Check(t, err)
	labtest.Check(t, os.CopyFS(p.Dir+"/charts", os.DirFS(lab.Path("fixtures", "scenarios", "charts"))))
	labtest.Check(t, lab.CopyModule(p.Dir+"/infra", lab.Path("fixtures", "scenarios", "cluster-then-crd"), lab.Versions{}))
	p.Unsetenv("TF_VAR_token")

	result := p.act("workflow_dispatch", "--secret", "TFSPLIT_VARIABLES="+shortSecrets+"TF_VAR_token="+lab.Token+"\r\n")

	p.wantJobs(result, "split, plan 1, apply 1, plan 2, apply 2, plan 3, apply 3")
	p.wantNoOutputMasked(result)
	labtest.WantNoSecret(t, "the log", result.Output(), nil)

	p.Dir += "/infra"
	p.Setenv("TF_VAR_token", lab.Token)
	labtest.Check(t, p.Init())
	if err := p.Converged(); err != nil {
		t.Fatalf("%v\nafter:\n%s", err, result)
	}
}

func TestGitHubRefusesBeforeTheFirstStage(t *testing.T) {
	tests := map[string]struct {
		prepare func(gitHubProject)
		want    string
	}{
		"more stages than jobs": {
			prepare: func(p gitHubProject) { p.write("infra/main.tf", unknownChain(6)) },
			want:    "6 stages are needed, and tfsplit-deploy.yml has jobs for 5",
		},
		"local state": {
			prepare: func(p gitHubProject) { p.write("infra/backend.tf", "") },
			want:    "The state is local",
		},
		"file that passes between jobs": {
			prepare: func(p gitHubProject) { p.write("infra/main.tf", fileBetweenStages) },
			want:    "reads a file that local_file.names writes",
		},
		"other branch": {
			prepare: func(p gitHubProject) { labtest.Must(p.t, p.Env, "git", "checkout", "-qb", "experiment") },
			want:    "Only the branch main is deployed, and this run is for refs/heads/experiment",
		},
		"other archive": {
			prepare: func(p gitHubProject) { p.replace(gitHubSetupAction, p.release.checksum, strings.Repeat("a", 64)) },
			want:    "The archive of tfsplit does not have the checksum",
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := newGitHubProject(t)
			p.write("infra/main.tf", unknownChain(1))
			test.prepare(p)

			result := p.act("workflow_dispatch")

			p.wantJobs(result, "split failed")
			wantSaid(t, result.Output(), test.want)
			p.wantObjects(result, 0)
		})
	}
}

// The value changes after the plan job has shown it. The stage plan lists the same attribute either way.
func TestGitHubAppliesOnlyThePlanThatItShowed(t *testing.T) {
	p := newGitHubProject(t)
	p.write("../image", "running")
	p.write("infra/main.tf", fmt.Sprintf(`resource "terraform_data" "service" { input = file("%s/image") }`, p.Root))
	p.applyByHand()

	// With no changes, no job waits for approval.
	p.wantJobs(p.act("push"), "split, plan 1")

	p.write("../image", "approved")
	p.write("../before-approval", `printf unseen >"$LAB/image"`)
	result := p.act("push")

	p.wantJobs(result, "split, plan 1, apply 1 failed")
	wantSaid(t, result.Output(), `"running" -> "approved"`, `"running" -> "unseen"`, "not the one that was approved")

	p.write("../image", "running")
	p.Dir = filepath.Join(p.Root, "copy")
	labtest.Check(t, p.Converged())
}

// On the second day a step is due only because its "after" changes, which an earlier job saw.
// It then makes the last stage replace something that the review did not show.
func TestGitHubRunsStepsAndHoldsToTheReview(t *testing.T) {
	p := newGitHubProject(t)
	p.write("../secret", "1")
	module := func(image int) string {
		return fmt.Sprintf(`
resource "terraform_data" "registry" { input = %d }
resource "terraform_data" "service" { input = terraform_data.registry.output }
resource "terraform_data" "database" { triggers_replace = file("%s/secret") }
`, image, p.Root)
	}
	p.write("infra/main.tf", module(1))
	p.applyByHand()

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

	p.wantJobs(result, "split, plan 1, apply 1, plan 2, apply 2 failed")
	wantSaid(t, result.Output(), "Approve stage 2 only once this is done", "Delegate the zone.",
		"replace terraform_data.database", "--allow unreviewed")

	_, err := os.Stat(p.Getenv("HOME") + "/INJECTED")
	if err == nil || strings.Contains(result.Output(), "database: Destroying") {
		t.Errorf("a name ran as a command, or the database was replaced:\n%s", result)
	}
}

// The pull request deletes a database from the code, and adds a module that needs two stages.
func TestGitHubReviewsAPullRequest(t *testing.T) {
	const otherComments = 120

	p := newGitHubProject(t)
	p.write("infra/main.tf", `resource "terraform_data" "database" {}`)
	p.applyByHand()
	p.write("infra/main.tf", `module "chain" { source = "../modules/chain" }`)
	p.write("modules/chain/main.tf", unknownChain(2))

	p.api.edit(func() {
		for range otherComments {
			p.api.add("someone", "Looks good.")
		}
	})

	// comment returns the one of the workflow's two comments that has this heading.
	comment := func(result lab.Result, heading string) (body string) {
		t.Helper()

		p.api.edit(func() {
			own := p.api.comments[otherComments:]
			for _, comment := range own {
				if strings.Contains(comment.Body, "\n## "+heading) {
					body = comment.Body
				}
			}

			if len(own) != 2 || body == "" {
				t.Fatalf("want two comments, one headed %q, and got %v:\n%s", heading, own, result)
			}
		})

		return body
	}

	// A review neither needs the lock, nor holds it.
	unlock := p.backend.Lock("site")
	result := p.pullRequest(gitHubRepository, "--secret", "TFSPLIT_PLAN_VARIABLES="+shortSecrets)
	unlock()

	labtest.Check(t, result.Err())
	p.wantNoOutputMasked(result)
	wantSaid(t, result.Output(),
		"::warning title=Not before stage 2,file=modules/chain/main.tf,line=2::"+
			"module.chain.terraform_data.n2 has a for_each")
	wantSaid(t, comment(result, "Stage plan"), "2 stages", "Destroys or replaces 1 object", "terraform_data.database")

	forecast := comment(result, "Forecast for a new, empty environment")
	wantSaid(t, forecast, "2 stages")

	// A copy of the comment by someone else is not the one to update.
	p.api.edit(func() { p.api.comments[0].Body = forecast })
	p.write("modules/chain/main.tf", unknownChain(2)+`resource "terraform_data" "broken" { input = var.absent }`)

	result = p.pullRequest(gitHubRepository)
	if result.Exit == 0 {
		t.Errorf("a broken configuration passed:\n%s", result)
	}
	wantSaid(t, comment(result, "tfsplit check failed"), "var.absent")
	wantSaid(t, comment(result, "tfsplit plan failed"), "The log of the job says why")

	p.write("modules/chain/main.tf", unknownChain(3))
	result = p.pullRequest("someone/fork")

	p.wantJobs(result, "check")
	comment(result, "tfsplit check failed")
	p.wantObjects(result, 1)
}
