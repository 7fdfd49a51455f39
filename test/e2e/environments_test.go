//go:build e2e && unix

package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

const localBackend = `
terraform {
  backend "local" {}
}
`

const twoEnvironments = `
environments:
  staging:
    backend_config: [path=staging.state]
  production:
    backend_config: [path=production.state]
`

// wantInFile checks whether a state file holds a text. A missing file holds none.
func wantInFile(t *testing.T, env *lab.Env, file, text string, want bool) {
	t.Helper()

	content, _ := env.Read(file)
	if strings.Contains(content, text) != want {
		t.Errorf("%s holds %q: got %t, want %t\n%s", file, text, !want, want, content)
	}
}

func TestAnEnvironmentIsIsolatedFromOthers(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		env := newEnv(t, versions)
		writeFiles(t, env, map[string]string{
			"main.tf": localBackend + `module "app" { source = "` + filepath.Join(env.Dir, "app") + `" }` +
				supplierThatRuns("env -u TF_DATA_DIR tfsplit plan --environment production"),
			"app/main.tf": `resource "random_pet" "name" { keepers = { at = path.module } }`,
			".tfsplit.yaml": twoEnvironments + `
steps:
  - name: list
    after: terraform_data.a
    before: terraform_data.b
    run: $TERRAFORM state list >listed
`,
		})

		labtest.Must(t, env, "tfsplit", "apply", "--environment", "staging", "--auto-approve")

		wantInFile(t, env, "staging.state", `"index_key"`, true)
		wantInFile(t, env, "staging.state", `".terraform/modules/app"`, true)
		wantInFile(t, env, "production.state", "terraform_data", false)
		wantInFile(t, env, "listed", "terraform_data.a", true)
		if _, err := os.Stat(filepath.Join(env.Dir, ".terraform", "terraform.tfstate")); err == nil {
			t.Error("the user's data directory was given a backend")
		}
		installed, _ := filepath.Glob(filepath.Join(env.Dir, ".terraform/providers/*/*/random"))
		if len(installed) != 1 {
			t.Errorf("the environments do not share the provider: %v", installed)
		}

		// check exits 1 if it cannot find a module.
		labtest.Must(t, env, "tfsplit", "check", "--environment", "production", "--max-stages", "2")
	})
}

func TestPlanLeavesTheUsersBackendAlone(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{"main.tf": localBackend + chained, ".tfsplit.yaml": twoEnvironments})
	labtest.Check(t, env.RunEngine("init", "-backend-config=path=staging.state").Err())

	labtest.Must(t, env, "tfsplit", "plan", "--environment", "production")
	labtest.Must(t, env, "tfsplit", "plan", "--backend-config", "path=third.state")
	wantInFile(t, env, ".terraform/terraform.tfstate", "staging.state", true)

	// An environment that lacks the settings of the user's init would find no state.
	labtest.Check(t, env.Write(".tfsplit.yaml", "environments:\n  staging:\n    workspace: default\n"))
	wantExit(t, env.Run("tfsplit", "plan", "--environment", "staging"), 1, "backend_config")
}

func TestApplyStopsWhenItsStateIsSwapped(t *testing.T) {
	t.Parallel()
	for command, want := range map[string]string{
		"terraform init -reconfigure -backend-config=path=other.state": "changed the backend",
		"terraform workspace new other":                                `"other" has been selected`,
	} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			env := newModule(t, lab.Versions{}, localBackend+supplierThatRuns(command))
			wantExit(t, env.Run("tfsplit", "apply", "--auto-approve"), 1, want, "stage 2 of 2")
		})
	}
}

func TestSavedRunsDemandTheArgumentsThatTheEnvironmentGave(t *testing.T) {
	for name, command := range map[string][]string{
		"stages":   {"tfsplit", "apply", "--stages", "stages.json", "--auto-approve"},
		"script":   {"sh", "apply.sh", "--auto-approve"},
		"Makefile": {"make", "-f", "stages.mk", "AUTO_APPROVE=1"},
	} {
		t.Run(name, func(t *testing.T) {
			env := newModule(t, lab.Versions{Engine: lab.Terraform}, localBackend+`
variable "size" { default = "small" }
resource "terraform_data" "a" { input = var.size }`)
			const backend, variables = "-backend-config=path=staging.state", "-var=size=big"
			labtest.Must(t, env, "env", "TF_CLI_ARGS_init="+backend, "TF_CLI_ARGS_plan="+variables,
				"tfsplit", "plan", "-o", "stages.json", "-o", "apply.sh", "-o", "stages.mk")

			for _, given := range [][2]string{{"TF_CLI_ARGS_init", backend}, {"TF_CLI_ARGS_plan", variables}} {
				result := env.Run(command[0], command[1:]...)
				if result.Exit == 0 || !strings.Contains(result.Stderr, given[0]) {
					t.Fatalf("%s is not demanded:\n%s", given[0], result)
				}
				env.Setenv(given[0], given[1])
			}
			labtest.Must(t, env, command[0], command[1:]...)

			wantInFile(t, env, "staging.state", "big", true)
			wantInFile(t, env, ".terraform/terraform.tfstate", "staging.state", false)
		})
	}
}

func TestAStepStaysDueWhileAnotherBackendIsApplied(t *testing.T) {
	for name, command := range map[string]string{
		"apply":  `tfsplit apply --backend-config "path=$TFSPLIT_BACKEND_path" --auto-approve`,
		"script": `tfsplit plan --backend-config "path=$TFSPLIT_BACKEND_path" -o run.sh && sh run.sh --auto-approve`,
	} {
		t.Run(name, func(t *testing.T) {
			env := newModule(t, lab.Versions{Engine: lab.Terraform}, localBackend+`
variable "release" {}
resource "terraform_data" "database" { input = var.release }
resource "terraform_data" "service" { input = var.release }`)
			writeFiles(t, env, map[string]string{".tfsplit.yaml": `
steps:
  - name: migrate
    after: terraform_data.database
    before: terraform_data.service
    run: test -z "$FAIL" && echo "$TFSPLIT_BACKEND_path $TF_VAR_release" >>migrated
`})
			run := func(state, release, fail string) lab.Result {
				return env.Run("env", "TFSPLIT_BACKEND_path="+state, "TF_VAR_release="+release, "FAIL="+fail,
					"sh", "-c", command)
			}

			labtest.Check(t, run("staging", "1", "").Err())
			wantExit(t, run("staging", "2", "yes"), 1, "the step migrate failed")
			labtest.Check(t, run("test", "1", "").Err())
			labtest.Check(t, run("staging", "2", "").Err())

			wantInFile(t, env, "migrated", "staging 2", true)
		})
	}
}
