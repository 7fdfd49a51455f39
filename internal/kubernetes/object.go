// Package kubernetes knows Kubernetes objects and Helm releases, as plain structs.
package kubernetes

import (
	"cmp"

	"k8s.io/apimachinery/pkg/labels"
)

// GroupKind names a kind in all of its versions.
type GroupKind struct {
	Group, Kind string
}

// String returns KIND.GROUP, as .tfsplit.yaml spells it.
func (k GroupKind) String() string {
	if k.Group == "" {
		return k.Kind
	}
	return k.Kind + "." + k.Group
}

// Placeholder stands in, within a string, for text that is not known yet.
const Placeholder = "tfsplit-unknown"

// Object is the identity of a Kubernetes object. A Field is empty where it is
// not set or not known.
type Object struct {
	GroupKind
	Version         string
	Namespace, Name string
	// Defines is set on a CustomResourceDefinition.
	Defines *Definition
	// Uses is what it needs in order to become ready. IsDefault is set on a class that serves what names none.
	Uses      []Reference
	IsDefault bool
	Labels    map[string]string
	// IsList is set on a lookup of all objects whose labels meet Selector.
	IsList   bool
	Selector string
}

// Definition is the kind that a CustomResourceDefinition adds.
type Definition struct {
	GroupKind
	// Versions are the served versions. It is empty where they are not known.
	Versions []string
	// Schemas holds the schema of each of Versions.
	Schemas []SchemaDigest
	// Schemaless lists the versions whose schema has no properties. The
	// kubernetes provider dry-runs such an object at plan time.
	Schemaless []string
}

// Release is a Helm release. A name that is not known yet is empty.
type Release struct {
	Name, Namespace                 string
	Chart, Repository, Version      string
	CreateNamespace, SkipCRDs, Wait bool
	// CacheDir is the provider's own repository cache, where it has one.
	CacheDir string
	// Values, Settings and the repository's login can hold secrets.
	Username, Password string
	Values             []string
	Settings           []Setting
	// Prereleases lets the choice of a version fall on one such as 2.0.0-rc.1.
	Prereleases bool
	// UpdatesDependencies is set where the provider itself fills the chart's charts folder.
	UpdatesDependencies bool
	// Unsure is set where an argument that bears on the objects is not known, or a post-renderer changes them.
	Unsure bool
}

// Setting is a value as Helm's --set takes it.
type Setting struct{ Name, Value, Type string }

// Connection is where a provider connects. A field is empty where it is not set or not known.
type Connection struct {
	Host, Path, Context string
	// HostInFile is set where the kubeconfig at Path alone decides the host.
	HostInFile bool
}

// Finds reports whether a lookup of this object would find another, which is in a namespace unless it names its own.
func (o *Object) Finds(other Object, namespace string) bool {
	in := func(namespaces ...string) string { return cmp.Or(append(namespaces, DefaultNamespace)...) }
	switch {
	case o.Kind == "" || o.GroupKind != other.GroupKind:
		return false
	case o.Name != "":
		return o.Name == other.Name && (IsClusterWide(o.GroupKind) || o.Namespace == "" || o.Namespace == in(other.Namespace, namespace))
	case !o.IsList || o.Namespace != "" && o.Namespace != in(other.Namespace, namespace):
		return false
	}
	// A selector that is not known yet may pick anything.
	selector, err := labels.Parse(o.Selector)
	return err != nil || selector.Matches(labels.Set(other.Labels))
}
