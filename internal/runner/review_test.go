package runner

import (
	"testing"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestUnattendedRunStopsAtAnyChangeThatARealPlanDidNotShow(t *testing.T) {
	for _, change := range []string{"create a.other", "update a.other", "replace a.keys", "delete a.other"} {
		w := newWorld(t, stagePlan(lastStage()), plans("", change))

		w.wantRefusal(change, "tfsplit plan -o stages.json", "--allow unreviewed")
		wantTexts(t, w.output.String(), "will "+change)
	}
}

func TestUnattendedRunComparesTheAttributesOfAnUpdate(t *testing.T) {
	saved := stagePlan(stage("", "update a.bucket tags spec"))

	newWorld(t, saved, plans("", "update a.bucket tags spec.size"), applies()).wantSuccess()
	newWorld(t, saved, plans("", "update a.bucket acl tags")).wantRefusal("update a.bucket (acl, tags)")

	// A forecast only estimates the attributes.
	saved.Stages[0].Changes[0].Forecast = true
	newWorld(t, saved, plans("", "update a.bucket acl tags"), applies()).wantSuccess()
}

func TestStagesFromCheckLetCreatesAndLateUpdatesPass(t *testing.T) {
	saved := twoStages()
	saved.Basis = splitter.FromConfiguration

	newWorld(t, saved, plans("a.seed", "create a.other"), applies(), plans("", "update a.other"), applies()).
		wantSuccess()
	newWorld(t, saved, plans("a.seed", "update a.other")).wantRefusal("update a.other")
}

func TestPersonIsToldOfAnUnlistedUpdateAndCannotApproveADelete(t *testing.T) {
	newWorld(t, stagePlan(lastStage()), plans("", "update a.other"), applies()).
		attended(true).
		wantSuccess("were not reviewed:\n  update a.other")

	newWorld(t, stagePlan(lastStage()), plans("", "delete a.other")).attended().wantRefusal("delete a.other")
}

func TestFirstReviewBindsDeletesAfterTheStagesAreComputedAgain(t *testing.T) {
	surprising := func(change string, then ...call) *world {
		return newWorld(t, nil, append(afterSeed(plans("", change), analyzes(stage("", change))), then...)...)
	}

	surprising("replace a.database").wantRefusal("replace a.database", "Stopped in stage 2 of 2")
	surprising("update a.database", applies()).wantSuccess()

	// This run made the seed, so nothing that the user had is lost.
	surprising("replace a.seed", applies()).wantSuccess()

	allowed := surprising("replace a.database", applies())
	allowed.allow = []splitter.CheckName{splitter.CheckUnreviewed}
	allowed.wantSuccess("Going ahead")
}

func TestWholePlanIsCheckedOnceBeforeAStageThatDestroys(t *testing.T) {
	saved := stagePlan(stage("a.network", "replace a.network"), stage("a.server", "replace a.server"), stage(""))
	first := func() call { return plans("a.network", "replace a.network") }

	newWorld(t, saved,
		first(), plans("", "replace a.network", "replace a.server").failing(unknownKeys), applies(),
		plans("a.server", "replace a.server"), applies(),
		plans(""),
	).wantSuccess()

	refused := newWorld(t, saved, first(), plans("", "replace a.network", "update a.bucket").failing(unknownKeys))
	refused.wantRefusal("a later stage", "update a.bucket")
	wantTexts(t, refused.output.String(), "will update a.bucket")

	newWorld(t, saved, first(), plans("").failing(unknownKeys, errorOf(planjson.Protected))).
		wantFailure("a later stage would fail")
}

func TestWholePlanIsNotTrustedOnObjectsThatItsRefreshDidNotFind(t *testing.T) {
	whole := plans("", "create a.release").failing(unknownKeys)
	whole.plan.Run.Vanished = []planjson.Object{{Address: instance("a.release")}}

	saved := stagePlan(stage("a.login", "replace a.login"), stage(""))
	newWorld(t, saved, plans("a.login", "replace a.login"), whole, applies(), plans("")).wantSuccess()
}

func TestDryRunRefusesAsARunWould(t *testing.T) {
	w := newWorld(t, stagePlan(lastStage()), plans("", "delete a.other"))
	w.opts.DryRun = true

	w.wantRefusal("delete a.other")
	wantTexts(t, w.output.String(), "will delete a.other")
}
