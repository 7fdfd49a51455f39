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
			// Time passes at once, and mends the errors.
			labtest.Check(t, m.Script("sleep", ": >waited"))
			m.Setenv("GITLAB_CI", "true") // Colours, and boxes around errors.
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

func behindWebhookPlan() *splitter.Plan {
	plan := planOf()
	plan.Stages[0].Changes = changes(splitter.Create, "terraform_data.a")
	return plan
}

func TestScriptWaitsForAWebhook(t *testing.T) {
	m := newModule(t, behindWebhook, behindWebhookPlan())
	m.write("refusal", "an ordinary failure")
	m.fails(m.approved(), "an ordinary failure", "the apply of stage 1 failed")
	m.wantCalls("apply", 1)

	m.write("refusal", `Internal error occurred: failed calling webhook "check.example.com"`)
	m.Setenv("TFSPLIT_WAIT_SECONDS", "1")
	m.fails(m.approved(), "Gave up after waiting 1 s", "check.example.com")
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
	m.fails(m.converse(m.Command("dash", "apply.sh"), yes, no), "changes that were not approved")
	m.wantCalls("apply", 1)
}

const slowApply = `
resource "terraform_data" "a" {}
resource "terraform_data" "slow" {
  depends_on = [terraform_data.a]
  provisioner "local-exec" {
    command = "echo under way; until test -f go-on; do sleep 0.1; done"
  }
}`

func TestScriptInterruptsTheEngineOnce(t *testing.T) {
	for name, test := range map[string]struct {
		command []string
		signal  syscall.Signal
		group   bool
	}{
		"SIGINT to the script":       {[]string{"dash", "apply.sh", "--auto-approve"}, syscall.SIGINT, false},
		"SIGINT to the group":        {[]string{"busybox", "sh", "apply.sh", "--auto-approve"}, syscall.SIGINT, true},
		"SIGTERM to the make group":  {[]string{"make", "-f", "stages.mk", "AUTO_APPROVE=1"}, syscall.SIGTERM, true},
		"SIGINT where setsid is not": {[]string{"bash", "--posix", "apply.sh", "--auto-approve"}, syscall.SIGINT, true},
	} {
		t.Run(name, func(t *testing.T) {
			m := newModule(t, slowApply, planOf())
			if test.command[0] == "bash" { // As on macOS.
				for _, tool := range strings.Fields("bash sh awk cat grep mktemp rm sed sleep tee tr wc") {
					labtest.Check(t, m.Link(tool, m.lookUp(tool)))
				}
				m.Setenv("PATH", filepath.Join(m.Root, "path"))
			}
			if test.command[0] == "busybox" {
				m.useBusybox()
			}
			cmd := m.Command(test.command[0], test.command[1:]...)
			cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
			output, err := cmd.StdoutPipe()
			cmd.Stderr = cmd.Stdout
			labtest.Check(t, errors.Join(err, cmd.Start()))
			reader := readThrough(t, output, "): under way")
			pid := cmd.Process.Pid
			if test.group {
				pid = -pid
			}
			labtest.Check(t, syscall.Kill(pid, test.signal))
			if err := cmd.Process.Signal(test.signal); err != nil && !errors.Is(err, os.ErrProcessDone) {
				t.Error(err)
			}
			rest, _ := io.ReadAll(reader)
			if text := string(rest); cmd.Wait() == nil || strings.Count(text, "Interrupt received") != 1 ||
				strings.Contains(text, "Two interrupts") || !strings.Contains(text, "safe to run this again") {
				t.Errorf("exit %d after:\n%s", cmd.ProcessState.ExitCode(), text)
			}
			if state := m.state(); len(state) != 2 {
				t.Errorf("the state holds %v", state.Addresses())
			}
		})
	}
}

func (m module) lookUp(tool string) string {
	return strings.TrimSpace(m.must("sh", "-c", `PATH=/usr/bin:/bin; command -v "$0"`, tool).Stdout)
}

func TestScriptOutlivesItsReader(t *testing.T) {
	m := newModule(t, slowApply, planOf())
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
