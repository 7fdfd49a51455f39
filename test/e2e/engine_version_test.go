//go:build e2e && unix

package e2e

import (
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// needsNoInit has a provider, so once init has run, tfsplit goes straight to the plan.
const needsNoInit = `resource "random_pet" "app" {}`

func TestTooOldEngineLeavesNothingBehind(t *testing.T) {
	t.Parallel()

	tooOld, err := lab.Versions{EngineVersion: lab.TooOld}.EnginePath()
	labtest.Check(t, err)
	env := newEnv(t, lab.Versions{})
	backend := env.StartBackend()
	labtest.Check(t, env.Write("main.tf", needsNoInit+"\n"+backend.Block("state")))
	labtest.Must(t, env, tooOld, "init")
	refused := func(command ...string) {
		t.Helper()

		result := env.Run("tfsplit", append(command, "--terraform", tooOld)...)
		wantExit(t, result, 1, "terraform "+lab.TooOld+" is too old")
		if strings.Contains(result.Stderr, "Planning") {
			t.Errorf("a plan was started\n%s", result)
		}
		if state, err := backend.State("state"); err != nil || len(state) > 0 {
			t.Errorf("%s saved a state: %v, %v", command, state, err)
		}
	}

	refused("plan")
	refused("plan", "--workspace", "new")
	refused("apply", "--auto-approve")

	// This fails on a lock that was left.
	labtest.Must(t, env, tooOld, "plan")
}

func TestScriptTellsItsVersionBeforeItPlans(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, needsNoInit)
	labtest.Check(t,
		env.Script(env.Engine,
			`echo "$1" >>calls; `+env.EnginePath+` "$@"; status=$?; echo ended >>calls; exit $status`))
	labtest.Must(t, env, "tfsplit", "plan")
	calls, err := env.Read("calls")
	labtest.Check(t, err)
	if want := "version\nended\nplan\nended\nshow\nended\n"; calls != want {
		t.Errorf("got %q, want %q", calls, want)
	}
}
