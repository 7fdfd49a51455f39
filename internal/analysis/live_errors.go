package analysis

import (
	"errors"
	"slices"
	"strings"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
)

// obstacles are the causes that say nothing about the configuration: the plan never got to it.
var obstacles = []struct {
	cause planjson.Cause
	means string
}{
	{planjson.InvalidWorkspace, "the workspace's name is not valid"},
	{planjson.DamagedState, "the state cannot be read"},
	{planjson.Locked, "the state could not be locked: another run may hold it"},
	{planjson.NeedsInit, "the folder is not initialized"},
	{planjson.UndeclaredVariable, "a value was given for a variable that the root module does not declare"},
	{planjson.MissingVariable, "a required variable has no value"},
}

// obstacle returns an error if the plan failed before it could say anything of stages.
func obstacle(run *planjson.Run) error {
	if slices.ContainsFunc(run.Errors(), planjson.Causes{planjson.RemoteExecution}.Include) {
		return cli.ErrRemote
	}
	for _, o := range obstacles {
		// The other errors may be the cause: a variable file that does not parse leaves its variables unset.
		if errs := run.Errors(); slices.ContainsFunc(errs, planjson.Causes{o.cause}.Include) {
			return errors.New(o.means + "\n\n" + strings.Join(Describe(errs), "\n\n"))
		}
	}
	return nil
}

// Describe returns each distinct diagnostic in the engine's words, with its remedy.
func Describe(diagnostics []planjson.Diagnostic) []string {
	var texts []string
	told := map[string]bool{}
	for _, d := range diagnostics {
		if text := barrier.Problem(d); !told[text] {
			told[text] = true
			texts = append(texts, text)
		}
	}
	return texts
}

// initError tells a configuration that init cannot even read from an init that went wrong.
// The same mistake then gives the same exit code, whether or not the folder was initialized.
func (s *Session) initError(err error) error {
	inSource := func(d planjson.Diagnostic) bool {
		return (d.Class.Cause == planjson.Mistake || d.Class.Cause == planjson.Unrecognized) && d.Range.File != "" &&
			!strings.Contains(d.Context, "backend ") && !strings.HasPrefix(d.Context, "module ") && d.Context != "terraform"
	}
	if f, ok := errors.AsType[*cli.CallError](err); ok && !f.Interrupted && FailsOnlyOn(f.Errors, inSource) {
		err = &UnmendableError{Problems: Describe(f.Errors)}
	}
	return s.request.Mask.Error(err)
}
