package barrier

import "testing"

func TestUnseen(t *testing.T) {
	testRule(t, unseen, map[string]ruleCase{
		"a module that is not installed": {source: `module "m" { source = "example/m/aws" }`, up: "gap (module)", down: "gap (module)"},
		"a new cluster, and a provider with no block": {
			source: `resource "kind_cluster" "it" {}
` + manifest("a", "v1", "ConfigMap", "default", ""),
			up: "gap (provider)",
		},
		"no block, and no cluster either": {source: manifest("a", "v1", "ConfigMap", "default", "")},
		"a chart that may hold a kind": {
			source: oneCluster + release("absent", "") + manifest("w", "example.com/v1", "Widget", "default", ""),
			up:     "warning (unsure)\ngap (chart)",
		},
		"a chart on its own": {source: oneCluster + release("absent", "")},
	})
}
