//go:build e2e && unix

package e2e

// The tests in this file show that a GitLab pipeline neither loses nor leaks anything.

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

// fileBetweenStages needs two stages, because the second reads a file that the first writes.
const fileBetweenStages = `
resource "local_file" "names" {
  filename = "${path.module}/names"
  content  = "a"
}
resource "terraform_data" "each" { for_each = toset([file(local_file.names.filename)]) }
`

func TestGitLabParentRefuses(t *testing.T) {
	tests := map[string]struct {
		module     string
		localState bool
		args       []string
		want       string
	}{
		"a local state": {module: pipelineModule, localState: true, want: "is local, so each job starts without it"},
		"a file that passes between jobs": {
			module: fileBetweenStages,
			want:   "reads a file that local_file.names writes",
		},
		"a pipeline past the size limit": {
			module: `resource "terraform_data" "a" { for_each = toset(formatlist("%070000d", range(30))) }`,
			want:   "GitLab accepts 2000000",
		},
		"another archive": {
			module: pipelineModule,
			args:   []string{"--variable", "TFSPLIT_ARCHIVE_SHA256=" + strings.Repeat("a", 64)},
			want:   "The archive of tfsplit does not have the checksum",
		},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := newGitLabProject(t)
			p.write("main.tf", test.module)
			if !test.localState {
				p.write("backend.tf", p.backend.Block("main"))
			}

			result := p.parent(test.args...)

			wantExit(t, result, 1, test.want)
			if strings.Contains(result.Output(), "plan-1") {
				t.Errorf("the child was started:\n%s", result)
			}
		})
	}
}

func TestGitLabDoesNotApplyAnOlderCommit(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	p.write("ci.yml", `.merged-meanwhile:
  before_script:
    - git init -q -b main ~/origin && git remote add origin "${ORIGIN:-$HOME/origin}" || true
    - git -C ~/origin -c user.name=lab -c user.email=lab@example.com commit -qm Newer --allow-empty
`)
	plan := pipelinePlan(".")
	plan.Run.Pipeline.Include = []splitter.Include{{Local: "ci.yml"}}
	plan.Run.Pipeline.Extends = []string{".merged-meanwhile"}
	p.generate(plan)

	result := p.child("--manual", "apply-1")
	wantExit(t, result, 1, "the branch has a newer commit")
	p.wantObjects(result, "main", 0)

	result = p.child("--manual", "apply-1", "--variable", "GITLAB_CI=true", "--variable", "ORIGIN="+p.Root+"/absent")
	wantExit(t, result, 1, "cannot ask origin whether the branch has a newer commit")
	p.wantObjects(result, "main", 0)

	result = p.child("--manual", "apply-1", "--variable", "TFSPLIT_ALLOW_OLD_COMMIT=1")
	p.wantObjects(result, "main", 1)
}

func TestGitLabAppliesAnUnreviewedChangeOnlyIfAllowed(t *testing.T) {
	p := newGitLabProject(t)
	p.write("main.tf", pipelineModule+p.backend.Block("main"))
	plan := pipelinePlan(".")
	plan.Stages[0].Changes = nil
	plan.Run.Pipeline.AutoApprove = true
	p.generate(plan)

	result := p.child()
	wantExit(t, result, 1, "TFSPLIT_ALLOW=unreviewed")
	p.wantObjects(result, "main", 0)

	p.wantObjects(p.child("--variable", "TFSPLIT_ALLOW=unreviewed"), "main", 2)
}

// startExpiringBackend returns the address of a state whose only valid password is that in the file ~/token.
func (p gitlabProject) startExpiringBackend(name string) string {
	p.t.Helper()

	target, err := url.Parse(p.backend.Address(""))
	labtest.Check(p.t, err)
	backend := httputil.NewSingleHostReverseProxy(target)

	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		token, err := p.Read("../home/token")
		_, password, _ := r.BasicAuth()
		if err != nil || password != token {
			w.WriteHeader(http.StatusUnauthorized)
			return
		}

		backend.ServeHTTP(w, r)
	}))
	p.t.Cleanup(server.Close)

	return server.URL + "/" + name
}

func TestGitLabUsesEachJobsOwnToken(t *testing.T) {
	tests := map[string]struct {
		flags []string
		// command is completed by the token.
		command string
	}{
		"from a flag":           {[]string{"--backend-config", "password=x"}, "export TFSPLIT_BACKEND_password="},
		"from TF_CLI_ARGS_init": {nil, "export TF_CLI_ARGS_init=-backend-config=password="},
		"from an earlier init":  {nil, "terraform init -backend-config=password="},
	}

	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			p := newGitLabProject(t)
			p.write("main.tf", pipelineModule+fmt.Sprintf(`
terraform {
  backend "http" {
    address  = %q
    username = "gitlab-ci-token"
  }
}`, p.startExpiringBackend("main")))
			p.write("ci.yml", fmt.Sprintf(`.token:
  before_script:
    - printf job-token-$TFSPLIT_STEP >~/token
    - export CI_JOB_TOKEN=$(cat ~/token)
    - %s$CI_JOB_TOKEN
`, test.command))
			labtest.Must(t, p.Env, "tfsplit", append([]string{
				"check", "--include", "ci.yml", "--extends", ".token", "-o", "child.gitlab-ci.yml",
			}, test.flags...)...)

			result := p.child("--manual", "apply-1")

			labtest.Check(t, result.Err())
			p.wantObjects(result, "main", 1)

			// A saved plan is a zip archive, in which grep would not find the token.
			kept := p.Run("grep", "-rlE", "job-token-|tfplan", ".gitlab-ci-local/artifacts/plan-1/.tfsplit")
			if kept.Exit != 1 {
				t.Errorf("an artifact holds the token, or a saved plan:\n%s", kept)
			}
		})
	}
}

func TestGitLabStopsAtAPolicy(t *testing.T) {
	p := newGitLabProject(t)
	p.writeAll(map[string]string{
		"main.tf":          publicBucket + p.backend.Block("main"),
		"policy/main.rego": keptAndPrivate,
		".tfsplit.yaml":    "policy: [conftest test --parser json --policy policy -]",
	})
	labtest.Must(t, p.Env, "tfsplit", "check", "--auto-approve", "-o", "child.gitlab-ci.yml")

	result := p.child()

	wantExit(t, result, 1, "terraform_data.bucket[0] is public")
	p.wantObjects(result, "main", 1)

	kept := p.Run("grep", "-rl", "resource_changes", ".gitlab-ci-local/artifacts", p.Getenv("TMPDIR"))
	if kept.Exit != 1 {
		t.Errorf("the JSON of a plan was kept:\n%s", kept)
	}
}
