package runner

import (
	"regexp"
	"strings"
	"testing"

	"tfsplit/splitter"
)

// dryRunOutput returns what a dry run of a stage prints, if that stage has this plan.
func dryRunOutput(t *testing.T, saved *splitter.Plan, number int, plan call) string {
	t.Helper()

	w := newWorld(t, saved, plan)
	w.opts.DryRun = true
	w.opts.Through = number
	w.wantSuccess()

	return w.output.String()
}

// expecting makes the run apply one stage, with the fingerprint that a dry run prints for the plan shown.
func (w *world) expecting(number int, shown call) *world {
	w.t.Helper()

	output := dryRunOutput(w.t, w.opts.Saved, number, shown)
	match := regexp.MustCompile(`(?m)^Fingerprint of this plan: (\w+)$`).FindStringSubmatch(output)
	if match == nil {
		w.t.Fatalf("the dry run printed no fingerprint:\n%s", output)
	}

	w.opts.From = number
	w.opts.Through = number
	w.opts.ExpectedPlan = match[1]

	return w
}

func TestExpectedPlanIsApplied(t *testing.T) {
	newWorld(t, twoStages(), plans("", "create a.keys"), applies()).
		expecting(2, plans("", "create a.keys")).
		wantSuccess("Applied")
}

func TestOtherPlanIsRefusedAlthoughTheReviewListsIt(t *testing.T) {
	saved := stagePlan(stage("", "create a.keys", "undecided a.service"))

	w := newWorld(t, saved, plans("", "create a.keys", "update a.service")).expecting(1, plans("", "create a.keys"))

	w.wantRefusal("not the one that was approved")
	wantTexts(t, w.output.String(), "will update a.service")
}

func TestExpectedPlanIsComparedBeforeAStep(t *testing.T) {
	saved := release(splitter.StepRun)
	saved.Stages[1] = stage("", "update a.service", "undecided a.cache")
	withCache := func() call { return plans("", "update a.service", "update a.cache") }

	t.Run("a change by someone else stops the step", func(t *testing.T) {
		newWorld(t, saved, withCache()).expecting(2, updatesService()).wantRefusal("not the one that was approved")
	})

	t.Run("a change by the step is left to the review", func(t *testing.T) {
		newWorld(t, saved, updatesService(), runs("migrate"), withCache(), applies()).
			expecting(2, updatesService()).
			wantSuccess("Applied")
	})
}

func TestDryRunSaysWhetherThereIsNothingToDo(t *testing.T) {
	wantTexts(t, dryRunOutput(t, twoStages(), 2, plans("")), "\nNothing to do.\n")

	onlyOutputs := plans("")
	onlyOutputs.plan.HasChanges = true
	if output := dryRunOutput(t, twoStages(), 2, onlyOutputs); strings.Contains(output, "Nothing to do") {
		t.Errorf("a change to the outputs counts as nothing:\n%s", output)
	}
}
