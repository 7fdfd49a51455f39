//go:build e2e

package render_test

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"tfsplit/splitter"
	"tfsplit/test/lab/labtest"
)

func TestScriptWaitsOnlyForWhatIsAwaited(t *testing.T) {
	const padding = "A message that is long enough to be wrapped in the wording: there are no "
	const pool, namespace = padding + `matches for kind "Pool" in group "net.example.com"`, `namespaces "web" not found`
	kind := splitter.Awaited{Group: "net.example.com", Kind: "Pool"}
	for name, test := range map[string]struct {
		awaits []splitter.Awaited
		errors []string
		waits  bool
	}{
		"both awaited":       {[]splitter.Awaited{kind, {Namespace: true}}, []string{pool, namespace}, true},
		"another kind":       {[]splitter.Awaited{kind}, []string{strings.Replace(pool, "Pool", "Pools", 1)}, false},
		"no namespace":       {[]splitter.Awaited{kind}, []string{pool, namespace}, false},
		"a mistake besides":  {[]splitter.Awaited{kind}, []string{"a typo", pool}, false},
		"nothing is awaited": {nil, []string{pool}, false},
	} {
		t.Run(name, func(t *testing.T) {
			plan := twoStagePlan()
			for _, awaits := range test.awaits {
				reason := operatorPlan().Stages[0].Reasons[0]
				reason.Awaits = awaits
				plan.Stages[0].Reasons = append(plan.Stages[0].Reasons, reason)
			}
			plan.Stages[1].Changes = changes(splitter.Create, "terraform_data.b[*]", "terraform_data.e0",
				"terraform_data.e1")
			m := newModule(t, twoStages, plan)
			for i, words := range test.errors {
				m.write(fmt.Sprint("e", i, ".txt"), words)
				m.write(fmt.Sprint("e", i, ".tf"), fmt.Sprintf(`
resource "terraform_data" "e%d" {
  lifecycle {
    precondition {
      condition     = fileexists("${path.module}/waited")
      error_message = file("e%[1]d.txt")
    }
  }
}`, i))
			}
			// Time passes at once, and fixes the errors.
			labtest.Check(t, m.Script("sleep", ": >waited"))
			if test.waits {
				m.useBusybox("sleep")
				m.must("sh", "apply.sh", "--auto-approve")
			} else {
				m.fails(m.approved(), "the plan of stage 2 failed", "Pool")
			}
		})
	}
}

const behindWebhook = `
resource "terraform_data" "a" {
  provisioner "local-exec" {
    command = "test -f up || { cat refusal; exit 1; }"
  }
}`

// behindWebhookPlan lists an object on a cluster too, since only such a script waits for a webhook.
func behindWebhookPlan() *splitter.Plan {
	return oneStagePlan("terraform_data.a", "kubernetes_manifest.app")
}

func TestScriptWaitsForAWebhook(t *testing.T) {
	m := newModule(t, behindWebhook, behindWebhookPlan())
	m.write("refusal", "an ordinary failure")
	m.fails(m.approved(), "an ordinary failure", "the apply of stage 1 failed")
	m.wantCalls("apply", 1)

	m.write("refusal", `Internal error occurred: failed calling webhook "check.example.com"`)
	m.Setenv("TFSPLIT_WAIT_SECONDS", "1")
	m.fails(m.approved(), "the apply of stage 1 failed", "check.example.com")
	m.wantCalls("apply", 3)

	// To replace the tainted resource once more is nothing new.
	m.Unsetenv("TFSPLIT_WAIT_SECONDS")
	labtest.Check(t, m.Script("sleep", ": >up"))
	m.succeeds(m.converse(m.Command("dash", "apply.sh"), yes))
	m.wantCalls("apply", 5)
}

func TestScriptAsksAgainForNewChanges(t *testing.T) {
	m := newModule(t, behindWebhook, behindWebhookPlan())
	m.write("refusal", "failed calling webhook")
	labtest.Check(t, m.Script("sleep", ": >up"))
	m.fails(m.converse(m.Command("dash", "apply.sh"), yes, no), "stage 1 was not approved")
	m.wantCalls("apply", 1)
}

func TestScriptPlansAgainOnlyAfterProgress(t *testing.T) {
	m := newModule(t, behindWebhook+"\n"+`resource "terraform_data" "b" {}`,
		oneStagePlan("terraform_data.a", "terraform_data.b"))
	m.write("refusal", "Provider produced inconsistent final plan")

	// The first apply creates b. The second only deletes the tainted a, which it does every time.
	m.fails(m.approved(), "inconsistent final plan", "the apply of stage 1 failed")
	m.wantCalls("apply", 2)
}

func TestScriptDoesNotGiveASharedValueTwice(t *testing.T) {
	plan := oneStagePlan("terraform_data.a", "terraform_data.b", "terraform_data.c")
	plan.SharedValues = [][]string{{"terraform_data.a", "terraform_data.b"}}
	m := newModule(t, behindWebhook+`
resource "terraform_data" "b" {}
resource "terraform_data" "c" {}`, plan)
	m.write("refusal", "Provider produced inconsistent final plan")

	m.fails(m.approved(), "did not:\nterraform_data.b: Creation complete", "with --replace")
	m.wantCalls("apply", 1)

	// Once all the users have their value, the rest is tried again.
	labtest.Check(t, os.Remove(filepath.Join(m.Dir, "terraform.tfstate")))
	plan.SharedValues = [][]string{{"terraform_data.b", "terraform_data.c"}}
	m.generate(plan)

	m.fails(m.approved(), "Fix the error")
	m.wantCalls("apply", 3)
}

func TestScriptWaitsForALockOnceItHasAppliedSomething(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	backend := m.StartBackend()
	m.write("backend.tf", backend.Block("main"))

	unlock := backend.Lock("main")
	m.fails(m.approved(), "Error acquiring the state lock", "the plan of stage 1 failed")
	unlock()

	result := m.converse(m.Command("dash", "apply.sh"), yes, func() string {
		time.AfterFunc(3*time.Second, backend.Lock("main"))
		return yes()
	})
	m.succeeds(result)
	labtest.Check(t, m.Converged())
}

const slowApply = `
resource "terraform_data" "a" {}
resource "terraform_data" "slow" {
  depends_on = [terraform_data.a]
  provisioner "local-exec" {
    command = "echo under way; until test -f go-on; do sleep 0.1; done"
  }
}`

func TestScriptKeepsTheStateOnASignal(t *testing.T) {
	tests := map[string]struct {
		command []string
		signal  syscall.Signal
		// toGroup sends the signal as a terminal does, so that Terraform gets it too.
		toGroup bool
	}{
		"SIGTERM to the script": {command: []string{"dash", "apply.sh", "--auto-approve"}, signal: syscall.SIGTERM},
		"SIGINT to busybox": {
			command: []string{"busybox", "sh", "apply.sh", "--auto-approve"}, signal: syscall.SIGINT, toGroup: true,
		},
		"SIGINT to bash": {
			command: []string{"bash", "--posix", "apply.sh", "--auto-approve"}, signal: syscall.SIGINT, toGroup: true,
		},
		"SIGTERM to make": {
			command: []string{"make", "-f", "stages.mk", "AUTO_APPROVE=1"}, signal: syscall.SIGTERM, toGroup: true,
		},
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, slowApply, slowApplyPlan())
			if test.command[0] == "busybox" {
				m.useBusybox()
			}
			cmd := m.Command(test.command[0], test.command[1:]...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			output, err := cmd.StdoutPipe()
			cmd.Stderr = cmd.Stdout
			labtest.Check(t, errors.Join(err, cmd.Start()))
			reader := readThrough(t, output, "): under way")

			wantInterrupts := 0
			if test.toGroup {
				labtest.Check(t, syscall.Kill(-cmd.Process.Pid, test.signal))
				wantInterrupts = 1
			} else {
				labtest.Check(t, cmd.Process.Signal(test.signal))
				m.write("go-on", "")
			}

			rest, _ := io.ReadAll(reader)
			text := string(rest)
			if cmd.Wait() == nil || strings.Count(text, "Interrupt received") != wantInterrupts ||
				strings.Contains(text, "Two interrupts") || !strings.Contains(text, "safe to run this again") {
				t.Errorf("exit %d after:\n%s", cmd.ProcessState.ExitCode(), text)
			}
			if state := m.state(); len(state) != 2 {
				t.Errorf("the state holds %v", state.Addresses())
			}
		})
	}
}

func slowApplyPlan() *splitter.Plan { return oneStagePlan("terraform_data.a", "terraform_data.slow") }

func TestScriptOutlivesItsReader(t *testing.T) {
	m := newModule(t, slowApply, slowApplyPlan())
	cmd := m.Command("dash", "apply.sh", "--auto-approve")
	output, err := cmd.StdoutPipe()
	cmd.Stderr = cmd.Stdout
	labtest.Check(t, errors.Join(err, cmd.Start()))
	readThrough(t, output, "): under way")
	labtest.Check(t, output.Close())
	m.write("go-on", "")
	labtest.Check(t, cmd.Wait())
	labtest.Check(t, m.Converged())
}

func readThrough(t *testing.T, r io.Reader, text string) io.Reader {
	t.Helper()
	var seen string
	reader := bufio.NewReader(r)
	for !strings.Contains(seen, text) {
		line, err := reader.ReadString('\n')
		if seen += line; err != nil {
			t.Fatalf("no %q in:\n%s", text, seen)
		}
	}
	return reader
}

func TestScriptCleansUpWhenInterruptedAtThePrompt(t *testing.T) {
	m := newModule(t, twoStages, twoStagePlan())
	for _, shell := range []string{"dash", "bash"} {
		cmd := m.Command(shell, "apply.sh")
		result := m.converse(cmd, func() string {
			labtest.Check(t, cmd.Process.Signal(syscall.SIGTERM))
			return yes()
		})
		if result.Exit != 128+int(syscall.SIGTERM) {
			t.Error(result)
		}
	}
	m.wantCalls("apply", 0)
}
