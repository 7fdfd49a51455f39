//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// stageRunner runs stages that `tfsplit plan` has written down.
type stageRunner struct {
	name    string
	command []string
	// refusal is its exit code for what was not reviewed.
	refusal int
}

// The two implementations of the run policy. The Makefile and the pipeline have the script's.
var (
	byScript = stageRunner{"script", []string{"dash", "apply.sh", "--auto-approve"}, 1}
	bySaved  = stageRunner{"saved", []string{"tfsplit", "apply", "--stages", "stages.json", "--auto-approve"}, 4}
)

func (r stageRunner) run(env *lab.Env, args ...string) lab.Result {
	return env.Run(r.command[0], slices.Concat(r.command[1:], args)...)
}

// writeStages writes the files of every runner.
func writeStages(t *testing.T, env *lab.Env, args ...string) {
	t.Helper()
	labtest.Must(t, env, "tfsplit", slices.Concat([]string{"plan", "-o", "apply.sh", "-o", "stages.json", "-o", "stages.mk"}, args)...)
}

func writeFiles(t *testing.T, env *lab.Env, files map[string]string) {
	t.Helper()
	for name, content := range files {
		labtest.Check(t, env.Write(name, content))
	}
}

// seeded is two stages, the first of which takes terraform_data.source along.
const seeded = `
resource "terraform_data" "seed" {
  depends_on = [terraform_data.source]
}
resource "terraform_data" "keys" {
  for_each = toset([terraform_data.seed.id])
}
`

func source(body string) string {
	return `resource "terraform_data" "source" {` + "\n" + body + "\n}\n"
}

const awkwardBlock = `resource "terraform_data" "odd" {
  for_each = toset(["it's \"a\" will be created \\ [red] é $${x}", "b"])
  triggers_replace = %d
}`

const keyedBy = `
locals { key = %s }
resource "terraform_data" "keys" { for_each = toset([local.key]) }
resource "terraform_data" "counted" { count = local.key == "old" ? 1 : 0 }
module "m" {
  source   = "./m"
  for_each = toset([local.key])
}
`

type outcome int

const (
	converges outcome = iota
	isRefused
	fails
)

// policyCase is a root module that is reviewed, and perhaps changes before it is run.
type policyCase struct {
	engine string
	// applied is there first, reviewed is laid over it and planned, and later is laid over that.
	applied, reviewed, later map[string]string
	env                      map[string]string
	planFlags, runFlags      []string
	want                     outcome
	says                     []string
	// calls are the engine's calls that must be made, and with a leading ! must not: a subcommand and one of its words.
	calls []string
}

var (
	sourceAlone = map[string]string{"source.tf": source("input = 1"), "other.tf": `resource "terraform_data" "other" { input = 1 }`}
	addSeeded   = map[string]string{"main.tf": seeded}
	newSeeded   = map[string]string{"main.tf": seeded + source("")}
)

var policyCases = map[string]policyCase{
	"a delete that was not reviewed": {
		applied: sourceAlone, reviewed: addSeeded, later: map[string]string{"other.tf": ""},
		want: isRefused, says: []string{"delete terraform_data.other", "tfsplit plan -o", "--allow unreviewed"},
	},
	"a delete that is allowed": {
		applied: sourceAlone, later: map[string]string{"other.tf": ""},
		runFlags: []string{"--allow", "unreviewed"}, says: []string{"delete terraform_data.other"},
	},
	"a forget that was not reviewed": {
		engine: lab.Tofu, applied: sourceAlone, later: map[string]string{"other.tf": "removed {\n from = terraform_data.other\n}"},
		want: isRefused, says: []string{"forget terraform_data.other"},
	},
	"an update that was not reviewed, in a targeted stage": {
		applied: sourceAlone, reviewed: addSeeded, later: map[string]string{"source.tf": source("input = 2")},
		want: isRefused, says: []string{"update terraform_data.source"}, calls: []string{"!apply -auto-approve", "!apply -input=false"},
	},
	"an update that was reviewed only for a later stage": {
		applied:  sourceAlone,
		reviewed: map[string]string{"source.tf": source("input = 2"), "main.tf": strings.Replace(seeded, "terraform_data.source", "", 1)},
		later:    map[string]string{"main.tf": seeded}, want: isRefused, says: []string{"update terraform_data.source"},
	},
	"an update and a create that were not reviewed, in the last stage": {
		applied: sourceAlone, later: map[string]string{"source.tf": source("input = 2"), "new.tf": `resource "terraform_data" "new" {}`},
	},
	"an update that has become a replacement": {
		applied: sourceAlone, reviewed: map[string]string{"source.tf": source("input = 2")}, later: map[string]string{"source.tf": source("triggers_replace = 2")},
		want: isRefused, says: []string{"replace terraform_data.source"},
	},
	"reviewed replacements with awkward keys": {
		applied: map[string]string{"main.tf": fmt.Sprintf(awkwardBlock, 1)}, reviewed: map[string]string{"main.tf": fmt.Sprintf(awkwardBlock, 2)},
	},
	"deletes behind keys that were not known": {
		applied:  map[string]string{"main.tf": fmt.Sprintf(keyedBy, `"old"`), "m/main.tf": source("")},
		reviewed: map[string]string{"main.tf": fmt.Sprintf(keyedBy, "terraform_data.new.id") + `resource "terraform_data" "new" {}`},
		says:     []string{`keys["old"]: Destroying`, "counted[0]: Destroying", `module.m["old"].terraform_data.source: Destroying`},
	},
	"a barrier that the stages no longer remove": {
		reviewed: newSeeded, later: map[string]string{"main.tf": strings.ReplaceAll(seeded, "seed", "renamed") + source("")},
		want: fails, says: []string{"may be out of date", "tfsplit plan -o"},
	},
	"a flag that changes what is planned": {
		reviewed: newSeeded, env: map[string]string{"TF_CLI_ARGS_apply": "-lock-timeout 1s --state 'other state'"},
		want: fails, says: []string{"TF_CLI_ARGS_apply: -state changes what is planned"}, calls: []string{"!plan -input=false"},
	},
	"flags reach only their own command, and variables init too": {
		reviewed: map[string]string{
			"main.tf":     "variable \"from\" {\n type = string\n const = true\n}\nvariable \"note\" { default = \"\" }\nmodule \"m\" { source = \"./${var.from}\" }",
			"one/main.tf": source(""), "prod.tfvars": `from = "one"`,
		},
		planFlags: []string{"--var-file", "prod.tfvars"},
		env: map[string]string{
			"TF_CLI_ARGS": "-compact-warnings -json", "TF_CLI_ARGS_init": "-force-copy -upgrade", "TF_CLI_ARGS_plan": `-lock=false -var "note=it's two"`,
			"TF_DATA_DIR": "fresh",
		},
		calls: []string{
			"init prod.tfvars", "!init -force-copy=true", "!init '-force-copy'", "plan -lock=false", "plan s two", "!apply -lock=false", "apply -compact-warnings",
		},
	},
	"variables reach an encrypted state": {
		engine: lab.Tofu, planFlags: []string{"--var", "pass-phrase=it's a planted secret"},
		env: map[string]string{"TF_VAR_pass_phrase": "it's a planted secret"},
		reviewed: map[string]string{"main.tf": source("") + `
variable "pass-phrase" {}
terraform {
  encryption {
    key_provider "pbkdf2" "k" {
      passphrase = var.pass-phrase
      iterations = 200000
    }
    method "aes_gcm" "m" { keys = key_provider.pbkdf2.k }
    state { method = method.aes_gcm.m }
    plan { method = method.aes_gcm.m }
  }
}`},
		calls: []string{"apply planted secret"},
	},
}

func TestRunPolicy(t *testing.T) {
	t.Parallel()
	for name, c := range policyCases {
		for _, r := range []stageRunner{byScript, bySaved} {
			t.Run(name+"/"+r.name, func(t *testing.T) {
				t.Parallel()
				c.test(t, r)
			})
		}
	}
}

func (c policyCase) test(t *testing.T, r stageRunner) {
	env := newEnv(t, lab.Versions{Engine: c.engine})
	if writeFiles(t, env, c.applied); c.applied != nil {
		labtest.Check(t, env.Init())
		labtest.Check(t, env.Apply(nil))
	}
	writeFiles(t, env, c.reviewed)
	writeStages(t, env, c.planFlags...)
	writeFiles(t, env, c.later)
	log := logCalls(t, env)
	for name, value := range c.env {
		env.Setenv(name, value)
	}
	result := r.run(env, c.runFlags...)
	if want := map[outcome]int{converges: 0, isRefused: r.refusal, fails: 1}[c.want]; result.Exit != want {
		t.Fatalf("want exit %d:\n%s", want, result)
	}
	wantSaid(t, result.Output(), c.says...)
	calls := log()
	for _, call := range c.calls {
		call, forbidden := strings.CutPrefix(call, "!")
		verb, word, _ := strings.Cut(call, " ")
		if forbidden == slices.ContainsFunc(calls, func(line string) bool { return strings.HasPrefix(line, verb) && strings.Contains(line, word) }) {
			t.Errorf("%s: forbidden is %t, and the calls were:\n%s", call, forbidden, strings.Join(calls, "\n"))
		}
	}
	if c.want == isRefused && strings.Contains(result.Output(), "Destroying") {
		t.Errorf("something was destroyed:\n%s", result)
	}
	for name := range c.env {
		if strings.HasPrefix(name, "TF_CLI_ARGS") {
			env.Unsetenv(name)
		}
	}
	if c.want == converges {
		labtest.Check(t, env.Converged(c.planFlags...))
	}
}

// logCalls notes each call of the engine: its arguments, then " | ", then the words that it takes from the environment.
func logCalls(t *testing.T, env *lab.Env) func() []string {
	t.Helper()
	path := filepath.Join(env.Root, "calls.log")
	labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(
		`printf '%%s | %%s\n' "$*" "$(printenv TF_CLI_ARGS "TF_CLI_ARGS_$1")" >>'%s'; exec '%s' "$@"`, path, env.EnginePath)))
	return func() []string {
		content, _ := os.ReadFile(path) // Absent before the first call.
		return strings.Split(string(content), "\n")
	}
}

func TestScriptKeepsValuesOffTheCommandLine(t *testing.T) {
	t.Parallel()
	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{"main.tf": "terraform {\n backend \"local\" {}\n}\nvariable \"v\" { ephemeral = true }\n" + source("")})
	writeStages(t, env, "--var", "v=planted", "--backend-config", "path=planted.tfstate")
	log := logCalls(t, env)
	env.Setenv("TF_VAR_v", "planted")
	env.Setenv("TFSPLIT_BACKEND_path", "planted.tfstate")
	labtest.Check(t, byScript.run(env).Err())
	for _, call := range log() {
		if arguments, _, _ := strings.Cut(call, " | "); strings.Contains(arguments, "planted") {
			t.Errorf("ps shows a value: %s", arguments)
		}
	}
	if _, err := env.Read("planted.tfstate"); err != nil {
		t.Error(err)
	}
}

func TestScriptKnowsAnEngineByItsVersion(t *testing.T) {
	t.Parallel()
	env := newModule(t, lab.Versions{Engine: lab.Tofu}, source(""))
	writeStages(t, env)
	terraform, err := lab.Versions{}.EnginePath()
	labtest.Check(t, err)
	labtest.Check(t, env.Link("tofu", terraform))
	if result := byScript.run(env); result.Exit != 1 || !strings.Contains(result.Stderr, "these stages are for tofu") {
		t.Fatalf("Terraform stood in for OpenTofu:\n%s", result)
	}
	labtest.Check(t, env.Link("terraform", env.EnginePath))
	result := byScript.run(env)
	labtest.Check(t, result.Err())
	wantSaid(t, result.Stdout, "OpenTofu will perform")
}

func TestSavedStageCanBeShownAlone(t *testing.T) {
	t.Parallel()
	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, newSeeded)
	writeStages(t, env)
	labtest.Check(t, bySaved.run(env, "--through", "1").Err())
	wantSaid(t, wantCalls(t, env, 0, 1, 0, "apply", "--stages", "stages.json", "--dry-run", "--through", "2").Stdout, "terraform_data.keys[", "Nothing was applied")
}

// The first apply fails with what real providers printed.
func TestFailedApplyIsJudgedAlike(t *testing.T) {
	t.Parallel()
	for recording, test := range map[string]struct {
		exit int
		says string
	}{"webhook": {0, "Creation complete"}, "apply": {1, "helm uninstall"}} {
		for _, r := range []stageRunner{byScript, bySaved} {
			t.Run(recording+"/"+r.name, func(t *testing.T) {
				t.Parallel()
				env := newModule(t, lab.Versions{}, source(""))
				writeStages(t, env)
				labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(
					`if [ "$1" = apply ] && mkdir tried 2>/dev/null; then cat '%s' >&2; exit 1; fi; exec '%s' "$@"`,
					lab.Path("fixtures", "diagnostics", recording, "recorded", "terraform-1.15.5.txt"), env.EnginePath)))
				wantExit(t, r.run(env), test.exit, test.says)
			})
		}
	}
}
