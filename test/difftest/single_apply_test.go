//go:build e2e

package difftest

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
)

// likeness is how a staged run compares with a single apply, the one apply that it stands in for.
type likeness string

const (
	same likeness = "the same"
	// spared is the same, but for changes that the single apply made only because a value was not known yet.
	spared     likeness = "the same, or spared"
	warned     likeness = "differs, as warned"
	differs    likeness = "differs, unwarned"
	bothRefuse likeness = "both refuse"
	noTwin     likeness = "one apply cannot"
)

var likenesses = []likeness{same, spared, bothRefuse, warned, differs, noTwin}

const singlePlan = "twin.tfplan"

// twin is the one apply of a pinned revision.
type singleApply struct {
	*trial
	planned []message
	applied events
	// planErrors are those of its plan, and applyErrors is what a failed apply printed.
	planErrors  []message
	applyErrors string
}

func (tr *trial) runSingleApply(pins string) (*singleApply, error) {
	tr.note("log.txt", "--- the twin\n")
	if err := tr.writeRevision(pinned(tr.files, tr.shape, pins)); err != nil {
		return nil, err
	}
	plan := tr.engine("plan", "-json", "-out="+singlePlan)
	t := &singleApply{trial: tr, planned: messagesOf(plan.Stdout, "planned_change"), planErrors: errorsOf(plan.Stdout)}
	if plan.Exit == 0 {
		// Only the output for people tells of an import.
		apply := tr.engine("apply", singlePlan)
		t.applied, t.applyErrors = readEvents(apply.Stdout), apply.Stderr
	}
	return t, nil
}

// compareWithSingleApply follows a staged run that converged.
func (tr *trial) compareWithSingleApply(pins, stateAfter string) error {
	t, err := tr.runSingleApply(pins)
	if err != nil {
		return err
	}
	if len(t.planErrors) > 0 || t.applyErrors != "" {
		tr.likeness = noTwin
		if refusal.MatchString(t.applyErrors) {
			return fmt.Errorf("one apply fails on a condition, and the stages do not\n%s", t.applyErrors)
		}
		return tr.judge(t.refusals("converged"))
	}
	tr.likeness = same
	byAction, actionErr := t.compareActions()
	byState, stateErr := t.compareInstances(stateAfter)
	byOrder, orderErr := t.compareOrder()
	if err := errors.Join(actionErr, orderErr, stateErr); err != nil {
		return err
	}
	return tr.judge(slices.Concat(byAction, byOrder, byState))
}

var refusal = regexp.MustCompile(`cannot be destroyed|condition failed|Sensitive values`)

func isRefusal(m message) bool {
	return refusal.MatchString(m.Diagnostic.Summary + m.Diagnostic.Detail)
}

// compareRefusal follows a staged run that failed. That is right where the single apply
// is refused too, and no earlier. The pins come from a run without all that can refuse.
func (tr *trial) compareRefusal(failure error) error {
	tr.likeness = noTwin
	staged, lenient := tr.events, without(without(tr.files, refusingArguments...), actionBlocks...)
	if err := tr.writeRevision(lenient); err != nil {
		return err
	}
	if _, err := tr.applyGreedily(); err != nil {
		return failure
	}
	pins, err := tr.takePins(lenient)
	if err != nil {
		return failure
	}
	t, err := tr.runSingleApply(pins)
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(t.planErrors, isRefusal) && !refusal.MatchString(t.applyErrors) {
		return failure
	}
	if tr.likeness = bothRefuse; len(staged) == 0 {
		return nil
	}
	return tr.judge(t.refusals("began with " + staged[0].String()))
}

// refusals has a difference for each refusal in the single apply's plan, given what the stages did instead.
func (t *singleApply) refusals(instead string) []difference {
	var found []difference
	for _, m := range filter(t.planErrors, isRefusal) {
		d := m.Diagnostic
		found = append(found, difference{
			lateRefusal, fmt.Sprintf("one apply is refused (%s, in %s), and the stages %s", d.Summary, d.Snippet.Context, instead),
			`\b` + regexp.QuoteMeta(resourceIn(d.Snippet.Context+d.Snippet.Code)) + `\b.* may refuse its stage`,
		})
	}
	return found
}

var resourceHeader = regexp.MustCompile(`resource "([\w-]+)" "([\w-]+)"`)

func resourceIn(snippet string) string {
	if match := resourceHeader.FindStringSubmatch(snippet); match != nil {
		return match[1] + "." + match[2]
	}
	return "no.resource"
}
