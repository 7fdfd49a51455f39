package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestUnreadableCharts(t *testing.T) {
	rules := ruletest.Rules{Apply: UnreadableCharts{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a chart that may hold a kind": {
			Source: ruletest.OneCluster +
				ruletest.Release("absent", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", ""),
			Apply: []string{
				`warning (unsure): Could not read the chart of helm_release.absent: there is no chart at that
				path.`,
				`gap (chart): A chart that could not be read may install a CRD, or need one. Run "tfsplit plan" to
				find out.`,
			},
		},
		"one warning for each reason": {
			Source: ruletest.OneCluster + ruletest.Release("a", "") + ruletest.Release("b", ""),
			Apply: []string{
				`warning (unsure): Could not read the chart of helm_release.a: there is no chart at that path. The
				same goes for helm_release.b.`,
				`gap (chart): A chart that could not be read may install a CRD, or need one. Run "tfsplit plan" to
				find out.`,
			},
		},
		"a chart on its own": {
			Source: ruletest.OneCluster +
				ruletest.Release("absent", ""),
		},
	})
}
