//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/internal/lab"
	"tfsplit/internal/lab/labtest"
)

// needsNoInit has a provider, so once init has run, tfsplit goes straight to the plan.
const needsNoInit = `resource "random_pet" "app" {}`

func TestTooOldEngineLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	tooOld, err := lab.Versions{EngineVersion: lab.TooOld}.EnginePath()
	labtest.Check(t, err)
	env := newModule(t, lab.Versions{}, needsNoInit)
	for _, command := range [][]string{{"plan"}, {"plan", "--workspace", "new"}, {"apply", "--auto-approve"}} {
		refused := env.Run("tfsplit", append(command, "--terraform", tooOld)...)
		wantExit(t, refused, 1, "terraform "+lab.TooOld+" is too old")
		if strings.Contains(refused.Stderr, "Planning") {
			t.Errorf("%s", refused)
		}
		for _, name := range []string{".terraform.tfstate.lock.info", "terraform.tfstate.d"} {
			if _, err := os.Stat(filepath.Join(env.Dir, name)); err == nil {
				t.Errorf("%s left %s", command, name)
			}
		}
	}
}

func TestScriptTellsItsVersionBeforeItPlans(t *testing.T) {
	t.Parallel()
	env := newModule(t, lab.Versions{}, needsNoInit)
	labtest.Check(t, env.Script(env.Engine, `echo "$1" >>calls; `+env.EnginePath+` "$@"; status=$?; echo ended >>calls; exit $status`))
	labtest.Must(t, env, "tfsplit", "plan")
	calls, err := env.Read("calls")
	labtest.Check(t, err)
	if want := "version\nended\nplan\nended\nshow\nended\n"; calls != want {
		t.Errorf("got %q, want %q", calls, want)
	}
}
