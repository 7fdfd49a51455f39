package barrier

import (
	"context"
	"strings"
	"testing"

	"tfsplit/planjson"
)

func TestBothWaysRefuseAHintThatMatchesNothing(t *testing.T) {
	in := ruleCase{source: `resource "terraform_data" "a" {}
-- .tfsplit.yaml --
order: [{first: terraform_data.a, then: terraform_data.typo}]`}.input(t)
	in.Evidence.Run = &planjson.Run{HasValues: true}
	for name, build := range map[string]func(context.Context, Input) (*Result, error){"up": Build, "down": BuildDestroy} {
		if _, err := build(t.Context(), in); err == nil || !strings.Contains(err.Error(), ".tfsplit.yaml:1: terraform_data.typo matches nothing") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
