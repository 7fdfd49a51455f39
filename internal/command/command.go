// Package command holds what each tfsplit command does, without its flags and exit codes.
//
// A command is a method of [App] that takes a struct of options: [App.Plan], [App.Check], [App.Explain],
// [App.Render] and [App.Apply], which also destroys. Most of them start in roots.go, which combines the flags with
// .tfsplit.yaml into one request for each root module and environment. They end in output.go, or in the runner.
package command

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"tfsplit/internal/analysis"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/runner"
	"tfsplit/internal/terraform/cli"
	"tfsplit/render"
	"tfsplit/splitter"
)

// App is the process that the commands run in.
type App struct {
	Stdin io.Reader
	// Stdout gets the results, and Stderr gets the progress.
	Stdout, Stderr io.Writer
	// Color allows colours on Stdout.
	Color bool
	// StderrIsTerminal allows a line of progress on Stderr to be rewritten.
	StderrIsTerminal bool

	// Environ holds the process's environment variables.
	Environ project.Environ
	// Prompter asks the user questions. It is nil if there is no terminal to ask at.
	Prompter runner.Prompter
	// CatchSignals returns a context that a signal cancels. Until stop is called, no signal ends the process. It is
	// used for as long as Terraform may be running, because Terraform would otherwise die with its state unsaved.
	CatchSignals func(context.Context) (_ context.Context, stop func())
	// RenderChart renders a Helm chart within limits. If it is nil, charts are rendered in this process.
	RenderChart helm.Renderer

	// runStages replaces the runner in tests.
	runStages func(context.Context, analysis.Request, runner.Options) error
}

// ErrGateFailed ends a command that did all its work, and whose result is not what the user required: there are more
// stages than allowed, or a file is out of date. The command has already printed the details.
var ErrGateFailed = errors.New("the stages are not the ones required")

// UsageError is a mistake in a command's flags or arguments.
type UsageError struct {
	Message string
}

func (e *UsageError) Error() string {
	return e.Message
}

// UsageErrorf returns a *UsageError with a formatted message.
func UsageErrorf(format string, args ...any) error {
	return &UsageError{Message: fmt.Sprintf(format, args...)}
}

// OneOf lists alternatives, as in "minimal, safe or eager".
func OneOf[T ~string](values []T) string {
	var words []string
	for _, value := range values {
		words = append(words, string(value))
	}

	return lists.Join(words, "or")
}

// notef writes a line to standard error.
func (a *App) notef(format string, args ...any) {
	fmt.Fprintf(a.Stderr, format+"\n", args...)
}

func (a *App) progress() cli.Progress {
	return cli.Progress{Out: a.Stderr, Terminal: a.StderrIsTerminal}
}

// openInput opens a file or a pipe such as <(...). The name "-" stands for standard input.
func (a *App) openInput(name string) (io.ReadCloser, error) {
	if name == "-" {
		return io.NopCloser(a.Stdin), nil
	}

	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return nil, UsageErrorf("%s is a directory: name a file", name)
	}

	return os.Open(name)
}

func (a *App) readStagePlan(name string) (*splitter.Plan, error) {
	file, err := a.openInput(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()

	plan, err := render.ReadPlan(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}

	return plan, nil
}
