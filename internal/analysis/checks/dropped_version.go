package checks

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/splitter"
)

// DroppedVersion is a manifest that the state holds in an API version which a pending change stops serving.
type DroppedVersion struct {
	Address string
	At      splitter.Location
	// Kind and Version are what the state holds.
	Kind    string
	Version string

	// Upgrade is the address of the change that installs the new CRD.
	Upgrade string
	// NewVersion is a version that the new CRD serves. IsConfigured is set if the manifest asks for it.
	NewVersion   string
	IsConfigured bool

	// Apply is the command tfsplit apply for this state.
	Apply string
	// Remove and Import are the commands that take the manifest out of the state, and bring it back in
	// NewVersion. Import is empty if the object is lost in the upgrade.
	Remove string
	Import string
}

// findDroppedVersions finds the upgrades after which no plan would work.
//
// The provider refreshes a manifest in the API version that the state holds, whatever the configuration
// says. So the state must have the new version by the end of the stage that drops the old one.
func findDroppedVersions(facts Facts) []finding {
	stranded := lists.Filter(facts.DroppedVersions, func(manifest DroppedVersion) bool {
		upgradeStage := lastStageChanging(facts.Stages, manifest.Upgrade)
		manifestStage := lastStageChanging(facts.Stages, manifest.Address)
		movesInTime := manifest.IsConfigured && manifestStage > 0 && manifestStage <= upgradeStage

		return upgradeStage > 0 && !movesInTime
	})

	var findings []finding
	upgradeOf := func(manifest DroppedVersion) string { return manifest.Upgrade }
	for _, manifests := range lists.GroupBy(stranded, upgradeOf) {
		var held []string
		for _, manifest := range manifests {
			held = append(held, fmt.Sprintf("%s (%s in %s)", manifest.Address, manifest.Kind, manifest.Version))
		}

		findings = append(findings, finding{
			at: manifests[0].At,
			harm: fmt.Sprintf("%s would stop serving the API version in which the state holds %s. "+
				"No plan would work afterwards.", manifests[0].Upgrade, strings.Join(held, ", ")),
			remedy: reimportRemedy(manifests),
		})
	}

	return findings
}

// reimportRemedy gives the commands for the manifests of one upgrade. The import comes after the upgrade,
// because until then the cluster may not serve the new version.
func reimportRemedy(manifests []DroppedVersion) string {
	var edits, removes, imports []string
	for _, manifest := range manifests {
		if !manifest.IsConfigured {
			edits = append(edits,
				fmt.Sprintf("Change the apiVersion of %s to %s. ", manifest.Address, manifest.NewVersion))
		}

		removes = append(removes, manifest.Remove)
		if manifest.Import != "" {
			imports = append(imports, manifest.Import)
		}
	}

	upgrade := manifests[0].Apply + " --target " + shell.Quote(manifests[0].Upgrade)
	commands := slices.Concat(removes, []string{upgrade}, imports)

	return strings.Join(edits, "") + "Keep each manifest out of the state during the upgrade. That does not " +
		"delete its object. With any --var and --backend-config that you gave, run:\n\n  " + strings.Join(commands, "\n  ") +
		"\n\nThen run tfsplit again."
}
