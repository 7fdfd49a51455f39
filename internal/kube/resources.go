package kube

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/addrs"
)

// A reader finds the object in the attributes of one type of resource.
type reader struct {
	attributes []string
	read       func(Attributes) Object
}

var managedReaders = map[string]reader{
	"kubernetes_manifest": {[]string{"manifest"}, func(a Attributes) Object { return objectOf(a["manifest"]) }},
	"kubectl_manifest": {
		[]string{"yaml_body", "override_namespace", "api_version", "kind", "name", "namespace"}, kubectlManifest,
	},
	"kustomization_resource": {[]string{"manifest"}, func(a Attributes) Object {
		return objectOf(firstManifest(rawText(a, "manifest")))
	}},
	"k8s_manifest": {[]string{"content", "namespace"}, func(a Attributes) Object {
		o := objectOf(firstManifest(rawText(a, "content")))
		o.Namespace = cmp.Or(o.Namespace, text(a, "namespace"))
		return o
	}},
}

var dataReaders = map[string]reader{
	"kubernetes_resource": {[]string{"api_version", "kind", "metadata"}, func(a Attributes) Object {
		return named(a, a["metadata"])
	}},
	"kubernetes_resources": {[]string{"api_version", "kind", "namespace"}, func(a Attributes) Object { return named(a, a) }},
	"kubectl_manifest":     {[]string{"api_version", "kind", "name", "namespace"}, func(a Attributes) Object { return named(a, a) }},
}

func readerFor(r addrs.Resource) (reader, bool) {
	readers := dataReaders
	if r.Mode == addrs.Managed {
		readers = managedReaders
	}
	if found, ok := readers[r.Type]; ok {
		return found, true
	}
	return typedReader(r.Type)
}

// Reads returns the top-level attributes that Objects and ReleaseOf look at. It
// is nil for a type that is neither a Kubernetes object nor a release.
func Reads(r addrs.Resource) []string {
	if isRelease(r) {
		return slices.Clone(releaseAttributes)
	}
	found, _ := readerFor(r)
	return slices.Clone(found.attributes)
}

// Objects returns what a managed resource makes or a data source looks up. A
// manifest that is wholly unknown gives one Object with empty fields. A
// resource that patches an existing object gives none.
func Objects(r addrs.Resource, a Attributes) []Object {
	found, ok := readerFor(r)
	if !ok {
		return nil
	}
	return []Object{found.read(a)}
}

func named(a Attributes, metadata any) Object {
	o := identity(rawText(a, "api_version"), rawText(a, "kind"))
	o.Namespace, o.Name = text(metadata, "namespace"), text(metadata, "name")
	return o
}

func kubectlManifest(a Attributes) Object {
	o := objectOf(firstManifest(rawText(a, "yaml_body")))
	if o.Kind == "" {
		if computed := named(a, a); computed.Kind != "" {
			o = computed
		}
	}
	if o.GroupKind == crdKind && o.Defines == nil {
		o.Defines = definitionOf(nil, o.Name)
	}
	if override := rawText(a, "override_namespace"); override != "" {
		o.Namespace = known(override)
	}
	return o
}

// IsProvider reports whether providers of this type connect to a cluster, and
// fall back to one that the environment names.
func IsProvider(providerType string) bool {
	return providerType == "kubernetes" || providerType == "kubectl" || providerType == "helm"
}

var offlineDataSources = []string{
	"helm_template", "kubectl_file_documents", "kubectl_filename_list", "kubectl_kustomize_documents", "kubectl_path_documents",
}

// TalksToCluster reports whether r is of a Kubernetes provider and needs a
// cluster. Some data sources of those providers only work on text.
func TalksToCluster(r addrs.Resource) bool {
	provider, _, _ := strings.Cut(r.Type, "_")
	return IsProvider(provider) && !slices.Contains(offlineDataSources, r.Type)
}
