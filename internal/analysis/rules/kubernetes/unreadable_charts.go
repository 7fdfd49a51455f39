package kubernetes

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes/helm"
	"tfsplit/internal/lists"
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

	unreadable := lists.Filter(m.Releases(), func(release *model.ClusterResource) bool {
		return mayAffectOthers(m, release) && !m.Chart(release).Readable
	})
	if len(unreadable) == 0 {
		return nil
	}

	reasonOf := func(release *model.ClusterResource) string { return m.Chart(release).UnreadableReason }

	var findings []model.Finding
	for _, releases := range lists.GroupBy(unreadable, reasonOf) {
		findings = append(findings, warnOfUnreadableCharts(releases, m.Chart(releases[0])))
	}

	return append(findings, model.Gap{
		Kind:   splitter.GapChart,
		Cause:  "A chart that could not be read may install a CRD, or need one.",
		Remedy: `Run "tfsplit plan" to find out.`,
	})
}

// warnOfUnreadableCharts makes one warning for the releases whose charts are unreadable for the same reason.
func warnOfUnreadableCharts(releases []*model.ClusterResource, chart helm.Contents) model.Warning {
	var blocks []string
	for _, release := range releases {
		blocks = append(blocks, release.Node.String())
	}
	blocks = lists.Distinct(blocks)

	warning := model.Warning{
		Kind:  splitter.WarnUnsure,
		At:    model.InstanceLocation(releases[0].Instance),
		Cause: fmt.Sprintf("Could not read the chart of %s: %s.", blocks[0], chart.UnreadableReason),
	}
	if len(blocks) > 1 {
		warning.Cause += fmt.Sprintf(" The same goes for %s.", strings.Join(blocks[1:], ", "))
	}
	if chart.Fetchable {
		warning.Remedy = `Run "tfsplit check --fetch" to download charts.`
	}
	return warning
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
