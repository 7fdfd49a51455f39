package cli

import (
	"context"
	"regexp"
	"strings"

	"tfsplit/internal/terraform/terragrunt"
)

// onMocks reports whether a dependency of the unit has no outputs. Terragrunt
// then runs only the commands that the mocks are allowed for, and `plan` may be the only one.
func (e *Engine) onMocks() bool { return e.root.Unit != nil && len(e.root.Unit.Unapplied) > 0 }

// wraps reports whether a subcommand goes through Terragrunt. The version is the
// program's alone, and on mocks what merely reads runs with Terragrunt's environment.
func (e *Engine) wraps(verb string) bool {
	changes := verb == "init" || verb == "plan" || verb == "apply"
	return e.root.Unit != nil && verb != "version" && (changes || !e.onMocks())
}

// throughTerragrunt runs do, and answers a cancel by interrupting the engine below Terragrunt.
func throughTerragrunt(ctx context.Context, do func(context.Context) error) error {
	running, ended := context.WithCancel(context.WithoutCancel(ctx))
	defer ended()
	defer context.AfterFunc(ctx, func() { terragrunt.Interrupt(running) })()
	return do(running)
}

// document returns a command's JSON, without what hooks printed around it.
func (e *Engine) document(stdout string) string {
	if e.root.Unit == nil {
		return stdout
	}
	return string(terragrunt.Document([]byte(stdout)))
}

// repetition starts Terragrunt's own account of a failure, which quotes all that the engine said.
var repetition = regexp.MustCompile(`(?m)^[\d:.]+ ERROR .*$`)

// withoutRepetition leaves the engine's errors, where it gave any.
func withoutRepetition(stderr string) string {
	if at := repetition.FindStringIndex(stderr); at != nil && strings.Contains(stderr[:at[0]], "Error: ") {
		return strings.TrimSpace(stderr[:at[0]])
	}
	return stderr
}

// stepEngine returns a program that is the engine to a command of the user's.
func (e *Engine) stepEngine() (string, error) {
	if e.root.Unit == nil {
		return e.path, nil
	}
	return e.writePrivate(".sh", "#!/bin/sh\nexec "+joinWords(e.root.Unit.Command(false))+" \"$@\"\n", 0o700)
}
