package runner

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/runner/session"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// call is one call that the runner must make, and its result.
type call struct {
	// name is "plan", "plan a.one" for a targeted one, "apply", "state", "analyze", or "sh COMMAND".
	name string

	plan    *cli.Plan
	stages  *splitter.Plan
	state   []planjson.Object
	exports string
	stdout  string
	err     error
}

// plans is a plan that succeeds. Each change is an action, an address and any attributes, as in "update a.one acl".
func plans(target string, changes ...string) call {
	run := &planjson.Run{}
	for _, text := range changes {
		words := strings.Fields(text)

		change := planjson.Change{
			Action:  splitter.Action(words[0]),
			Address: instance(words[1]),
			After:   planjson.Values{},
		}
		if words[0] == splitter.NoOp.String() {
			change.Action = splitter.NoOp
		}
		for _, attribute := range words[2:] {
			change.After[attribute] = true
		}
		run.Changes = append(run.Changes, change)
	}

	return call{name: strings.TrimSpace("plan " + target), plan: &cli.Plan{Run: run, HasChanges: len(changes) > 0}}
}

func applies() call {
	return call{name: "apply"}
}

func analyzes(stages ...splitter.Stage) call {
	return call{name: "analyze", stages: stagePlan(stages...)}
}

func runs(command string) call {
	return call{name: "sh " + command}
}

// failing returns the call as one that fails with these errors, in the way that the real one would.
func (c call) failing(errs ...planjson.Diagnostic) call {
	switch {
	case c.plan != nil && planjson.Only(errs, isLock):
		c.plan = nil
		c.err = &session.BlockedError{Errors: errs, Err: errors.New("the state could not be locked")}
	case c.plan != nil:
		c.plan.Run.Diagnostics = errs
	case len(errs) > 0:
		c.err = &cli.CallError{Command: "terraform apply", Output: errs[0].Summary, Errors: errs}
	default:
		c.err = &exec.ExitError{}
	}

	return c
}

func instance(text string) addrs.Instance {
	address, err := addrs.ParseInstance(text)
	if err != nil {
		panic(err)
	}

	return address
}

// stage returns a stage with one target, or with none. Its changes are written as for plans.
func stage(target string, changes ...string) splitter.Stage {
	result := splitter.Stage{Targets: strings.Fields(target)}
	for _, text := range changes {
		words := strings.Fields(text)

		result.Changes = append(result.Changes, splitter.Change{
			Action:     splitter.Action(words[0]),
			Address:    words[1],
			Attributes: words[2:],
		})
	}

	return result
}

func stagePlan(stages ...splitter.Stage) *splitter.Plan {
	return &splitter.Plan{Basis: splitter.FromPlan, Stages: stages}
}

func errorOf(cause planjson.Cause) planjson.Diagnostic {
	return planjson.Diagnostic{Summary: "an error: " + string(cause), Class: planjson.Class{Cause: cause}}
}

// world is all that a runner sees. It makes the calls of a script, in their order, and has a clock that never waits.
type world struct {
	*runner

	t      *testing.T
	script []call
	output bytes.Buffer

	requests []cli.Request
	exported map[string]string
	refusal  error

	policyInputs []string

	now    time.Time
	pauses []time.Duration

	// answers are for the questions, in their order.
	answers   []bool
	questions []string
}

// newWorld returns a world whose runner approves every stage. saved may be nil.
func newWorld(t *testing.T, saved *splitter.Plan, script ...call) *world {
	w := &world{t: t, script: script, exported: map[string]string{}, now: time.Unix(1, 0)}

	w.runner = &runner{
		opts: Options{
			Saved:          saved,
			RewriteCommand: "tfsplit plan -o stages.json",
			AutoApprove:    true,
			WriteReview:    func(io.Writer, *splitter.Plan) error { return nil },
			Progress:       cli.Progress{Out: &w.output},
		},
		waitLimit: time.Minute,
		workspace: "default",
		records:   stepRecords{dir: t.TempDir(), workspace: "default"},
		terraform: w,
		analyzer:  w,
		clock:     w,
		out:       &output{writer: &w.output},
		history:   newHistory(),
	}

	return w
}

// attended puts a person at the terminal, who gives these answers.
func (w *world) attended(answers ...bool) *world {
	w.opts.AutoApprove = false
	w.opts.Prompter = w
	w.answers = answers

	return w
}

// finish runs the stages, and demands that the whole script is used.
func (w *world) finish() error {
	w.t.Helper()

	err := w.run(w.t.Context())
	if len(w.script) > 0 || len(w.answers) > 0 {
		w.t.Fatalf("the run ended with %v, and left %d calls and %d answers\n%s",
			err, len(w.script), len(w.answers), &w.output)
	}

	return err
}

func (w *world) wantSuccess(texts ...string) {
	w.t.Helper()

	if err := w.finish(); err != nil {
		w.t.Fatalf("%v\n%s", err, &w.output)
	}
	wantTexts(w.t, w.output.String(), texts...)
}

func (w *world) wantFailure(texts ...string) {
	w.t.Helper()

	_ = w.failure(texts...)
}

// failure returns the error of a run that must fail with a message that holds the texts.
func (w *world) failure(texts ...string) error {
	w.t.Helper()

	err := w.finish()
	if err == nil {
		w.t.Fatalf("the run succeeded\n%s", &w.output)
	}
	wantTexts(w.t, err.Error(), texts...)

	return err
}

func (w *world) wantRefusal(texts ...string) {
	w.t.Helper()

	wantType[*analysis.RefusedError](w.t, w.failure(texts...))
}

func wantType[E error](t *testing.T, err error) {
	t.Helper()

	var target E
	if !errors.As(err, &target) {
		t.Errorf("want a %T, got %v", target, err)
	}
}

func wantTexts(t *testing.T, got string, texts ...string) {
	t.Helper()

	for _, text := range texts {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func wantEqual[T any](t *testing.T, want, got T) {
	t.Helper()

	if diff := cmp.Diff(want, got, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
}

func (w *world) nextCall(name string) call {
	w.t.Helper()

	if len(w.script) == 0 || w.script[0].name != name {
		w.t.Fatalf("unexpected call %q, with %d calls left in the script\n%s", name, len(w.script), &w.output)
	}

	next := w.script[0]
	w.script = w.script[1:]

	return next
}

func (w *world) Plan(_ context.Context, request cli.Request) (*cli.Plan, error) {
	w.requests = append(w.requests, request)
	next := w.nextCall(strings.Join(append([]string{"plan"}, request.Targets...), " "))

	if request.KeepJSON && next.plan != nil {
		next.plan.JSON = "JSON of " + next.name
	}

	return next.plan, next.err
}

func (w *world) Show(_ context.Context, plan *cli.Plan) (string, error) {
	text := "The plan:"
	for _, change := range plan.Run.Changes {
		text += fmt.Sprintf(" will %s %s", change.Action, change.Address)
	}

	return text, nil
}

func (w *world) Apply(_ context.Context, _ *cli.Plan, _ bool, out io.Writer) error {
	next := w.nextCall("apply")
	fmt.Fprint(out, next.stdout)

	return next.err
}

func (w *world) State(context.Context) ([]planjson.Object, error) {
	return w.nextCall("state").state, nil
}

func (w *world) Shell(_ context.Context, command cli.ShellCommand) error {
	next := w.nextCall("sh " + command.Text)

	if command.Stdin != nil {
		input, err := io.ReadAll(command.Stdin)
		w.policyInputs = append(w.policyInputs, string(input))

		return errors.Join(next.err, err)
	}

	return errors.Join(next.err, os.WriteFile(command.Env["TFSPLIT_ENV"], []byte(next.exports), 0o600))
}

func (w *world) Setenv(name, value string) {
	w.exported[name] = value
}

func (w *world) Stages(context.Context, *planjson.Run, []string) (*splitter.Plan, error) {
	next := w.nextCall("analyze")

	return next.stages, next.err
}

func (w *world) CheckStage(context.Context, *planjson.Run) error {
	return w.refusal
}

func (w *world) UpdatedAttributes(change planjson.Change) []string {
	return slices.Sorted(maps.Keys(change.After))
}

func (w *world) Describe(diagnostics []planjson.Diagnostic) diag.List {
	return diag.ListFromTerraform(diagnostics)
}

func (w *world) Reload() {}

func (w *world) Now() time.Time {
	return w.now
}

func (w *world) Sleep(_ context.Context, duration time.Duration) error {
	w.now = w.now.Add(duration)
	w.pauses = append(w.pauses, duration)

	return nil
}

func (w *world) Confirm(_ context.Context, question string) (bool, error) {
	if len(w.answers) == 0 {
		w.t.Fatalf("unexpected question %q\n%s", question, &w.output)
	}

	answer := w.answers[0]
	w.answers = w.answers[1:]
	w.questions = append(w.questions, question)

	return answer, nil
}
