// Command tfsplit works out the fewest -target stages in which a Terraform or
// OpenTofu root module can be applied, and runs them or writes what does.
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
)

// exitCode is part of the contract with users' scripts.
type exitCode int

const (
	exitDone exitCode = iota
	exitFailed
	exitMoreStages
	exitUnmendable
	exitRefused
)

// errMoreStages ends a command that has done all its work, and has said why it exits 2.
var errMoreStages = errors.New("more stages than wanted")

func main() {
	// A closed standard output must be an error from Write, and not the end of
	// the process and of the engine with it. Ignore would be inherited by the engine.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)
	os.Exit(int(run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)))
}

func run(args []string, stdin io.Reader, stdout, stderr io.Writer) (code exitCode) {
	defer func() {
		if cause := recover(); cause != nil {
			code = reportPanic(stderr, cause)
		}
	}()
	root := newRoot()
	root.SetArgs(doubleDashed(root, args))
	root.SetIn(stdin)
	root.SetOut(stdout)
	root.SetErr(stderr)
	err := root.Execute()
	code = codeFor(err)
	if code != exitDone && code != exitMoreStages {
		fmt.Fprintf(stderr, "tfsplit: %v\n", err)
	}
	return code
}

func codeFor(err error) exitCode {
	var unmendable *analysis.UnmendableError
	var unexplained *analysis.UnexplainedError
	var refused *analysis.RefusedError
	switch {
	case err == nil:
		return exitDone
	case errors.Is(err, errMoreStages):
		return exitMoreStages
	case errors.As(err, &unmendable), errors.As(err, &unexplained):
		return exitUnmendable
	case errors.As(err, &refused):
		return exitRefused
	}
	return exitFailed
}

// reportPanic keeps a bug from exiting 2, which scripts read as a result.
func reportPanic(stderr io.Writer, cause any) exitCode {
	fmt.Fprintf(stderr, "tfsplit: internal error: %v\nThis is a bug in tfsplit %s, and no fault of your configuration.", cause, versionText())
	if os.Getenv("TFSPLIT_DEBUG") == "" {
		fmt.Fprintln(stderr, " Run the command again with TFSPLIT_DEBUG=1 for what a report needs.")
	} else {
		fmt.Fprintf(stderr, "\n\n%s", debug.Stack())
	}
	return exitFailed
}
