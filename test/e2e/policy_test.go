//go:build e2e && unix

package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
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

var (
	bySaved = stageRunner{
		name:    "saved",
		command: []string{"tfsplit", "apply", "--stages", "stages.json", "--auto-approve"},
		refusal: 4,
	}
	byScript = stageRunner{
		name:    "script",
		command: []string{"dash", "apply.sh", "--auto-approve"},
		refusal: 1,
	}
	byMakefile = stageRunner{
		name:    "make",
		command: []string{"make", "-f", "stages.mk", "AUTO_APPROVE=1"},
		refusal: 2,
	}
	// byPipeline has no command: gitlabProject runs it.
	byPipeline = stageRunner{name: "pipeline", refusal: 1}
)

func (r stageRunner) run(env *lab.Env, args ...string) lab.Result {
	return env.Run(r.command[0], slices.Concat(r.command[1:], args)...)
}

// writeStages writes the files of every runner.
func writeStages(t *testing.T, env *lab.Env, args ...string) {
	t.Helper()
	labtest.Must(t, env, "tfsplit",
		slices.Concat([]string{"plan", "-o", "apply.sh", "-o", "stages.json", "-o", "stages.mk"}, args)...)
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
  for_each = toset(["it's \"a\" will be created \\ [red] é $${x} <&>", "b"])
  triggers_replace = %d
}`

func queues(keys string) string {
	return `resource "terraform_data" "queue" { for_each = toset([` + keys + `]) }`
}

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

// policyCase is a root module that is reviewed, and may change before its stages run.
//
// The state is in an HTTP backend, under the name "main", unless the case has a
// backend.tf of its own. $BACKEND in a file, a flag or a variable is that backend's address.
type policyCase struct {
	engine string
	// everywhere runs the case with the Makefile and the pipeline too. They share
	// most of the script's code, so other cases run only with the script and tfsplit.
	everywhere bool

	// applied is applied first. reviewed is written over it and planned, and later is written over that.
	applied  map[string]string
	reviewed map[string]string
	later    map[string]string
	// upFirst applies the reviewed files with planFlags, and then writes and runs the stages of a destroy.
	upFirst bool
	// forecast writes the stages with `tfsplit check`.
	forecast  bool
	planFlags []string

	// env is set for the run alone.
	env             map[string]string
	allowUnreviewed bool

	want outcome
	says []string
	// objects gives the number of objects in each state afterwards, and inputs the text that some of them hold.
	// Without objects, a run that succeeds must leave a plain plan empty.
	objects map[string]int
	inputs  map[string]string
	// calls are a subcommand and one of its words, with which Terraform must be called. With a leading !, it must not.
	calls []string
}

// secret must be on no command line, in no output and in no generated file.
const secret = "it's a planted $(touch ~/INJECTED) secret"

// withEnvironments crosses environments, backend arguments, variable files, a secret, a module and a step.
var withEnvironments = map[string]string{
	"backend.tf": "terraform {\n  backend \"http\" {}\n}\n",
	"main.tf": `
variable "size" {}
variable "pass-word" { sensitive = true }
module "m" { source = "./m" }
resource "terraform_data" "seed" { input = var.size }
resource "terraform_data" "keys" {
  for_each = toset([terraform_data.seed.id])
  input    = upper(var.pass-word) # Terraform shows this as an output.
  provisioner "local-exec" { command = "test \"$EXPORTED\" = yes" }
}`,
	"m/main.tf":         source(""),
	"staging.tfvars":    `size = "small"`,
	"production.tfvars": `size = "large"`,
	".tfsplit.yaml": `
environments:
  staging: {var_files: staging.tfvars, backend_config: ["address=$BACKEND/staging"]}
  production: {var_files: production.tfvars, backend_config: ["address=$BACKEND/production"]}
steps:
  - name: look
    after: terraform_data.seed
    before: terraform_data.keys
    run: |
      "$TERRAFORM" state list | grep -q seed && echo EXPORTED=yes >>"$TFSPLIT_ENV"
`,
}

var inProduction = []string{"--environment", "production", "--var", "pass-word=" + secret}

var (
	sourceAlone = map[string]string{
		"source.tf": source("input = 1"),
		"other.tf":  `resource "terraform_data" "other" { input = 1 }`,
	}
	addSeeded = map[string]string{"main.tf": seeded}
	newSeeded = map[string]string{"main.tf": seeded + source("")}
)

var policyCases = map[string]policyCase{
	"an environment with a secret and a step": {
		everywhere: true, reviewed: withEnvironments, planFlags: inProduction,
		env:     map[string]string{"TF_VAR_pass_word": secret},
		objects: map[string]int{"production": 3, "staging": 0},
		inputs:  map[string]string{"terraform_data.seed": "large", "terraform_data.keys": strings.ToUpper(secret)},
	},
	"the destroy of an environment": {
		everywhere: true, reviewed: withEnvironments, planFlags: inProduction, upFirst: true,
		env:     map[string]string{"TF_VAR_pass_word": secret},
		objects: map[string]int{"production": 0},
	},
	"a secret that is not given again": {
		reviewed: withEnvironments, planFlags: inProduction,
		want: fails, says: []string{"TF_VAR_pass_word"}, objects: map[string]int{"production": 0},
	},
	"a backend argument from a flag": {
		everywhere: true, engine: lab.Tofu,
		reviewed:  map[string]string{"main.tf": seeded + source(""), "backend.tf": withEnvironments["backend.tf"]},
		planFlags: []string{"--backend-config", "address=$BACKEND/main", "--backend-config", "password=" + secret},
		env:       map[string]string{"TFSPLIT_BACKEND_address": "$BACKEND/main", "TFSPLIT_BACKEND_password": secret},
		objects:   map[string]int{"main": 3},
	},
	"a delete that was not reviewed": {
		everywhere: true,
		applied:    sourceAlone, reviewed: addSeeded, later: map[string]string{"other.tf": ""},
		want: isRefused, says: []string{"delete terraform_data.other", "1 to destroy", "tfsplit plan", "unreviewed"},
	},
	"a delete that is allowed": {
		applied: sourceAlone, later: map[string]string{"other.tf": ""},
		allowUnreviewed: true, says: []string{"delete terraform_data.other"},
	},
	"a forget that was not reviewed": {
		engine:  lab.Tofu,
		applied: sourceAlone,
		later:   map[string]string{"other.tf": "removed {\n from = terraform_data.other\n}"},
		want:    isRefused, says: []string{"forget terraform_data.other"},
	},
	"an update that was not reviewed, in a targeted stage": {
		applied: sourceAlone, reviewed: addSeeded, later: map[string]string{"source.tf": source("input = 2")},
		want:  isRefused,
		says:  []string{"update terraform_data.source"},
		calls: []string{"!apply -auto-approve", "!apply -input=false"},
	},
	"an update that was reviewed only for a later stage": {
		applied: sourceAlone,
		reviewed: map[string]string{
			"source.tf": source("input = 2"),
			"main.tf":   strings.Replace(seeded, "terraform_data.source", "", 1),
		},
		later: map[string]string{"main.tf": seeded}, want: isRefused, says: []string{"update terraform_data.source"},
	},
	"an update that was not reviewed, in the last stage": {
		applied: sourceAlone, later: map[string]string{"source.tf": source("input = 2")},
		want: isRefused, says: []string{"update terraform_data.source"},
	},
	"a create that was not reviewed": {
		applied: sourceAlone, later: map[string]string{"new.tf": `resource "terraform_data" "new" {}`},
		want: isRefused, says: []string{"create terraform_data.new"},
	},
	"an update and a create in the last stage of a forecast": {
		forecast: true, applied: sourceAlone,
		later: map[string]string{"source.tf": source("input = 2"), "new.tf": `resource "terraform_data" "new" {}`},
	},
	"a delete whose key differs from the reviewed one in a word": {
		applied:  map[string]string{"main.tf": queues(`"orders[test]", "orders[live]"`)},
		reviewed: map[string]string{"main.tf": queues(`"orders[live]"`)},
		later:    map[string]string{"main.tf": queues("")},
		want:     isRefused, says: []string{`delete terraform_data.queue["orders[live]"]`},
	},
	"an update that has become a replacement": {
		applied:  sourceAlone,
		reviewed: map[string]string{"source.tf": source("input = 2")},
		later:    map[string]string{"source.tf": source("triggers_replace = 2")},
		want:     isRefused, says: []string{"replace terraform_data.source"},
	},
	"reviewed replacements with awkward keys": {
		applied:  map[string]string{"main.tf": fmt.Sprintf(awkwardBlock, 1)},
		reviewed: map[string]string{"main.tf": fmt.Sprintf(awkwardBlock, 2)},
	},
	"deletes behind keys that were not known": {
		applied: map[string]string{"main.tf": fmt.Sprintf(keyedBy, `"old"`), "m/main.tf": source("")},
		reviewed: map[string]string{
			"main.tf": fmt.Sprintf(keyedBy, "terraform_data.new.id") + `resource "terraform_data" "new" {}`,
		},
		says: []string{
			`keys["old"]: Destroying`, "counted[0]: Destroying", `module.m["old"].terraform_data.source: Destroying`,
		},
	},
	"a barrier that the stages no longer remove": {
		reviewed: newSeeded,
		later:    map[string]string{"main.tf": strings.ReplaceAll(seeded, "seed", "renamed") + source("")},
		want:     fails, says: []string{"out of date", "tfsplit plan"},
	},
	"a flag that changes what is planned": {
		reviewed: newSeeded, env: map[string]string{"TF_CLI_ARGS_apply": "-lock-timeout 1s --state 'other state'"},
		want:  fails,
		says:  []string{"TF_CLI_ARGS", "-state", "changes what is planned"},
		calls: []string{"!plan -input=false"},
	},
	"flags reach only their own command, and variables init too": {
		reviewed: map[string]string{
			"main.tf":     "variable \"from\" {\n type = string\n const = true\n}\nvariable \"note\" { default = \"\" }\nmodule \"m\" { source = \"./${var.from}\" }",
			"one/main.tf": source(""), "prod.tfvars": `from = "one"`,
		},
		planFlags: []string{"--var-file", "prod.tfvars"},
		env: map[string]string{
			"TF_CLI_ARGS": "-compact-warnings", "TF_CLI_ARGS_plan": `-lock=false -var "note=it's two"`,
			"TF_DATA_DIR": "fresh",
		},
		calls: []string{
			"init prod.tfvars", "plan -lock=false", "plan s two", "!apply -lock=false", "apply -compact-warnings",
		},
	},
	"variables reach an encrypted state": {
		engine: lab.Tofu, planFlags: []string{"--var", "pass-phrase=" + secret},
		env: map[string]string{"TF_VAR_pass_phrase": secret},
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
		calls: []string{"apply planted"},
	},
}

func TestRunPolicy(t *testing.T) {
	t.Parallel()
	for name, c := range policyCases {
		runners := []stageRunner{bySaved, byScript}
		if c.everywhere {
			runners = append(runners, byMakefile, byPipeline)
		}
		for _, runner := range runners {
			t.Run(name+"/"+runner.name, func(t *testing.T) {
				t.Parallel()
				c.test(t, runner)
			})
		}
	}
}

func (c policyCase) test(t *testing.T, runner stageRunner) {
	env := newEnv(t, lab.Versions{Engine: c.engine})
	project := gitlabProject{Env: env, t: t, backend: env.StartBackend()}
	c.writeStages(project)

	project.writeAll(c.later)
	log := logCalls(t, env)
	for name, value := range c.env {
		env.Setenv(name, project.expand(value))
	}

	result := c.run(project, runner)

	wantExits := map[outcome]int{converges: 0, isRefused: runner.refusal, fails: 1}
	wantExit(t, result, wantExits[c.want], c.says...)
	if c.want == isRefused && strings.Contains(result.Output(), "Destroying") {
		t.Errorf("something was destroyed:\n%s", result)
	}

	c.checkCalls(t, log())
	c.checkSecret(project, result)
	c.checkStates(project, result)
}

// writeStages brings the root module to the point of its review, and writes the file of each runner.
func (c policyCase) writeStages(project gitlabProject) {
	t, env := project.t, project.Env

	project.write("backend.tf", project.backend.Block("main"))
	project.writeAll(c.applied)
	if c.applied != nil {
		labtest.Check(t, env.Init())
		labtest.Check(t, env.Apply(nil))
	}

	project.writeAll(c.reviewed)

	var flags []string
	for _, flag := range c.planFlags {
		flags = append(flags, project.expand(flag))
	}

	if c.upFirst {
		labtest.Check(t, byApplyAlone.run(env, flags...).Err())
		flags = append(flags, "--destroy")
	}

	command := "plan"
	if c.forecast {
		command = "check"
	}

	files := []string{"-o", "stages.json", "-o", "apply.sh", "-o", "stages.mk", "-o", "child.gitlab-ci.yml"}
	labtest.Must(t, env, "tfsplit", slices.Concat([]string{command, "--auto-approve"}, files, flags)...)
}

func (c policyCase) run(project gitlabProject, runner stageRunner) lab.Result {
	switch {
	case runner.name == byPipeline.name:
		return project.child()
	case runner.name == bySaved.name && c.upFirst:
		return project.Run("tfsplit", "destroy", "--stages", "stages.json", "--auto-approve")
	case c.allowUnreviewed:
		return runner.run(project.Env, "--allow", "unreviewed")
	default:
		return runner.run(project.Env)
	}
}

func (c policyCase) checkCalls(t *testing.T, calls []string) {
	t.Helper()
	for _, call := range c.calls {
		call, forbidden := strings.CutPrefix(call, "!")
		verb, word, _ := strings.Cut(call, " ")
		made := slices.ContainsFunc(calls, func(line string) bool {
			return strings.HasPrefix(line, verb) && strings.Contains(line, word)
		})
		if made == forbidden {
			t.Errorf("%s: forbidden is %t, and the calls were:\n%s", call, forbidden, strings.Join(calls, "\n"))
		}
	}

	for _, call := range calls {
		arguments, _, hasArguments := strings.Cut(call, " | ")
		if hasArguments && strings.Contains(arguments, "planted") {
			t.Errorf("ps shows the secret: %s", arguments)
		}
	}
}

func (c policyCase) checkSecret(project gitlabProject, result lab.Result) {
	t := project.t
	labtest.WantNoSecret(t, "the output", result.Output(), []string{"planted"})
	for _, name := range []string{"stages.json", "apply.sh", "stages.mk", "child.gitlab-ci.yml"} {
		content, err := project.Read(name)
		labtest.Check(t, err)
		labtest.WantNoSecret(t, name, content, []string{"planted"})
	}

	// A saved plan holds its backend arguments.
	if c.env["TFSPLIT_BACKEND_password"] != "" {
		if plans := labtest.Must(t, project.Env, "find", ".", "-name", "*.tfplan").Stdout; plans != "" {
			t.Errorf("a saved plan is kept: %s", plans)
		}
	}
}

func (c policyCase) checkStates(project gitlabProject, result lab.Result) {
	t := project.t

	for name, count := range c.objects {
		project.wantObjects(result, name, count)

		state, err := project.backend.State(name)
		labtest.Check(t, err)
		for address, object := range state {
			block, _, _ := strings.Cut(address, "[")
			if !strings.Contains(object.Input, c.inputs[block]) {
				t.Errorf("%s has the input %s, want %q", address, object.Input, c.inputs[block])
			}
		}
	}

	if c.reviewed["backend.tf"] != "" {
		if _, err := project.Read(".terraform/terraform.tfstate"); err == nil {
			t.Error("the user's own data directory was pointed at a backend")
		}
	}

	if c.objects == nil && c.want == converges {
		for name := range c.env {
			if strings.HasPrefix(name, "TF_CLI_ARGS") {
				project.Unsetenv(name)
			}
		}
		labtest.Check(t, project.Converged(c.planFlags...))
	}
}

// logCalls notes each call of Terraform: its arguments, then " | ", then the words that it takes from the environment.
func logCalls(t *testing.T, env *lab.Env) func() []string {
	t.Helper()

	path := filepath.Join(env.Root, "calls.log")
	labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(
		`printf '%%s | %%s\n' "$*" "$(printenv TF_CLI_ARGS "TF_CLI_ARGS_$1" | tr '\n' ' ')" >>'%s'; exec '%s' "$@"`, path, env.EnginePath)))

	return func() []string {
		content, _ := os.ReadFile(path) // Absent before the first call.
		return strings.Split(string(content), "\n")
	}
}

func TestScriptKeepsValuesOffTheCommandLine(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, map[string]string{
		"main.tf": "terraform {\n backend \"local\" {}\n}\nvariable \"v\" { ephemeral = true }\n" + source(""),
	})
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
	result := byScript.run(env)
	if result.Exit != 1 || !strings.Contains(result.Stderr, "these stages are for OpenTofu") {
		t.Fatalf("Terraform stood in for OpenTofu:\n%s", result)
	}

	labtest.Check(t, env.Link("terraform", env.EnginePath))
	env.Setenv("TERRAFORM", "terraform")
	result = byScript.run(env)
	labtest.Check(t, result.Err())
	wantSaid(t, result.Stdout, "OpenTofu will perform")
}

func TestSavedStageCanBeShownAlone(t *testing.T) {
	t.Parallel()

	env := newEnv(t, lab.Versions{})
	writeFiles(t, env, newSeeded)
	writeStages(t, env)
	labtest.Check(t, bySaved.run(env, "--through", "1").Err())
	wantSaid(t, wantCalls(t, env, 0, 1, 0, "apply", "--stages", "stages.json", "--dry-run", "--through", "2").Stdout,
		"terraform_data.keys[", "Nothing was applied")
}

// The first apply fails with what real providers printed.
func TestFailedApplyIsTreatedAlike(t *testing.T) {
	t.Parallel()
	tests := []struct {
		recording string
		exit      int
		says      string
	}{
		{recording: "webhook", exit: 0, says: "Creation complete"},
		{recording: "apply", exit: 1, says: "helm uninstall"},
	}
	for _, test := range tests {
		for _, runner := range []stageRunner{byScript, bySaved} {
			t.Run(test.recording+"/"+runner.name, func(t *testing.T) {
				t.Parallel()

				env := newModule(t, lab.Versions{}, source(""))
				writeStages(t, env)
				listHelmRelease(t, env)

				path := lab.Path("fixtures", "diagnostics", test.recording, "recorded", "terraform-1.15.5.txt")
				recorded, err := os.ReadFile(path)
				labtest.Check(t, err)
				labtest.Check(t, env.Write("failure", colorsAndBoxes.ReplaceAllString(string(recorded), "")))
				labtest.Check(t, env.Script(env.Engine, fmt.Sprintf(
					`if [ "$1" = apply ] && mkdir tried 2>/dev/null; then cat failure >&2; exit 1; fi; exec '%s' "$@"`,
					env.EnginePath)))

				wantExit(t, runner.run(env), test.exit, test.says)
			})
		}
	}
}

// colorsAndBoxes matches what -no-color leaves out.
var colorsAndBoxes = regexp.MustCompile(`\x1b\[31m│\x1b\[0m |\x1b\[[0-9;]*m|[╷╵]`)

// listHelmRelease adds a release to the saved stage plan and its script, which then know how one can fail.
func listHelmRelease(t *testing.T, env *lab.Env) {
	t.Helper()

	saved, err := env.Read("stages.json")
	labtest.Check(t, err)

	const release = `"changes": [{"address": "helm_release.app", "action": "create"},`
	labtest.Check(t, env.Write("stages.json", strings.Replace(saved, `"changes": [`, release, 1)))
	labtest.Must(t, env, "tfsplit", "render", "stages.json", "-o", "apply.sh")
}
