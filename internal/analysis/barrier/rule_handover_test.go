package barrier

import "testing"

func TestHandovers(t *testing.T) {
	testRule(t, handovers, map[string]ruleCase{
		"an object changes its address": {recorded: "same-object-new-resource", up: "kubernetes_manifest.settings < kubectl_manifest.settings (handover, proven)"},
		"a release gives an object up":  {recorded: "handover-from-release", up: "helm_release.web < kubectl_manifest.s (handover, proven)"},
		"a delete of something else":    {recorded: "delete-under-its-user"},
	})
}
