package checks

import (
	"testing"

	"tfsplit/splitter"
)

func TestDroppedVersion(t *testing.T) {
	upgrade := splitter.Change{Address: "helm_release.depot", Action: splitter.Update}
	manifest := splitter.Change{Address: "kubernetes_manifest.main", Action: splitter.Replace}
	const commands = "  REMOVE\n  tfsplit apply --target 'helm_release.depot'\n  IMPORT\n"

	for name, test := range map[string]struct {
		stages       []splitter.Stage
		isConfigured bool
		want         []string
	}{
		"the manifest moves after the upgrade": {
			stages:       stagesOf(upgrade, manifest),
			isConfigured: true,
			want:         []string{"kubernetes_manifest.main (Depot.example.com in v1beta1)", commands},
		},
		"the manifest keeps the old version": {
			stages: []splitter.Stage{{Changes: []splitter.Change{upgrade, manifest}}},
			want:   []string{"Change the apiVersion of kubernetes_manifest.main to v1.", commands},
		},
		"the manifest moves with the upgrade": {
			stages:       []splitter.Stage{{Changes: []splitter.Change{upgrade, manifest}}},
			isConfigured: true,
		},
		"the upgrade is outside the run's targets": {stages: stagesOf(manifest)},
	} {
		t.Run(name, func(t *testing.T) {
			dropped := DroppedVersion{
				Address:      manifest.Address,
				Kind:         "Depot.example.com",
				Version:      "v1beta1",
				Upgrade:      upgrade.Address,
				NewVersion:   "v1",
				IsConfigured: test.isConfigured,
				Apply:        "tfsplit apply",
				Remove:       "REMOVE",
				Import:       "IMPORT",
			}

			refusals := Run(Facts{Stages: test.stages, DroppedVersions: []DroppedVersion{dropped}}, nil).Refusals
			if len(refusals) != min(len(test.want), 1) {
				t.Fatalf("got the refusals %q", refusals)
			}
			if len(refusals) > 0 {
				wantText(t, refusals.String(), append(test.want, "--allow dropped-version")...)
			}
		})
	}
}
