//go:build e2e && unix

package e2e

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// estateOutcome is what a command left behind in testdata/estate.txtar.
type estateOutcome struct {
	// Inputs holds the input of each resource, by its unit and name.
	Inputs map[string]string
	// Hooks are the hooks that ran. They are sorted, because independent units may run in any order.
	Hooks []string
}

func readEstate(t *testing.T, env *lab.Env) estateOutcome {
	t.Helper()

	outcome := estateOutcome{Inputs: map[string]string{}}

	files, err := filepath.Glob(filepath.Join(env.Dir, "states", "*.tfstate"))
	labtest.Check(t, err)
	for _, file := range files {
		var state struct {
			Resources []struct {
				Name      string
				Instances []struct {
					Attributes struct{ Input struct{ Value string } }
				}
			}
		}
		content, err := os.ReadFile(file)
		labtest.Check(t, err)
		labtest.Check(t, json.Unmarshal(content, &state))

		unit := strings.TrimSuffix(filepath.Base(file), ".tfstate")
		for _, resource := range state.Resources {
			outcome.Inputs[unit+"/"+resource.Name] = resource.Instances[0].Attributes.Input.Value
		}
	}

	log, err := env.Read("hooks.log")
	labtest.Check(t, err)
	labtest.Check(t, env.Write("hooks.log", ""))
	outcome.Hooks = slices.Sorted(slices.Values(strings.Split(strings.TrimSpace(log), "\n")))

	return outcome
}

// linkAsEngine puts tfsplit on PATH under the name that makes it stand in for the environment's engine.
func linkAsEngine(t *testing.T, env *lab.Env) string {
	t.Helper()

	binary, err := lab.Binary()
	labtest.Check(t, err)
	labtest.Check(t, env.Link("tfsplit-"+env.Engine, binary))

	return "tfsplit-" + env.Engine
}

// Terragrunt alone is one of the ways, so the expected outcomes are known to be its own.
func TestTerragruntEstateEndsAsWithTerragruntAlone(t *testing.T) {
	t.Parallel()

	const app = "small real stable live built"
	want := map[string]estateOutcome{
		"apply": {
			Inputs: map[string]string{
				"network/network": "real",
				"shop/shop":       "open",
				"app/registry":    app,
				"app/service":     app,
			},
			Hooks: []string{
				"app announce", "app build", "network announce", "network build", "shop announce", "shop build",
			},
		},
		"destroy": {
			Inputs: map[string]string{"network/network": "real", "shop/shop": "open"},
			Hooks:  []string{"app backup"},
		},
	}

	for way, commandLine := range map[string]string{
		"terragrunt": "terragrunt run --all --non-interactive --working-dir live -- COMMAND",
		"tfsplit":    "tfsplit COMMAND --all --auto-approve live",
		"link":       "terragrunt run --all --non-interactive --working-dir live --tf-path tfsplit-tofu COMMAND",
	} {
		t.Run(way, func(t *testing.T) {
			t.Parallel()

			env := newEnv(t, lab.Versions{Engine: lab.Tofu})
			linkAsEngine(t, env)
			archive, err := txtar.ParseFile("testdata/estate.txtar")
			labtest.Check(t, err)
			labtest.Check(t, txtar.Write(archive, env.Dir))

			for _, command := range []string{"apply", "destroy"} {
				words := strings.Fields(strings.Replace(commandLine, "COMMAND", command, 1))
				result := labtest.Must(t, env, words[0], words[1:]...)

				if diff := cmp.Diff(want[command], readEstate(t, env)); diff != "" {
					t.Fatalf("after %s (-want +got):\n%s\n%s", command, diff, result)
				}
				if command == "apply" && way != "terragrunt" {
					wantSaid(t, result.String(), "Stage 2 of 2", "pushed to "+app)
				}
			}
		})
	}
}

func TestAsEngineStagesOnlyApplyAndDestroy(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	link := linkAsEngine(t, env)
	labtest.Check(t, env.Write("infra/main.tf", chained+`variable "v" {}`+"\n"+`output "it" { value = var.v }`))
	inInfra := func(args ...string) lab.Result {
		return env.Run(link, append([]string{"-chdir=infra"}, args...)...)
	}

	if got, want := env.Run(link, "-version"), env.RunEngine("-version"); got.Stdout != want.Stdout {
		t.Errorf("got %s, want %s", got, want)
	}

	wantExit(t, inInfra("apply", "-var=v=1", "-input=false"), 1, "approval")
	wantExit(t, inInfra("apply", "-var=v=1", "-auto-approve", "-json"), 1, "-json is not supported")

	env.Setenv("TF_CLI_ARGS_plan", "-var=v=preview")
	env.Setenv("TF_CLI_ARGS_apply", "-var=v=real")
	wantExit(t, inInfra("apply", "-auto-approve"), 0, "Stage 3 of 3", `it = "real"`)
	env.Unsetenv("TF_CLI_ARGS_apply")

	wantExit(t, inInfra("plan", "-detailed-exitcode", "-out=saved"), 2)
	saved := inInfra("apply", "-no-color", "saved")
	wantExit(t, saved, 0, `it = "preview"`)
	if strings.Contains(saved.Stdout, "stage") {
		t.Errorf("a saved plan was staged\n%s", saved)
	}

	wantExit(t, inInfra("apply", "-destroy", "-var", "v=1", "-auto-approve"), 0, "3 destroyed")
}

func TestAsEngineNeverRunsItselfAsTheEngine(t *testing.T) {
	t.Parallel()

	env := newModule(t, lab.Versions{}, chained)
	link := linkAsEngine(t, env)
	labtest.Must(t, env, "tfsplit", "plan", "--terraform", link)

	env.Setenv("PATH", filepath.Join(env.Root, "path"))
	labtest.Check(t, env.Script(env.Engine, "exec "+link+` "$@"`))
	wantExit(t, env.Run(link, "apply", "-auto-approve"), 1, "calls tfsplit")

	binary, err := lab.Binary()
	labtest.Check(t, err)
	labtest.Check(t, env.Link(env.Engine, binary))
	wantExit(t, env.Run(link, "version"), 1, "the real terraform is not on PATH")
}

func TestTerragruntAsksAtEachStageOfEachUnit(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	env.Setenv("TG_DOWNLOAD_DIR", filepath.Join(env.Root, "downloads"))
	labtest.Check(t, env.Script("pinned", `echo "$1" >>`+env.Dir+`/pinned.log; exec `+env.EnginePath+` "$@"`))
	labtest.Check(t, env.Write("unit/terragrunt.hcl", `terraform_binary = "pinned"`))
	labtest.Check(t, env.Write("unit/main.tf", chained))

	p := launchAtTerminal(t, env.Command("tfsplit", "apply", "--all"))
	p.until("the plan of the first stage", func() bool { return strings.Contains(p.String(), "a will be created") })
	p.answer(1, "yes")
	p.answer(2, "no")
	p.wantFailure("==> unit", "was not approved")

	calls, err := env.Read("pinned.log")
	labtest.Check(t, err)
	if strings.Count(calls, "apply") != 1 {
		t.Errorf("the unit's own engine did not apply exactly one stage:\n%s", calls)
	}
}
