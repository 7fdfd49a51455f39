package runner

import (
	"strings"
	"testing"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// release updates a database, runs a step, and then updates a service.
func release(kind splitter.StepKind) *splitter.Plan {
	plan := stagePlan(stage("a.database", "update a.database"), stage("", "update a.service"))
	plan.Steps = []splitter.Step{{
		Name: "migrate", Kind: kind, Text: "migrate",
		After: []string{"a.database"}, Before: []string{"a.service"},
		AfterStage: 1, Due: true,
	}}

	return plan
}

// serviceOnly is what is left of release once the database is updated.
func serviceOnly(kind splitter.StepKind) *splitter.Plan {
	plan := release(kind)
	plan.Stages = plan.Stages[1:]
	plan.Steps[0].AfterStage = 0
	plan.Steps[0].Due = false

	return plan
}

func afterDatabase(calls ...call) []call {
	return append([]call{plans("a.database", "update a.database"), applies()}, calls...)
}

func updatesService() call {
	return plans("", "update a.service")
}

func exporting(lines string) call {
	step := runs("migrate")
	step.exports = lines

	return step
}

func TestStepRunsBetweenItsStagesAndExports(t *testing.T) {
	w := newWorld(t, release(splitter.StepRun),
		afterDatabase(exporting("TOKEN=a=b\r\n"), updatesService(), applies())...)

	// Approving the first stage approves the step.
	w.attended(true, true).wantSuccess("==> Step migrate")
	wantEqual(t, map[string]string{"TOKEN": "a=b"}, w.exported)
}

func TestBadExportIsRefusedAndNotQuoted(t *testing.T) {
	for lines, message := range map[string]string{"planted": "line 1", "TF_WORKSPACE=planted": "cannot export"} {
		err := newWorld(t, release(splitter.StepRun), afterDatabase(exporting(lines))...).failure(message)

		if strings.Contains(err.Error(), "planted") {
			t.Error(err)
		}
	}
}

func TestFailedStepStaysDueUntilItSucceeds(t *testing.T) {
	first := newWorld(t, release(splitter.StepRun), afterDatabase(runs("migrate").failing())...)
	first.wantFailure("the step migrate failed")

	second := newWorld(t, serviceOnly(splitter.StepRun), runs("migrate"), updatesService(), applies())
	second.records = first.records
	second.wantSuccess()

	// The plan that decided about the step serves as the stage's.
	third := newWorld(t, serviceOnly(splitter.StepRun), updatesService(), applies())
	third.records = first.records
	third.wantSuccess()
}

func TestFreshCheckoutRunsAStepWhoseBeforeChanges(t *testing.T) {
	computed := func(kind splitter.StepKind) call { return call{name: "analyze", stages: serviceOnly(kind)} }

	w := newWorld(t, nil, updatesService(), computed(splitter.StepRun), runs("migrate"), updatesService(), applies())
	w.attended(true, true).wantSuccess()
	wantEqual(t, `Run this step for the workspace "default"?`, w.questions[0])

	newWorld(t, nil, updatesService(), computed(splitter.StepPause), applies()).wantSuccess()
	newWorld(t, serviceOnly(splitter.StepRun), plans("")).wantSuccess()
}

func TestLaterJobRunsAStepThatTheStagePlanCallsDue(t *testing.T) {
	w := newWorld(t, release(splitter.StepRun), runs("migrate"), updatesService(), applies())
	w.opts.From = 2

	w.wantSuccess()
}

func TestStateDecidesAboutAStepIfThePlanFails(t *testing.T) {
	saved := serviceOnly(splitter.StepUntil)
	saved.Stages = []splitter.Stage{stage("", "create a.service")}
	failed := func() call { return plans("").failing(unknownKeys) }

	newWorld(t, saved, failed(), call{name: "state"}, runs("migrate"), plans("")).wantSuccess()

	created := call{name: "state", state: []planjson.Object{{Address: instance("a.service")}}}
	newWorld(t, saved, failed(), created, plans("")).wantSuccess()
}

func TestUntilIsTriedWithinTheWait(t *testing.T) {
	notYet := runs("migrate").failing()

	w := newWorld(t, release(splitter.StepUntil), afterDatabase(notYet, notYet, runs("migrate"), plans(""))...)
	w.wantSuccess("Waiting for the step migrate")

	impatient := newWorld(t, release(splitter.StepUntil), afterDatabase(notYet)...)
	impatient.waitLimit = 0
	impatient.wantFailure("the step migrate failed", "--wait-timeout")
}

func TestPauseNeedsAPersonOrDone(t *testing.T) {
	newWorld(t, release(splitter.StepPause), afterDatabase()...).wantFailure("is a pause", "--done")

	asked := newWorld(t, release(splitter.StepPause), afterDatabase()...).attended(false)
	asked.opts.AutoApprove = true
	asked.wantFailure("the step migrate was not approved")

	done := newWorld(t, release(splitter.StepPause), afterDatabase(updatesService(), applies())...)
	done.opts.DoneSteps = []string{"migrate"}
	done.wantSuccess("skipped")
}

func TestSavedStageMustNotChangeBothSidesOfAStep(t *testing.T) {
	saved := serviceOnly(splitter.StepPause)
	saved.Basis = splitter.FromConfiguration

	newWorld(t, saved, plans("", "update a.database", "update a.service")).wantRefusal("both sides of the step migrate")
}
