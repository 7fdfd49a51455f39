// Command tfsplit computes the fewest -target stages in which a Terraform or OpenTofu root module can be applied. It
// runs them, or writes files that do.
//
// This package holds the flags, the streams and the exit codes. What the commands do is in internal/command.
package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"tfsplit/internal/analysis"
	"tfsplit/internal/command"
)

// exitCode is part of the contract with users' scripts. docs/commands.md describes each one.
type exitCode int

const (
	exitDone       exitCode = 0
	exitFailed     exitCode = 1
	exitGateFailed exitCode = 2
	exitUnfixable  exitCode = 3
	exitRefused    exitCode = 4
)

func main() {
	// A closed standard output must make Write fail, and must not end this process and Terraform with it.
	// signal.Ignore would do that too, but Terraform would inherit it.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	os.Exit(int(runProcess(os.Args[0], os.Args[1:])))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (code exitCode) {
	// Go exits 2 on a panic, which scripts would read as a result.
	defer func() {
		if cause := recover(); cause != nil {
			reportPanic(stderr, cause)
			code = exitFailed
		}
	}()

	root := newRootCommand()
	root.SetArgs(withDoubleDashes(root, args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)

	cmd, err := root.ExecuteC()
	if err != nil && !errors.Is(err, command.ErrGateFailed) {
		fmt.Fprintf(stderr, "tfsplit: %v\n", err)
	}
	if wraps[*command.UsageError](err) {
		fmt.Fprintf(stderr, "See `%s --help`\n", cmd.CommandPath())
	}

	return exitCodeFor(err)
}

func exitCodeFor(err error) exitCode {
	if unit, failed := errors.AsType[*command.UnitError](err); failed {
		return exitCode(unit.ExitCode)
	}

	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, command.ErrGateFailed):
		return exitGateFailed
	case wraps[*analysis.UnfixableError](err), wraps[*analysis.UnexplainedError](err):
		return exitUnfixable
	case wraps[*analysis.RefusedError](err):
		return exitRefused
	default:
		return exitFailed
	}
}

// wraps reports whether err is, or wraps, an error of type E.
func wraps[E error](err error) bool {
	var target E
	return errors.As(err, &target)
}

func reportPanic(stderr io.Writer, cause any) {
	fmt.Fprintf(stderr, "tfsplit: internal error: %v\n", cause)
	fmt.Fprintf(stderr, "This is a bug in tfsplit %s, and not in your configuration.", versionText())

	if os.Getenv("TFSPLIT_DEBUG") == "" {
		fmt.Fprintln(stderr, " To get a stack trace for a bug report, run the command again with TFSPLIT_DEBUG=1.")
		return
	}

	fmt.Fprintf(stderr, "\n\n%s", debug.Stack())
}
