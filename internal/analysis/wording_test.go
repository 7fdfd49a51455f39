package analysis

import (
	"fmt"
	"strings"
	"testing"

	"tfsplit/internal/diag"
	"tfsplit/internal/project"
	"tfsplit/splitter"
)

func TestNoSentenceOfAStagePlanHoldsASecret(t *testing.T) {
	const sentence = `the namespace "planted"`
	plan := &splitter.Plan{
		Stages:   []splitter.Stage{{Targets: []string{"given.value"}, Reasons: []splitter.Reason{{Detail: sentence + " of given.value"}}}},
		Causes:   []splitter.Cause{{Detail: sentence, Remedy: sentence}},
		Gaps:     []splitter.Gap{{Message: sentence}},
		Warnings: []splitter.Warning{{Message: sentence, Hint: sentence}},
	}
	request := Request{Root: &project.Root{Mask: &diag.Mask{}, Secrets: &diag.Mask{}}}
	request.Hide("planted")
	request.Mask.Add("given.value")
	request.reword(plan)
	if text := fmt.Sprint(plan); strings.Count(text, "(hidden)") != 6 || strings.Count(text, "given.value") != 2 {
		t.Errorf("want only the secret hidden, in six places: %s", text)
	}
}
