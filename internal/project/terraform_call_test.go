package project

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/cli"
)

func TestCommandsThatAreNotStaged(t *testing.T) {
	for _, commandLine := range []string{
		"", "-version", "init -upgrade", "plan -target=a.b", "-chdir=infra output -json", "-help apply", "apply -help",
		"apply saved.tfplan", "apply -lock-timeout 5s -json saved.tfplan",
	} {
		call, err := ReadTerraformCall(strings.Fields(commandLine), Environ{})
		if call != nil || err != nil {
			t.Errorf("%q: got %+v, %v", commandLine, call, err)
		}
	}
}

func TestTerraformCallHasTheArgumentsOfOneApply(t *testing.T) {
	env := Environ{
		"TF_CLI_ARGS_plan":    "-var=for=plan",
		"TF_CLI_ARGS_apply":   "-var=for=apply",
		"TF_CLI_ARGS_destroy": "-auto-approve -var=for=destroy",
		"TF_CLI_ARGS":         "-no-color -parallelism=2",
	}
	args := "-chdir=infra destroy -input=false -var-file prod.tfvars --parallelism 3 -refresh=false -backup=-"

	got, err := ReadTerraformCall(strings.Fields(args), env)
	if err != nil {
		t.Fatal(err)
	}

	operation := cli.Operation{Parallelism: 3, Lock: true, LockTimeout: "0s"}
	want := &TerraformCall{
		Dir: "infra", Destroy: true, AutoApprove: true, NoInput: true, NoColor: true,
		arguments: Arguments{
			Variables: []Variable{{Name: "for", Value: "destroy"}, {File: "prod.tfvars"}},
			Plan:      operation,
			Apply:     operation,
			Other:     map[string][]string{"apply": {"-backup=-"}},
		},
	}
	if diff := cmp.Diff(want, got, cmp.AllowUnexported(TerraformCall{}, Arguments{})); diff != "" {
		t.Error(diff)
	}
}

func TestTerraformArgumentsThatCannotBeHonoured(t *testing.T) {
	for args, want := range map[string]string{
		"-json":               "-json is not supported",
		"-json-into out.json": "-json-into is not supported",
		"-refresh-only":       "-refresh-only changes what is planned",
		"-exclude a.b":        "-exclude changes what is planned",
		"-state=other":        "-state changes what is planned",
		"-auto-approve=maybe": "-auto-approve cannot be",
		"-var planted":        "NAME=VALUE",
		"-vra=a=planted":      "-vra is not supported",
	} {
		_, err := ReadTerraformCall(strings.Fields("apply "+args), Environ{})
		if err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "planted") {
			t.Errorf("%s: got %v, want %q", args, err, want)
		}
	}
}
