package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-exec/tfexec"
	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/planjson"
)

// ErrRemote says that the backend runs its plans on another machine.
var ErrRemote = errors.New(
	"this workspace runs its plans remotely, where tfsplit can neither read them nor apply them in stages\n" +
		"You can still use `tfsplit check`, which needs no backend, and `tfsplit plan --from-log` " +
		"on the log of a remote plan.\n" +
		"For other commands, set the workspace's execution mode to local, or set TF_FORCE_LOCAL_BACKEND=1 for this run")

// Request says what to plan.
type Request struct {
	Targets     []string
	Replace     []string
	Destroy     bool
	NoRefresh   bool
	RefreshOnly bool

	// Exclude leaves these addresses and their dependents out. It needs Engine.CanExclude, and no Targets.
	Exclude []string

	// Text runs the plan without -json and keeps what it prints, so that Show needs no further call. If such a plan
	// fails, its diagnostics have a file and a line, but no column.
	Text bool
	// KeepJSON keeps the output of `show -json` in the Plan.
	KeepJSON bool
	// Title names the plan while it runs, where "Planning" would not do.
	Title string

	// statePath is a state file to plan against, in place of the backend's state.
	statePath string
}

func (r Request) title() string {
	if r.Title != "" {
		return r.Title
	}

	title := "Planning"
	if len(r.Targets) > 0 {
		title += " a stage"
	}
	if r.NoRefresh {
		title += " without a refresh"
	}

	return title
}

// Plan is the outcome of a plan, whether or not it failed.
type Plan struct {
	Run *planjson.Run
	// HasChanges reports whether an apply would do anything, if only to outputs.
	HasChanges bool
	// IsUnusable is set for a refresh-only plan that succeeded, and that Terraform refuses to apply. It does so if the
	// refresh changes no object, and an output becomes unknown.
	IsUnusable bool
	// JSON is the output of `show -json`, if the request asked for it. It holds secrets.
	JSON string

	// path is the saved plan, and text is the result of Show if that is known already.
	path string
	text string
}

// Failed reports whether the plan has errors, and so cannot be applied.
func (p *Plan) Failed() bool {
	return len(p.Run.Errors()) > 0
}

// Discard removes the saved plan, if there is one. Engine.Close does so too, and reports a failure.
func (p *Plan) Discard() {
	if p != nil {
		_ = os.Remove(p.path)
	}
}

// Plan runs one plan and reads it. Errors that the engine reports as diagnostics are in the Plan, and are not
// returned as an error.
func (e *Engine) Plan(ctx context.Context, request Request) (*Plan, error) {
	if err := e.checkSameState(); err != nil {
		return nil, err
	}

	path, err := e.files.write(".tfplan", "", 0o600)
	if err != nil {
		return nil, err
	}
	plan := &Plan{path: path}

	status := e.startProgress(request.title())
	defer status.stop()

	err = e.runPlan(ctx, request, plan, status)
	if err == nil {
		status.rename("Reading the plan")
		err = e.readSavedPlan(ctx, plan, request)
	}
	if err != nil {
		plan.Discard()
		return nil, err
	}

	return plan, nil
}

// runPlan runs the plan, and fills in all that its output and exit code tell.
func (e *Engine) runPlan(ctx context.Context, request Request, plan *Plan, status io.Writer) error {
	arguments, options, err := e.planArguments(request, plan.path)
	if err != nil {
		return err
	}

	var stdout bytes.Buffer
	in := invocation{subcommand: "plan", arguments: arguments, stdout: io.MultiWriter(&stdout, status)}
	err = e.call(ctx, e.main, in, func(ctx context.Context, tf *tfexec.Terraform) (err error) {
		if request.Text {
			plan.HasChanges, err = tf.Plan(ctx, options...)
		} else {
			plan.HasChanges, err = tf.PlanJSON(ctx, in.stdout, options...)
		}
		return err
	})
	if errors.Is(err, ErrInterrupted) {
		return ErrInterrupted
	}

	failure, fromEngine := errors.AsType[*CallError](err)
	if err != nil && !fromEngine {
		return err
	}

	// On HCP Terraform the file only points at a run.
	if bytes.Contains(firstBytes(plan.path), []byte(`"remote_plan_format"`)) {
		return ErrRemote
	}

	if request.Text {
		plan.text = changesInText(stdout.String())
		plan.Run = &planjson.Run{
			Engine:      e.name,
			Version:     e.version.String(),
			Diagnostics: planjson.ReadDiagnostics(stdout.String()),
		}
	} else {
		plan.Run, err = planjson.ReadStream(&stdout)
		if err != nil && failure == nil {
			return fmt.Errorf("cannot read the output of %s plan: %w", e.name, err)
		}
		if err != nil {
			plan.Run = &planjson.Run{}
		}
	}

	if failure == nil || plan.Failed() {
		return nil
	}

	// Errors go to standard error without -json, and also before the stream starts. A crash has no diagnostics.
	if len(failure.Errors) == 0 {
		return failure
	}
	plan.Run.Diagnostics = append(plan.Run.Diagnostics, failure.Errors...)

	return nil
}

// planArguments returns the arguments that go through the environment, and the options for terraform-exec.
//
// Variables are among the former. terraform-exec would put their values on the command line, and every -var-file
// before every -var, whatever order the user gave.
func (e *Engine) planArguments(request Request, path string) ([]string, []tfexec.PlanOption, error) {
	given := e.options.Arguments
	arguments := slices.Concat(variableArguments(given.Variables[given.FromTerragrunt:]), given.Other["plan"])

	options := []tfexec.PlanOption{
		tfexec.Out(path),
		tfexec.Destroy(request.Destroy),
		tfexec.Refresh(request.RefreshOnly || given.Refresh && !request.NoRefresh),
		tfexec.RefreshOnly(request.RefreshOnly),
		tfexec.Lock(given.Plan.Lock),
		tfexec.LockTimeout(given.Plan.LockTimeout),
		tfexec.Parallelism(e.planParallelism()),
	}
	for _, address := range request.Replace {
		options = append(options, tfexec.Replace(address))
	}
	if request.statePath != "" {
		options = append(options, tfexec.State(request.statePath)) //nolint:staticcheck // A backend would need an init.
	}

	for _, address := range request.Exclude {
		arguments = append(arguments, "-exclude="+address)
	}

	targetList := strings.Join(request.Targets, "\n") + "\n"
	if len(targetList) > LongTargets && e.supports(TargetFile) {
		file, err := e.files.write(".targets", targetList, 0o600)
		return append(arguments, "-target-file="+file), options, err
	}

	for _, target := range request.Targets {
		options = append(options, tfexec.Target(target))
	}

	return arguments, options, nil
}

// planParallelism keeps a plan from starting a remote run. Only the engine has the credentials to ask where a
// workspace runs its plans. For a remote one it refuses any parallelism but the default before it creates the run,
// and for a local one it plans as usual.
func (e *Engine) planParallelism() int {
	parallelism := e.options.Arguments.Plan.Parallelism

	// With mock outputs, no init has recorded the backend yet.
	mayRunRemotely := e.usesMockOutputs() || canRunRemotely(readBackend(e.dataPath()).Type)
	if mayRunRemotely && parallelism == DefaultParallelism {
		return parallelism - 1
	}

	return parallelism
}

// readSavedPlan adds the result of `show -json` to a plan.
func (e *Engine) readSavedPlan(ctx context.Context, plan *Plan, request Request) error {
	if len(firstBytes(plan.path)) == 0 {
		if plan.Failed() {
			return nil
		}

		// A Go program that dies exits 2, as a plan with changes does.
		return fmt.Errorf("%s plan ended with neither a saved plan nor an error\n"+
			"It may have crashed or run out of memory: run it on its own to see", e.name)
	}

	// ShowPlanFile would decode all of the plan twice, and round the large numbers of its state.
	stdout, err := e.show(ctx, plan, "-json")
	if err != nil {
		return err
	}

	document := e.jsonDocument(stdout)
	if request.KeepJSON {
		plan.JSON = document
	}

	if err := plan.Run.AddPlanJSON(strings.NewReader(document)); err != nil {
		return fmt.Errorf("cannot read the output of %s show: %w", e.name, e.options.Mask.Error(err))
	}

	// Wrappers around the engine often turn the exit code 2, for a plan with changes, into 0.
	if !plan.HasChanges && !plan.Failed() {
		plan.HasChanges, err = listsChanges(document)
	}
	if err != nil || !request.RefreshOnly {
		return err
	}

	// Versions that do not have this field apply every plan.
	flags := struct{ Applyable bool }{Applyable: true}
	err = json.Unmarshal([]byte(document), &flags)
	plan.IsUnusable = plan.HasChanges && !flags.Applyable

	return err
}

// listsChanges reports whether the JSON of a plan changes, imports or moves a resource, or changes an output.
func listsChanges(document string) (bool, error) {
	type change struct {
		Actions   tfjson.Actions
		Importing *tfjson.Importing
	}
	var plan struct {
		Outputs   map[string]change `json:"output_changes"`
		Resources []struct {
			PreviousAddress string `json:"previous_address"`
			Change          change
		} `json:"resource_changes"`
	}
	if err := json.Unmarshal([]byte(document), &plan); err != nil {
		return false, err
	}

	for _, resource := range plan.Resources {
		if !resource.Change.Actions.NoOp() || resource.Change.Importing != nil || resource.PreviousAddress != "" {
			return true, nil
		}
	}

	for _, output := range plan.Outputs {
		if !output.Actions.NoOp() {
			return true, nil
		}
	}

	return false, nil
}

// firstBytes returns the start of a file, or nothing if it cannot be read.
func firstBytes(path string) []byte {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()

	start, _ := io.ReadAll(io.LimitReader(file, 64))

	return start
}

// Show returns a saved plan as the engine shows it to people.
func (e *Engine) Show(ctx context.Context, plan *Plan) (string, error) {
	if plan.text != "" {
		return plan.text, nil
	}

	text, err := e.show(ctx, plan)

	return strings.Trim(text, "\n"), err
}

func (e *Engine) show(ctx context.Context, plan *Plan, flags ...string) (string, error) {
	var stdout string
	in := invocation{subcommand: "show", arguments: append(e.loadArguments(), flags...)}
	err := e.read(ctx, in, func(ctx context.Context, tf *tfexec.Terraform) (err error) {
		stdout, err = tf.ShowPlanFileRaw(ctx, plan.path)
		return err
	})

	return stdout, err
}

var (
	// planHeading starts the description of a plan. The lines before it are progress.
	planHeading = regexp.MustCompile(`(?m)^(Note: Objects have changed outside of |No changes\. |Changes to Outputs:|` +
		`(Terraform|OpenTofu) (used the selected providers|will perform the following actions))`)
	// planEpilogue starts what follows the description: warnings, and how to apply the saved plan.
	planEpilogue = regexp.MustCompile(`(?m)^(Warning: |─+\s+Saved the plan to: )`)
)

// changesInText returns the part of a plan's output that `show` would print. It returns "" for output that it does
// not recognize, and Show then asks the engine. Values in a plan are indented, so they match neither pattern.
func changesInText(output string) string {
	heading := planHeading.FindStringIndex(output)
	if heading == nil {
		return ""
	}

	text := output[heading[0]:]
	if epilogue := planEpilogue.FindStringIndex(text); epilogue != nil {
		text = text[:epilogue[0]]
	}

	return strings.TrimRight(text, "\r\n")
}
