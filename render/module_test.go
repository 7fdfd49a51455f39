//go:build e2e

package render_test

import (
	"bufio"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/creack/pty"

	"tfsplit/render"
	"tfsplit/splitter"
	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// twoStages cannot be planned until terraform_data.a is applied.
const twoStages = `
resource "terraform_data" "a" {}
resource "terraform_data" "b" {
  for_each = toset([terraform_data.a.id])
}
`

func twoStagePlan() *splitter.Plan {
	plan := planOf([]string{"terraform_data.a"})
	plan.Stages[0].Changes = changes(splitter.Create, "terraform_data.a")
	plan.Stages[1].Changes = changes(splitter.Create, "terraform_data.b[*]")
	return plan
}

// oneStagePlan lists a create of each address.
func oneStagePlan(addresses ...string) *splitter.Plan {
	plan := planOf()
	plan.Stages[0].Changes = changes(splitter.Create, addresses...)
	return plan
}

// module is a root module with a generated apply.sh and stages.mk.
type module struct {
	*lab.Env
	t     *testing.T
	calls *lab.Calls
}

func newModule(t *testing.T, mainTF string, plan *splitter.Plan) module {
	t.Helper()
	t.Parallel()
	env := labtest.Env(t, lab.Versions{Engine: plan.Run.Engine})
	calls, err := env.Watch()
	labtest.Check(t, err)
	m := module{Env: env, t: t, calls: calls}
	m.write("main.tf", mainTF)
	m.generate(plan)
	t.Cleanup(func() {
		if left, _ := os.ReadDir(env.Getenv("TMPDIR")); len(left) > 0 {
			t.Errorf("left in TMPDIR: %v", left)
		}
	})
	return m
}

func (m module) write(name, content string) {
	m.t.Helper()
	labtest.Check(m.t, m.Write(name, content))
}

func (m module) generate(plan *splitter.Plan) {
	m.t.Helper()
	m.write("apply.sh", written(m.t, render.Shell, plan))
	m.write("stages.mk", written(m.t, render.Make, plan))
}

func (m module) must(name string, args ...string) lab.Result {
	m.t.Helper()
	return labtest.Must(m.t, m.Env, name, args...)
}

func (m module) approved(args ...string) lab.Result {
	return m.Run("dash", append([]string{"apply.sh", "--auto-approve"}, args...)...)
}

func (m module) succeeds(result lab.Result) {
	m.t.Helper()
	labtest.Check(m.t, result.Err())
}

func (m module) fails(result lab.Result, words ...string) {
	m.t.Helper()
	if result.Exit == 0 {
		m.t.Fatalf("it did not fail:\n%s", result)
	}
	for _, word := range words {
		if !strings.Contains(result.Output(), word) {
			m.t.Errorf("no %q in:\n%s", word, result)
		}
	}
}

func (m module) wantCalls(verb string, want int) {
	m.t.Helper()
	if got := m.calls.Count(verb); got != want {
		m.t.Fatalf("%d calls of %s, want %d", got, verb, want)
	}
}

func (m module) state() lab.State {
	m.t.Helper()
	state, err := m.LocalState()
	labtest.Check(m.t, err)
	return state
}

// useBusybox leaves only busybox's tools on PATH, as in the engines' images.
func (m module) useBusybox(except ...string) {
	m.t.Helper()
	busybox, err := lab.Tool("busybox")
	labtest.Check(m.t, err)
	for applet := range strings.FieldsSeq(m.must(busybox, "--list").Stdout) {
		if !slices.Contains(except, applet) {
			labtest.Check(m.t, m.Link(applet, busybox))
		}
	}
	m.Setenv("PATH", filepath.Join(m.Root, "path"))
}

// converse runs a command on a terminal, and calls one function for the answer to each prompt.
func (m module) converse(cmd *exec.Cmd, answers ...func() string) lab.Result {
	m.t.Helper()
	keyboard, terminal, err := pty.Open()
	labtest.Check(m.t, err)
	defer keyboard.Close()
	defer terminal.Close()
	cmd.Stdin = terminal
	stderr, err := cmd.StderrPipe()
	cmd.Stdout = cmd.Stderr
	labtest.Check(m.t, errors.Join(err, cmd.Start()))
	var heard strings.Builder
	for reader := bufio.NewReader(stderr); err == nil; {
		var text string
		text, err = reader.ReadString(':')
		heard.WriteString(text)
		if !strings.HasSuffix(text, "approves:") {
			continue
		}
		answer := "a prompt too many"
		if len(answers) > 0 {
			answer, answers = answers[0](), answers[1:]
		}
		_, err = keyboard.WriteString(answer + "\n")
	}
	_ = cmd.Wait() // The exit code is in the result.
	result := lab.Result{Args: cmd.Args, Stderr: heard.String(), Exit: cmd.ProcessState.ExitCode()}
	if len(answers) > 0 {
		m.t.Fatalf("%d prompts too few:\n%s", len(answers), result)
	}
	return result
}

func yes() string { return "yes" }
func no() string  { return "no" }
