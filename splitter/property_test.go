package splitter

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func targetsOf(plan *Plan) [][]string {
	var stages [][]string
	for _, stage := range plan.Stages {
		stages = append(stages, stage.Targets)
	}
	return stages
}

func TestAgainstBruteForce(t *testing.T) {
	outcomes := map[string]int{}
	for seed := range uint64(3000) {
		m := randomModel(rand.New(rand.NewPCG(seed, 0)))
		withTies, without := m.fewestStages(true), m.fewestStages(false)
		for _, scope := range []Scope{Minimal, Safe, Eager} {
			outcome, fault := checkSplit(t, m, scope, withTies, without)
			if fault != "" {
				t.Fatalf("seed %d, scope %s: %s\n%v\ndependencies %v, keyed %v, barriers %+v, ties %v",
					seed, scope, fault, m.describe(), m.dependencies, m.keyed, m.barriers, m.ties)
			}
			outcomes[outcome]++
		}
	}
	for _, outcome := range []string{"cycle", "broken tie", "1 stages", "2 stages", "3 stages", "4 stages"} {
		if outcomes[outcome] < 10 {
			t.Errorf("the seeds gave %q only %d times", outcome, outcomes[outcome])
		}
	}
}

// checkSplit compares Split with the result of brute force. It returns the kind of case that
// the model turned out to be, or else what is wrong.
func checkSplit(t *testing.T, m *model, scope Scope, fewestWithTies, fewestWithout int) (outcome, fault string) {
	t.Helper()
	schedule, err := Split(m.graph(), scope)
	var cycle *CycleError
	switch {
	case errors.As(err, &cycle) && fewestWithout == 0 && len(cycle.Links) > 0:
		return "cycle", ""
	case err != nil || fewestWithout == 0:
		return "", fmt.Sprintf("the error is %v, and brute force needs %d stages", err, fewestWithout)
	}

	plan := schedule.Plan()
	stages := targetsOf(plan)
	tiesHold := len(schedule.BrokenTies()) == 0
	if tiesHold != (fewestWithTies > 0) {
		return "", fmt.Sprintf("%v breaks the ties %v, and brute force holds all in %d stages",
			stages, schedule.BrokenTies(), fewestWithTies)
	}

	changed := m.run(t, stages, tiesHold)
	if changed == nil {
		return "", fmt.Sprintf("%v fails", stages)
	}
	for n, stage := range plan.Stages {
		listed := m.mask(func(i int) bool {
			address := m.instances[i].Address.String()
			return slices.ContainsFunc(stage.Changes, func(c Change) bool { return c.Address == address })
		})
		if listed != changed[n].planned {
			return "", fmt.Sprintf("stage %d of %v lists the changes %b, and makes %b",
				n+1, stages, listed, changed[n].planned)
		}
	}

	again, _ := Split(m.graph(), scope)
	if !cmp.Equal(plan, again.Plan()) {
		return "", "a second run gives another plan"
	}
	if !tiesHold {
		return "broken tie", ""
	}
	if len(stages) != fewestWithTies {
		return "", fmt.Sprintf("%v, where %d stages do", stages, fewestWithTies)
	}

	for n := range stages {
		for drop := range stages[n] {
			fewer := slices.Clone(stages)
			fewer[n] = slices.Delete(slices.Clone(stages[n]), drop, drop+1)
			// A wider scope takes more than it must, so there a target only has to add something.
			after := m.run(t, fewer, true)
			if after != nil && (scope == Minimal || slices.Equal(after, changed)) {
				return "", fmt.Sprintf("%s can be dropped from stage %d of %v", stages[n][drop], n+1, stages)
			}
		}
	}
	return fmt.Sprint(len(stages), " stages"), ""
}
