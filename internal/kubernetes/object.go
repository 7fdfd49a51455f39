// Package kubernetes describes Kubernetes objects and Helm releases as plain
// structs, without contacting a cluster.
//
// Start at [Object], which holds the little that tfsplit needs to know about an
// object: what it is, which kind it defines, and what it uses. [ObjectOf] reads
// one from a decoded manifest, and [Decode] decodes YAML.
//
// Much of a manifest may not be known until apply. Such text is written as
// [Placeholder], and the fields of an Object that depend on it are empty.
package kubernetes

import (
	"cmp"
	"strings"

	"k8s.io/apimachinery/pkg/labels"
)

// GroupKind names a kind in all of its versions.
type GroupKind struct {
	Group, Kind string
}

// String returns KIND.GROUP, as it is written in .tfsplit.yaml.
func (k GroupKind) String() string {
	if k.Group == "" {
		return k.Kind
	}

	return k.Kind + "." + k.Group
}

// These kinds get special treatment.
var (
	CRDKind       = GroupKind{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}
	ServiceKind   = GroupKind{Kind: "Service"}
	NamespaceKind = GroupKind{Kind: "Namespace"}
)

// Object describes a Kubernetes object, or a data source's lookup of objects. A
// field is empty if it is not set or not known yet.
type Object struct {
	GroupKind
	Version   string
	Namespace string
	Name      string
	Labels    map[string]string

	// Defines is set on a CustomResourceDefinition.
	Defines *Definition

	// Webhooks holds those webhooks of a webhook configuration that refuse requests
	// while their pods are not ready.
	Webhooks []Webhook

	// Uses is what the object needs in order to become ready.
	Uses []Reference

	// IsDefault is set on the default StorageClass or IngressClass, which serves
	// the objects that name no class.
	IsDefault bool

	// OutlivesRelease is set if uninstalling a Helm release leaves the object on the
	// cluster, because it is a hook or has the resource policy "keep".
	OutlivesRelease bool

	// IsList is set on a lookup of all objects whose labels match Selector.
	IsList   bool
	Selector string
}

// ObjectOfKind returns an object that has only an apiVersion and a kind. If the
// apiVersion is not known yet, both Group and Version are empty. An object of
// the core group has an empty Group too, but it has a Version.
func ObjectOfKind(apiVersion, kind string) Object {
	object := Object{GroupKind: GroupKind{Kind: KnownText(kind)}}

	group, version, hasGroup := strings.Cut(apiVersion, "/")
	switch {
	case !hasGroup:
		object.Version = KnownText(apiVersion)
	case !IsUnknown(group):
		object.Group = group
		object.Version = KnownText(version)
	}

	return object
}

// ObjectOf reads a decoded manifest.
func ObjectOf(manifest any) Object {
	object := ObjectOfKind(RawText(manifest, "apiVersion"), RawText(manifest, "kind"))
	object.Namespace = Text(manifest, "metadata", "namespace")
	object.Name = Text(manifest, "metadata", "name")

	annotations := Field(manifest, "metadata", "annotations")
	object.OutlivesRelease = Text(annotations, "helm.sh/resource-policy") == "keep" ||
		Text(annotations, "helm.sh/hook") != ""

	if object.GroupKind == CRDKind {
		object.Defines = DefinitionOf(Field(manifest, "spec"), object.Name)
	} else {
		object.ReadDetails(manifest)
	}
	if object.Group == admissionGroup {
		object.Webhooks = blockingWebhooks(manifest)
	}

	return object
}

// Finds reports whether the lookup o would find another object. namespace is
// where that object goes if it names no namespace itself.
func (o *Object) Finds(other Object, namespace string) bool {
	if o.Kind == "" || o.GroupKind != other.GroupKind {
		return false
	}

	inNamespace := o.Namespace == "" || o.Namespace == cmp.Or(other.Namespace, namespace, DefaultNamespace)
	if o.Name != "" {
		return o.Name == other.Name && (inNamespace || IsClusterWide(o.GroupKind))
	}
	if !o.IsList || !inNamespace {
		return false
	}

	selector, err := labels.Parse(o.Selector)
	if err != nil {
		// A selector that is not known yet may select anything.
		return true
	}

	return selector.Matches(labels.Set(other.Labels))
}

// Release is a Helm release. A name that is not known yet is empty.
type Release struct {
	Name      string
	Namespace string

	Chart      string
	Repository string
	Version    string

	CreateNamespace bool
	SkipCRDs        bool

	// Wait is set if Helm waits until the release's objects are ready.
	Wait bool

	// CacheDir is the provider's own repository cache, if it has one.
	CacheDir string

	// The repository's login, Values and Settings can hold secrets.
	Username string
	Password string
	Values   []string
	Settings []Setting

	// Prereleases allows a version such as 2.0.0-rc.1 to be chosen.
	Prereleases bool

	// UpdatesDependencies is set if the provider itself fills the chart's charts directory.
	UpdatesDependencies bool

	// MayDiffer is set if the release may install other objects than tfsplit can
	// see: an argument that affects them is not known yet, or a post-renderer
	// changes them.
	MayDiffer bool
}

// Setting is a value in the form that Helm's --set takes.
type Setting struct {
	Name, Value, Type string
}

// Connection says which cluster a provider connects to. A field is empty if it
// is not set or not known yet.
type Connection struct {
	Host string

	// Path names a kubeconfig, and Context one of its contexts.
	Path    string
	Context string

	// HostInFile is set if the kubeconfig at Path alone decides the host.
	HostInFile bool

	// IsPathUnknown is set if the provider names a kubeconfig whose path is not known yet.
	IsPathUnknown bool

	// LacksContext is set by kubeconfig.Resolve if the provider cannot find Context: the
	// file does not have it, or the path of the file is not known yet.
	LacksContext bool
}
