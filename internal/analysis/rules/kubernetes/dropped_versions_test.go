package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

func TestDroppedVersions(t *testing.T) {
	rules := ruletest.Rules{Apply: DroppedVersions{}}

	// The chart serves only v1.
	removing := func(apiVersion string) ruletest.Case {
		old := ruletest.Address("kubernetes_manifest.old")
		stored := planjson.Values{"manifest": map[string]any{"apiVersion": apiVersion, "kind": "Widget"}}

		return ruletest.Case{
			Source: ruletest.OneCluster + ruletest.Release("operator", "") + ruletest.Chart("operator", ruletest.WidgetCRD),
			Plan: &planjson.Run{
				HasValues: true,
				Prior:     []planjson.Object{{Address: old, Values: stored}},
				Changes: []planjson.Change{
					{Address: old, Action: splitter.Delete, Before: stored},
					{
						Address: ruletest.Address("helm_release.operator"),
						Action:  splitter.Create,
						After:   planjson.Values{"name": "operator", "chart": "./operator"},
					},
				},
			},
		}
	}
	removingDropped := removing("example.com/v1alpha1")
	removingDropped.Apply = []string{"helm_release.operator takes kubernetes_manifest.old (update)"}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"a manifest in the dropped version is deleted with the upgrade": removingDropped,
		"one in a version that stays can wait":                          removing("example.com/v1"),
		"the error names no address": {
			Recorded: "version-dropped-under-state",
			Apply: []string{
				`final diagnosis of kubernetes_manifest.main: The state holds kubernetes_manifest.main in an API
				version that the cluster no longer serves. Take it out of the state, and import it in a version
				that is served. First check that the cluster serves the apiVersion below, which comes from the
				manifest. The object itself stays as it is: terraform state rm 'kubernetes_manifest.main'
				terraform import 'kubernetes_manifest.main'
				'apiVersion=depot.example.com/v1,kind=Depot,namespace=default,name=main'`,
			},
		},
		"an upgrade that keeps the version": {
			Recorded: "upgrade-adds-field",
		},
	})
}
