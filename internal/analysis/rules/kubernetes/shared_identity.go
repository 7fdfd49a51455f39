package kubernetes

import (
	"tfsplit/internal/kubernetes"
)

// objectID names an object outside Terraform: a Kubernetes object, a Helm release, or a local file.
type objectID struct {
	// kind is empty for a file.
	kind      kubernetes.GroupKind
	namespace string
	name      string
}

// idOf identifies a Kubernetes object. An object that names no namespace is in releaseNamespace. No namespace at all
// counts as "default", which is where the providers put such an object.
func idOf(object kubernetes.Object, releaseNamespace string) objectID {
	namespace := object.Namespace
	if namespace == "" {
		namespace = releaseNamespace
	}
	if namespace == kubernetes.DefaultNamespace || kubernetes.IsClusterWide(object.GroupKind) {
		namespace = ""
	}
	return objectID{kind: object.GroupKind, namespace: namespace, name: object.Name}
}
