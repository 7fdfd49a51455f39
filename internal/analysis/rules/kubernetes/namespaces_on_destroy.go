package kubernetes

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// NamespacesOnDestroy keeps a namespace until a stage after the one that deletes its contents, if nothing else orders
// the two. Helm never deletes a namespace that it made through create_namespace, so a release does not count as one.
type NamespacesOnDestroy struct{}

// Name implements model.Rule.
func (NamespacesOnDestroy) Name() string { return "namespaces-on-destroy" }

// Check implements model.Rule.
func (NamespacesOnDestroy) Check(m *model.Model) []model.Finding {
	index := indexNamespaces(m)
	barrier := model.Barrier{
		Kind:  splitter.BarrierOrder,
		Cause: "is a namespace, and no dependency makes it wait for the objects in it",
	}

	var findings []model.Finding
	for _, resource := range m.ClusterResources() {
		for _, name := range namespacesUsedBy(resource.Desired) {
			namespaces := m.Racing(resource.Instance, anyOneOf(m, index.creators[name], resource))
			findings = append(findings, m.DestroyBarriers(resource.Instance, namespaces, barrier)...)
		}
	}
	return findings
}
