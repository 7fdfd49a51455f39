package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// UnreadableCharts reports the charts that could not be rendered, and so may hide a barrier. It is only for "tfsplit
// check", because a real plan shows which kinds are missing.
type UnreadableCharts struct{}

// Name implements model.Rule.
func (UnreadableCharts) Name() string { return "unreadable-charts" }

// Check implements model.Rule.
func (UnreadableCharts) Check(m *model.Model) []model.Finding {
	if m.Plan() != nil {
		return nil
	}

	var findings []model.Finding
	for _, release := range m.Releases() {
		if !mayAffectOthers(m, release) {
			continue
		}
		chart := m.Chart(release)
		if chart.Readable {
			continue
		}

		warning := model.Warning{
			Kind:  splitter.WarnUnsure,
			At:    model.InstanceLocation(release.Instance),
			Cause: fmt.Sprintf("Could not read the chart of %s: %s.", release.Node, chart.UnreadableReason),
		}
		if chart.Fetchable {
			warning.Remedy = `"tfsplit check --fetch" downloads it.`
		}

		gap := model.Gap{
			Kind:  splitter.GapChart,
			Cause: "A chart that could not be read may install a kind, or need one.",
		}
		findings = append(findings, warning, gap)
	}
	return findings
}

// mayAffectOthers reports whether a release shares its cluster with another release, a lookup, a custom resource or a
// CRD. If not, the contents of its chart cannot cause a barrier.
func mayAffectOthers(m *model.Model, release *model.ClusterResource) bool {
	return slices.ContainsFunc(m.ClusterResources(), func(other *model.ClusterResource) bool {
		if other == release || m.OnOtherCluster(other.Instance, release) {
			return false
		}

		return other.IsRelease() || !other.Node.IsManaged() || len(neededKinds(m, other)) > 0 ||
			slices.ContainsFunc(other.Desired.Objects, isCRD)
	})
}
