package main

import (
	"bytes"
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

var update = flag.Bool("update", false, "rewrite the expected output in testdata")

func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){"tfsplit": main})
}

// The scripts run with neither Terraform nor OpenTofu on PATH.
func TestScripts(t *testing.T) {
	fixtures, err := filepath.Abs("../../fixtures")
	if err != nil {
		t.Fatal(err)
	}

	testscript.Run(t, testscript.Params{
		Dir: "testdata", UpdateScripts: *update,
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.SplitList(env.Getenv("PATH"))[0])
			env.Setenv("SCENARIOS", filepath.Join(fixtures, "scenarios"))
			env.Setenv("RECORDED", filepath.Join(fixtures, "recorded", "terraform-1.15.5"))
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){"exits": exits},
	})
}

// exits is the scripts' command `exits CODE PROGRAM ARGUMENT...`.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}

	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

func TestManualHasEveryCommandAndFlag(t *testing.T) {
	manual, err := os.ReadFile("../../docs/commands.md")
	if err != nil {
		t.Fatal(err)
	}

	root := newRootCommand()
	root.InitDefaultVersionFlag()
	root.InitDefaultCompletionCmd()
	for _, cmd := range append([]*cobra.Command{root}, root.Commands()...) {
		if !bytes.Contains(manual, []byte("`"+cmd.CommandPath())) {
			t.Errorf("docs/commands.md lacks %s", cmd.CommandPath())
		}
		if cmd.Example == "" && cmd.Name() != "completion" {
			t.Errorf("the help of %s has no example", cmd.CommandPath())
		}
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			if !bytes.Contains(manual, []byte("`--"+f.Name+"`")) && !bytes.Contains(manual, []byte("`--"+f.Name+" ")) {
				t.Errorf("docs/commands.md lacks --%s of %s", f.Name, cmd.CommandPath())
			}
		})
	}
}

func TestExamplesInTheHelpHaveValidFlags(t *testing.T) {
	for _, cmd := range newRootCommand().Commands() {
		for line := range strings.Lines(cmd.Example) {
			_, arguments, _ := strings.Cut(line, "tfsplit ")

			found, rest, err := newRootCommand().Find(strings.Fields(arguments))
			if err != nil || found.Name() != cmd.Name() {
				t.Fatalf("%q is no example of %s: %v", line, cmd.Name(), err)
			}

			if err := found.ParseFlags(rest); err != nil {
				t.Errorf("%q: %v", line, err)
			}
		}
	}
}

type panickingReader struct{}

func (panickingReader) Read([]byte) (int, error) { panic("a bug") }

func TestPanicIsAMessage(t *testing.T) {
	var stdout, stderr bytes.Buffer
	code := run([]string{"render", "-"}, panickingReader{}, &stdout, &stderr)
	if code != exitFailed || !strings.Contains(stderr.String(), "internal error: a bug") ||
		strings.Contains(stderr.String(), "goroutine") {
		t.Errorf("exit %d:\n%s", code, &stderr)
	}
}

func TestPanicHasAStackTraceOnRequest(t *testing.T) {
	t.Setenv("TFSPLIT_DEBUG", "1")

	var stdout, stderr bytes.Buffer
	code := run([]string{"render", "-"}, panickingReader{}, &stdout, &stderr)
	if code != exitFailed || !strings.Contains(stderr.String(), "panickingReader.Read") {
		t.Errorf("exit %d:\n%s", code, &stderr)
	}
}

type failingWriter struct{}

func (failingWriter) Write([]byte) (int, error) { return 0, errors.New("no space left") }

func TestNoFileIsWrittenWhenStandardOutputFails(t *testing.T) {
	script := filepath.Join(t.TempDir(), "apply.sh")
	var stderr bytes.Buffer
	code := run([]string{"check", "../../fixtures/scenarios/chain-of-unknowns", "-o", script}, nil, failingWriter{},
		&stderr)

	_, err := os.Stat(script)
	if code != exitFailed || err == nil || !strings.Contains(stderr.String(), "no space left") {
		t.Errorf("exit %d, and of the script: %v\n%s", code, err, &stderr)
	}
}
