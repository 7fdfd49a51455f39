//go:build e2e && unix

package e2e

// The tests in this file read the workflows, or run their steps as GitHub's runner does, for what act cannot show.

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"gopkg.in/yaml.v3"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

type gitHubStep struct{ Name, Run, Uses string }

// steps returns the steps of every workflow, and of the action.
func (p gitHubProject) steps() []gitHubStep {
	p.t.Helper()

	files, err := filepath.Glob(filepath.Join(p.Dir, ".github", "workflows", "*.yml"))
	labtest.Check(p.t, err)

	var steps []gitHubStep
	for _, file := range append(files, filepath.Join(p.Dir, gitHubSetupAction)) {
		var workflow struct {
			Jobs map[string]struct{ Steps []gitHubStep }
			Runs struct{ Steps []gitHubStep }
		}
		text, err := os.ReadFile(file)
		labtest.Check(p.t, err)
		labtest.Check(p.t, yaml.Unmarshal(text, &workflow))

		steps = append(steps, workflow.Runs.Steps...)
		for _, job := range workflow.Jobs {
			steps = append(steps, job.Steps...)
		}
	}

	return steps
}

// deployStep returns the process that GitHub starts for the step that calls deploy.sh with this argument.
func (p gitHubProject) deployStep(argument string) *exec.Cmd {
	p.t.Helper()

	for _, step := range p.steps() {
		if strings.HasSuffix(step.Run, "deploy.sh "+argument) {
			p.write("../step.sh", step.Run)
			return p.Command("bash", "--noprofile", "--norc", "-eo", "pipefail", "../step.sh")
		}
	}

	p.t.Fatalf("no step runs deploy.sh %s", argument)
	return nil
}

// newGitHubRunner returns a project whose steps can be run one at a time, with the real tfsplit on PATH.
func newGitHubRunner(t *testing.T) gitHubProject {
	p := newGitHubProject(t)
	labtest.Check(t, p.LinkTfsplit())

	p.Setenv("RUNNER_TEMP", t.TempDir())
	p.Setenv("GITHUB_OUTPUT", filepath.Join(p.Root, "output"))
	p.Setenv("GITHUB_STEP_SUMMARY", filepath.Join(p.Root, "summary"))
	p.Setenv("DIRECTORY", "infra")
	p.Setenv("STAGE_JOBS", "5")
	p.Setenv("STAGE", "1")

	return p
}

func TestGitHubWorkflowsAreSound(t *testing.T) {
	p := newGitHubProject(t)
	labtest.Must(t, p.Env, "actionlint")
	labtest.Must(t, p.Env, "shellcheck", ".github/tfsplit/deploy.sh")

	for _, step := range p.steps() {
		if strings.Contains(step.Run, "${{") || strings.Contains(step.Uses, "artifact") {
			t.Errorf("a step pastes text into a shell, or keeps an artifact: %+v", step)
		}
		if strings.Contains(step.Run, "deploy.sh") && !strings.HasPrefix(step.Run, "exec ") {
			t.Errorf("a cancel would not reach the script: %+v", step)
		}
	}

	deploy, err := p.Read(".github/workflows/tfsplit-deploy.yml")
	labtest.Check(t, err)
	wantSaid(t, deploy, fmt.Sprintf("STAGE_JOBS: %d ", strings.Count(deploy, "/tfsplit-stage.yml")))
}

// GitHub interrupts only the first process of a step, whereas act kills the step.
func TestGitHubCancelSavesTheStateAndReleasesTheLock(t *testing.T) {
	p := newGitHubRunner(t)
	p.write("infra/main.tf", `
resource "terraform_data" "first" {}
resource "terraform_data" "slow" {
  input = terraform_data.first.id
  provisioner "local-exec" { command = "touch $LAB/started; exec sleep 600" }
}
`)
	labtest.Check(t, lab.Capture(p.deployStep("split")).Err())
	labtest.Check(t, lab.Capture(p.deployStep("after-split")).Err())

	// If GitHub has dropped the output, the job fails.
	p.Setenv("HANDOVER", "")
	launch(t, p.deployStep("apply")).wantFailure("The output of the previous job did not arrive")

	output, err := p.Read("../output")
	labtest.Check(t, err)
	p.Setenv("HANDOVER", strings.TrimSpace(strings.TrimPrefix(output, "handover=")))

	apply := launch(t, p.deployStep("apply"))
	apply.until("the provisioner", func() bool {
		_, err := p.Read("../started")
		return err == nil
	})
	labtest.Check(t, apply.cmd.Process.Signal(os.Interrupt))

	apply.wantFailure("Interrupted")
	p.wantObjects(lab.Result{Stdout: apply.String()}, 2)
}

func TestGitHubAcceptsALocalStateWhereItIsAllowed(t *testing.T) {
	p := newGitHubRunner(t)
	p.write("infra/backend.tf", "")
	p.write("infra/main.tf", unknownChain(1))
	p.write("infra/.tfsplit.yaml", "defaults: {allow: [local-state]}")

	labtest.Check(t, lab.Capture(p.deployStep("split")).Err())
	labtest.Check(t, lab.Capture(p.deployStep("after-split")).Err())
}
