//go:build e2e && unix

package e2e

import (
	"bytes"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/creack/pty"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// runner is one of the two ways to run stages that must survive every fault.
type runner struct {
	name    string
	command []string
	// inUnit makes the root module a Terragrunt unit.
	inUnit bool
}

var (
	applyRunner  = runner{name: "apply", command: []string{"tfsplit", "apply"}}
	scriptRunner = runner{name: "script", command: []string{"sh", "apply.sh"}}
	faultRunners = []runner{
		applyRunner,
		scriptRunner,
		{name: "terragrunt-apply", command: applyRunner.command, inUnit: true},
		{name: "terragrunt-script", command: scriptRunner.command, inUnit: true},
	}
)

// forEachRunner runs a parallel subtest for each, with Terragrunt and without.
func forEachRunner(t *testing.T, test func(*testing.T, runner)) {
	t.Helper()
	t.Parallel()
	for _, r := range faultRunners {
		t.Run(r.name, func(t *testing.T) {
			t.Parallel()
			test(t, r)
		})
	}
}

// generate writes the script, if that is what runs.
func (r runner) generate(t *testing.T, env *lab.Env) {
	t.Helper()
	if slices.Equal(r.command, scriptRunner.command) {
		labtest.Must(t, env, "tfsplit", "plan", "-o", "apply.sh")
	}
}

func (r runner) asking(env *lab.Env, flags ...string) *exec.Cmd {
	return env.Command(r.command[0], append([]string{r.command[1]}, flags...)...)
}

func (r runner) unattended(env *lab.Env, flags ...string) *exec.Cmd {
	return r.asking(env, append([]string{"--auto-approve"}, flags...)...)
}

// converge demands that a run succeeds, and leaves nothing to do.
func (r runner) converge(t *testing.T, env *lab.Env) {
	t.Helper()
	labtest.Check(t, lab.Capture(r.unattended(env)).Err())
	labtest.Check(t, env.Converged())
}

// running is a command that a test watches and disturbs.
type running struct {
	t        *testing.T
	cmd      *exec.Cmd
	keyboard *os.File
	ended    chan struct{}

	mu     sync.Mutex
	output bytes.Buffer
}

// launch starts cmd in a process group of its own, as a shell starts a job.
func launch(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()

	p := &running{t: t, cmd: cmd, ended: make(chan struct{})}
	if cmd.Stdout == nil {
		cmd.Stdout = p
	}

	cmd.Stderr = p
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	labtest.Check(t, cmd.Start())
	go func() {
		defer close(p.ended)
		_ = cmd.Wait() // exit reads the outcome.
	}()

	t.Cleanup(func() {
		if !p.hasEnded() {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // It may end meanwhile.
		}
	})

	return p
}

// launchAtTerminal gives cmd a terminal to ask on.
func launchAtTerminal(t *testing.T, cmd *exec.Cmd) *running {
	t.Helper()

	keyboard, terminal, err := pty.Open()
	labtest.Check(t, err)
	defer terminal.Close()

	t.Cleanup(func() { keyboard.Close() })
	cmd.Stdin = terminal
	p := launch(t, cmd)
	p.keyboard = keyboard

	return p
}

func (p *running) Write(b []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.Write(b)
}

func (p *running) String() string {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.output.String()
}

func (p *running) hasEnded() bool {
	select {
	case <-p.ended:
		return true
	default:
		return false
	}
}

// longEnough only keeps a test that has gone wrong from hanging.
const longEnough = 2 * time.Minute

// until waits for something that must happen before the command ends.
func (p *running) until(what string, holds func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(longEnough); ; time.Sleep(20 * time.Millisecond) {
		ended := p.hasEnded()
		if holds() {
			return
		}
		if ended || time.Now().After(deadline) {
			p.t.Fatalf("%s: gave up waiting for %s\n%s", p.cmd, what, p)
		}
	}
}

// untilAsked waits for the nth question.
func (p *running) untilAsked(n int) {
	p.t.Helper()
	p.until("a question", func() bool { return p.questions() >= n })
}

// questions returns how many questions have been asked.
func (p *running) questions() int { return strings.Count(p.String(), " approves: ") }

func (p *running) answer(n int, text string) {
	p.t.Helper()

	p.untilAsked(n)
	_, err := p.keyboard.WriteString(text + "\n")
	labtest.Check(p.t, err)
}

// signal sends SIGINT to the whole job, as a terminal does, and any other to the command alone.
func (p *running) signal(sig syscall.Signal) {
	p.t.Helper()

	pid := p.cmd.Process.Pid
	if sig == syscall.SIGINT {
		pid = -pid
	}

	labtest.Check(p.t, syscall.Kill(pid, sig))
}

func (p *running) exit() int {
	p.t.Helper()
	p.until("the end", p.hasEnded)
	return p.cmd.ProcessState.ExitCode()
}

func (p *running) wantSuccess() {
	p.t.Helper()
	if code := p.exit(); code != 0 {
		p.t.Fatalf("%s: exit %d\n%s", p.cmd, code, p)
	}
}

// wantFailure demands that the command ends by itself, with an error and these words.
func (p *running) wantFailure(words ...string) {
	p.t.Helper()
	if code := p.exit(); code <= 0 {
		p.t.Fatalf("%s: exit %d, want a failure\n%s", p.cmd, code, p)
	}

	wantSaid(p.t, p.String(), words...)
}

// wantSaid ignores where lines are wrapped.
func wantSaid(t *testing.T, output string, words ...string) {
	t.Helper()
	for _, word := range words {
		if !strings.Contains(strings.Join(strings.Fields(output), " "), word) {
			t.Errorf("the output lacks %q:\n%s", word, output)
		}
	}
}
