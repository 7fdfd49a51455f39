package barrier

import "testing"

func TestDroppedVersions(t *testing.T) {
	testRule(t, droppedVersions, map[string]ruleCase{
		"the error names no address":        {recorded: "version-dropped-under-state", up: "note on kubernetes_manifest.main"},
		"an upgrade that keeps the version": {recorded: "upgrade-adds-field"},
	})
}
