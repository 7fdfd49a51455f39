package terragrunt

import (
	"testing"

	ps "github.com/mitchellh/go-ps"
)

type process struct {
	ps.Process
	name string
}

func (p process) Executable() string { return p.name }

func TestAScriptNamedAfterTerragruntIsNotIt(t *testing.T) {
	for name, want := range map[string]bool{
		"terragrunt": true, "terragrunt.exe": true, "terragrunt_linu": true,
		"terragrunt_windows_amd64.exe": true, "terragrunt-0.99": true,
		"terragrunt-ci.s": false, "terragrunt.sh": false, "terragrunt_depl": false, "sh": false,
	} {
		if got := isProgram(process{name: name}, "terragrunt"); got != want {
			t.Errorf("%s: got %t", name, got)
		}
	}
}
