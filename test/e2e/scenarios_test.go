//go:build e2e

package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"tfsplit/test/lab"
	"tfsplit/test/lab/labtest"
)

// TestScenarios takes each scenario from a failing plan to an empty one, or to its refusal.
func TestScenarios(t *testing.T) {
	t.Parallel()
	for _, r := range chooseRuns(t) {
		t.Run(r.name(), func(t *testing.T) {
			t.Parallel()

			trial := newTrial(t, r.pairing.Versions, r.scenario.Name)
			if r.scenario.Exit != 0 {
				wantRefusal(t, trial, r.driver)
			} else {
				wantConvergence(t, trial, r.driver)
			}

			wantNothingLeft(t, trial)
		})
	}
}

func watchEngine(t *testing.T, trial *lab.Trial) *lab.Calls {
	t.Helper()

	calls, err := trial.Watch()
	labtest.Check(t, err)

	return calls
}

func localState(t *testing.T, trial *lab.Trial) lab.State {
	t.Helper()

	state, err := trial.LocalState()
	labtest.Check(t, err)

	return state
}

func wantUntouched(t *testing.T, trial *lab.Trial, calls *lab.Calls) {
	t.Helper()
	if changed := localState(t, trial).Changed(trial.Start); calls.Count("apply") > 0 || len(changed) > 0 {
		t.Errorf("tfsplit ran %d applies and changed %v", calls.Count("apply"), changed)
	}
}

var allowFlag = regexp.MustCompile(`--allow [a-z-]+`)

func wantRefusal(t *testing.T, trial *lab.Trial, d driver) {
	t.Helper()

	calls := watchEngine(t, trial)
	args := []string{"plan", "-o", d.file}
	if d.file == "" {
		args = d.command[1:]
	}

	result := trial.Run("tfsplit", slices.Concat(args, trial.Scenario.Flags())...)
	labtest.WantRefusal(t, trial.Scenario, result)
	wantUntouched(t, trial, calls)
	if _, err := trial.Read(d.file); err == nil {
		t.Errorf("%s was written despite the refusal", d.file)
	}

	if overrides := allowFlag.FindAllString(result.Stderr, -1); result.Exit == 4 {
		flags := strings.Fields(strings.Join(overrides, " "))
		allowed := labtest.Must(t, trial.Env, "tfsplit", slices.Concat([]string{"plan"}, trial.Scenario.Flags(), flags)...)
		wantSaid(t, allowed.Stdout, "Allowed by --allow")
	}
}

func wantConvergence(t *testing.T, trial *lab.Trial, d driver) {
	t.Helper()

	s := trial.Scenario
	if d.name == byReference.name {
		applyReference(t, trial)
	} else {
		planStages(t, trial, d.file)
		calls := watchEngine(t, trial)
		d.apply(t, trial)
		early, err := calls.Early()
		labtest.Check(t, err)
		wantEarly(t, trial, early)
		if got := calls.Count("apply"); got > len(s.Stages)+1 {
			t.Errorf("%d applies for %d stages", got, len(s.Stages)+1)
		}
	}

	labtest.Check(t, trial.Converged(s.Flags()...))
	for _, address := range s.MustChange {
		if localState(t, trial)[address] == trial.Start[address] {
			t.Errorf("the change to %s was lost", address)
		}
	}

	if d.destroy != nil {
		d.destroy(t, trial)
		if left := localState(t, trial).Addresses(); len(left) > 0 {
			t.Errorf("left in the state: %v", left)
		}
	}
}

func applyReference(t *testing.T, trial *lab.Trial) {
	t.Helper()

	for _, targets := range trial.Scenario.Stages {
		labtest.Check(t, trial.ApplyStage(targets))
	}

	wantEarly(t, trial, localState(t, trial))
	labtest.Check(t, trial.ApplyStage(nil))
}

// planStages runs `tfsplit plan`, which must change nothing, and
// then has it compute the same stages from what that plan printed.
func planStages(t *testing.T, trial *lab.Trial, file string) {
	t.Helper()

	s := trial.Scenario
	calls := watchEngine(t, trial)
	saved, err := calls.Save()
	labtest.Check(t, err)
	args := slices.Concat([]string{"plan", "--format", "json", "-o", "review.md", "-o", "text=review.txt"}, s.Flags())
	if file != "" {
		args = append(args, "-o", file)
	}

	live := labtest.StagePlan(t, s, trial.Run("tfsplit", args...))
	labtest.WantStages(t, s, live)

	args = []string{
		"plan", "--format", "json", "--from-log", filepath.Join(saved, "plan"),
		"--from-plan", filepath.Join(saved, "show"),
	}

	fromLog := labtest.StagePlan(t, s, trial.Run("tfsplit", slices.Concat(args, s.Flags())...))
	if diff := cmp.Diff(labtest.Targets(live), labtest.Targets(fromLog)); diff != "" {
		t.Errorf("the saved log gives other stages (-live +saved):\n%s", diff)
	}
	if got := calls.Count("plan"); got != 1 && (got != 2 || s.Before == nil) {
		t.Errorf("tfsplit ran %d plans: an empty environment takes one, and any other two at most", got)
	}

	wantUntouched(t, trial, calls)
	labtest.Check(t, os.RemoveAll(saved))
}

var generatedKey = regexp.MustCompile(`\["[0-9a-f-]{36}"\]`)

// wantEarly checks the state before the last stage, which is nil where there was only one.
func wantEarly(t *testing.T, trial *lab.Trial, early lab.State) {
	t.Helper()

	var got []string
	if early != nil {
		for _, address := range early.Changed(trial.Start) {
			got = append(got, generatedKey.ReplaceAllString(address, "[*]"))
		}
	}

	sorted := cmpopts.SortSlices(strings.Compare)
	if diff := cmp.Diff(trial.Scenario.Early, got, sorted, cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("changed before the last stage (-want +got):\n%s", diff)
	}
}
