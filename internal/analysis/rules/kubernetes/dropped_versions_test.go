package kubernetes

import (
	"testing"

	"tfsplit/internal/analysis/rules/ruletest"
)

func TestDroppedVersions(t *testing.T) {
	rules := ruletest.Rules{Apply: DroppedVersions{}}

	ruletest.Run(t, rules, map[string]ruletest.Case{
		"the error names no address": {
			Recorded: "version-dropped-under-state",
			Apply: []string{
				`final diagnosis of kubernetes_manifest.main: The state holds kubernetes_manifest.main in an API
				version that the cluster no longer serves. Take it out of the state, and import it in a version
				that is served. The object itself stays as it is: terraform state rm 'kubernetes_manifest.main'
				terraform import 'kubernetes_manifest.main'
				'apiVersion=depot.example.com/v1,kind=Depot,namespace=default,name=main'`,
			},
		},
		"an upgrade that keeps the version": {
			Recorded: "upgrade-adds-field",
		},
	})
}
