package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDuplicateObjects(t *testing.T) {
	rules := ruletest.Rules{Apply: DuplicateObjects{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"the same object": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") +
				ruletest.Manifest("a", "v1", "ConfigMap", "default", "") +
				ruletest.Chart("app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
			Apply: []string{
				`warning (harm): kubernetes_manifest.a and the chart of helm_release.app both create the same
				ConfigMap. The second to be applied fails, or overwrites the first. Remove the object from one of
				them.`,
			},
		},
		"one in another namespace": {
			Source: ruletest.OneCluster +
				ruletest.Release("app", "") +
				ruletest.Manifest("a", "v1", "ConfigMap", "other", "") +
				ruletest.Chart("app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
		},
	})
}
