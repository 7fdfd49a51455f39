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

func forEachEngine(t *testing.T, test func(*testing.T, lab.Versions)) {
	t.Helper()
	t.Parallel()
	for _, engine := range []string{lab.Terraform, lab.Tofu} {
		t.Run(engine, func(t *testing.T) {
			t.Parallel()
			test(t, lab.Versions{Engine: engine})
		})
	}
}

func wantOutput(t *testing.T, env *lab.Env, want string) {
	t.Helper()
	if got := env.RunEngine("output", "-raw", "it"); got.Stdout != want {
		t.Errorf("the output is not %q: %s", want, got)
	}
}

func TestApplyKeepsTheOrderOfVariables(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		env := newModule(t, versions, `
variable "a" {}
variable "b" {}
variable "c" {}
variable "d" {}
variable "e" {}
output "it" { value = join("|", [var.a, var.b, var.c, var.d, var.e]) }`)
		const awkward = "it's \"$HOME\" `id` \\ é\n;"
		labtest.Check(t, env.Write("my vars.tfvars", "a = \"file\"\nb = \"file\"\n"))
		labtest.Check(t, env.Write("env.tfvars", "c = \"env\"\nd = \"env\"\n"))
		env.Setenv("TF_VAR_e", "TF_VAR")
		env.Setenv("TF_CLI_ARGS_apply", "-var-file env.tfvars")
		labtest.Must(t, env, "tfsplit", "apply", "-auto-approve", "-var", "a=flag", "-var=c="+awkward,
			"-var-file", "my vars.tfvars", "--var", "b=flag")
		wantOutput(t, env, "file|flag|"+awkward+"|env|TF_VAR")
	})
}

func TestApplyGivesEphemeralVariablesAgain(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		env := newModule(t, versions, chained+`
variable "plain" {}
variable "one" { ephemeral = true }
variable "two" { ephemeral = true }
resource "terraform_data" "user" {
  provisioner "local-exec" {
    command = "echo ${var.plain} ${var.one} ${var.two} >seen"
  }
}`)
		labtest.Check(t, env.Write("vars.tfvars", "plain = \"file\"\none = \"file\"\n"))
		labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--var-file", "vars.tfvars", "--var", "two=flag",
			"--var", "plain=flag")
		if seen, err := env.Read("seen"); err != nil || seen != "flag file flag\n" {
			t.Errorf("the provisioner saw %q, %v", seen, err)
		}
	})
}

func TestApplyUsesTheWorkspaceThatTheEngineWould(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `
resource "terraform_data" "a" {}
resource "terraform_data" "b" { count = terraform_data.a.id == "x" ? 0 : 1 }
output "it" { value = terraform.workspace }`)

	for _, name := range []string{"variable", "flag", "selected"} {
		labtest.Check(t, env.RunEngine("workspace", "new", name).Err())
	}

	env.Setenv("TF_WORKSPACE", "variable")
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantOutput(t, env, "variable")
	wantSaid(t, labtest.Must(t, env, "tfsplit", "plan", "--format", "json", "--detailed-exitcode").Stdout,
		`"workspace": "variable"`)

	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--workspace", "flag")
	env.Setenv("TF_WORKSPACE", "flag")
	wantOutput(t, env, "flag")

	env.Unsetenv("TF_WORKSPACE")
	wantInState(t, env)
	wantSaid(t, wantCalls(t, env, 2, 1, 0, "plan", "--format", "json", "--detailed-exitcode").Stdout,
		`"workspace": "selected"`)
}

func TestAMisspeltWorkspaceIsNamed(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	labtest.Check(t, env.Write("main.tf", `resource "random_pet" "a" {}`+"\n"+`variable "v" { default = 0 }`))
	labtest.Check(t, env.RunEngine("workspace", "new", "prod").Err())
	wantExit(t, env.Run("tfsplit", "destroy", "--workspace", "prodd", "--var", "v=1", "--auto-approve"), 1,
		`no workspace "prodd"`, "These exist: default, prod")
	if _, err := os.Stat(filepath.Join(env.Dir, "terraform.tfstate.d", "prodd")); err == nil {
		t.Error("destroy made the workspace")
	}

	wantSaid(t, wantCalls(t, env, 0, 2, 0, "plan", "--workspace", "prodd").Stdout, `The workspace "prodd" is new`)
	if result := wantCalls(t, env, 0, 1, 0, "plan"); strings.Contains(result.String(), "is new") {
		t.Errorf("the selected workspace is taken for new: %s", result)
	}
}

func TestPlanRunsInitOnlyWhenNeeded(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		env := newEnv(t, versions)
		backend := env.StartBackend()
		plan := func(why string, inits, plans int, flags ...string) {
			t.Helper()

			calls, err := env.Watch()
			labtest.Check(t, err)
			labtest.Must(t, env, "tfsplit", append([]string{"plan"}, flags...)...)
			if calls.Count("init") != inits || calls.Count("plan") != plans {
				t.Errorf("%s: %d inits and %d plans, want %d and %d",
					why, calls.Count("init"), calls.Count("plan"), inits, plans)
			}
		}
		labtest.Check(t, env.Write("main.tf", `resource "terraform_data" "a" {}`))
		labtest.Check(t, env.Write("inner/main.tf", `resource "terraform_data" "a" {}`))
		labtest.Check(t, env.Write("module.tf", `module "inner" { source = "./inner" }`))
		plan("a new data directory", 1, 1)
		labtest.Check(t, env.Write("inner/random.tf", `resource "random_pet" "a" {}`))
		plan("a new provider in a module", 1, 2)
		labtest.Check(t, env.Write("backend.tf", "terraform {\n  backend \"http\" {}\n}\n"))
		labtest.Check(t, env.Write("one.hcl", "address = \""+backend.Address("one")+"\"\nretry_max = 1\n"))
		plan("a new backend", 1, 1, "--backend-config", "one.hcl")
		labtest.Check(t, env.RunEngine("init", "-backend-config=one.hcl").Err())
		labtest.Check(t, env.Apply(nil))
		plan("the backend of the user's init", 0, 1)
		env.Setenv("TF_CLI_ARGS_init", "-migrate-state -force-copy -backend-config=address="+backend.Address("two"))
		plan("another state", 1, 1)
		if moved, err := backend.State("two"); err != nil || len(moved) > 0 {
			t.Errorf("the state was copied: %v, %v", moved, err)
		}
	})
}

func TestApplyUsesTheProgramThatTheRootModuleIsFor(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{Engine: lab.Tofu}, `resource "random_pet" "app" {}`)
	labtest.Check(t, env.Write("db.tofu", `resource "random_pet" "db" {}`))
	labtest.Check(t, env.Apply(nil))
	terraform, err := lab.Versions{}.EnginePath()
	labtest.Check(t, err)
	labtest.Check(t, env.Link(lab.Terraform, terraform))
	labtest.Must(t, env, "tfsplit", "apply", "--auto-approve")
	wantInState(t, env, "random_pet.app", "random_pet.db")

	labtest.Check(t, os.Remove(filepath.Join(env.Root, "path", lab.Tofu)))
	refused := env.Run("tfsplit", "apply", "--auto-approve")
	if refused.Exit != 1 || !strings.Contains(refused.Stderr, "is for OpenTofu") {
		t.Errorf("with Terraform alone: %s", refused)
	}

	labtest.Check(t, env.Link(lab.Terraform, env.EnginePath))
	wantSaid(t, labtest.Must(t, env, "tfsplit", "plan").Stderr, "Planning (tofu")
}

// Long keys make the list long, and few instances keep the test quick.
func TestApplyTakesALongListOfTargets(t *testing.T) {
	forEachEngine(t, func(t *testing.T, versions lab.Versions) {
		env := newModule(t, versions, `
locals { keys = [for i in range(41) : format("# \"%01000d\"", i)] }
resource "terraform_data" "many" { for_each = toset(local.keys) }
resource "terraform_data" "late" {
  for_each = toset([for key in slice(local.keys, 1, 41) : terraform_data.many[key].id])
}`)
		labtest.Check(t, env.Script(env.Engine, `echo "$TF_CLI_ARGS_plan" >>arguments; exec `+env.EnginePath+` "$@"`))
		labtest.Must(t, env, "tfsplit", "apply", "--auto-approve", "--scope", "minimal", "--through", "1")
		state, err := env.State()
		labtest.Check(t, err)
		arguments, err := env.Read("arguments")
		labtest.Check(t, err)
		made := len(state.Addresses())
		if made != 40 || strings.Contains(arguments, "-target-file") != (versions.Engine == lab.Tofu) {
			t.Errorf("%d instances were made, want 40, and the plans were given %q", made, arguments)
		}
	})
}

func TestPlanNeverMigratesAState(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, `resource "terraform_data" "a" {}`)
	labtest.Check(t, env.Apply(nil))
	backend := env.StartBackend()
	labtest.Check(t, env.Write("backend.tf", backend.Block("new")))
	wantExit(t, env.Run("tfsplit", "plan"), 1, "migrat", "run `terraform init` yourself")
	if moved, err := backend.State("new"); err != nil || len(moved) > 0 {
		t.Errorf("the state was copied: %v, %v", moved, err)
	}
}

func TestPlanNamesWhatIsInItsWay(t *testing.T) {
	t.Parallel()

	tooOld, err := lab.Versions{EngineVersion: lab.TooOld}.EnginePath()
	labtest.Check(t, err)
	for name, test := range map[string]struct {
		arrange func(*lab.Env) error
		flags   []string
		exit    int
		words   []string
	}{
		"no engine": {
			arrange: func(env *lab.Env) error {
				env.Setenv("PATH", filepath.Join(env.Root, "path"))
				return os.Remove(filepath.Join(env.Root, "path", env.Engine))
			},
			exit: 1, words: []string{"neither terraform nor tofu is on PATH", "--terraform"},
		},
		"too old": {
			flags: []string{"--terraform", tooOld},
			exit:  1,
			words: []string{"terraform " + lab.TooOld + " is too old", "1.4.0"},
		},
		"missing variable": {
			arrange: func(env *lab.Env) error { return env.Write("more.tf", `variable "region" {}`) },
			exit:    1, words: []string{`"region" is not set`, "--var"},
		},
		"undeclared variable": {
			flags: []string{"--var", "nope=1"},
			exit:  1,
			words: []string{"nope", "does not declare"},
		},
		"invalid workspace": {
			flags: []string{"--workspace", "a/b"},
			exit:  1,
			words: []string{`"a/b" cannot be the name of a workspace`},
		},
		"damaged state": {
			arrange: func(env *lab.Env) error {
				return env.Write("terraform.tfstate", `{"version": 4, "resources": [`)
			},
			exit: 1, words: []string{"The state is damaged"},
		},
		"held lock": {
			arrange: func(env *lab.Env) error {
				backend := env.StartBackend()
				defer backend.Lock("state")

				if err := env.Write("backend.tf", backend.Block("state")); err != nil {
					return err
				}

				return env.Init()
			},
			exit: 1, words: []string{"held-by-the-lab", "--lock-timeout"},
		},
		"syntax error": {
			arrange: func(env *lab.Env) error { return env.Write("more.tf", `resource "terraform_data" {`) },
			exit:    3, words: []string{"more.tf"},
		},
		"narrowed plan": {
			arrange: func(env *lab.Env) error {
				env.Setenv("TF_CLI_ARGS_plan", "-target terraform_data.a")
				return nil
			},
			exit: 1, words: []string{"TF_CLI_ARGS_plan", "-target"},
		},
		"general arguments": {
			arrange: func(env *lab.Env) error {
				env.Setenv("TF_CLI_ARGS", "-lock-timeout=5s -compact-warnings")
				return nil
			},
			exit: 2, words: []string{"Wrote apply.sh"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{})
			labtest.Check(t, env.Write("main.tf", chained))
			if test.arrange != nil {
				labtest.Check(t, test.arrange(env))
			}

			result := env.Run("tfsplit",
				append([]string{"plan", "-o", "apply.sh", "--detailed-exitcode"}, test.flags...)...)
			script, _ := env.Read("apply.sh") // Its absence is what is checked.
			if result.Exit != test.exit || strings.HasPrefix(script, "#!") != (test.exit == 2) {
				t.Errorf("want exit %d, and a script only with 2; got %d bytes\n%s", test.exit, len(script), result)
			}

			wantSaid(t, result.Stderr, test.words...)
		})
	}
}
