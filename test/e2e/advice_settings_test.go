//go:build e2e && unix

package e2e

import (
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
