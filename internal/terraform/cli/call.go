package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"os/exec"
	"runtime"
	"strings"
	"syscall"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/project"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/planjson"
)

// CallError is a call of the engine that ended in an error.
type CallError struct {
	// Command is the engine and its subcommand, such as "terraform init".
	Command string
	// Output is what the engine wrote to standard error. It may quote a variable's value.
	Output string
	// Errors are the error diagnostics in Output.
	Errors []planjson.Diagnostic
	// Interrupted is set when the engine had been asked to stop.
	Interrupted bool
	status      string
}

func (f *CallError) Error() string {
	head := fmt.Sprintf("%s failed (%s)", f.Command, f.status)
	if f.Interrupted {
		head = fmt.Sprintf("interrupted: %s has stopped", f.Command)
	}
	parts := []string{head}
	if f.Output != "" {
		parts = append(parts, f.Output)
	}
	told := map[string]bool{"": true}
	for _, d := range f.Errors {
		if remedy := d.Class.Remedy; !told[remedy] {
			told[remedy] = true
			parts = append(parts, remedy)
		}
	}
	return strings.Join(parts, "\n\n")
}

// Is makes an interrupted call match ErrInterrupted.
func (f *CallError) Is(target error) bool { return f.Interrupted && target == ErrInterrupted }

// invocation is what one call needs beyond terraform-exec's options.
type invocation struct {
	// verb is the subcommand, as in the name of its TF_CLI_ARGS variable.
	verb string
	// words come before terraform-exec's own arguments.
	words  []string
	env    map[string]string
	stdout io.Writer
	// workspace stands in for the one that is forced.
	workspace string
	// inUsersDataDir is set for a command that leaves the backend alone, and installs what all environments share.
	inUsersDataDir bool
}

// connect prepares terraform-exec to run the engine at path, and runs nothing.
func connect(root *project.Root, path string, progress Progress) (*Engine, error) {
	e := &Engine{root: root, path: path, progress: progress, env: map[string]string{}}
	program, err := e.program()
	if err != nil {
		return nil, err
	}
	if e.tf, err = tfexec.NewTerraform(root.WorkDir, program); err != nil {
		return nil, err
	}
	if runtime.GOOS != "windows" {
		// By default an engine that takes a minute to stop is killed, state unsaved.
		if err := e.tf.SetWaitDelay(0); err != nil {
			return nil, err
		}
	}
	// SetEnv refuses TF_VAR_ and TF_CLI_ARGS variables, but keeps the map that
	// it is given, so they go in afterwards.
	return e, e.tf.SetEnv(e.env)
}

// logs reports whether the user asks for the engine's log. With no file to go to, it would be mixed with the engine's errors.
func (e *Engine) logs() bool {
	env := e.root.Env
	return env["TF_LOG_PATH"] != "" && env["TF_LOG"]+env["TF_LOG_CORE"]+env["TF_LOG_PROVIDER"] != ""
}

// keepLogging hands the user's TF_LOG to terraform-exec, which would clear it.
func (e *Engine) keepLogging() error {
	if !e.logs() {
		return nil
	}
	env := e.root.Env
	return errors.Join(e.tf.SetLog(env["TF_LOG"]), e.tf.SetLogCore(env["TF_LOG_CORE"]),
		e.tf.SetLogProvider(env["TF_LOG_PROVIDER"]), e.tf.SetLogPath(env["TF_LOG_PATH"]))
}

// call runs do, which makes one call of terraform-exec. Once ctx is cancelled
// the engine gets one interrupt, and all the time that it needs.
func (e *Engine) call(ctx context.Context, in invocation, do func(context.Context) error) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}
	// Linux kills the engine when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	if err := e.setEnv(in); err != nil {
		return err
	}
	var stderr bytes.Buffer
	e.tf.SetStdout(in.stdout)
	e.tf.SetStderr(&stderr)
	// terraform-exec would send the next command's output, secrets and all, to the same writer.
	defer e.tf.SetStdout(nil)

	var err error
	if e.wraps(in.verb) {
		err = throughTerragrunt(ctx, do)
	} else {
		err = do(engineContext(ctx))
	}
	if err == nil {
		return nil
	}
	if err := terragrunt.Unapplied(stderr.String()); err != nil {
		return err
	}
	f := &CallError{
		Command:     e.root.EngineName() + " " + strings.ReplaceAll(in.verb, "_", " "),
		Output:      e.root.SourceNames(withoutRepetition(strings.TrimSpace(stderr.String()))),
		Interrupted: ctx.Err() != nil,
	}
	// terraform-exec's error for a cancelled call has no text if the engine exited 0: it panics.
	if !f.Interrupted {
		f.status = describe(err)
	}
	for _, d := range planjson.ReadDiagnostics(f.Output) {
		if !d.Warning {
			f.Errors = append(f.Errors, d)
		}
	}
	return f
}

// setEnv fills the environment of one call.
func (e *Engine) setEnv(in invocation) error {
	l := launch{Command: []string{e.path}, Workspace: cmp.Or(in.workspace, e.root.ForcedWorkspace())}
	env := e.root.EngineEnv()
	if e.wraps(in.verb) {
		// Terragrunt works its inputs out anew, and would let those in the environment win.
		env, l.Command, l.Dir = e.root.Env, e.root.Unit.Command(true), e.root.Unit.Dir()
		// In a variable the words would come before extra_arguments, and reach hooks and dependencies too.
		l.Words, l.At, in.words = in.words, 1+strings.Count(in.verb, "_"), nil
	}
	clear(e.env)
	maps.Copy(e.env, env)
	maps.DeleteFunc(e.env, func(name, _ string) bool { return strings.HasPrefix(name, project.CLIArgs) })
	maps.Copy(e.env, in.env)
	if e.root.IsolatedDataDir != "" && !in.inUsersDataDir {
		e.env["TF_DATA_DIR"] = e.root.IsolatedDataDir
	}
	if len(in.words) > 0 {
		e.env[project.CLIArgs+"_"+in.verb] = joinWords(in.words)
	}
	if !e.needsLauncher() {
		return nil
	}
	text, err := json.Marshal(l)
	e.env[launchVariable] = string(text)
	return err
}

// describe says how a call ended, without the output that terraform-exec adds.
func describe(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.String()
	}
	if errors.Is(err, syscall.E2BIG) {
		return "the arguments are longer than this system allows; move long --var values to a --var-file, " +
			"and for many thousands of targets try --scope eager, or OpenTofu, which takes them from a file"
	}
	return err.Error()
}
