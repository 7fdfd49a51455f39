package runner

import (
	"strings"
	"testing"
	"time"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

var (
	locked       = errorOf(planjson.Locked)
	webhookDown  = errorOf(planjson.WebhookDown)
	stalePlan    = planjson.Diagnostic{Summary: "Saved plan is stale"}
	inconsistent = planjson.Diagnostic{Summary: "Provider produced inconsistent final plan"}
)

func missingKind(group, kind string) planjson.Diagnostic {
	return planjson.Diagnostic{
		Summary: "no matches for kind " + kind,
		Class:   planjson.Class{Cause: planjson.MissingKind, Group: group, Kind: kind},
	}
}

func stageSupplying(kind string) splitter.Stage {
	supplying := stage("a.operator", "create a.operator")
	supplying.Reasons = []splitter.Reason{
		{Supplier: "a.operator", Awaits: splitter.Awaited{Group: "example.com", Kind: kind}},
	}

	return supplying
}

func TestWaitDoublesItsPausesUpToItsLimit(t *testing.T) {
	script := []call{plans("a.operator", "create a.operator"), applies()}
	for range 7 {
		script = append(script, plans("").failing(missingKind("example.com", "Pool")))
	}

	w := newWorld(t, stagePlan(stageSupplying("Pool"), lastStage()), script...)
	w.waitLimit = 40 * time.Second
	w.wantFailure("no matches for kind Pool", "Stage 1 applied a.operator", "waited 40s", "--wait-timeout")

	const s = time.Second
	wantEqual(t, []time.Duration{s, 2 * s, 4 * s, 8 * s, 15 * s, 10 * s}, w.pauses)
}

func TestPlanWaitsOnlyForWhatAnAppliedStageSupplies(t *testing.T) {
	r := &runner{history: newHistory(), remaining: []splitter.Stage{stageSupplying("Twice"), stageSupplying("Later")}}
	r.history.recordStage(stageSupplying("Applied"))
	r.history.recordStage(stageSupplying("Twice"))

	for _, test := range []struct {
		err                       planjson.Diagnostic
		stageWaits, analysisWaits bool
	}{
		{err: missingKind("example.com", "Applied"), stageWaits: true, analysisWaits: true},
		{err: missingKind("example.com", "Twice"), stageWaits: true},
		{err: missingKind("example.com", "Later")},
		{err: missingKind("other.example.com", "Applied")},
		{err: errorOf(planjson.MissingNamespace)},
		{err: unknownKeys},
	} {
		errs := []planjson.Diagnostic{test.err}

		if r.canRetryPlan(errs) != test.stageWaits || r.isTooEarlyToAnalyze(errs) != test.analysisWaits {
			t.Errorf("%+v: a stage waits: %t, the analysis waits: %t",
				test.err.Class, r.canRetryPlan(errs), r.isTooEarlyToAnalyze(errs))
		}
	}
}

func TestLockIsWaitedForOnlyOnceSomethingIsApplied(t *testing.T) {
	newWorld(t, twoStages(), plans("a.seed").failing(locked)).wantFailure("could not be locked")
	newWorld(t, twoStages(), plans("a.seed", "create a.seed"), applies().failing(locked)).wantFailure("locked")

	newWorld(t, nil, afterSeed(
		plans("").failing(locked),
		plans("", "create a.keys"), applies().failing(locked),
		plans("", "create a.keys"), applies(),
	)...).wantSuccess("Waiting for the state lock")

	laterJob := newWorld(t, twoStages(), plans("").failing(locked), plans("", "create a.keys"), applies())
	laterJob.opts.From = 2
	laterJob.wantSuccess()
}

func TestStalePlanIsMadeAgain(t *testing.T) {
	newWorld(t, stagePlan(lastStage()), plans("", "create a.keys"), applies().failing(stalePlan), plans("")).
		wantSuccess("Nothing to do")
}

func TestRetryIsApprovedAgainOnlyForANewAction(t *testing.T) {
	saved := stagePlan(stage("", "create a.one", "create a.two"))
	retried := func(change string) *world {
		return newWorld(t, saved,
			plans("", "create a.one", "create a.two"), applies().failing(webhookDown), plans("", change), applies())
	}

	retried("create a.two").attended(true).wantSuccess(webhookDown.Summary)
	retried("update a.two").attended(true, true).wantSuccess()
	retried("create a.other").attended(true, true).wantSuccess()
}

func TestInconsistentFinalPlanIsRetriedWhileThatMakesProgress(t *testing.T) {
	saved := stagePlan(stage("", "create a.name", "create a.certificate"))
	failsOnce := func(then ...call) *world {
		return newWorld(t, saved, append([]call{
			plans("", "create a.name", "create a.certificate"), applies().failing(inconsistent),
			plans("", "create a.certificate"),
		}, then...)...)
	}

	w := failsOnce(applies())
	w.wantSuccess(inconsistent.Summary)
	wantEqual(t, nil, w.pauses)

	failsOnce(applies().failing(inconsistent), plans("", "create a.certificate")).wantFailure(inconsistent.Summary)
}

func TestFailedApplyMustNotLeadToASecondValue(t *testing.T) {
	changes := []string{"update a.database", "create a.secret", "create a.other"}
	saved := stagePlan(stage("", changes...))
	saved.SharedValues = [][]string{{"a.database", "a.secret"}}

	failsAfter := func(completed string, failure planjson.Diagnostic, then ...call) *world {
		apply := applies().failing(failure)
		apply.stdout = completed

		return newWorld(t, saved, append([]call{plans("", changes...), apply}, then...)...)
	}
	const (
		updated = "a.database: Modifications complete after 1s\n"
		created = "a.secret: Creation complete after 1s\n"
	)

	for _, failure := range []planjson.Diagnostic{inconsistent, errorOf(planjson.Mistake)} {
		err := failsAfter(created, failure).failure("would give a.database another", "--replace 'a.secret'")
		if strings.Contains(err.Error(), "safe to run") {
			t.Errorf("the advice would give a.database another value: %v", err)
		}
	}

	err := failsAfter(updated, inconsistent).failure("send the value to a.database again")
	if strings.Contains(err.Error(), "--replace") {
		t.Errorf("the advice would destroy a.database: %v", err)
	}

	failsAfter(updated+created, inconsistent, plans("", "create a.other"), applies()).wantSuccess()
	failsAfter("a.other: Creation complete after 1s\n", inconsistent, plans("", changes[:2]...), applies()).wantSuccess()
}

func TestApplyIsNotRetriedIfAnyErrorIsFinal(t *testing.T) {
	failure := applies().failing(webhookDown, errorOf(planjson.Unrecognized))

	w := newWorld(t, stagePlan(lastStage()), plans("", "create a.keys"), failure)
	w.wantFailure("safe to run the command again")
}

func TestFailedHelmReleaseIsNeverRetried(t *testing.T) {
	onRelease := webhookDown
	onRelease.Address = instance("helm_release.app")

	newWorld(t, stagePlan(lastStage()), plans("", "create a.keys"), applies().failing(onRelease)).
		wantFailure("helm uninstall")
}

func TestRetryOfATargetedStageMustNotDestroyMore(t *testing.T) {
	newWorld(t, nil, afterAnalysis(
		plans("a.seed", "create a.seed"), applies().failing(webhookDown),
		plans("a.seed", "create a.seed", "delete a.other"),
	)...).wantFailure("would delete or replace more than was approved")
}
