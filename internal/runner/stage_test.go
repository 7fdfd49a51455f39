package runner

import (
	"errors"
	"slices"
	"testing"
	"time"

	"tfsplit/internal/terraform/cli"
	"tfsplit/splitter"
)

// replacedSubnet deletes a mount, replaces the subnet that it uses, and then creates the mount again.
func replacedSubnet() *splitter.Plan {
	first := stage("a.mount", "delete a.mount")
	first.Kind = splitter.DestroyStage
	first.Precedes = []string{"a.subnet"}

	return stagePlan(first, stage("a.subnet", "replace a.subnet"), stage("", "create a.mount"))
}

func TestDestroyStageRunsWhileItsReplacementIsPending(t *testing.T) {
	replacesSubnet := func() call { return plans("a.subnet", "replace a.subnet") }

	w := newWorld(t, replacedSubnet(),
		replacesSubnet(),
		plans("a.mount", "delete a.mount"), plans("", "replace a.subnet").failing(unknownKeys), applies(),
		replacesSubnet(), applies(),
		plans("", "create a.mount"), applies(),
	)
	w.attended(true, true, true).wantSuccess("Stage 1 of 3: destroy a.mount")

	if request := w.requests[1]; !request.Destroy || !request.NoRefresh || w.requests[3].Destroy {
		t.Errorf("got %+v", w.requests)
	}
	wantTexts(t, w.questions[0], "Destroy the resources of stage 1")
}

func TestSecondRunSkipsADestroyStage(t *testing.T) {
	newWorld(t, replacedSubnet(), plans("a.subnet"), plans("a.subnet"), plans("")).
		wantSuccess("Skipped", "There was nothing to apply")
}

func TestNothingIsDestroyedForAStageThatCannotBePlanned(t *testing.T) {
	newWorld(t, replacedSubnet(), plans("a.subnet", "replace a.subnet").failing(unknownKeys)).
		wantFailure("the next stage cannot be planned")
}

func TestNothingIsDestroyedForAStageThatAPolicyRefuses(t *testing.T) {
	w := newWorld(t, replacedSubnet(), plans("a.subnet", "replace a.subnet"), runs("keep").failing())
	w.policies = []string{"keep"}

	w.wantRefusal("`keep` refused the plan of stage 2")
}

func TestStagesAreComputedAgainBeforeADestroyStageIfTheNextCannotRun(t *testing.T) {
	stages := append([]splitter.Stage{stage("a.seed", "create a.seed")}, replacedSubnet().Stages...)
	run := func(before ...call) {
		newWorld(t, nil, slices.Concat(
			[]call{plans("").failing(unknownKeys), analyzes(stages...), plans("a.seed", "create a.seed"), applies()},
			before,
			[]call{plans("", "create a.keys"), analyzes(stage("", "create a.keys")), applies()},
		)...).wantSuccess("Computing the remaining stages again")
	}

	run(plans("a.subnet").failing(unknownKeys))

	stages[1].Incomplete = true
	stages[2].Incomplete = true
	run()
}

func TestRefreshOnlyStageIsAppliedWithoutChanges(t *testing.T) {
	first := stage("a.new", "move a.new")
	first.Kind = splitter.RefreshOnlyStage

	w := newWorld(t, stagePlan(first, stage("")), plans("a.new"), applies(), plans(""))
	w.wantSuccess("record the moves of a.new")

	wantEqual(t, []bool{true, false}, []bool{w.requests[0].RefreshOnly, w.requests[1].RefreshOnly})
}

func replaceFlags(requests []cli.Request) [][]string {
	var flags [][]string
	for _, request := range requests {
		flags = append(flags, request.Replace)
	}

	return flags
}

// replacesTwo replaces one instance on request in each of its stages.
func replacesTwo() *splitter.Plan {
	plan := stagePlan(stage("a.one", "replace a.one"), stage("", "replace a.two"))
	plan.Run.Replace = []string{"a.one", "a.two"}
	plan.Stages[0].Replace = []string{"a.one"}
	plan.Stages[1].Replace = []string{"a.two"}

	return plan
}

func TestRunThatStopsPrintsTheReplaceFlagsStillToDo(t *testing.T) {
	w := newWorld(t, nil,
		plans("", "replace a.one").failing(unknownKeys), call{name: "analyze", stages: replacesTwo()},
		plans("a.one", "replace a.one"), applies(),
		plans("", "replace a.two"), applies().failing(),
	)
	w.replacements.requested = []string{"a.one", "a.two"}

	w.wantFailure("still to do: --replace 'a.two'")
	wantEqual(t, [][]string{{"a.one", "a.two"}, {"a.one"}, {"a.two"}}, replaceFlags(w.requests))
}

func TestRetryDoesNotReplaceAgain(t *testing.T) {
	failsAfterReplacing := applies().failing(webhookDown)
	failsAfterReplacing.stdout = "a.two: Creation complete after 1s\n"

	w := newWorld(t, replacesTwo(), plans("", "replace a.two"), failsAfterReplacing, plans(""))
	w.opts.From = 2

	w.wantSuccess()
	wantEqual(t, [][]string{{"a.two"}, nil}, replaceFlags(w.requests))
}

func TestSavedStagesReplaceOnceUntilTheyAreWrittenAgain(t *testing.T) {
	first := newWorld(t, replacesTwo(), plans("a.one", "replace a.one"), plans(""), applies())
	first.opts.Through = 1
	first.wantSuccess()

	second := newWorld(t, replacesTwo(), plans("a.one"), plans("", "delete a.other"))
	second.records = first.records
	second.wantRefusal("stages.json --replace 'a.two'\n")
	wantEqual(t, [][]string{nil, {"a.two"}}, replaceFlags(second.requests))

	rewritten := newWorld(t, replacesTwo(), plans("a.one"), plans(""))
	rewritten.records = first.records
	rewritten.opts.SavedAt = time.Now().Add(time.Hour)
	rewritten.wantSuccess()
	wantEqual(t, [][]string{{"a.one"}, {"a.two"}}, replaceFlags(rewritten.requests))
}

func TestPolicyGetsEachRealPlanBeforeTheQuestion(t *testing.T) {
	saved := twoStages()
	saved.Run.Policy = []string{"reviewed"}

	w := newWorld(t, saved,
		plans("a.seed", "create a.seed"), runs("reviewed"), runs("added since"), applies(),
		plans("", "create a.keys"), runs("reviewed").failing(),
	)
	w.policies = []string{"reviewed", "added since"}
	w.allow = splitter.CheckNames()

	w.attended(true).wantRefusal("`reviewed` refused the plan of stage 2")
	wantEqual(t, []string{"JSON of plan a.seed", "JSON of plan a.seed", "JSON of plan"}, w.policyInputs)
}

func TestAPolicyThatCannotRunHasNotRefused(t *testing.T) {
	w := newWorld(t, twoStages(), plans("a.seed", "create a.seed"), call{name: "sh keep", err: errors.New("no shell")})
	w.policies = []string{"keep"}

	w.wantFailure("cannot run the policy `keep`: no shell")
}

func TestPolicyGetsThePlanThatWasAnalyzed(t *testing.T) {
	w := newWorld(t, nil, plans("", "delete a.one"), analyzes(stage("", "delete a.one")), runs("policy").failing())
	w.destroy = true
	w.policies = []string{"policy"}

	w.wantRefusal("`policy` refused")
	wantEqual(t, []string{"JSON of plan"}, w.policyInputs)
}

func TestEveryPlanOfAPartialRunHasTargets(t *testing.T) {
	last := stage("a.keys", "create a.keys")

	w := newWorld(t, nil,
		plans("a.keys", "create a.seed").failing(unknownKeys), analyzes(seedStage(), last),
		plans("a.seed", "create a.seed"), applies(),
		plans("a.keys").failing(unknownKeys),
		plans("a.keys", "create a.keys"), analyzes(last), applies(),
	)
	w.targets = []string{"a.keys"}

	w.wantSuccess("This run was partial")
}
