// Package kube knows the Kubernetes objects that Terraform resources and Helm
// charts make and need. It works on plain structs.
package kube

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

// Object is the identity of a Kubernetes object. A field is empty where it is
// not set or not known.
type Object struct {
	GroupKind
	Version         string
	Namespace, Name string
	// Defines is set on a CustomResourceDefinition.
	Defines *Definition
	// LoadBalancer is set on a Service of that type.
	LoadBalancer bool
}

// Definition is the kind that a CustomResourceDefinition adds.
type Definition struct {
	GroupKind
	// Versions are the served versions. It is empty where they are not known.
	Versions []string
	// Schemaless lists the versions whose schema has no properties. The
	// kubernetes provider dry-runs such an object at plan time.
	Schemaless []string
}
