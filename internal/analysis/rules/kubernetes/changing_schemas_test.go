package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
)

func TestChangingSchemas(t *testing.T) {
	rules := ruletest.Rules{Apply: ChangingSchemas{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a new field fails the plan": {
			Recorded: "upgrade-adds-field",
			Apply:    []string{"helm_release.depot < kubernetes_manifest.main (schema, proven, observed)"},
		},
		"another change would fail the apply": {
			Recorded: "upgrade-under-a-change",
			Apply:    []string{"helm_release.depot < kubernetes_manifest.main (schema, proven)"},
		},
		"a new cluster has no old schema": {
			Recorded: "cluster-replaced",
		},
		"an upgrade that only adds a kind": {
			Recorded: "chart-upgrade-adds-crd",
		},
		"no order helps a new field in the crds directory": {
			Source: widgetBesideCRDsDirectory,
			Plan:   widgetFailsBesideUpgrade(planjson.SchemaMismatch),
			Apply: []string{
				"final diagnosis of kubernetes_manifest.w: " + skippedCRDClue + ` If the fields of
				kubernetes_manifest.w are right for the new chart, they need the new schema of Widget.example.com. ` +
					skippedCRDRemedy,
			},
		},
		"a misspelt field gives no advice about the release": {
			Source: ruletest.OneCluster +
				ruletest.Release("operator", "") +
				ruletest.Manifest("w", "example.com/v1", "Widget", "default", "") +
				ruletest.Chart("operator", ruletest.WidgetCRD),
			Plan: widgetFailsBesideOperator(planjson.SchemaMismatch),
			Apply: []string{
				`diagnosis of kubernetes_manifest.w: No pending change is known to change the
				schema of Widget.example.com. Check the fields of kubernetes_manifest.w.`,
			},
		},
	})
}
