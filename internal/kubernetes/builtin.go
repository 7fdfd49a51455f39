package kubernetes

// This file says what every cluster has from the start.

import (
	"slices"
	"strings"
	"sync"
)

// DefaultNamespace is the namespace of an object that names none.
const DefaultNamespace = "default"

// IsSystemNamespace reports whether every cluster starts with this namespace.
func IsSystemNamespace(name string) bool {
	return slices.Contains([]string{DefaultNamespace, "kube-system", "kube-public", "kube-node-lease"}, name)
}

// builtInGroups are the API groups that the API server itself serves. They are
// listed in full because many other groups that end in k8s.io come from CRDs.
var builtInGroups = []string{
	"", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apps",
	"authentication.k8s.io", "authorization.k8s.io", "autoscaling", "batch", "certificates.k8s.io",
	"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "extensions", "flowcontrol.apiserver.k8s.io",
	"internal.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io", "policy", "rbac.authorization.k8s.io",
	"resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// IsBuiltIn reports whether a cluster has the kind without any CRD.
func IsBuiltIn(kind GroupKind) bool {
	return slices.Contains(builtInGroups, kind.Group)
}

var workloadKinds = []GroupKind{
	{Kind: "Pod"},
	{Kind: "ReplicationController"},
	{Group: "apps", Kind: "DaemonSet"},
	{Group: "apps", Kind: "Deployment"},
	{Group: "apps", Kind: "ReplicaSet"},
	{Group: "apps", Kind: "StatefulSet"},
	{Group: "batch", Kind: "CronJob"},
	{Group: "batch", Kind: "Job"},
}

// RunsCode reports whether an object is a workload or a Job.
func RunsCode(object Object) bool {
	return slices.Contains(workloadKinds, object.GroupKind)
}

// commonKinds are the built-in kinds that providers have a resource type for.
// Each is under the apiVersion that a type with no version in its name uses, as
// kubernetes_cron_job uses batch/v1beta1.
var commonKinds = []struct {
	apiVersion  string
	namespaced  []string
	clusterWide []string
}{
	{
		apiVersion: "admissionregistration.k8s.io/v1",
		clusterWide: []string{
			"MutatingWebhookConfiguration", "ValidatingAdmissionPolicy",
			"ValidatingAdmissionPolicyBinding", "ValidatingWebhookConfiguration",
		},
	},
	{apiVersion: "apiregistration.k8s.io/v1", clusterWide: []string{"APIService"}},
	{apiVersion: "apps/v1", namespaced: []string{"DaemonSet", "Deployment", "StatefulSet"}},
	{apiVersion: "autoscaling/v1", namespaced: []string{"HorizontalPodAutoscaler"}},
	{apiVersion: "batch/v1", namespaced: []string{"Job"}},
	{apiVersion: "batch/v1beta1", namespaced: []string{"CronJob"}},
	{apiVersion: "certificates.k8s.io/v1beta1", clusterWide: []string{"CertificateSigningRequest"}},
	{apiVersion: "discovery.k8s.io/v1", namespaced: []string{"EndpointSlice"}},
	{
		apiVersion:  "networking.k8s.io/v1",
		namespaced:  []string{"NetworkPolicy"},
		clusterWide: []string{"IngressClass"},
	},
	{apiVersion: "networking.k8s.io/v1beta1", namespaced: []string{"Ingress"}},
	{apiVersion: "node.k8s.io/v1", clusterWide: []string{"RuntimeClass"}},
	{
		apiVersion:  "policy/v1beta1",
		namespaced:  []string{"PodDisruptionBudget"},
		clusterWide: []string{"PodSecurityPolicy"},
	},
	{
		apiVersion:  "rbac.authorization.k8s.io/v1",
		namespaced:  []string{"Role", "RoleBinding"},
		clusterWide: []string{"ClusterRole", "ClusterRoleBinding"},
	},
	{apiVersion: "scheduling.k8s.io/v1", clusterWide: []string{"PriorityClass"}},
	{apiVersion: "storage.k8s.io/v1", clusterWide: []string{"StorageClass"}},
	{apiVersion: "storage.k8s.io/v1beta1", clusterWide: []string{"CSIDriver"}},
	{
		apiVersion: "v1",
		namespaced: []string{
			"ConfigMap", "Endpoints", "LimitRange", "PersistentVolumeClaim", "Pod",
			"ReplicationController", "ResourceQuota", "Secret", "Service", "ServiceAccount",
		},
		clusterWide: []string{"Namespace", "PersistentVolume"},
	},
}

// kindsByName indexes commonKinds by their names in lower case.
var kindsByName = sync.OnceValue(func() map[string]Object {
	kinds := map[string]Object{}
	for _, row := range commonKinds {
		for _, name := range row.clusterWide {
			kinds[strings.ToLower(name)] = ObjectOfKind(row.apiVersion, name)
		}

		for _, name := range row.namespaced {
			object := ObjectOfKind(row.apiVersion, name)
			object.Namespace = DefaultNamespace
			kinds[strings.ToLower(name)] = object
		}
	}

	return kinds
})

// KindNamed returns an object of the built-in kind whose name is written like
// ConfigMap or config_map. If the kind is namespaced, the object is in
// DefaultNamespace.
func KindNamed(name string) (Object, bool) {
	object, ok := kindsByName()[normalizeName(name)]

	return object, ok
}

// normalizeName makes a name in Kubernetes's style, such as configMap, equal to
// the same name in Terraform's style, config_map.
func normalizeName(name string) string {
	return strings.ToLower(strings.ReplaceAll(name, "_", ""))
}

// IsClusterWide reports whether a kind is built in and has no namespace.
func IsClusterWide(kind GroupKind) bool {
	if kind == CRDKind {
		return true
	}

	object, ok := KindNamed(kind.Kind)

	return ok && object.GroupKind == kind && object.Namespace == ""
}
