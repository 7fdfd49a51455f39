package graph

import (
	"context"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/internal/diag"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestApplyAndDestroyRefuseAHintThatMatchesNothing(t *testing.T) {
	input := ruletest.Case{
		Source: `resource "terraform_data" "a" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.typo}]`,
		Plan: &planjson.Run{HasValues: true},
	}.Input(t)

	builders := map[string]func(context.Context, Input) (*Result, error){"apply": Build, "destroy": BuildDestroy}
	for name, build := range builders {
		_, err := build(t.Context(), input)
		if err == nil || !strings.Contains(err.Error(), ".tfsplit.yaml:1: terraform_data.typo matches nothing") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTheStateIsPulledOnlyWhenAnAnswerNeedsIt(t *testing.T) {
	for scenario, want := range map[string]int{"helm-crd": 0, "move-into-blocked": 1} {
		pulls := 0
		input := ruletest.Case{Recorded: scenario}.Input(t)
		input.State = func() ([]planjson.Object, error) {
			pulls++
			return nil, nil
		}

		_, err := Build(t.Context(), input)
		if err != nil {
			t.Fatal(err)
		}
		if pulls != want {
			t.Errorf("%s pulled the state %d times, want %d", scenario, pulls, want)
		}
	}
}

func TestAPredictedErrorHasARangeAndARemedy(t *testing.T) {
	input := ruletest.Case{Source: `resource "terraform_data" "a" { for_each = toset([sensitive("x")]) }`}.Input(t)

	result, err := Build(t.Context(), input)
	if err != nil {
		t.Fatal(err)
	}

	want := diag.List{{
		Summary: "the for_each of terraform_data.a is made from a sensitive or ephemeral value, which is an " +
			"error in every stage.",
		Detail: "Take it from a value that is not secret. " +
			"If the value is sensitive and not ephemeral, you can also wrap it in nonsensitive().",
		Range: splitter.Location{File: "main.tf", Line: 1},
	}}
	if diff := cmp.Diff(want, result.Problems); diff != "" {
		t.Errorf("problems (-want +got):\n%s", diff)
	}
}
