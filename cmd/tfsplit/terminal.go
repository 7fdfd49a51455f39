package main

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strings"
	"syscall"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"tfsplit/internal/command"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/project"
)

// newApp connects package command to this process's streams, environment and signals.
func newApp(cmd *cobra.Command) *command.App {
	stdin := cmd.InOrStdin()
	stdout := cmd.OutOrStdout()
	stderr := cmd.ErrOrStderr()
	noColor, _ := cmd.Flags().GetBool("no-color")

	app := &command.App{
		Stdin:            stdin,
		Stdout:           stdout,
		Stderr:           stderr,
		Color:            !noColor && os.Getenv("NO_COLOR") == "" && supportsEscapes(stdout),
		StderrIsTerminal: supportsEscapes(stderr),
		Environ:          project.ProcessEnviron(),
		RenderChart:      helm.InChildProcess(internalCommand, renderChartRole),
		CatchSignals: func(ctx context.Context) (context.Context, func()) {
			return catchSignals(ctx, stderr)
		},
	}

	if file, isFile := stdin.(*os.File); isFile && term.IsTerminal(int(file.Fd())) {
		app.Prompter = terminalPrompter{answers: bufio.NewReader(stdin), questions: stderr}
	}

	return app
}

// supportsEscapes reports whether a stream is a terminal that shows colors and rewritten lines.
func supportsEscapes(stream io.Writer) bool {
	// The old Windows console does not, and it sets neither variable.
	if runtime.GOOS == "windows" && os.Getenv("WT_SESSION") == "" && os.Getenv("TERM") == "" {
		return false
	}

	file, isFile := stream.(*os.File)

	return isFile && term.IsTerminal(int(file.Fd())) && os.Getenv("TERM") != "dumb"
}

// terminalPrompter asks at the terminal. As in Terraform, only "yes" approves.
type terminalPrompter struct {
	answers   *bufio.Reader
	questions io.Writer
}

func (p terminalPrompter) Confirm(ctx context.Context, question string) (bool, error) {
	fmt.Fprintf(p.questions, "%s\nOnly \"yes\" approves: ", question)

	answer := make(chan string, 1)
	go func() {
		// The end of the input gives an empty line, which does not approve.
		line, _ := p.answers.ReadString('\n')
		answer <- strings.TrimSpace(line)
	}()

	select {
	case <-ctx.Done():
		return false, errors.New("interrupted")
	case text := <-answer:
		fmt.Fprintln(p.questions)
		return text == "yes", nil
	}
}

// catchSignals returns a context that a signal cancels. Until stop is called, no signal ends this process, because
// Terraform would die with it and leave its state unsaved.
func catchSignals(parent context.Context, stderr io.Writer) (ctx context.Context, stop func()) {
	ctx, cancel := context.WithCancel(parent)

	signals := make(chan os.Signal, 2)
	signal.Notify(signals, os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)

	// Under nohup, a hangup must stay ignored.
	if !signal.Ignored(syscall.SIGHUP) {
		signal.Notify(signals, syscall.SIGHUP)
	}

	done := make(chan struct{})
	go func() {
		defer close(done)

		message := "Interrupted. Waiting for Terraform or OpenTofu to stop, save its state and release its lock."
		for range signals {
			cancel()
			fmt.Fprintf(stderr, "\n%s\n", message)
			message = "Still waiting for Terraform or OpenTofu. " +
				"Killing it now could lose resources from the state and leave the state locked."
		}
	}()

	stop = func() {
		signal.Stop(signals)
		close(signals)
		<-done
		cancel()
	}

	return ctx, stop
}
