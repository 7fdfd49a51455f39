package planjson

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"tfsplit/splitter"
)

// These end the messages about input that cannot be used.
const (
	howToMakeLog      = `make it with "terraform plan -json -out=PLANFILE > plan.log"`
	howToMakePlanJSON = `make it with "terraform show -json PLANFILE"`
)

// ReadStream reads the output of a plan or an apply that the caller has just run, targeted
// or not, with or without -json. The caller knows from the exit code whether the command
// failed, so output that says nothing is not an error, and gives an empty Run.
func ReadStream(output io.Reader) (*Run, error) {
	text, err := readText(output)
	if err != nil {
		return nil, fmt.Errorf("the output of Terraform or OpenTofu: %w", err)
	}

	log := readLog(text)
	if log.parseError != nil {
		return nil, fmt.Errorf("the output of Terraform or OpenTofu: %w", log.parseError)
	}

	return log.toRun(), nil
}

// ReadSaved reads what one untargeted plan left behind: its log, the output of "show -json"
// for it, or both. Pass nil for the one that is missing.
//
// The log is a -json stream or output for people, on its own or within the log of a CI job.
// If the input is cut off, is of another kind, or does not describe exactly one whole plan,
// the error names the cause.
func ReadSaved(log, plan io.Reader) (*Run, error) {
	if log == nil && plan == nil {
		return nil, errors.New("neither a log nor a plan was given")
	}
	if log == nil {
		return readPlanAlone(plan)
	}

	logged, err := readSavedLog(log)
	if err != nil {
		return nil, err
	}
	run := logged.toRun()

	if plan == nil {
		run.Omissions = logged.missingWithoutPlan()
		return run, nil
	}

	shown, err := readShownPlan(plan)
	if err != nil {
		return nil, err
	}
	if err := checkSameRun(logged, shown); err != nil {
		return nil, err
	}
	run.addShownPlan(shown)

	return run, nil
}

var errIncompletePlan = errors.New(
	"the plan says that it is not complete, as a targeted plan does: plan again without -target")

// readPlanAlone reads the output of "show -json" with no log. That output has no errors in
// it, so it is enough only for a plan that says that it succeeded.
func readPlanAlone(plan io.Reader) (*Run, error) {
	const giveLog = "give the log of that plan too (--from-log)"

	shown, err := readShownPlan(plan)
	if err != nil {
		return nil, err
	}

	switch {
	case shown.failed:
		return nil, errors.New(`the plan failed, and the output of "show -json" does not hold its errors: ` + giveLog)
	case shown.incomplete:
		return nil, errIncompletePlan
	case !shown.succeeded:
		return nil, errors.New(`this version's "show -json" does not say whether the plan failed: ` + giveLog)
	}

	run := &Run{}
	run.addShownPlan(shown)

	return run, nil
}

func readSavedLog(r io.Reader) (*transcript, error) {
	text, err := readText(r)
	if err != nil {
		return nil, fmt.Errorf("the log: %w", err)
	}

	kind := identifyInput(text)
	if kind != planLog && kind != otherInput {
		return nil, fmt.Errorf("the log %s: %s", kind, kind.remedyForLog())
	}

	log := readLog(text)
	if log.parseError != nil {
		return nil, fmt.Errorf("the log, %w; %s", log.parseError, howToMakeLog)
	}

	foundNothing := log.endedPlans == 0 && !log.isStream()
	if foundNothing && bytes.Contains(text, []byte(`"@level"`)) {
		return nil, errors.New("the log has JSON messages, but not each at the start of a line of its own: " +
			"give it exactly as it was printed")
	}

	if problem := log.whyNotOneWholePlan(); problem != "" {
		return nil, errors.New("the log " + problem)
	}

	return log, nil
}

// whyNotOneWholePlan returns "" if the log is that of one whole, untargeted plan. Otherwise
// it returns the rest of a sentence that starts with "the log".
func (t *transcript) whyNotOneWholePlan() string {
	const saveAll = "; save the whole log, or " + howToMakeLog

	switch {
	case t.crashed:
		return "says that Terraform, OpenTofu or a provider crashed, so the plan is incomplete: plan again"

	case t.truncatedByCI:
		return "is cut off: the CI server stopped recording it at its size limit; " +
			howToMakeLog + ", and keep that as an artifact"

	case t.applied:
		return "is from an apply, so any plan in it is out of date: " + howToMakeLog

	case t.endedPlans == 0 && !t.planBegun:
		return "holds no plan of Terraform or OpenTofu: " + howToMakeLog

	case t.hasSeveralCommands():
		return "holds several plans, or errors from another command: keep only the output of the one plan to split"

	case t.targeted:
		return "is from a targeted plan, which leaves part of the configuration out: " +
			"plan again without -target and -exclude, and check TF_CLI_ARGS_plan for them"

	case slices.ContainsFunc(t.diagnostics, showsInterruption):
		return "is from a plan that was interrupted: plan again, and let it finish"

	case t.refreshOnly:
		return "is from a -refresh-only plan, which plans no changes: " + howToMakeLog

	case t.endsInDiagnostic:
		return "is cut off in the middle of an error or a warning" + saveAll

	case t.endedPlans == 0:
		return "is cut off before the plan ends with a summary or an error " +
			"(if the plan failed, add 2>&1 to save its errors)" + saveAll

	case t.isStream() && !t.hasVersionMessage:
		return "is cut off: it lacks the first message of the stream" + saveAll

	case t.saysFailed && !t.hasErrors():
		return "says that the plan failed but holds no error: errors go to standard error, so add 2>&1, or " +
			howToMakeLog

	case t.summary != nil && *t.summary != countChanges(t.changes):
		return fmt.Sprintf("is cut off or filtered: its summary says %s, but it lists %s%s",
			t.summary, countChanges(t.changes), saveAll)
	}

	return ""
}

func (t *transcript) hasSeveralCommands() bool {
	secondPlanBegun := t.endedPlans == 1 && t.planBegun && !t.planEnded
	errorsBesideSuccess := t.saysSucceeded && t.hasErrors()

	return t.endedPlans > 1 || secondPlanBegun || errorsBesideSuccess || t.hasOtherPlanAsText
}

// missingWithoutPlan returns the value of Run.Omissions for a log that came without the output
// of "show -json".
func (t *transcript) missingWithoutPlan() []string {
	hasErrorFromPlanning := slices.ContainsFunc(t.diagnostics, func(d Diagnostic) bool {
		return !d.Warning && !d.Class.Cause.BeforePlan()
	})

	hasStandardOutput := t.isStream() || t.saysFailed || t.summary != nil
	if hasErrorFromPlanning && !hasStandardOutput {
		return []string{"The log holds the plan's errors but not its changes, which go to standard output. " +
			"Save both streams, or use plan -json."}
	}

	if !t.hasErrors() && !t.saysSucceeded {
		return []string{"The log ends with its summary, so an error after it may have been cut off. " +
			`To rule that out, add the output of "show -json" with --from-plan.`}
	}

	return nil
}

// checkSameRun checks that a plan is whole, and that it comes from the same run as a log.
func checkSameRun(log *transcript, plan *shownPlan) error {
	// A failed plan is incomplete too, and that is no reason to refuse it.
	if plan.incomplete && !plan.failed && !log.hasErrors() {
		return errIncompletePlan
	}
	if plan.failed && !log.hasErrors() {
		return errors.New("the plan failed, but the log holds no error: the log is cut off, or is from another run\n" +
			"Save both from one plan")
	}

	if difference := firstDifference(log, plan); difference != "" {
		return fmt.Errorf("the log and the plan are not from the same run: %s; save both from one plan", difference)
	}

	return nil
}

// firstDifference describes a contradiction between a log and a plan, or returns "".
func firstDifference(log *transcript, plan *shownPlan) string {
	if plan.succeeded && log.hasErrors() {
		return "the log has errors, and the plan succeeded"
	}
	if log.version != "" && plan.version != "" && log.version != plan.version {
		return "one is from version " + log.version + " and the other from " + plan.version
	}
	if log.summary != nil && *log.summary != countChanges(plan.changes) {
		return fmt.Sprintf("the log has %s, and the plan %s", log.summary, countChanges(plan.changes))
	}

	planned := make(map[Address]bool, len(plan.changes))
	for _, change := range plan.changes {
		planned[change.Address] = true
	}
	for _, change := range log.changes {
		if !planned[change.Address] && change.Action != splitter.Read {
			return "only the log has a change to " + change.Address.String()
		}
	}

	return ""
}
