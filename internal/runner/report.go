package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/project"
	"tfsplit/internal/terraform/cli"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// maxNamed is how many things a message names before it counts the rest.
const maxNamed = 5

// output is standard output, behind a writer that never fails. If the reader goes away, the apply that is running
// must go on and save its state. The run then stops before it does anything else that nobody would see.
type output struct {
	writer io.Writer
	err    error
}

func (o *output) Write(p []byte) (int, error) {
	if o.err == nil {
		_, o.err = o.writer.Write(p)
	}

	return len(p), nil
}

func (o *output) printf(format string, args ...any) {
	fmt.Fprintf(o, format, args...)
}

// failure returns an error if a write has failed.
func (o *output) failure() error {
	if o.err == nil {
		return nil
	}

	return fmt.Errorf("cannot write to standard output: %w", o.err)
}

// style is a terminal's escape sequence for a kind of text.
type style string

const (
	bold    style = "\x1b[1m"
	boldRed style = "\x1b[1;31m"
	plain   style = "\x1b[0m"
)

func (r *runner) paint(s style, text string) string {
	if !r.opts.Color {
		return text
	}

	return string(s) + text + string(plain)
}

// planHeadline matches the line above each resource in a plan, and the line with the totals.
var planHeadline = regexp.MustCompile(`(?m)^(  # [^(].*|Plan: .*)$`)

// highlight gives a plan back some of the colour that terraform-exec turns off. The lines within a resource stay
// plain, because a dash in a YAML document is not a delete.
func (r *runner) highlight(plan string) string {
	return planHeadline.ReplaceAllStringFunc(plan, func(line string) string {
		if strings.HasSuffix(line, " be destroyed") || strings.Contains(line, " be replaced") {
			return r.paint(boldRed, line)
		}

		return r.paint(bold, line)
	})
}

func (r *runner) show(ctx context.Context, plan *cli.Plan) error {
	text, err := r.terraform.Show(ctx, plan)
	if err != nil {
		return err
	}

	r.printPlan(text, plan.Run)

	return nil
}

// printPlan prints the text of a plan, and the warnings that this text leaves out.
func (r *runner) printPlan(text string, run *planjson.Run) {
	r.out.printf("\n%s\n\n", r.highlight(text))

	var warnings []planjson.Diagnostic
	for _, d := range run.Diagnostics {
		// That targeting is in use goes without saying.
		if d.Warning && !strings.Contains(d.Detail, "-target") {
			warnings = append(warnings, d)
		}
	}

	// Terraform repeats a warning, such as that of a deprecated argument, for each resource that has it.
	alike := lists.GroupBy(warnings, func(d planjson.Diagnostic) string { return d.Summary + d.Detail })

	const maxWarnings = 10
	shown, omitted := lists.Head(alike, maxWarnings)

	for _, group := range shown {
		r.out.printf("%s\n\n", r.analyzer.Describe(group[:1]))
	}

	if omitted > 0 {
		r.out.printf("... and %s\n\n", lists.Count(omitted, "more warning"))
	}
}

func (r *runner) stageName() string {
	return fmt.Sprintf("stage %d", r.stageNumber())
}

func (r *runner) heading(stage splitter.Stage) string {
	if r.stageCount() == 1 && !isTargeted(stage) {
		return r.paint(bold, "==> The only stage: everything")
	}

	return r.paint(bold, fmt.Sprintf("==> Stage %d of %d: %s", r.stageNumber(), r.stageCount(), describeTargets(stage)))
}

func describeTargets(stage splitter.Stage) string {
	if !isTargeted(stage) {
		return "everything else"
	}

	targets := lists.Summarize(stage.Targets, maxNamed)

	switch stage.Kind {
	case splitter.DestroyStage:
		return "destroy " + targets
	case splitter.RefreshOnlyStage:
		return "record the moves of " + targets
	default:
		return targets
	}
}

// destination names what the run changes, for a question: the environment, and the workspace if that tells more.
func (r *runner) destination() string {
	environment := r.plan.Run.Environment

	switch {
	case environment == "":
		return fmt.Sprintf("the workspace %q", r.workspace)
	case r.workspace == environment || r.workspace == project.DefaultWorkspace:
		return environment
	default:
		return fmt.Sprintf("%s (workspace %q)", environment, r.workspace)
	}
}

func (r *runner) stageQuestion() string {
	if r.destroy || r.remaining[0].Kind == splitter.DestroyStage {
		return fmt.Sprintf("Destroy the resources of stage %d of %d in %s? There is no undo.",
			r.stageNumber(), r.stageCount(), r.destination())
	}

	return fmt.Sprintf("Apply stage %d of %d to %s?", r.stageNumber(), r.stageCount(), r.destination())
}

func (r *runner) summary() string {
	applies := r.history.applies

	switch {
	case len(r.targets) > 0:
		return fmt.Sprintf("Done, after %s. This run was partial, because of --target: a plan may show more to do.",
			lists.Count(applies, "stage"))
	case applies == 0 && r.history.touched:
		return "Nothing is left to do."
	case applies == 0 && r.destroy:
		return "There was nothing to destroy."
	case applies == 0:
		return "There was nothing to apply."
	case r.destroy:
		return fmt.Sprintf("Destroyed in %s.", lists.Count(applies, "stage"))
	default:
		return fmt.Sprintf("Applied in %s.", lists.Count(applies, "stage"))
	}
}

// reportNewStages says how the remaining stages differ from the previous ones, and prints the warnings that are new.
func (r *runner) reportNewStages(previous []splitter.Stage) {
	for _, warning := range r.plan.Warnings {
		if r.history.shownWarnings[warning.Message] {
			continue
		}

		r.out.printf("Warning: %s\n", withLocation(warning.Message, warning.At))
		if warning.Hint != "" {
			r.out.printf("%s\n", warning.Hint)
		}
	}

	sameTargets := func(a, b splitter.Stage) bool { return slices.Equal(a.Targets, b.Targets) }

	switch {
	case slices.EqualFunc(previous, r.remaining, sameTargets):
		r.out.printf("The stages stay as they were.\n")
		return
	case len(previous) == len(r.remaining):
		r.out.printf("The targets have changed:\n")
	default:
		r.out.printf("It now takes %s in all, not %d:\n", lists.Count(r.stageCount(), "stage"),
			r.history.stages+len(previous))
	}

	known := map[barrier]bool{}
	for _, stage := range previous {
		for _, reason := range stage.Reasons {
			known[barrierOf(reason)] = true
		}
	}

	for i, stage := range r.remaining {
		r.out.printf("  Stage %d: %s\n", r.stageNumber()+i, describeTargets(stage))

		newReasons := lists.Filter(stage.Reasons, func(reason splitter.Reason) bool {
			return !known[barrierOf(reason)]
		})
		shown, omitted := lists.Head(newReasons, maxNamed)

		for _, reason := range shown {
			r.out.printf("    %s\n", describeReason(reason))
		}
		if omitted > 0 {
			r.out.printf("    and %s\n", lists.Count(omitted, "more reason"))
		}
	}
}

func describeReason(reason splitter.Reason) string {
	consumer := withLocation(reason.Consumer, reason.ConsumerAt)
	supplier := withLocation(reason.Supplier, reason.SupplierAt)

	return fmt.Sprintf("%s %s, and waits for %s", consumer, reason.Detail, supplier)
}

func withLocation(text string, at splitter.Location) string {
	if at.File == "" {
		return text
	}

	return fmt.Sprintf("%s (%s)", text, at)
}

// reportPartialRun says how to go on after --through.
func (r *runner) reportPartialRun() {
	advice := "For the rest, run again without --through."
	if r.opts.Saved == nil {
		advice += " That computes the remaining stages, and numbers them from 1."
	}

	r.out.printf("\nStopped after stage %d of %d, as asked. %s%s\n",
		r.history.stages, r.stageCount(), advice, r.replaceAdvice())
}

// unsavedStateFile is where Terraform leaves a state that the backend did not accept.
const unsavedStateFile = "errored.tfstate"

// explainStop adds to an error how far the run got, if it changed anything.
func (r *runner) explainStop(err error) error {
	if !r.history.touched {
		return err
	}

	if len(r.remaining) == 0 {
		return fmt.Errorf("%w\n\nEvery stage has been applied%s", err, r.replaceAdvice())
	}

	stopped := fmt.Sprintf("Stopped in stage %d of %d.", r.stageNumber(), r.stageCount())

	// To run the same command again would give the second value after all.
	if _, isSeparated := errors.AsType[*separatedValueError](err); isSeparated {
		if len(r.replacements.allOwed()) > 0 {
			stopped += " Also pass the replacements that are still to do:" + r.replacements.flags()
		}

		return fmt.Errorf("%w\n\n%s", err, stopped)
	}

	// Until that file is pushed, another run would make its objects again.
	if strings.Contains(err.Error(), unsavedStateFile) {
		return fmt.Errorf("%w\n\n%s The state was not saved. Before you run again, save it with:\n  %s %s%s",
			err, stopped, r.commands.OnState("state push"), unsavedStateFile, r.replaceAdvice())
	}

	failedOnRelease := slices.ContainsFunc(errorsIn(err), func(d planjson.Diagnostic) bool {
		return d.Address.Resource.Type == planjson.NeverRetriedType
	})
	if failedOnRelease && !r.destroy {
		return fmt.Errorf("%w\n\n%s\n%s%s", err, stopped, splitter.AfterFailedRelease, r.replaceAdvice())
	}

	return fmt.Errorf("%w\n\n%s It is safe to run the command again: it continues from the current state%s",
		err, stopped, r.replaceAdvice())
}

// failedPlanError is the error for a stage whose plan fails, when computing the stages again cannot help.
func (r *runner) failedPlanError(errs []planjson.Diagnostic) error {
	diagnostics := r.analyzer.Describe(errs)

	if r.opts.Saved == nil {
		return &analysis.UnexplainedError{Diagnostics: slices.Insert(diagnostics, 0, diag.Diagnostic{
			Summary: fmt.Sprintf("Stage %d cannot be planned, and computing the stages again did not help.",
				r.stageNumber()),
			Detail: "If something else must be applied first, declare that order in .tfsplit.yaml.",
		})}
	}

	if !slices.ContainsFunc(errs, planjson.Barriers.Include) {
		return fmt.Errorf("%s cannot be planned\n\n%s", r.stageName(), diagnostics)
	}

	return fmt.Errorf("%s cannot be planned\n\n%s\n\n"+
		"An earlier stage should prevent this error, so the stage plan may be out of date. Write it again with:\n  %s",
		r.stageName(), diagnostics, r.rewriteCommand())
}

// survivingBarrierError is the error for barriers that a plan still fails on after their suppliers were applied.
func (r *runner) survivingBarrierError(stage splitter.Stage, errs []planjson.Diagnostic) error {
	observed := lists.Filter(stage.Reasons, func(reason splitter.Reason) bool { return reason.Observed })
	shown, omitted := lists.Head(observed, maxNamed)

	var text strings.Builder
	for _, reason := range shown {
		fmt.Fprintf(&text, "%s still cannot be planned, although stage %d applied %s.\n",
			withLocation(reason.Consumer, reason.ConsumerAt),
			r.history.crossed[barrierOf(reason)],
			withLocation(reason.Supplier, reason.SupplierAt))
	}

	if omitted > 0 {
		fmt.Fprintf(&text, "... and %d more.\n", omitted)
	}

	text.WriteString("This usually means that the applied resource changes on every plan, " +
		"for example because it uses timestamp(). Find the argument that changes, and add it to ignore_changes.")

	return r.unfixableError(errs, text.String())
}

// unknownKeysError is the error for a stage whose targets cannot be named, although all stages before it are done.
func (r *runner) unknownKeysError(stage splitter.Stage) error {
	if r.opts.Saved != nil {
		return fmt.Errorf("%s is in module instances whose keys were not known when the stage plan was written\n"+
			"Once the earlier stages are applied, write the stage plan again:\n  %s",
			r.stageName(), r.rewriteCommand())
	}

	return r.unfixableError(nil, fmt.Sprintf("Stage %d is in module instances whose keys are still not known: %s.\n"+
		"Give that module call a count or for_each that does not wait for an apply.",
		r.stageNumber(), describeTargets(stage)))
}

func (r *runner) unfixableError(errs []planjson.Diagnostic, summary string) error {
	diagnostics := append(diag.List{{Summary: summary}}, r.analyzer.Describe(errs)...)

	return &analysis.UnfixableError{Diagnostics: diagnostics}
}
