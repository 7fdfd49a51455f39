package kubernetes

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
)

// namespaceIndex holds what the configuration and the state say about each namespace, by name.
type namespaceIndex struct {
	// creators are the new resources that are the namespace.
	creators map[string][]*model.ClusterResource
	// unnamedCreators are the new namespaces whose names are not known yet.
	unnamedCreators []*model.ClusterResource
	// creatingReleases are the new releases that create the namespace through create_namespace.
	creatingReleases map[string][]*model.ClusterResource
	// existsFor lists the providers on whose cluster the state has the namespace, or something in it.
	existsFor map[string][]*model.Provider
}

func indexNamespaces(m *model.Model) *namespaceIndex {
	index := &namespaceIndex{
		creators:         map[string][]*model.ClusterResource{},
		creatingReleases: map[string][]*model.ClusterResource{},
		existsFor:        map[string][]*model.Provider{},
	}

	for _, resource := range m.ClusterResources() {
		switch {
		case !model.IsNew(resource.Instance):
			index.addExisting(resource)
		case resource.Installs() && (len(resource.Node.Imports) == 0 || resource.Change != nil):
			// A resource that the plan skipped, and that has an import block, may create nothing.
			index.addNew(resource)
		}
	}
	return index
}

func (index *namespaceIndex) addExisting(resource *model.ClusterResource) {
	if !resource.Exists() {
		return
	}

	for _, name := range slices.Concat(namespacesUsedBy(resource.Stored), namespacesAmong(resource.Stored.Objects)) {
		if !slices.Contains(index.existsFor[name], resource.Provider) {
			index.existsFor[name] = append(index.existsFor[name], resource.Provider)
		}
	}
}

func (index *namespaceIndex) addNew(resource *model.ClusterResource) {
	for _, object := range resource.Desired.Objects {
		switch {
		case object.GroupKind != kubernetes.NamespaceKind:
			continue
		case object.Name == "":
			index.unnamedCreators = append(index.unnamedCreators, resource)
		default:
			index.creators[object.Name] = append(index.creators[object.Name], resource)
		}
	}

	release := resource.Desired.Release
	if release != nil && release.CreateNamespace {
		index.creatingReleases[release.Namespace] = append(index.creatingReleases[release.Namespace], resource)
	}
}

// namespacesAmong returns the names of the objects that are namespaces.
func namespacesAmong(objects []kubernetes.Object) []string {
	var names []string
	for _, object := range objects {
		if object.GroupKind == kubernetes.NamespaceKind && object.Name != "" {
			names = append(names, object.Name)
		}
	}
	return names
}

// namespacesUsedBy returns the namespaces that a release or its objects are in, except those that every cluster has.
func namespacesUsedBy(content model.Content) []string {
	var names []string
	if content.Release != nil {
		names = append(names, content.Release.Namespace)
	}
	for _, object := range content.Objects {
		names = append(names, object.Namespace)
	}

	return lists.Filter(lists.Distinct(names), func(name string) bool {
		return name != "" && !kubernetes.IsSystemNamespace(name)
	})
}
