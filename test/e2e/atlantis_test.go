//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"tfsplit/internal/shell"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// atlantis replays the calls of an Atlantis server for examples/atlantis. It follows RunStepRunner and escapeArgs in
// the source of Atlantis, as of commit 078d0a820.
type atlantis struct {
	*lab.Env
	t *testing.T
	// workflow holds the steps of each command.
	workflow map[string]struct{ Steps []struct{ Run string } }
}

func newAtlantis(t *testing.T, workspace string) atlantis {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.Link("tfsplit-atlantis", lab.Path("examples", "atlantis", "tfsplit-atlantis")))

	env.Setenv("WORKSPACE", workspace)
	env.Setenv("PLANFILE", filepath.Join(env.Dir, "my project-"+workspace+".tfplan"))
	env.Setenv("ATLANTIS_TERRAFORM_DISTRIBUTION", "terraform")
	env.Setenv("ATLANTIS_TERRAFORM_VERSION", "1.15.5")

	var config struct {
		Workflows map[string]map[string]struct{ Steps []struct{ Run string } }
	}
	text, err := os.ReadFile(lab.Path("examples", "atlantis", "repos.yaml"))
	labtest.Check(t, err)
	labtest.Check(t, yaml.Unmarshal(text, &config))

	return atlantis{Env: env, t: t, workflow: config.Workflows["tfsplit"]}
}

// comment runs the steps for the comment "atlantis COMMAND -- ARGS", and demands this exit code. It returns the text
// that Atlantis would reply with.
func (a atlantis) comment(wantExit int, command string, args ...string) string {
	a.t.Helper()

	var escaped []string
	for _, arg := range args {
		escaped = append(escaped, `\`+strings.Join(strings.Split(arg, ""), `\`))
	}
	a.Setenv("COMMENT_ARGS", strings.Join(escaped, ","))

	var reply string
	var exit int
	for _, step := range a.workflow[command].Steps {
		result := a.Run("sh", "-c", step.Run)
		reply += result.Output()
		exit = result.Exit
		if exit != 0 {
			break
		}
	}

	if exit != wantExit {
		a.t.Fatalf("atlantis %s %q: exit %d, want %d:\n%s", command, args, exit, wantExit, reply)
	}

	return reply
}

func (a atlantis) wantNoPlanFile() {
	a.t.Helper()

	if _, err := os.Stat(a.Getenv("PLANFILE")); err == nil {
		a.t.Fatal("Atlantis would find a plan to apply")
	}
}

func TestAtlantisAppliesTheStagesThatItCommented(t *testing.T) {
	a := newAtlantis(t, "staging")
	labtest.Check(t, a.Write("main.tf", unknownChain(2)+`
variable "size" {}
resource "terraform_data" "database" { input = var.size }
`))
	labtest.Check(t, a.Write("env/staging.tfvars", `size = "small"`))

	// The project's version is one that Atlantis has downloaded, and not the server's default.
	labtest.Check(t, a.Script("terraform1.15.5", "exec "+shell.Quote(a.EnginePath)+` "$@"`))
	labtest.Check(t, a.Script("terraform", "exit 9"))

	wantSaid(t, a.comment(0, "plan"), "2 stages", "terraform_data.database")
	wantSaid(t, a.comment(0, "apply"), "Applied in 2 stages")

	a.wantNoPlanFile()
	wantSaid(t, a.comment(1, "apply"), "there are no stages to apply")

	a.Setenv("TF_WORKSPACE", "staging")
	labtest.Check(t, a.Converged("-var-file=env/staging.tfvars"))
}

func TestAtlantisAppliesNothingElse(t *testing.T) {
	const module = `resource "terraform_data" "site" { for_each = toset(["a, b", "c"]) }` + "\n"

	a := newAtlantis(t, "default")
	labtest.Check(t, a.Write("main.tf", module))

	// A flag that is not passed on fails the plan, and withdraws the earlier one.
	a.comment(0, "plan")
	wantSaid(t, a.comment(1, "plan", "-destroy"), "and not -destroy")
	a.wantNoPlanFile()

	a.comment(0, "plan", `-target=terraform_data.site["a, b"]`)
	wantSaid(t, a.comment(1, "apply", "--allow=unreviewed"), "and not --allow")
	a.comment(0, "apply")

	state := labtest.Must(t, a.Env, "terraform", "state", "list").Stdout
	if state != `terraform_data.site["a, b"]`+"\n" {
		t.Fatalf("the state holds more or less than the target:\n%s", state)
	}

	// Someone removes an object from the state after the review.
	a.comment(0, "plan")
	labtest.Must(t, a.Env, "terraform", "state", "rm", `terraform_data.site["a, b"]`)
	wantSaid(t, a.comment(4, "apply"), "not reviewed", `create terraform_data.site["a, b"]`)
}
