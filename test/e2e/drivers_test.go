//go:build e2e

package e2e

import (
	"slices"
	"strings"
	"testing"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// driver is one way to apply a scenario, and perhaps to destroy it afterwards.
type driver struct {
	name string
	// file is what `tfsplit plan` writes for command to run. It is empty where command is tfsplit's own.
	file    string
	command []string
	// destroy, if set, must then empty the state.
	destroy func(*testing.T, *lab.Trial)
}

var (
	inDash    = driver{name: "dash", file: "apply.sh", command: []string{"dash", "apply.sh", "--auto-approve"}}
	inBusybox = driver{
		name:    "busybox",
		file:    "apply.sh",
		command: []string{"busybox", "sh", "apply.sh", "--auto-approve"},
	}
	byMake  = driver{name: "make", file: "Makefile", command: []string{"make", "AUTO_APPROVE=1"}}
	byMakeJ = driver{
		name:    "make-j",
		file:    "stages.mk",
		command: []string{"make", "-j8", "-f", "stages.mk", "AUTO_APPROVE=1"},
	}
	byInclude = driver{
		name:    "include",
		file:    "stages.mk",
		command: []string{"make", "-j8", "-f", "own.mk", "AUTO_APPROVE=1"},
	}
	byApply = driver{name: "apply", command: []string{"tfsplit", "apply", "--auto-approve"}}

	thenDestroy       = driver{name: "destroy", command: byApply.command, destroy: tfsplitDestroy}
	thenDestroyScript = driver{
		name:    "destroy-sh",
		file:    inDash.file,
		command: inDash.command,
		destroy: generatedDestroy(inDash),
	}
	thenDestroyMake = driver{
		name:    "destroy-make",
		file:    byMakeJ.file,
		command: byMakeJ.command,
		destroy: generatedDestroy(byMakeJ),
	}

	// byReference applies the expected stages without tfsplit, to check the expectation itself.
	byReference = driver{name: "reference"}

	drivers = []driver{
		inDash, byMake, byApply, inBusybox, byMakeJ, thenDestroy, byInclude, thenDestroyScript, thenDestroyMake,
	}
)

// ownMakefile is a user's, which includes the generated one. Its first target must stay the default.
const ownMakefile = `deploy: tfsplit-apply
	@echo deployed

include stages.mk
`

// apply runs the driver's command. `tfsplit plan` has written its file.
func (d driver) apply(t *testing.T, trial *lab.Trial) {
	t.Helper()

	if d.name == byInclude.name {
		labtest.Check(t, trial.Write("own.mk", ownMakefile))
	}

	output := runStages(t, trial, d.command)
	if d.name == byInclude.name && !strings.HasSuffix(output, "deployed\n") {
		t.Errorf("the including Makefile's default target did not run last:\n%s", output)
	}
}

// runStages runs a command that shows Terraform's own plans, and returns its standard output.
func runStages(t *testing.T, trial *lab.Trial, command []string) string {
	t.Helper()

	s := trial.Scenario
	if command[0] == "tfsplit" {
		command = slices.Concat(command, s.Flags())
	}

	result := labtest.Must(t, trial.Env, command[0], command[1:]...)
	output := result.Output()
	for _, shown := range s.EngineShows {
		output = strings.ReplaceAll(output, shown, "")
	}

	labtest.WantNoSecret(t, "the output of "+command[0], output, s.Secrets)

	return result.Stdout
}

func tfsplitDestroy(t *testing.T, trial *lab.Trial) {
	t.Helper()
	runStages(t, trial, []string{"tfsplit", "destroy", "--auto-approve"})
}

func generatedDestroy(d driver) func(*testing.T, *lab.Trial) {
	return func(t *testing.T, trial *lab.Trial) {
		t.Helper()

		args := slices.Concat([]string{"plan", "--destroy", "--format", "json", "-o", d.file}, trial.Scenario.Flags())
		labtest.StagePlan(t, trial.Scenario, trial.Run("tfsplit", args...))
		runStages(t, trial, d.command)
	}
}
