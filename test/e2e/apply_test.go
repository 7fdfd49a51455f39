//go:build e2e && unix

package e2e

import (
	"fmt"
	"slices"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// chained is three stages: each count waits for the id of the resource before it.
const chained = `
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  count = terraform_data.a.id == "x" ? 0 : 1
}
resource "terraform_data" "c" {
  count = terraform_data.b[0].id == "x" ? 0 : 1
}
`

// wantCalls runs tfsplit, and demands an exit code and so many plans and applies.
func wantCalls(t *testing.T, env *lab.Env, exit, plans, applies int, args ...string) lab.Result {
	t.Helper()

	calls, err := env.Watch()
	labtest.Check(t, err)
	result := env.Run("tfsplit", args...)
	if result.Exit != exit || calls.Count("plan") != plans || calls.Count("apply") != applies ||
		calls.Count("version") > plans {
		t.Fatalf("%d plans, %d applies and %d version calls, want exit %d after %d plans and %d applies\n%s",
			calls.Count("plan"), calls.Count("apply"), calls.Count("version"), exit, plans, applies, result)
	}

	return result
}

func wantInState(t *testing.T, env *lab.Env, want ...string) {
	t.Helper()

	state, err := env.State()
	labtest.Check(t, err)
	if got := state.Addresses(); !slices.Equal(got, want) {
		t.Errorf("the state holds %v, want %v", got, want)
	}
}

func TestApplyCostsThreeCallsPerStageAndTwoMore(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	calls, err := env.Watch()
	labtest.Check(t, err)

	result := labtest.Must(t, env, "tfsplit", "apply", "-auto-approve")

	for command, want := range map[string]int{"plan": 4, "show": 4, "apply": 3} {
		if got := calls.Count(command); got != want {
			t.Errorf("%d calls of %s, want %d", got, command, want)
		}
	}

	wantSaid(t, result.Stdout, "Stage 2 of 3: terraform_data.b", "terraform_data.b[0] will be created",
		"terraform_data.b[0]: Creation complete", "Applied in 3 stages")
	labtest.Check(t, env.Converged())

	wantSaid(t, wantCalls(t, env, 0, 1, 0, "apply").Stdout, "nothing to apply")
	labtest.Check(t, env.Write("more.tf", `output "new" { value = 1 }`))
	wantCalls(t, env, 0, 1, 1, "apply", "-auto-approve")
	labtest.Check(t, env.Converged())
}

func TestApplyThrough(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{Engine: lab.Tofu}, chained)
	wantSaid(t, wantCalls(t, env, 0, 3, 2, "apply", "--auto-approve", "--through", "2").Stdout,
		"Stopped after stage 2 of 3")
	wantInState(t, env, "terraform_data.a", "terraform_data.b[0]")
}

// supplierThatRuns is two stages, the first of which runs a command: a way to make any forecast wrong.
func supplierThatRuns(command string) string {
	return fmt.Sprintf(`
resource "terraform_data" "a" {
  triggers_replace = fileexists("revision") ? file("revision") : ""
  provisioner "local-exec" {
    command = %q
  }
}
resource "terraform_data" "b" {
  count = terraform_data.a.id == "x" ? 0 : 1
}
`, command)
}

func TestApplyFindsABarrierThatWasNotForecast(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, supplierThatRuns("mv later later.tf"))
	labtest.Check(t,
		env.Write("later", `resource "terraform_data" "c" { count = terraform_data.b[0].id == "x" ? 0 : 1 }`))
	result := wantCalls(t, env, 0, 6, 3, "apply", "--auto-approve")
	wantSaid(t, result.Stdout,
		"The plan of stage 2 failed", "later.tf:1", "3 stages in all, not 2", "Stage 2 of 3: terraform_data.b")
	labtest.Check(t, env.Converged())
}

// A replacement that turns up in a targeted stage, and that the user allows, must take its dependent along.
func TestApplyTiesAReplacementThatWasNotForecast(t *testing.T) {
	t.Parallel()

	const existing = `
resource "terraform_data" "subnet" {
  triggers_replace = file("range")
}
resource "terraform_data" "server" {
  triggers_replace = terraform_data.subnet.id
}
`

	env := newModule(t, lab.Versions{}, existing)
	labtest.Check(t, env.Write("range", "old"))
	labtest.Check(t, env.Apply(nil))
	before, err := env.LocalState()
	labtest.Check(t, err)
	labtest.Check(t, env.Write("more.tf", supplierThatRuns("echo new >range")+`
resource "terraform_data" "c" {
  count = terraform_data.b[0].id == "x" ? 0 : 1
  input = terraform_data.subnet.id
}
resource "terraform_data" "d" {
  count = terraform_data.c[0].id == "x" ? 0 : 1
}`))

	result := labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--through", "3", "--allow", "unreviewed")
	wantSaid(t, result.Stdout, "were not forecast: replace terraform_data.subnet")
	after, err := env.LocalState()
	labtest.Check(t, err)
	if changed := after.Changed(before); !slices.Contains(changed, "terraform_data.server") {
		t.Errorf("the subnet was replaced under its server: only %v changed\n%s", changed, result)
	}
}

// An update that turns up in a targeted stage must take along what it triggers.
func TestApplyTiesAnUpdateThatWasNotForecast(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, source(`input = file("input")`)+`
resource "terraform_data" "follower" {
  lifecycle { replace_triggered_by = [terraform_data.source] }
}`)

	labtest.Check(t, env.Write("input", "old"))
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("more.tf", supplierThatRuns("echo new >input")+`
resource "terraform_data" "c" {
  count = terraform_data.b[0].id == "x" ? 0 : 1
  input = terraform_data.source.id
}
resource "terraform_data" "d" {
  count = terraform_data.c[0].id == "x" ? 0 : 1
}`))

	wantSaid(t, labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--allow", "unreviewed").Stdout,
		"were not forecast: update terraform_data.source", "terraform_data.follower: Destroying")
}

func TestApplyNamesModuleInstancesOnceTheirKeysAreKnown(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.Write("inner/main.tf", chained))
	labtest.Check(t, env.Write("main.tf", `
resource "terraform_data" "key" {}
module "inner" {
  source   = "./inner"
  for_each = toset([terraform_data.key.id])
}`))

	wantSaid(t, labtest.Must(t, env, "tfsplit", "apply", "--auto-approve").Stdout,
		"The module keys that stage 2 needs", "Applied in 4 stages")
	labtest.Check(t, env.Converged())
}

func TestApplyStopsWhenABarrierSurvives(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, supplierThatRuns("echo again >>revision"))
	labtest.Check(t, env.Write("revision", ""))
	result := wantCalls(t, env, 3, 4, 1, "apply", "--auto-approve")
	wantSaid(t, result.Stderr, "still cannot be planned", "terraform_data.a (main.tf:2)", "Invalid count argument")
}

func TestApplyStopsAtAnErrorThatAStageUncovers(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained+`
variable "password" {}
resource "terraform_data" "checked" {
  lifecycle {
    precondition {
      condition     = terraform_data.c[0].input != null
      error_message = "Wrong: ${var.password}."
    }
  }
}`)

	result := wantCalls(t, env, 3, 5, 2, "apply", "--auto-approve", "--var", "password=planted-secret")
	wantSaid(t, result.Stderr, "Resource precondition failed", "Stopped in stage 3 of 3")
	labtest.WantNoSecret(t, "standard error", result.Stderr, []string{"planted-secret"})
}

func TestApplyGoesPastAnUnexplainedError(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
resource "terraform_data" "register" {
  provisioner "local-exec" {
    command = "sh register.sh"
  }
}
data "terraform_remote_state" "account" {
  backend = "local"
  config  = { path = "account.tfstate" }
}`)

	labtest.Check(t, env.Write("register.sh", "true"))
	wantSaid(t, wantCalls(t, env, 3, 1, 0, "apply", "--auto-approve").Stderr, "--allow unexplained-error")
	allowed := []string{"apply", "--auto-approve", "--allow", "unexplained-error"}
	wantSaid(t, wantCalls(t, env, 3, 3, 1, allowed...).Stderr, "gets no further")

	labtest.Check(t, env.RunEngine("state", "rm", "terraform_data.register").Err())
	labtest.Check(t, env.Write("register.sh", `echo '{"version": 4}' >account.tfstate`))
	labtest.Must(t, env, "tfsplit", allowed...)
	labtest.Check(t, env.Converged())
}

func TestGoingPastAnErrorKeepsATrigger(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "v" { default = "1" }
resource "terraform_data" "source" { input = var.v }
resource "terraform_data" "register" {
  triggers_replace = var.v
  provisioner "local-exec" {
    command = "cp 1.tfstate ${var.v}.copy"
  }
}
data "terraform_remote_state" "account" {
  backend = "local"
  config  = { path = var.v == "1" ? "1.tfstate" : "${var.v}.copy" }
}
resource "terraform_data" "follower" {
  input = data.terraform_remote_state.account.backend
  lifecycle { replace_triggered_by = [terraform_data.source] }
}`)

	labtest.Check(t, env.Write("1.tfstate", `{"version": 4}`))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	result := labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--allow", "unexplained-error", "--var", "v=2")
	wantSaid(t, result.Stdout, "terraform_data.follower: Destroying")
	labtest.Check(t, env.Converged("-var", "v=2"))
}

func TestDestroyFromAnyState(t *testing.T) {
	t.Parallel()
	states := map[string][][]string{
		"empty":        {},
		"half applied": {{"apply", "-target=terraform_data.a"}},
		"half destroyed": {
			{"apply", "-target=terraform_data.a"}, {"apply", "-target=terraform_data.b"}, {"apply"},
			{"destroy", "-target=terraform_data.c"},
		},
		"source gone": {
			{"apply", "-target=terraform_data.a"}, {"apply", "-target=terraform_data.b"},
			{"state", "rm", "terraform_data.a"},
		},
	}
	for name, commands := range states {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			env := newModule(t, lab.Versions{}, chained)
			for _, command := range commands {
				if command[0] != "state" {
					command = append(command, "-auto-approve")
				}
				labtest.Check(t, env.RunEngine(command...).Err())
			}

			labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve")
			wantInState(t, env)
		})
	}
}
