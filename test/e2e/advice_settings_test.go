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

func TestAdviceToApplyAndDestroyWithoutALock(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	wantExit(t, env.Run("tfsplit", "apply", "-lock=false"), 1, "TF_CLI_ARGS_apply or TF_CLI_ARGS_destroy")

	// This engine refuses every call that would lock the state.
	labtest.Check(t, env.Script(env.Engine, `case "$1 $*" in plan*-lock=true* | apply*-lock=true*) exit 1 ;; esac
exec `+env.EnginePath+` "$@"`))
	wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 1)

	paste(t, env, "export TF_CLI_ARGS_plan=-lock=false; TF_CLI_ARGS_apply=-lock=false tfsplit apply --auto-approve && "+
		"TF_CLI_ARGS_destroy=-lock=false tfsplit destroy --auto-approve")
	wantInState(t, env)
}

func TestAdviceToNameTheProgram(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	labtest.Check(t, env.Script(env.Engine, "exit 1"))

	flag := advised(t, env.Run("tfsplit", "plan"), `--terraform PATH`)

	wantSaid(t, paste(t, env, "tfsplit plan "+strings.Replace(flag, "PATH", env.EnginePath, 1)).Stdout, "3 stages are needed")
}

func TestAdviceToChooseAnEnvironmentAndItsWorkspace(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	wantExit(t, env.Run("tfsplit", "plan", "--environment", "test"), 1, "use --workspace and --var-file")
	labtest.Check(t, env.Write(".tfsplit.yaml", "environments: {test: {}, live: {workspace: live}}"))

	flag := advised(t, env.Run("tfsplit", "check"), `--environment NAME`)
	if result := paste(t, env, "tfsplit check "+strings.Replace(flag, "NAME", "test", 1)); strings.Contains(result.Output(), flag) {
		t.Errorf("the advice is given again\n%s", result)
	}

	labtest.Must(t, env, "terraform", "workspace", "new", "live")
	flag = advised(t, env.Run("tfsplit", "plan", "--environment", "test"), `--workspace`)
	wantSaid(t, paste(t, env, "tfsplit plan --environment test "+flag+" default").Stdout, "3 stages are needed")
}

func TestAdviceToRunAStagePlanWithItsOwnCommand(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	paste(t, env, "tfsplit plan -o stages.json && tfsplit apply --auto-approve")

	flag := advised(t, env.Run("tfsplit", "destroy", "--stages", "stages.json"), `--destroy`)
	paste(t, env, "tfsplit plan -o stages.json "+flag)
	command := advised(t, env.Run("tfsplit", "apply", "--stages", "stages.json"), `tfsplit destroy --stages stages.json`)
	paste(t, env, command+" --auto-approve")

	wantInState(t, env)
}
