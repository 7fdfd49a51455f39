package kubernetes

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// UnwrittenCharts delays a release whose local chart, or a dependency of that chart, is missing until whatever writes
// it has been applied.
type UnwrittenCharts struct{}

// Name implements model.Rule.
func (UnwrittenCharts) Name() string { return "unwritten-charts" }

// Check implements model.Rule.
func (UnwrittenCharts) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, release := range m.Releases() {
		if release.Change != nil {
			continue
		}
		path := missingChartPath(m, release)
		if path == "" {
			continue
		}

		findings = append(findings, model.Barrier{
			Consumer:  release.Consumer(),
			Suppliers: chartWriters(m, release, path),
			Kind:      splitter.BarrierRead,
			Cause:     "has a chart that is still to be written",
			Explains:  m.ErrorsOf(release.Consumer(), planjson.Unrecognized),
			NeedsFile: true,
		})
	}
	return findings
}

// missingChartPath returns the path of a release's local chart if that is missing, or of its charts directory if a
// dependency is. Otherwise it returns "".
func missingChartPath(m *model.Model, release *model.ClusterResource) string {
	desired := release.Desired.Release
	path := m.AbsolutePath(desired.Chart)

	switch {
	case path == "" || desired.Repository != "":
		return ""
	case !m.FileExists(path):
		return path
	case !desired.UpdatesDependencies && release.Installs() && m.Chart(release).LacksDependency:
		return filepath.Join(path, "charts")
	default:
		return ""
	}
}

// chartWriters finds the resources that write a file at or below a path, or else the provisioners that the release
// depends on.
func chartWriters(m *model.Model, release *model.ClusterResource, path string) model.Suppliers {
	var writers []*eval.Instance
	for _, file := range slices.Sorted(maps.Keys(m.FileWriters())) {
		if file == path || strings.HasPrefix(file, path+string(filepath.Separator)) {
			writers = append(writers, m.FileWriters()[file]...)
		}
	}

	// A name such as "bitnami/redis" may be in a repository, so only an explicit path is put down to a provisioner.
	chart := release.Desired.Release.Chart
	isExplicitPath := filepath.IsAbs(chart) || strings.HasPrefix(chart, ".")
	if len(writers) > 0 || !isExplicitPath {
		return model.Proven(writers...).Without(func(writer *eval.Instance) bool {
			return m.DependsOn(writer.Node, release.Node)
		})
	}

	// Every release depends on a provisioner that configures the cluster, so that one is no evidence.
	return model.Inferred(m.ProvisionersBefore(release.Node)...).Without(func(provisioner *eval.Instance) bool {
		return m.DependsOn(release.Provider.Node, provisioner.Node)
	})
}
