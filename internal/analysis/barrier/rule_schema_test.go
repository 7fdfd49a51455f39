package barrier

import "testing"

func TestChangingSchemas(t *testing.T) {
	testRule(t, changingSchemas, map[string]ruleCase{
		"a new field fails the plan":          {recorded: "upgrade-adds-field", up: "helm_release.depot < kubernetes_manifest.main (schema, proven, observed)"},
		"another change would fail the apply": {recorded: "upgrade-under-a-change", up: "helm_release.depot < kubernetes_manifest.main (schema, proven)"},
		"a new cluster has no old schema":     {recorded: "cluster-replaced"},
		"an upgrade that only adds a kind":    {recorded: "chart-upgrade-adds-crd"},
	})
}
