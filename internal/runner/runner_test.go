package runner

import (
	"errors"
	"slices"
	"testing"

	"tfsplit/internal/analysis"
	"tfsplit/internal/diag"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

var unknownKeys = errorOf(planjson.UnknownValue)

// seedStage creates a.seed, on whose id the keys of a.keys depend. lastStage creates those.
func seedStage() splitter.Stage {
	first := stage("a.seed", "create a.seed")
	first.Reasons = []splitter.Reason{
		{Kind: splitter.BarrierUnknown, Supplier: "a.seed", Consumer: "a.keys", Observed: true},
	}

	return first
}

func lastStage() splitter.Stage {
	return stage("", "create a.keys")
}

func twoStages() *splitter.Plan {
	return stagePlan(seedStage(), lastStage())
}

// afterAnalysis is the script of a run that computes twoStages, and then makes these calls.
func afterAnalysis(calls ...call) []call {
	return append([]call{plans("", "create a.seed").failing(unknownKeys), analyzes(seedStage(), lastStage())}, calls...)
}

// afterSeed is afterAnalysis, with the first stage applied.
func afterSeed(calls ...call) []call {
	return slices.Concat(afterAnalysis(plans("a.seed", "create a.seed"), applies()), calls)
}

func TestRunPlansOnceAndThenOncePerStage(t *testing.T) {
	w := newWorld(t, nil, afterSeed(plans("", "create a.keys"), applies())...)

	w.wantSuccess("Stage 1 of 2: a.seed", "will create a.keys", "Applied in 2 stages")

	// A stage's own output is what is shown, which saves a call of show.
	wantEqual(t, []bool{false, true, true}, []bool{w.requests[0].Text, w.requests[1].Text, w.requests[2].Text})
}

func TestSingleStageAppliesThePlanThatWasAnalyzed(t *testing.T) {
	newWorld(t, nil, plans("", "create a.keys"), analyzes(lastStage()), applies()).wantSuccess("The only stage")
}

func TestEmptyPlanIsNotApplied(t *testing.T) {
	newWorld(t, nil, plans(""), analyzes(stage(""))).attended().wantSuccess("There was nothing to apply")
}

func TestOutputsWaitForTheLastStage(t *testing.T) {
	targeted := plans("a.seed")
	targeted.plan.HasChanges = true
	last := plans("")
	last.plan.HasChanges = true

	newWorld(t, twoStages(), targeted, last, applies()).wantSuccess("Applied in 1 stage")
}

func TestStageThatAnotherRunApplied(t *testing.T) {
	w := newWorld(t, nil, afterAnalysis(plans("a.seed"), plans("", "create a.keys"), applies())...)

	w.wantSuccess("Nothing to do", "Applied in 1 stage")
}

func TestFromAndThrough(t *testing.T) {
	first := newWorld(t, twoStages(), plans("a.seed", "create a.seed"), applies())
	first.opts.Through = 1
	first.wantSuccess("Stopped after stage 1 of 2")

	second := newWorld(t, twoStages(), plans("", "create a.keys"), applies())
	second.opts.From = 2
	second.wantSuccess("Stage 2 of 2")
}

func TestDryRunAppliesNothing(t *testing.T) {
	w := newWorld(t, twoStages(), plans("", "create a.keys"))
	w.opts.DryRun = true
	w.opts.Through = 2

	w.wantSuccess("will create a.keys", "Nothing was applied")
}

func TestDestroyThatSkippedItsRefreshSkipsItInEachStage(t *testing.T) {
	saved := stagePlan(stage("", "delete a.seed"))
	saved.Run.SkipRefresh = true

	w := newWorld(t, saved, plans("", "delete a.seed"), applies())
	w.destroy = true
	w.wantSuccess("Destroyed in 1 stage")

	if request := w.requests[0]; !request.Destroy || !request.NoRefresh {
		t.Errorf("got %+v", request)
	}
}

func TestEachStageNeedsApproval(t *testing.T) {
	saved := twoStages()
	saved.Run.Environment = "production"

	w := newWorld(t, saved, plans("a.seed", "create a.seed"), applies(), plans("", "create a.keys"))
	w.attended(true, false).wantFailure("stage 2 was not approved", "Stopped in stage 2 of 2")

	wantEqual(t, []string{"Apply stage 1 of 2 to production?", "Apply stage 2 of 2 to production?"}, w.questions)
}

func TestNobodyToAsk(t *testing.T) {
	w := newWorld(t, twoStages(), plans("a.seed", "create a.seed"))
	w.opts.AutoApprove = false

	w.wantFailure("no terminal", "--auto-approve")
}

func TestPlanWithATokenIsMadeAgainAfterItsApproval(t *testing.T) {
	saved := stagePlan(stage("", "create a.one", "create a.two"))
	saved.Run.StaleTokens = true

	newWorld(t, saved, plans("", "create a.one"), plans("", "create a.one"), applies()).
		attended(true).
		wantSuccess()

	newWorld(t, saved, plans("", "create a.one"), plans("", "create a.two"), plans("", "create a.two"), applies()).
		attended(true, true).
		wantSuccess("no longer the ones that you approved")
}

func TestFailedSafetyCheckStopsTheStage(t *testing.T) {
	w := newWorld(t, twoStages(), plans("a.seed", "create a.seed"))
	w.refusal = &analysis.RefusedError{Diagnostics: diag.List{{Summary: "the wrong cluster"}}}

	w.wantRefusal("the wrong cluster")
}

type closedPipe struct{}

func (closedPipe) Write([]byte) (int, error) { return 0, errors.New("broken pipe") }

func TestNothingIsAppliedThatNobodySaw(t *testing.T) {
	w := newWorld(t, twoStages(), plans("a.seed", "create a.seed"))
	w.out.writer = closedPipe{}

	w.wantFailure("cannot write to standard output")
}

func TestUnexpectedBarrierAddsAStage(t *testing.T) {
	w := newWorld(t, nil, afterSeed(
		plans("", "create a.keys").failing(unknownKeys),
		plans("", "create a.keys").failing(unknownKeys),
		analyzes(stage("a.keys", "create a.keys"), stage("", "create a.late")),
		plans("a.keys", "create a.keys"), applies(),
		plans("", "create a.late"), applies(),
	)...)

	w.wantSuccess("The plan of stage 2 failed", "3 stages in all, not 2", "Stage 3 of 3")
}

func TestStagesAreNotComputedTwiceFromOneState(t *testing.T) {
	w := newWorld(t, nil, afterSeed(
		plans("").failing(unknownKeys),
		plans("").failing(unknownKeys),
		analyzes(stage("a.keys", "create a.keys"), stage("")),
		plans("a.keys").failing(unknownKeys),
	)...)

	wantType[*analysis.UnexplainedError](t, w.failure("Stage 2 cannot be planned"))
}

func TestBarrierThatSurvivesItsStage(t *testing.T) {
	w := newWorld(t, nil, afterSeed(
		plans("").failing(unknownKeys),
		plans("").failing(unknownKeys),
		analyzes(seedStage(), lastStage()),
	)...)

	err := w.failure("a.keys still cannot be planned, although stage 1 applied a.seed")
	wantType[*analysis.UnfixableError](t, err)
}

func TestUnforeseenUpdateInATargetedStageIsRefused(t *testing.T) {
	w := newWorld(t, nil, afterAnalysis(
		plans("a.seed", "create a.seed", "update a.other"),
		plans("", "create a.seed").failing(unknownKeys),
		analyzes(seedStage(), lastStage()),
		plans("a.seed", "create a.seed", "update a.other"),
	)...)

	w.wantRefusal("were not forecast: update a.other")
	wantTexts(t, w.output.String(), "will update a.other")
}

func TestSavedStagesAreNeverComputedAgain(t *testing.T) {
	newWorld(t, twoStages(), plans("a.seed").failing(unknownKeys)).
		wantFailure("may be out of date", "tfsplit plan -o stages.json")

	incomplete := twoStages()
	incomplete.Stages[0].Incomplete = true
	newWorld(t, incomplete).wantFailure("keys were not known", "tfsplit plan -o stages.json")
}

func TestUnexplainedErrorIsPassedOnlyWhileSomethingNewPlans(t *testing.T) {
	whole := func() call { return plans("", "create a.seed").failing(errorOf(planjson.Unrecognized)) }
	unexplained := call{
		name: "analyze",
		err:  &analysis.UnexplainedError{Plan: stagePlan(stage("", "create a.seed", "create a.hidden"))},
	}

	wantType[*analysis.UnexplainedError](t, newWorld(t, nil, whole(), unexplained).failure())

	w := newWorld(t, nil, whole(), unexplained, plans("a.seed", "create a.seed"), applies(), whole(), unexplained)
	w.allow = []splitter.CheckName{splitter.CheckUnexplainedError}
	w.wantFailure("gets no further")
}

func TestUnexpectedChanges(t *testing.T) {
	forecast := stage("a.created",
		"create a.created", "update a.updated", "replace a.replaced", "undecided a.undecided[0]",
		"create a.keyed[*]", "create module.m[*].a.inner")

	for change, want := range map[string]bool{
		"create a.created":             false,
		`create a.keyed["x"]`:          false,
		`create module.m["x"].a.inner`: false,
		"replace a.undecided[0]":       false,
		"update a.replaced":            false,
		"no-op a.other":                false,
		"read data.a.other":            false,
		"delete a.undecided[0]":        true,
		"update a.created":             true,
		"create a.other":               true,
		"delete a.undecided[1]":        true,
		"replace a.updated":            true,
		`delete a.keyed["old"]`:        true,
	} {
		if got, _ := unexpectedChanges(nil, forecast, plans("", change).plan.Run); (len(got) > 0) != want {
			t.Errorf("%s: the unexpected changes are %v", change, got)
		}
	}
}

func TestHighlight(t *testing.T) {
	const plan = "  # a.b will be destroyed\n  # (because of a reason)\n      - name: x\n  # a.c will be created\n"
	const colored = "\x1b[1;31m  # a.b will be destroyed\x1b[0m\n  # (because of a reason)\n      - name: x\n" +
		"\x1b[1m  # a.c will be created\x1b[0m\n"

	wantEqual(t, plan, (&runner{}).highlight(plan))
	wantEqual(t, colored, (&runner{opts: Options{Color: true}}).highlight(plan))
}
