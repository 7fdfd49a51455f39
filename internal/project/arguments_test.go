package project

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/cli"
)

func TestArgumentsFromTheEnvironment(t *testing.T) {
	env := Environ{
		"TF_CLI_ARGS":         "-no-color -compact-warnings -parallelism 4 -var general=1",
		"TF_CLI_ARGS_init":    "-upgrade -migrate-state -backend-config 'key=a b' -plugin-dir /plugins",
		"TF_CLI_ARGS_plan":    "-var-file=plan.tfvars -lock=false -refresh=false -lock-timeout=1m -out=mine",
		"TF_CLI_ARGS_apply":   "-auto-approve --var-file apply.tfvars -backup=-",
		"TF_CLI_ARGS_destroy": "-target=other.command",
	}
	got := gatherArguments(Options{
		Command: "apply", LockTimeout: "5s",
		Variables:     []Variable{{Name: "flag", Value: "1"}},
		BackendConfig: []string{"flag.hcl"},
	}, env)
	want := Arguments{
		Variables: []Variable{
			{File: "plan.tfvars"}, {File: "apply.tfvars"}, {Name: "general", Value: "1"}, {Name: "flag", Value: "1"},
		},
		BackendConfig: []string{"key=a b", "flag.hcl"},
		Plan:          cli.Operation{Parallelism: 4, LockTimeout: "5s"},
		Apply:         cli.Operation{Parallelism: 4, Lock: true, LockTimeout: "5s"},
		Other: map[string][]string{
			"init":  {"-plugin-dir=/plugins"},
			"plan":  {"-compact-warnings"},
			"apply": {"-backup=-", "-compact-warnings"},
		},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(Arguments{})); diff != "" {
		t.Error(diff)
	}
}

func TestArgumentsForApplyLeaveThePlanAlone(t *testing.T) {
	got := gatherArguments(Options{Command: "destroy"},
		Environ{"TF_CLI_ARGS_destroy": "-lock=false -parallelism=1 -lock-timeout=1m"})
	want := []cli.Operation{{Parallelism: 10, Lock: true, LockTimeout: "0s"}, {Parallelism: 1, LockTimeout: "1m"}}
	if diff := cmp.Diff(want, []cli.Operation{got.Plan, got.Apply}); diff != "" {
		t.Error(diff)
	}
}

func TestArgumentsThatAreRefused(t *testing.T) {
	for words, want := range map[string]string{
		"-target=a.b":           "give tfsplit --target",
		"--exclude a.b":         "-exclude changes what is planned",
		"-destroy":              "-destroy changes what is planned",
		"-refresh-only":         "-refresh-only changes what is planned",
		"-replace=a.b":          "give tfsplit --replace",
		"-var":                  "-var has no value",
		"-var planted-secret":   "NAME=VALUE",
		"-var a=planted secret": "not a flag",
		"-var 'a=planted":       "invalid command line string",
		"-parallelism=many":     "-parallelism cannot be",
	} {
		err := gatherArguments(Options{}, Environ{"TF_CLI_ARGS_plan": words}).refusal
		if err == nil || !strings.Contains(err.Error(), want) ||
			!strings.Contains(err.Error(), "TF_CLI_ARGS_plan") || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}
