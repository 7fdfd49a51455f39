//go:build e2e && unix

package e2e

import (
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// As in advice_test.go, these tests run what a message recommends. Here that is a flag or a setting of tfsplit.

func TestAdviceToSwitchTheProgramOnPurpose(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{"main.tf": chained, "extra.tofu": ""})

	flag := advised(t, env.Run("tfsplit", "plan"), `--terraform terraform`)

	wantSaid(t, paste(t, env, "tfsplit plan "+flag).Stdout, "3 stages are needed")
}

func TestAdviceToWorkWithoutAnEnvironment(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":       localBackend + chained,
		".tfsplit.yaml": "environments:\n  staging:\n    workspace: default\n",
	})

	paste(t, env, advised(t, env.Run("tfsplit", "plan"), `terraform init`))

	wantExit(t, env.Run("tfsplit", "plan"), 0, "3 stages are needed")
}

func TestAdviceToWriteAStagePlanForTheOtherEnvironment(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{"main.tf": localBackend + chained, ".tfsplit.yaml": `
environments:
  staging:
    backend_config: [path=staging.state]
  production:
    backend_config: [path=production.state]
`})
	labtest.Must(t, env, "tfsplit", "plan", "--environment", "staging", "-o", "FILE.json")
	apply := []string{"apply", "--stages", "FILE.json", "--environment", "production", "--auto-approve"}

	paste(t, env, "tfsplit plan -o FILE.json "+advised(t, env.Run("tfsplit", apply...), `--environment production`))

	labtest.Must(t, env, "tfsplit", apply...)
	state, err := env.Read("production.state")
	labtest.Check(t, err)
	wantSaid(t, state, `"name": "c"`)
}

func TestAdviceToNameTheWorkspaceOfTheStages(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Must(t, env, "tfsplit", "plan", "-o", "stages.json")
	labtest.Must(t, env, "terraform", "workspace", "new", "other")
	const apply = "tfsplit apply --stages stages.json --auto-approve "

	paste(t, env, apply+advised(t, env.Run("sh", "-c", apply), `--workspace default`))

	labtest.Must(t, env, "terraform", "workspace", "select", "default")
	wantInState(t, env, "terraform_data.a")
}

func TestAdviceToWriteAgainDemandsTheVariables(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
variable "size" {}
resource "terraform_data" "a" { input = var.size }`)
	labtest.Must(t, env, "tfsplit", "plan", "--var", "size=large", "-o", "stages.json")
	labtest.Check(t, env.Write("more.tf", `resource "terraform_data" "more" {}`))

	refusal := env.Run("tfsplit", "apply", "--stages", "stages.json", "--var", "size=large", "--auto-approve")
	command := advised(t, refusal, `tfsplit plan .*`)

	// The command does not hold the value, and must not plan with an empty one.
	if result := env.Run("sh", "-c", command); result.Exit == 0 || !strings.Contains(result.Stderr, "TF_VAR_size") {
		t.Errorf("the command ran without the variable\n%s", result)
	}

	env.Setenv("TF_VAR_size", "large")
	paste(t, env, command)
}

func TestAdviceToExplainAForecast(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)

	command := advised(t, env.Run("tfsplit", "check"), `tfsplit explain ADDRESS --check`)

	wantSaid(t, paste(t, env, strings.Replace(command, "ADDRESS", "terraform_data.b", 1)).Stdout, "terraform_data.a")
}

func TestAdviceToPassTerraformsFlagsInTheEnvironment(t *testing.T) {
	t.Parallel()

	env := newModuleWithLockedState(t, lab.Terraform)

	wantExit(t, env.Run("tfsplit", "plan", "-lock=false"), 1, "put -lock=false in TF_CLI_ARGS_plan")
	wantExit(t, env.Run("tfsplit", "plan", "-refresh=false"), 1, "put -refresh=false in TF_CLI_ARGS_plan")
	env.Setenv("TF_CLI_ARGS_plan", "-lock=false -refresh=false")

	wantExit(t, env.Run("tfsplit", "plan"), 0, "3 stages are needed")
}

func TestAdviceToWaitForALock(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	backend := env.StartBackend()
	labtest.Check(t, env.Write("main.tf", backend.Block("state")+chained))
	labtest.Check(t, env.Init())
	unlock := backend.Lock("state")

	flag := advised(t, env.Run("tfsplit", "plan"), `--lock-timeout`)

	refusedBefore := backend.RefusedLocks()
	waiting := launch(t, env.Command("tfsplit", "plan", flag, "10m"))
	waiting.until("a refused lock", func() bool { return backend.RefusedLocks() > refusedBefore })
	unlock()
	waiting.wantSuccess()
}

func TestAdviceToInitializeAPartialBackend(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.Write("main.tf", partialBackend+chained))
	const split = "terraform plan -json >plan.log; tfsplit plan --from-log plan.log"

	wantExit(t, env.Run("sh", "-c", split), 1, `"terraform init", with -backend-config`)
	paste(t, env, "terraform init -backend-config=address="+env.StartBackend().Address("state"))

	wantSaid(t, paste(t, env, split).Stdout, "3 stages are needed")
}

const partialBackend = `
terraform {
  backend "http" {}
}
`

func TestAdviceToUpgradeAProviderInAnEnvironment(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf":             partialBackend + `resource "random_pet" "name" {}`,
		".terraform.lock.hcl": "provider \"registry.terraform.io/hashicorp/random\" {\n  version = \"0.0.1\"\n}\n",
		".tfsplit.yaml": "environments:\n  staging:\n    backend_config: [address=" +
			env.StartBackend().Address("staging") + "]\n",
	})
	plan := []string{"plan", "--environment", "staging"}

	wantExit(t, env.Run("tfsplit", plan...), 1, "run `terraform init` yourself", "-upgrade", "-backend=false")
	paste(t, env, "terraform init -upgrade -backend=false")

	wantExit(t, env.Run("tfsplit", plan...), 0, "One apply is enough")
}

func TestAdviceToUseTheDefaultDownloadDirectory(t *testing.T) {
	t.Parallel()

	// The dependency is outside the directory in which tfsplit looks for units.
	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"module/main.tf":          chained,
		"network/terragrunt.hcl":  `terraform { source = "../module" }`,
		"live/app/terragrunt.hcl": `dependencies { paths = ["../../network"] }`,
		"live/app/main.tf":        "",
	})
	env.Setenv("TG_QUEUE_INCLUDE_EXTERNAL", "true")
	env.Setenv("TG_DOWNLOAD_DIR", filepath.Join(env.Root, "downloads"))
	apply := []string{"apply", "--all", "live", "--auto-approve"}

	env.Unsetenv(advised(t, env.Run("tfsplit", apply...), `TG_DOWNLOAD_DIR`))

	wantExit(t, env.Run("tfsplit", apply...), 0, "Stage 3 of 3")
}
