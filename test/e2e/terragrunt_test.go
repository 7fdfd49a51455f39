//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// newUnits returns an environment with the units of testdata/terragrunt.txtar.
func newUnits(t *testing.T, versions lab.Versions) *lab.Env {
	t.Helper()

	env := newEnv(t, versions)
	archive, err := txtar.ParseFile("testdata/terragrunt.txtar")
	labtest.Check(t, err)
	labtest.Check(t, txtar.Write(archive, env.Dir))

	return env
}

func wantExit(t *testing.T, result lab.Result, exit int, words ...string) {
	t.Helper()
	if result.Exit != exit {
		t.Fatalf("want exit %d\n%s", exit, result)
	}

	wantSaid(t, result.Stdout+result.Stderr, words...)
}

func TestTerragruntUnitsGoUpAndDown(t *testing.T) {
	t.Parallel()

	env := newUnits(t, lab.Versions{Engine: lab.Tofu})
	wantExit(t, env.Run("tfsplit", "plan", "--all"), 0,
		"with the mock outputs of ../network", "live/dns cannot be planned yet")

	// The flag wins over extra_arguments, and its value is on no command line.
	labtest.Check(t, env.Script(env.Engine, `echo "$*" >>`+env.Dir+`/seen; exec `+env.EnginePath+` "$@"`))
	wantExit(t, env.Run("tfsplit", "plan", "live/app", "--var", "size=xxl", "--verbose"), 0,
		`terraform_data.sized["xxl"]`)
	wantInFile(t, env, "seen", "-detailed-exitcode", true)
	wantInFile(t, env, "seen", "xxl", false)

	const awkward = "it's \"$HOME\" é"
	wantExit(t, env.Run("tfsplit", "apply", "--all", "--auto-approve", "--var", "note="+awkward), 0, "HOOK RAN")
	output := labtest.Must(t, env, "terragrunt", "run", "--working-dir", "live/app", "--", "output", "-raw", "used")
	wantSaid(t, output.Stdout, "generated real prod "+awkward)

	down := env.Run("tfsplit", "destroy", "--all", "--auto-approve")
	wantExit(t, down, 0, "Executing hook: farewell")
	if strings.Index(down.Stderr, "==> live/app") > strings.Index(down.Stderr, "==> live/network") {
		t.Errorf("a dependency went down first\n%s", down)
	}
	if state, err := env.Read("live/app/unit.tfstate"); err != nil || strings.Contains(state, "terraform_data") {
		t.Errorf("the state is not empty: %v\n%s", err, state)
	}
}

func TestTerragruntStopsAtTheFirstUnitThatFails(t *testing.T) {
	t.Parallel()

	env := newUnits(t, lab.Versions{})
	labtest.Check(t,
		env.Write("live/network/broken.tf", `resource "terraform_data" "broken" { input = local.nothing }`))
	wantExit(t, env.Run("tfsplit", "apply", "--all", "--auto-approve"), 3,
		"==> live/network", "broken.tf", "live/app' did not run")
}

func TestTerragruntCheckNamesTheSourceAndRunsNoHook(t *testing.T) {
	t.Parallel()

	env := newUnits(t, lab.Versions{})
	result := env.Run("tfsplit", "check", "live/app", "--format", "json")
	wantExit(t, result, 0, `"file": "../../modules/app/main.tf"`, `"terragrunt": true`,
		`terraform_data.sized[\"prod\"]`)
	_, err := os.Stat(filepath.Join(env.Dir, "hooked"))
	if err == nil || strings.Contains(result.Stdout, ".terragrunt-cache") {
		t.Errorf("a hook ran, or the cache is named\n%s", result)
	}

	wantExit(t, env.Run("tfsplit", "check", "live/dns"), 0, "no outputs yet: ../network")
}

func TestTerragruntRefusals(t *testing.T) {
	t.Parallel()
	env := newUnits(t, lab.Versions{})
	wantExit(t,
		env.Run("terragrunt", "exec", "--working-dir", "live/network", "--", "tfsplit", "apply", "--auto-approve"), 1,
		"under `terragrunt exec`", "Run tfsplit itself in the unit")
}

func TestTerragruntRunsSavedStagesThatNoFileCould(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t,
		env.Write("main.tf", chained+`variable "v" { default = "plain" }`+"\n"+`output "it" { value = var.v }`))
	labtest.Check(t, env.Write("terragrunt.hcl", `
terraform {
  extra_arguments "late" {
    commands  = ["apply"]
    arguments = ["-var=v=real"]
  }
}`))

	wantExit(t, env.Run("tfsplit", "check", "-o", "apply.sh"), 4, "extra_arguments", "--allow terragrunt")
	labtest.Must(t, env, "tfsplit", "check", "-o", "stages.json")
	wantExit(t, env.Run("tfsplit", "render", "stages.json", "-o", "apply.sh"), 4, "extra_arguments")
	wantInFile(t, env, "apply.sh", "#!", false)
	wantExit(t, env.Run("tfsplit", "check", "-o", "apply.sh", "--allow", "terragrunt"), 0,
		"Allowed by --allow terragrunt")

	wantExit(t, env.Run("sh", "-c", "cat stages.json | tfsplit apply --stages /dev/stdin --auto-approve"), 0,
		`it = "real"`)
}
