//go:build e2e && unix

package e2e

import (
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// As in advice_test.go, these tests run what a message recommends. Here that must reach the state of the run, and not
// the one that the user's own init has chosen.

const (
	beforeTheMove = `resource "terraform_data" "old" {}`
	blockedMove   = chained + `
moved {
  from = terraform_data.old
  to   = terraform_data.b[0]
}`
	partialBackend = `
terraform {
  backend "http" {}
}
`
)

func TestAdviceWorksOnTheStateOfTheRun(t *testing.T) {
	t.Parallel()

	for name, test := range map[string]struct {
		files map[string]string
		flags string
	}{
		"an environment": {
			files: map[string]string{"my infra/.tfsplit.yaml": "environments: {live: {backend_config: [path=live.state]}}"},
			flags: "--environment live",
		},
		"a workspace": {flags: "--workspace live"},
		"a unit":      {files: map[string]string{"my infra/terragrunt.hcl": unitWithOwnState}},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			writeFiles(t, env, test.files)
			writeFiles(t, env, map[string]string{"my infra/main.tf": localBackend + beforeTheMove})
			apply := "tfsplit apply 'my infra' --auto-approve " + test.flags
			paste(t, env, "terraform -chdir='my infra' init && "+apply)
			labtest.Check(t, env.Write("my infra/main.tf", localBackend+blockedMove))

			paste(t, env, advised(t, env.Run("sh", "-c", apply), `.* state mv '.*`))

			wantSaid(t, paste(t, env, apply).Stdout, "terraform_data.c[0]: Creation complete")
		})
	}
}

const unitWithOwnState = `
remote_state {
  backend = "local"
  config  = { path = "${get_terragrunt_dir()}/unit.state" }
}`

// newEnvironment returns a root module whose environment "live" has its state on a server.
func newEnvironment(t *testing.T, mainTF string) (*lab.Env, *lab.Backend) {
	t.Helper()

	env := newEnv(t, lab.Versions{})
	backend := env.StartBackend()
	writeFiles(t, env, map[string]string{
		"main.tf":       partialBackend + mainTF,
		".tfsplit.yaml": "environments:\n  live:\n    backend_config: [address=" + backend.Address("live") + "]\n",
	})

	return env, backend
}

func TestAdviceToPushAStateThatWasNotSaved(t *testing.T) {
	t.Parallel()

	env, backend := newEnvironment(t, chained)
	apply := []string{"apply", "--environment", "live", "--auto-approve"}

	backend.SetReadOnly(true)
	failure := env.Run("tfsplit", apply...)
	backend.SetReadOnly(false)
	paste(t, env, advised(t, failure, `TF_DATA_DIR=.* state push .*`))

	wantExit(t, env.Run("tfsplit", apply...), 0, "2 stages are needed: 2 to add")
}

func TestAdviceToUpgradeAProviderInAnEnvironment(t *testing.T) {
	t.Parallel()

	env, backend := newEnvironment(t, `resource "random_pet" "name" {}`)
	labtest.Check(t, env.Write(".terraform.lock.hcl",
		"provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"0.0.1\"\n}\n"))
	plan := []string{"plan", "--environment", "live"}

	dataDir := advised(t, env.Run("tfsplit", plan...), `TF_DATA_DIR='.*'`)
	paste(t, env, dataDir+" terraform init -upgrade -backend-config=address="+backend.Address("live"))

	wantExit(t, env.Run("tfsplit", plan...), 0, "One apply is enough")
}

func TestAdviceToMigrateTheStateOfAnEnvironment(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	backend := env.StartBackend()
	writeFiles(t, env, map[string]string{
		"main.tf":       backend.Block("old") + beforeTheMove,
		".tfsplit.yaml": "environments: {live: {backend_config: [username=live]}}",
	})
	labtest.Must(t, env, "tfsplit", "apply", "--environment", "live", "--auto-approve")
	labtest.Check(t, env.Write("main.tf", backend.Block("new")+beforeTheMove))
	plan := []string{"plan", "--environment", "live"}

	dataDir := advised(t, env.Run("tfsplit", plan...), `TF_DATA_DIR='.*'`)
	paste(t, env, "echo yes | "+dataDir+" terraform init -migrate-state -backend-config=username=live")

	wantExit(t, env.Run("tfsplit", plan...), 0, "no resource changes")
}

func TestAdviceToKeepARunOnItsState(t *testing.T) {
	t.Parallel()

	for command, flag := range map[string]string{
		"terraform init -reconfigure -backend-config=path=other.state": "--backend-config path=own.state",
		"terraform workspace new other":                                "--workspace default",
	} {
		// The command runs in a provisioner, and must not inherit what tfsplit gives Terraform.
		swap := "env -u TF_DATA_DIR -u TF_WORKSPACE -u TF_CLI_ARGS_init " + command
		env := newModule(t, lab.Versions{}, localBackend+supplierThatRuns(swap))

		wantSaid(t, paste(t, env, "tfsplit apply --auto-approve "+flag).Stdout, "Stage 2 of 2")
	}
}
