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
	wantExit(t, env.Run("tfsplit", "plan", "--all"), 0, "on mock outputs of ../network", "live/dns cannot be planned yet")

	const awkward = "it's \"$HOME\" é"
	wantExit(t, env.Run("tfsplit", "apply", "--all", "--auto-approve", "--var", "note="+awkward), 0, "HOOK RAN")
	output := labtest.Must(t, env, "terragrunt", "run", "--working-dir", "live/app", "--", "output", "-raw", "used")
	wantSaid(t, output.Stdout, "generated real prod "+awkward)

	down := env.Run("tfsplit", "destroy", "--all", "--auto-approve")
	wantExit(t, down, 0, "will not run: farewell")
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
	labtest.Check(t, env.Write("live/network/broken.tf", `resource "terraform_data" "broken" { input = local.nothing }`))
	wantExit(t, env.Run("tfsplit", "apply", "--all", "--auto-approve"), 3, "live/network: ", "broken.tf", "not started: live/app, live/dns")
}

func TestTerragruntCheckNamesTheSourceAndRunsNoHook(t *testing.T) {
	t.Parallel()
	env := newUnits(t, lab.Versions{})
	result := env.Run("tfsplit", "check", "live/app", "--format", "json")
	wantExit(t, result, 0, `"file": "../../modules/app/main.tf"`, `"terragrunt": true`, `terraform_data.sized[\"prod\"]`)
	if _, err := os.Stat(filepath.Join(env.Dir, "hooked")); err == nil || strings.Contains(result.Stdout, ".terragrunt-cache") {
		t.Errorf("a hook ran, or the cache is named\n%s", result)
	}
	wantExit(t, env.Run("tfsplit", "check", "live/dns"), 0, "no outputs yet of ../network")
}

func TestTerragruntRefusals(t *testing.T) {
	t.Parallel()
	env := newUnits(t, lab.Versions{})
	wantExit(t, env.Run("terragrunt", "exec", "--working-dir", "live/network", "--", "tfsplit", "apply", "--auto-approve"), 1,
		"under `terragrunt exec`", "Run tfsplit itself in the unit")
	labtest.Check(t, env.Write("live/network/terragrunt.hcl", `
terraform {
  extra_arguments "late" {
    commands  = ["apply"]
    arguments = ["-var=name=other"]
  }
}`))
	wantExit(t, env.Run("tfsplit", "apply", "live/network", "--auto-approve"), 1, "give variables to apply, and not to plan")
	labtest.Check(t, env.Write("live/network/terragrunt.hcl", `
terraform {
  extra_arguments "parted" {
    commands  = ["plan", "apply"]
    arguments = ["-var", "note=other"]
  }
}`))
	wantExit(t, env.Run("tfsplit", "apply", "live/network", "--auto-approve"), 1, "give a variable as two words")
}
