package cli

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"maps"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"time"

	"github.com/hashicorp/terraform-exec/tfexec"

	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/terragrunt"
	"tfsplit/planjson"
)

// ArgumentsVariable holds arguments for every subcommand. With a suffix, as in TF_CLI_ARGS_plan, it is for one.
const ArgumentsVariable = "TF_CLI_ARGS"

const (
	workspaceVariable = "TF_WORKSPACE"
	dataDirVariable   = "TF_DATA_DIR"
)

// invocation is what one call needs beyond terraform-exec's options.
type invocation struct {
	// subcommand is written as in the name of its TF_CLI_ARGS variable, such as "state_pull".
	subcommand string
	// arguments reach the engine in that variable. It reads them before terraform-exec's own.
	arguments []string
	env       map[string]string
	stdout    io.Writer

	// workspace takes the place of Options.Workspace.
	workspace string
	// inUsersDataDir is set for a command that leaves the backend alone and installs what all environments share.
	inUsersDataDir bool
}

// client is an instance of terraform-exec, which can make one call at a time.
type client struct {
	tf *tfexec.Terraform
	// env is the map that tf reads before each call.
	env map[string]string
}

func (e *Engine) newClient() (*client, error) {
	program := e.options.Program
	if e.needsLauncher() {
		self, err := os.Executable()
		if err != nil {
			return nil, fmt.Errorf("cannot find the tfsplit program, which starts %s: %w", e.name, err)
		}
		program = self
	}

	tf, err := tfexec.NewTerraform(e.options.Dir, program)
	if err != nil {
		return nil, err
	}

	// By default an engine that takes a minute to stop is killed, with its state unsaved.
	if runtime.GOOS != "windows" {
		if err := tf.SetWaitDelay(0); err != nil {
			return nil, err
		}
	}

	// SetEnv refuses TF_VAR_ and TF_CLI_ARGS variables. It keeps the map that it is given, so they go in afterwards.
	env := map[string]string{}

	return &client{tf: tf, env: env}, tf.SetEnv(env)
}

// execFunc makes one call of terraform-exec.
type execFunc func(context.Context, *tfexec.Terraform) error

// read makes a call that changes nothing, and may therefore run beside others.
func (e *Engine) read(ctx context.Context, in invocation, run execFunc) error {
	c, err := e.newClient()
	if err != nil {
		return err
	}

	return e.call(ctx, c, in, run)
}

// call runs the engine once. If that fails, the error is a *CallError.
func (e *Engine) call(ctx context.Context, c *client, in invocation, run execFunc) error {
	if ctx.Err() != nil {
		return ErrInterrupted
	}

	// Linux kills the engine when the thread that started it ends.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	env, err := e.environment(in)
	if err != nil {
		return err
	}
	clear(c.env)
	maps.Copy(c.env, env)

	// Both are set for every call, or terraform-exec would send a plan's secrets to an earlier call's writer.
	var stderr bytes.Buffer
	c.tf.SetStdout(in.stdout)
	c.tf.SetStderr(&stderr)

	began := time.Now()
	if e.goesThroughTerragrunt(in.subcommand) {
		err = terragrunt.Uninterrupted(ctx, func(ctx context.Context) error { return run(ctx, c.tf) })
	} else {
		err = run(engineContext(ctx), c.tf)
	}
	e.logCall(ctx, in.subcommand, began, err)

	if err != nil {
		return e.callError(ctx, in.subcommand, stderr.String(), err)
	}

	return nil
}

// logCall writes neither arguments nor errors to the log, because they may hold secrets.
func (e *Engine) logCall(ctx context.Context, subcommand string, began time.Time, err error) {
	slog.InfoContext(ctx, "ran a command",
		"command", e.commandName(subcommand),
		"dir", e.options.Dir,
		"duration", time.Since(began).Round(time.Millisecond),
		"succeeded", err == nil,
	)
}

// commandName returns a subcommand as the user would type it, such as "terraform state pull".
func (e *Engine) commandName(subcommand string) string {
	return e.name + " " + strings.ReplaceAll(subcommand, "_", " ")
}

// environment returns the environment of the process that terraform-exec starts.
func (e *Engine) environment(in invocation) (map[string]string, error) {
	// The user's own TF_CLI_ARGS are in Options.Arguments. As they are, they could break `version` or narrow a plan.
	env := withoutArguments(e.options.Env)
	maps.Copy(env, in.env)
	if e.options.IsolatedDataDir != "" && !in.inUsersDataDir {
		env[dataDirVariable] = e.options.IsolatedDataDir
	}

	start := launch{Command: []string{e.options.Program}, Env: e.logSettings()}
	if workspace := cmp.Or(in.workspace, e.options.Workspace); workspace != "" {
		start.Env[workspaceVariable] = workspace
	}

	if e.goesThroughTerragrunt(in.subcommand) {
		// Terragrunt computes its inputs again, and would let those in the environment win.
		if err := e.launchThroughTerragrunt(&start, in); err != nil {
			return nil, err
		}
	} else {
		if e.options.Unit != nil {
			maps.Copy(env, withoutArguments(e.options.Unit.Env))
		}
		if len(in.arguments) > 0 {
			env[ArgumentsVariable+"_"+in.subcommand] = JoinArguments(in.arguments)
		}
	}

	if !e.needsLauncher() {
		return env, nil
	}

	encoded, err := json.Marshal(start)
	env[launchVariable] = string(encoded)

	return env, err
}

// withoutArguments returns a copy of an environment that has no TF_CLI_ARGS variable.
func withoutArguments(env map[string]string) map[string]string {
	kept := map[string]string{}
	for name, value := range env {
		if !strings.HasPrefix(name, ArgumentsVariable) {
			kept[name] = value
		}
	}

	return kept
}

// logSettings returns the user's TF_LOG variables, which terraform-exec would clear. They count only with
// TF_LOG_PATH, because the log would otherwise be mixed with the engine's errors.
func (e *Engine) logSettings() map[string]string {
	settings := map[string]string{}
	if e.options.Env["TF_LOG_PATH"] == "" {
		return settings
	}

	for _, name := range []string{"TF_LOG", "TF_LOG_CORE", "TF_LOG_PROVIDER", "TF_LOG_PATH"} {
		settings[name] = e.options.Env[name]
	}

	return settings
}

// EnvironList returns an environment in the form that os/exec takes.
func EnvironList(env map[string]string) []string {
	list := make([]string, 0, len(env))
	for name, value := range env {
		list = append(list, name+"="+value)
	}

	return list
}

// JoinArguments writes arguments so that the engine reads them back from a TF_CLI_ARGS variable.
func JoinArguments(arguments []string) string {
	quoted := make([]string, len(arguments))
	for i, argument := range arguments {
		quoted[i] = shell.Quote(argument)
	}

	return strings.Join(quoted, " ")
}

func variableArguments(variables []Variable) []string {
	var arguments []string
	for _, variable := range variables {
		if variable.File != "" {
			arguments = append(arguments, "-var-file="+variable.File)
		} else {
			arguments = append(arguments, "-var="+variable.Name+"="+variable.Value)
		}
	}

	return arguments
}

// loadArguments returns the variables for a command that only loads the configuration. Module sources can use them,
// and so can OpenTofu's backend and state encryption.
func (e *Engine) loadArguments() []string {
	if !e.supports(VariablesToLoad) {
		return nil
	}

	return variableArguments(e.options.Arguments.Variables)
}

// CallError is a call of the engine that failed.
type CallError struct {
	// Command is the engine and its subcommand, such as "terraform init".
	Command string
	// Output is what the engine wrote to standard error, masked.
	Output string
	// Errors are the error diagnostics in that output. They are not masked.
	Errors []planjson.Diagnostic
	// Interrupted is set if the engine had been asked to stop.
	Interrupted bool

	// status says how the process ended, such as "exit status 1".
	status string
}

func (c *CallError) Error() string {
	paragraphs := []string{fmt.Sprintf("%s failed (%s)", c.Command, c.status)}
	if c.Interrupted {
		paragraphs = []string{fmt.Sprintf("interrupted: %s has stopped", c.Command)}
	}

	if c.Output != "" {
		paragraphs = append(paragraphs, c.Output)
	}

	program, _, _ := strings.Cut(c.Command, " ")

	seen := map[string]bool{}
	for _, diagnostic := range c.Errors {
		remedy := planjson.RemedyFor(program, diagnostic.Class.Remedy)
		if remedy == "" || seen[remedy] {
			continue
		}

		seen[remedy] = true
		paragraphs = append(paragraphs, remedy)
	}

	return strings.Join(paragraphs, "\n\n")
}

// Is makes an interrupted call match ErrInterrupted.
func (c *CallError) Is(target error) bool {
	return c.Interrupted && target == ErrInterrupted
}

func (e *Engine) callError(ctx context.Context, subcommand, stderr string, cause error) error {
	output := strings.TrimSpace(stderr)
	if unit := e.options.Unit; unit != nil {
		if err := terragrunt.MissingOutputs(output); err != nil {
			return err
		}
		output = unit.SourceNames(terragrunt.EngineErrors(output))
	}

	failure := &CallError{
		Command:     e.commandName(subcommand),
		Output:      e.options.Mask.Text(output),
		Interrupted: ctx.Err() != nil,
	}

	// terraform-exec's error for a cancelled call panics if it is asked for its text and the engine exited 0.
	if !failure.Interrupted {
		failure.status = e.options.Mask.Text(exitStatus(cause))
	}

	for _, diagnostic := range planjson.ReadDiagnostics(output) {
		if !diagnostic.Warning {
			failure.Errors = append(failure.Errors, diagnostic)
		}
	}

	return failure
}

// exitStatus says how a call ended, without the output that terraform-exec adds to its errors.
func exitStatus(err error) string {
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.String()
	}

	if errors.Is(err, syscall.E2BIG) {
		return "the arguments are longer than this system allows. " +
			"For a stage with thousands of targets, try --scope eager, or OpenTofu, which takes them from a file"
	}

	return err.Error()
}
