package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestHandovers(t *testing.T) {
	rules := ruletest.Rules{Apply: Handovers{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"an object changes its address": {
			Recorded: "same-object-new-resource",
			Apply:    []string{"kubernetes_manifest.settings < kubectl_manifest.settings (handover, proven)"},
		},
		"a release gives an object up": {
			Recorded: "handover-from-release",
			Apply:    []string{"helm_release.web < kubectl_manifest.s (handover, proven)"},
		},
		"a delete of something else": {
			Recorded: "delete-under-its-user",
		},
	})
}
