package engine

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func TestArgumentsFromTheEnvironment(t *testing.T) {
	env := map[string]string{
		"TF_CLI_ARGS":         "-no-color -compact-warnings -parallelism 4 -var general=1",
		"TF_CLI_ARGS_init":    "-upgrade -migrate-state -backend-config 'key=a b' -plugin-dir /plugins",
		"TF_CLI_ARGS_plan":    "-var-file=plan.tfvars -lock=false -refresh=false -lock-timeout=1m -out=mine",
		"TF_CLI_ARGS_apply":   "-auto-approve --var-file apply.tfvars -backup=-",
		"TF_CLI_ARGS_destroy": "-target=other.command",
	}
	got, err := gatherArguments(Config{
		Verb: "apply", LockTimeout: "5s", Variables: []Variable{{Name: "flag", Value: "1"}}, BackendConfig: []string{"flag.hcl"},
	}, func(name string) string { return env[name] })
	check(t, err)
	want := arguments{
		variables:     []Variable{{File: "plan.tfvars"}, {File: "apply.tfvars"}, {Name: "general", Value: "1"}, {Name: "flag", Value: "1"}},
		backendConfig: []string{"key=a b", "flag.hcl"},
		parallelism:   4, lockTimeout: "5s",
		other: map[string][]string{
			"init": {"-plugin-dir=/plugins"}, "plan": {"-compact-warnings"}, "apply": {"-backup=-", "-compact-warnings"},
		},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(arguments{})); diff != "" {
		t.Error(diff)
	}
}

func TestArgumentsThatAreRefused(t *testing.T) {
	for words, want := range map[string]string{
		"-target=a.b":           "-target changes what is planned",
		"--exclude a.b":         "-exclude changes what is planned",
		"-destroy":              "-destroy changes what is planned",
		"-refresh-only":         "-refresh-only changes what is planned",
		"-replace=a.b":          "-replace changes what is planned",
		"-var":                  "-var has no value",
		"-var planted-secret":   "NAME=VALUE",
		"-var a=planted secret": "no flag",
		"-var 'a=planted":       "invalid command line string",
		"-parallelism=many":     "-parallelism cannot be",
	} {
		_, err := gatherArguments(Config{}, func(name string) string { return map[string]string{"TF_CLI_ARGS_plan": words}[name] })
		if err == nil || !strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "TF_CLI_ARGS_plan") || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s: got %v, want %q", words, err, want)
		}
	}
}
