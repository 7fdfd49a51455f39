//go:build e2e && unix

package e2e

import (
	"fmt"
	"net"
	"syscall"
	"testing"

	"tfsplit/internal/shell"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// interfereOnce runs a command before the nth call of one of Terraform's subcommands. $TF is the real Terraform there.
// The file ~/call-ended appears once that call is over.
func interfereOnce(t *testing.T, env *lab.Env, subcommand string, nth int, command string) {
	t.Helper()

	labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(`TF=%s
if [ "$1" = %s ] && printf x >>~/calls && [ "$(wc -c <~/calls)" -eq %d ]; then
  (unset TF_CLI_ARGS_plan TF_CLI_ARGS_apply; %s) >~/interference 2>&1
  trap 'touch ~/call-ended' EXIT
  "$TF" "$@"
  exit
fi
exec "$TF" "$@"`, shell.Quote(env.EnginePath), subcommand, nth, command)))
}

func TestApplyFinishesBesideAnotherRun(t *testing.T) {
	t.Parallel()

	const applyFirstStage = `"$TF" apply -auto-approve -target=terraform_data.a`
	// An apply holds the lock while it waits for its approval, which it never gets.
	const holdLock = `await() { for try in $(seq 600); do [ -e "$1" ] && break; sleep 0.1; done; }
  await ~/call-ended | "$TF" apply -input=true &
  await .terraform.tfstate.lock.info`

	for name, test := range map[string]struct {
		subcommand string
		nth        int
		command    string
		says       string
	}{
		"applied before the plan": {subcommand: "plan", nth: 2, command: applyFirstStage, says: "Nothing to do"},
		"applied before the apply": {
			subcommand: "apply",
			nth:        1,
			command:    applyFirstStage,
			says:       "Saved plan is stale",
		},
		"locked before a plan": {subcommand: "plan", nth: 3, command: holdLock, says: "Waiting for the state lock"},
		"locked before an apply": {
			subcommand: "apply",
			nth:        2,
			command:    holdLock,
			says:       "Waiting for the state lock",
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			env := newModule(t, lab.Versions{}, supplierThatRuns("true"))
			interfereOnce(t, env, test.subcommand, test.nth, test.command)

			result := labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

			wantSaid(t, result.Output(), test.says)
			wantInState(t, env, "terraform_data.a", "terraform_data.b[0]")
		})
	}
}

func TestApplyStopsAtAReplacementThatItsReviewDidNotShow(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "database" { triggers_replace = file("version") }`)
	labtest.Check(t, env.Write("version", "1"))
	labtest.Check(t, env.Apply(nil))
	labtest.Check(t, env.Write("more.tf", supplierThatRuns("echo 2 >version")))

	result := wantCalls(t, env, 4, 3, 1, "apply", "--auto-approve")

	wantSaid(t, result.Stdout, "terraform_data.database must be replaced")
	wantSaid(t, result.Stderr, "replace terraform_data.database")
}

func TestSavedStagesCompareAttributesBeforeTheyDestroy(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "revision" { default = 1 }
resource "terraform_data" "network" { triggers_replace = var.revision }
resource "terraform_data" "rules" { for_each = toset([terraform_data.network.id]) }`)

	const bucket = `
resource "time_sleep" "bucket" {
  create_duration  = "%s"
  destroy_duration = "%s"
}`

	labtest.Check(t, env.Write("bucket.tf", fmt.Sprintf(bucket, "1ms", "1ms")))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")

	env.Setenv("TF_VAR_revision", "2")
	labtest.Check(t, env.Write("bucket.tf", fmt.Sprintf(bucket, "2ms", "1ms")))
	labtest.Must(t, env, "tfsplit", "plan", "-o", "stages.json", "--allow", "in-use")

	labtest.Check(t, env.Write("bucket.tf", fmt.Sprintf(bucket, "2ms", "2ms")))
	result := wantCalls(t, env, 4, 2, 0, "apply", "--stages", "stages.json", "--auto-approve")

	wantSaid(t, result.Stderr, "update time_sleep.bucket (create_duration, destroy_duration)")
}

func TestSavedStagesAreNotRunByTheOtherEngine(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{Engine: lab.Tofu}, chained)
	labtest.Must(t, env, "tfsplit", "plan", "-o", "stages.json")

	terraform, err := lab.Versions{}.EnginePath()
	labtest.Check(t, err)
	labtest.Check(t, env.Link("tofu", terraform))

	wantExit(t, env.Run("tfsplit", "apply", "--stages", "stages.json", "--auto-approve"), 1,
		"these stages are for tofu")
	wantInState(t, env)
}

func TestDestroyAfterALookupIsGone(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
data "terraform_remote_state" "base" {
  backend = "local"
  config  = { path = "base.tfstate" }
}
resource "terraform_data" "site" { input = data.terraform_remote_state.base.backend }`)

	labtest.Check(t, env.Write("base.tfstate", `{"version": 4}`))
	labtest.Check(t, env.Apply(nil))
	labtest.Must(t, env, "rm", "base.tfstate")

	wantSaid(t, labtest.Must(t, env, "tfsplit", "plan", "--destroy", "--format", "json").Stdout, `"skip_refresh": true`)

	labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve")
	wantInState(t, env)
}

func TestDestroyWhileALoginIsAboutToBeReplaced(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "rotation" { default = 1 }
resource "terraform_data" "login" {
  input            = "root"
  triggers_replace = var.rotation
}
provider "vault" {
  token            = terraform_data.login.output
  skip_child_token = true
}
resource "vault_policy" "data" {
  name   = "data"
  policy = "path \"data/*\" { capabilities = [\"read\"] }"
}`)

	startVault(t, env)
	labtest.Check(t, env.Apply(nil))

	env.Setenv("TF_VAR_rotation", "2")
	labtest.Must(t, env, "tfsplit", "destroy", "--auto-approve")

	wantInState(t, env)
}

// startVault starts a server whose root token is "root", and points the provider at it.
func startVault(t *testing.T, env *lab.Env) {
	t.Helper()

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	labtest.Check(t, err)
	address := listener.Addr().String()
	labtest.Check(t, listener.Close())
	env.Setenv("VAULT_ADDR", "http://"+address)

	server := env.Command("vault", "server", "-dev", "-dev-root-token-id=root", "-dev-no-store-token",
		"-dev-listen-address="+address)
	labtest.Check(t, server.Start())
	t.Cleanup(func() {
		labtest.Check(t, server.Process.Signal(syscall.SIGTERM))
		_ = server.Wait() // Its exit code is of no interest.
	})

	labtest.Must(t, env, "sh", "-c",
		"for try in $(seq 300); do VAULT_TOKEN=root vault policy list && exit; sleep 0.2; done; exit 1")
}
