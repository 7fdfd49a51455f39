package kube

import "slices"

const defaultNamespace = "default"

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
	return slices.Contains([]string{defaultNamespace, "kube-system", "kube-public", "kube-node-lease"}, name)
}

var workloads = []GroupKind{
	{"", "Pod"}, {"", "ReplicationController"}, {"apps", "DaemonSet"}, {"apps", "Deployment"},
	{"apps", "ReplicaSet"}, {"apps", "StatefulSet"}, {"batch", "CronJob"}, {"batch", "Job"},
}

func runsCode(o Object) bool { return slices.Contains(workloads, o.GroupKind) }
