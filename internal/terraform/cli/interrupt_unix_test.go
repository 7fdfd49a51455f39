//go:build unix

package cli

import (
	"context"
	"errors"
	"strings"
	"testing"
)

type cancelOnWrite context.CancelFunc

func (c cancelOnWrite) Write(p []byte) (int, error) {
	c()
	return len(p), nil
}

// The engine gets the interrupt through the launcher too, and may still succeed.
func TestInterruptWaitsForTheEngine(t *testing.T) {
	t.Setenv("ENGINE_TEST_AWAIT_INTERRUPT", "1")
	for _, workspace := range []string{"", "staging"} {
		e, called := open(t, Options{Workspace: workspace})
		plan, err := e.Plan(t.Context(), Request{})
		check(t, err)
		ctx, cancel := context.WithCancel(t.Context())
		err = e.Apply(ctx, plan, false, cancelOnWrite(cancel))
		if !errors.Is(err, ErrInterrupted) || err.Error() != "interrupted: terraform apply has stopped" {
			t.Errorf("got %v", err)
		}
		// The fake engine writes its record last of all.
		called("apply")
	}
}

func TestShell(t *testing.T) {
	e, _ := open(t, Options{Workspace: "staging"})
	e.options.Env["EXPORTED"] = "later"
	var out strings.Builder
	check(t, e.Shell(t.Context(), ShellCommand{
		Text:   `ls main.tf; echo "$TERRAFORM $TF_WORKSPACE $EXPORTED $EXTRA"`,
		Env:    map[string]string{"EXTRA": "too"},
		Stdout: &out,
		Stderr: &out,
	}))
	if want := "main.tf\n" + e.options.Program + " staging later too\n"; out.String() != want {
		t.Errorf("got %q, want %q", &out, want)
	}
	if err := e.Shell(t.Context(), ShellCommand{Text: "exit 3", Stdout: &out, Stderr: &out}); err == nil {
		t.Error("a command that failed is no error")
	}
}
