package kubernetes

import (
	"slices"
	"strings"
	"sync"
)

// DefaultNamespace is where an object goes that names none.
const DefaultNamespace = "default"

// builtInGroups are the API groups that the API server itself serves. Many
// other groups under k8s.io come from CRDs, so no suffix can stand for them.
var builtInGroups = []string{
	"", "admissionregistration.k8s.io", "apiextensions.k8s.io", "apiregistration.k8s.io", "apps",
	"authentication.k8s.io", "authorization.k8s.io", "autoscaling", "batch", "certificates.k8s.io",
	"coordination.k8s.io", "discovery.k8s.io", "events.k8s.io", "extensions", "flowcontrol.apiserver.k8s.io",
	"internal.apiserver.k8s.io", "networking.k8s.io", "node.k8s.io", "policy", "rbac.authorization.k8s.io",
	"resource.k8s.io", "scheduling.k8s.io", "storage.k8s.io", "storagemigration.k8s.io",
}

// BuiltIn reports whether a cluster has the kind without any CRD.
func BuiltIn(k GroupKind) bool { return slices.Contains(builtInGroups, k.Group) }

// SystemNamespace reports whether every cluster starts with this namespace.
func SystemNamespace(name string) bool {
	return slices.Contains([]string{DefaultNamespace, "kube-system", "kube-public", "kube-node-lease"}, name)
}

var workloads = []GroupKind{
	{"", "Pod"}, {"", "ReplicationController"}, {"apps", "DaemonSet"}, {"apps", "Deployment"},
	{"apps", "ReplicaSet"}, {"apps", "StatefulSet"}, {"batch", "CronJob"}, {"batch", "Job"},
}

// RunsCode reports whether an object is a workload or a Job.
func RunsCode(o Object) bool { return slices.Contains(workloads, o.GroupKind) }

// commonKinds are the built-in kinds that providers have a resource type for,
// each under the apiVersion that a type with no version in its name stands for.
var commonKinds = []struct{ apiVersion, namespaced, clusterWide string }{
	{"admissionregistration.k8s.io/v1", "", "MutatingWebhookConfiguration ValidatingAdmissionPolicy ValidatingAdmissionPolicyBinding ValidatingWebhookConfiguration"},
	{"apiregistration.k8s.io/v1", "", "APIService"},
	{"apps/v1", "DaemonSet Deployment StatefulSet", ""},
	{"autoscaling/v1", "HorizontalPodAutoscaler", ""},
	{"batch/v1", "Job", ""},
	{"batch/v1beta1", "CronJob", ""},
	{"certificates.k8s.io/v1beta1", "", "CertificateSigningRequest"},
	{"discovery.k8s.io/v1", "EndpointSlice", ""},
	{"networking.k8s.io/v1", "NetworkPolicy", "IngressClass"},
	{"networking.k8s.io/v1beta1", "Ingress", ""},
	{"node.k8s.io/v1", "", "RuntimeClass"},
	{"policy/v1beta1", "PodDisruptionBudget", "PodSecurityPolicy"},
	{"rbac.authorization.k8s.io/v1", "Role RoleBinding", "ClusterRole ClusterRoleBinding"},
	{"scheduling.k8s.io/v1", "", "PriorityClass"},
	{"storage.k8s.io/v1", "", "StorageClass"},
	{"storage.k8s.io/v1beta1", "", "CSIDriver"},
	{"v1", "ConfigMap Endpoints LimitRange PersistentVolumeClaim Pod ReplicationController ResourceQuota Secret Service ServiceAccount", "Namespace PersistentVolume"},
}

// kindsByName holds commonKinds by their names in lower case, in the default namespace if they have one.
var kindsByName = sync.OnceValue(func() map[string]Object {
	kinds := map[string]Object{}
	for _, row := range commonKinds {
		for namespace, names := range map[string]string{DefaultNamespace: row.namespaced, "": row.clusterWide} {
			for _, name := range strings.Fields(names) {
				kind := Identity(row.apiVersion, name)
				kind.Namespace = namespace
				kinds[strings.ToLower(name)] = kind
			}
		}
	}
	return kinds
})

// KindNamed returns an object of the built-in kind that is spelt like config_map.
func KindNamed(name string) (Object, bool) {
	kind, ok := kindsByName()[strings.ToLower(strings.ReplaceAll(name, "_", ""))]
	return kind, ok
}

// IsClusterWide reports whether a built-in kind has no namespace.
func IsClusterWide(k GroupKind) bool {
	kind, ok := KindNamed(k.Kind)
	return k == CRDKind || ok && kind.GroupKind == k && kind.Namespace == ""
}
