//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// comparison is how a staged run compares with the single apply that it stands in for.
type comparison string

const (
	same comparison = "the same"
	// sameButLess leaves out changes that the single apply made only because a
	// value was not known yet.
	sameButLess   comparison = "the same, with fewer empty changes"
	bothRefuse    comparison = "both refuse"
	differsByNote comparison = "differs by a note"
	differs       comparison = "differs"
	notCompared   comparison = "one apply cannot"
)

var comparisons = []comparison{same, sameButLess, bothRefuse, differsByNote, differs, notCompared}

const singlePlan = "single.tfplan"

// singleApply is the one apply of a revision whose keys are pinned.
type singleApply struct {
	*trial
	planned    []message
	planErrors []message
	applied    events
	// applyErrors is what a failed apply printed.
	applyErrors string
}

// runSingleApply starts from the environment before the revision. It gets the
// same -replace flags as the stages did.
func (tr *trial) runSingleApply(pins string) (*singleApply, error) {
	tr.note("log.txt", "--- the single apply\n")
	if err := tr.writeRevision(pinned(tr.files, tr.shape, pins)); err != nil {
		return nil, err
	}

	plan := tr.engine("plan", append(replaceFlags(tr.replace), "-json", "-out="+singlePlan)...)
	single := &singleApply{
		trial:      tr,
		planned:    messagesOf(plan.Stdout, "planned_change"),
		planErrors: errorsOf(plan.Stdout),
	}
	if plan.Exit != 0 {
		return single, nil
	}

	// This apply has no -json, because only the output for people tells of an import.
	apply := tr.engine("apply", singlePlan)
	single.applied = readEvents(apply.Stdout)
	single.applyErrors = apply.Stderr

	return single, nil
}

// compareWithSingleApply follows a staged run that converged.
func (tr *trial) compareWithSingleApply(pins, stateAfter string) error {
	single, err := tr.runSingleApply(pins)
	if err != nil {
		return err
	}

	if len(single.planErrors) > 0 || single.applyErrors != "" {
		tr.comparison = notCompared
		if refusalMessage.MatchString(single.applyErrors) {
			return fmt.Errorf("one apply fails on a condition, and the stages do not\n%s", single.applyErrors)
		}

		return tr.checkDifferences(single.refusals("converged"))
	}

	tr.comparison = same
	byAction, actionErr := single.compareActions()
	byState, stateErr := single.compareInstances(stateAfter)
	byOrder, orderErr := single.compareOrder()
	if err := errors.Join(actionErr, orderErr, stateErr); err != nil {
		return err
	}

	return tr.checkDifferences(slices.Concat(byAction, byOrder, byState))
}

// refusalMessage matches the errors that the generator provokes on purpose.
var refusalMessage = regexp.MustCompile(`cannot be destroyed|condition failed|Sensitive values`)

func isRefusal(m message) bool {
	return refusalMessage.MatchString(m.Diagnostic.Summary + m.Diagnostic.Detail)
}

// compareFailure follows a staged run that failed. That is right only where the
// single apply fails too, and no earlier than the stages did. The pins come from
// a run of the revision without all that can make it fail.
func (tr *trial) compareFailure(failure error) error {
	tr.comparison = notCompared
	staged := tr.events

	lenient := without(without(tr.files, refusingArguments...), actionBlocks...)
	pins, err := tr.pinsAfterApplying(lenient)
	if err != nil {
		// create_before_destroy changes no key, and may have given that run a cycle.
		pins, err = tr.pinsAfterApplying(without(lenient, "create_before_destroy"))
	}
	if err != nil {
		return failure
	}

	single, err := tr.runSingleApply(pins)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(single.planErrors, isRefusal) && !refusalMessage.MatchString(single.applyErrors) {
		return failure
	}

	tr.comparison = bothRefuse
	if len(staged) == 0 {
		return nil
	}

	return tr.checkDifferences(single.refusals("began with " + staged[0].String()))
}

func (tr *trial) pinsAfterApplying(files Files) (string, error) {
	if err := tr.writeRevision(files); err != nil {
		return "", err
	}
	if _, err := tr.applyGreedily(); err != nil && !tr.finishesAnyhow() {
		return "", err
	}

	return tr.takePins(files)
}

// refusals returns a difference for each refusal in the plan of the single
// apply. instead says what the stages did.
func (t *singleApply) refusals(instead string) []difference {
	var found []difference
	for _, m := range filter(t.planErrors, isRefusal) {
		d := m.Diagnostic
		text := fmt.Sprintf("one apply is refused (%s, in %s), and the stages %s", d.Summary, d.Snippet.Context, instead)
		found = append(found, difference{kind: lateRefusal, text: text})
	}

	return found
}
