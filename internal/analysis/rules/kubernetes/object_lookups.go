package kubernetes

import (
	"slices"
	"sync"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
)

// ObjectLookups creates a Kubernetes object before a data source, an ephemeral resource or an import looks it up,
// even if only a name or a label selector connects the two.
//
// It has no counterpart for destroy, because a destroy reads nothing that is gone.
type ObjectLookups struct{}

// Name implements model.Rule.
func (ObjectLookups) Name() string { return "object-lookups" }

// Check implements model.Rule.
func (ObjectLookups) Check(m *model.Model) []model.Finding {
	// The index renders every pending chart, so it is built only if a lookup needs it.
	creators := sync.OnceValue(func() creatorIndex { return indexCreators(m) })

	var findings []model.Finding
	for _, lookup := range m.Lookups() {
		resource := m.ClusterResource(lookup.Instance)
		if resource == nil {
			continue
		}

		suppliers := model.FirstFound(
			func() model.Suppliers { return objectCreators(m, creators, lookup) },
			func() model.Suppliers { return referencedOperators(m, resource) },
			func() model.Suppliers { return m.ImportSuppliers(lookup) },
		)
		findings = append(findings, m.LookupBarriers(lookup, suppliers)...)
	}
	return findings
}

// creatorIndex has each resource under the kind and name of each object that it installs, and under the kind alone.
type creatorIndex map[objectID][]*model.ClusterResource

func indexCreators(m *model.Model) creatorIndex {
	index := creatorIndex{}
	for _, resource := range m.ClusterResources() {
		// An import creates nothing.
		if !resource.Installs() || len(resource.Node.Imports) > 0 {
			continue
		}

		var ids []objectID
		for _, object := range createdObjects(m, resource) {
			ids = append(ids, objectID{kind: object.GroupKind}, objectID{kind: object.GroupKind, name: object.Name})
		}
		for _, id := range lists.Distinct(ids) {
			index[id] = append(index[id], resource)
		}
	}
	return index
}

// createdObjects returns the objects that a resource applies, including the namespace that a release creates.
func createdObjects(m *model.Model, resource *model.ClusterResource) []kubernetes.Object {
	objects := m.AppliedObjects(resource)
	if !resource.IsRelease() || !resource.Desired.Release.CreateNamespace {
		return objects
	}

	namespace := kubernetes.Object{GroupKind: kubernetes.NamespaceKind, Name: resource.Desired.Release.Namespace}
	return append(slices.Clip(objects), namespace)
}

// objectCreators finds the resources and charts that create what a lookup asks for. A lookup of a list needs all of
// them.
func objectCreators(m *model.Model, index func() creatorIndex, lookup model.Lookup) model.Suppliers {
	consumer := m.ClusterResource(lookup.Instance)
	if len(consumer.Desired.Objects) == 0 {
		return model.Suppliers{}
	}
	wanted := consumer.Desired.Objects[0]

	var creators []*model.ClusterResource
	for _, candidate := range index()[objectID{kind: wanted.GroupKind, name: wanted.Name}] {
		isWanted := func(object kubernetes.Object) bool { return wanted.Finds(object, releaseNamespace(candidate)) }

		// An existing resource is assumed to have made the object already, unless there is evidence that it has not.
		if !lookup.FoundNothing && !model.IsNew(candidate.Instance) {
			existing := m.ExistingObjects(candidate)
			if len(existing) == 0 || slices.ContainsFunc(existing, isWanted) {
				continue
			}
		}

		createsIt := slices.ContainsFunc(createdObjects(m, candidate), isWanted)
		if createsIt && !m.OnOtherCluster(candidate.Instance, consumer) {
			creators = append(creators, candidate)
		}
	}

	if wanted.IsList {
		return model.Proven(instancesOf(creators)...)
	}
	return anyOneOf(m, creators, consumer)
}

// releaseNamespace returns the namespace of a release, or "" for any other resource.
func releaseNamespace(resource *model.ClusterResource) string {
	if !resource.IsRelease() {
		return ""
	}
	return resource.Desired.Release.Namespace
}

// referencedOperators is for an object that no chart renders. It finds the new operators and unreadable installers
// that the lookup depends on.
func referencedOperators(m *model.Model, lookup *model.ClusterResource) model.Suppliers {
	if lookup.Node.IsManaged() {
		return model.Suppliers{}
	}

	return model.Inferred(nearestDependencies(m, lookup, func(instance *eval.Instance) bool {
		configuresProvider := m.DependsOn(lookup.Provider.Node, instance.Node)
		if !model.IsNew(instance) || m.OnOtherCluster(instance, lookup) || configuresProvider {
			return false
		}
		return m.IsOpaque(instance) || m.StartsOperator(instance)
	})...)
}
