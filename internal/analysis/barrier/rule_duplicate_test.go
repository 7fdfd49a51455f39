package barrier

import "testing"

func TestDuplicateObjects(t *testing.T) {
	testRule(t, duplicateObjects, map[string]ruleCase{
		"the same object": {
			source: oneCluster + release("app", "") + manifest("a", "v1", "ConfigMap", "default", "") + chart("app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
			up:     "warning (harm)",
		},
		"one in another namespace": {
			source: oneCluster + release("app", "") + manifest("a", "v1", "ConfigMap", "other", "") + chart("app", "{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}"),
		},
	})
}
