package labtest

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"tfsplit/splitter"
	"tfsplit/test/lab"
)

// StagePlan returns what `tfsplit --format json` printed. The command must have
// succeeded, and kept the scenario's secrets.
func StagePlan(t testing.TB, s *lab.Scenario, result lab.Result) *splitter.Plan {
	t.Helper()

	Check(t, result.Err())
	WantNoSecret(t, "tfsplit's output", result.Output(), s.Secrets)
	plan := new(splitter.Plan)
	if err := json.Unmarshal([]byte(result.Stdout), plan); err != nil {
		t.Fatalf("no stage plan: %v\n%s", err, result)
	}

	return plan
}

// Targets returns each stage's targets.
func Targets(plan *splitter.Plan) [][]string {
	var targets [][]string
	for _, stage := range plan.Stages {
		targets = append(targets, stage.Targets)
	}

	return targets
}

// WantStages demands as many stages as the scenario has, with no more targets.
func WantStages(t testing.TB, s *lab.Scenario, plan *splitter.Plan) {
	t.Helper()
	got, last := Targets(plan), len(s.Stages)
	if len(got) != last+1 || len(got[last]) > 0 || len(slices.Concat(got...)) > len(slices.Concat(s.Stages...)) {
		t.Errorf("the stages are %q, want %q and then the rest", got, s.Stages)
	}
}

// WantRefusal demands the scenario's exit code and words, and none of its secrets.
func WantRefusal(t testing.TB, s *lab.Scenario, result lab.Result) {
	t.Helper()

	if result.Exit != s.Exit {
		t.Fatalf("want exit %d:\n%s", s.Exit, result)
	}

	for _, word := range s.Mentions {
		if !strings.Contains(result.Stderr, word) {
			t.Errorf("the refusal does not mention %q:\n%s", word, result)
		}
	}

	WantNoSecret(t, "the refusal", result.Output(), s.Secrets)
}

// WantNoSecret demands that text holds none of these secrets, nor the clusters' token.
func WantNoSecret(t testing.TB, what, text string, secrets []string) {
	t.Helper()
	for _, secret := range slices.Concat(secrets, []string{lab.Token}) {
		if strings.Contains(text, secret) {
			t.Errorf("%s holds the secret %q", what, secret)
		}
	}
}
