package kube

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

const (
	namespaced  = true
	clusterWide = false
)

// typedKinds has the typed resources of the kubernetes provider, without their
// prefix and version. The apiVersion is that of the name without a version.
// Those that only patch an object are absent.
var typedKinds = map[string]struct {
	apiVersion, kind string
	namespaced       bool
}{
	"api_service":                         {"apiregistration.k8s.io/v1", "APIService", clusterWide},
	"certificate_signing_request":         {"certificates.k8s.io/v1beta1", "CertificateSigningRequest", clusterWide},
	"cluster_role":                        {"rbac.authorization.k8s.io/v1", "ClusterRole", clusterWide},
	"cluster_role_binding":                {"rbac.authorization.k8s.io/v1", "ClusterRoleBinding", clusterWide},
	"config_map":                          {"v1", "ConfigMap", namespaced},
	"cron_job":                            {"batch/v1beta1", "CronJob", namespaced},
	"csi_driver":                          {"storage.k8s.io/v1beta1", "CSIDriver", clusterWide},
	"daemon_set":                          {"apps/v1", "DaemonSet", namespaced},
	"daemonset":                           {"apps/v1", "DaemonSet", namespaced},
	"deployment":                          {"apps/v1", "Deployment", namespaced},
	"endpoint_slice":                      {"discovery.k8s.io/v1", "EndpointSlice", namespaced},
	"endpoints":                           {"v1", "Endpoints", namespaced},
	"horizontal_pod_autoscaler":           {"autoscaling/v1", "HorizontalPodAutoscaler", namespaced},
	"ingress":                             {"networking.k8s.io/v1beta1", "Ingress", namespaced},
	"ingress_class":                       {"networking.k8s.io/v1", "IngressClass", clusterWide},
	"job":                                 {"batch/v1", "Job", namespaced},
	"limit_range":                         {"v1", "LimitRange", namespaced},
	"mutating_webhook_configuration":      {"admissionregistration.k8s.io/v1", "MutatingWebhookConfiguration", clusterWide},
	"namespace":                           {"v1", "Namespace", clusterWide},
	"network_policy":                      {"networking.k8s.io/v1", "NetworkPolicy", namespaced},
	"persistent_volume":                   {"v1", "PersistentVolume", clusterWide},
	"persistent_volume_claim":             {"v1", "PersistentVolumeClaim", namespaced},
	"pod":                                 {"v1", "Pod", namespaced},
	"pod_disruption_budget":               {"policy/v1beta1", "PodDisruptionBudget", namespaced},
	"pod_security_policy":                 {"policy/v1beta1", "PodSecurityPolicy", clusterWide},
	"priority_class":                      {"scheduling.k8s.io/v1", "PriorityClass", clusterWide},
	"replication_controller":              {"v1", "ReplicationController", namespaced},
	"resource_quota":                      {"v1", "ResourceQuota", namespaced},
	"role":                                {"rbac.authorization.k8s.io/v1", "Role", namespaced},
	"role_binding":                        {"rbac.authorization.k8s.io/v1", "RoleBinding", namespaced},
	"runtime_class":                       {"node.k8s.io/v1", "RuntimeClass", clusterWide},
	"secret":                              {"v1", "Secret", namespaced},
	"service":                             {"v1", "Service", namespaced},
	"service_account":                     {"v1", "ServiceAccount", namespaced},
	"stateful_set":                        {"apps/v1", "StatefulSet", namespaced},
	"storage_class":                       {"storage.k8s.io/v1", "StorageClass", clusterWide},
	"validating_admission_policy":         {"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicy", clusterWide},
	"validating_admission_policy_binding": {"admissionregistration.k8s.io/v1", "ValidatingAdmissionPolicyBinding", clusterWide},
	"validating_webhook_configuration":    {"admissionregistration.k8s.io/v1", "ValidatingWebhookConfiguration", clusterWide},
}

var typedName = regexp.MustCompile(`^kubernetes_(\w+?)(?:_(v\d+(?:(?:alpha|beta)\d+)?))?$`)

func typedReader(resourceType string) (reader, bool) {
	parts := typedName.FindStringSubmatch(resourceType)
	if parts == nil {
		return reader{}, false
	}
	typed, ok := typedKinds[parts[1]]
	if !ok {
		return reader{}, false
	}
	kind := identity(typed.apiVersion, typed.kind)
	kind.Version = cmp.Or(parts[2], kind.Version)
	attributes := []string{"metadata"}
	if kind.GroupKind == serviceKind {
		attributes = append(attributes, "spec")
	}
	return reader{attributes, func(a Attributes) Object {
		o := kind
		o.Name = text(a, "metadata", "name")
		if typed.namespaced {
			o.Namespace = known(cmp.Or(rawText(a, "metadata", "namespace"), defaultNamespace))
		}
		o.LoadBalancer = o.GroupKind == serviceKind && text(a, "spec", "type") == "LoadBalancer"
		return o
	}}, true
}

// IsClusterWide reports whether a built-in kind has no namespace.
func IsClusterWide(k GroupKind) bool { return clusterWideKinds()[k] }

var clusterWideKinds = sync.OnceValue(func() map[GroupKind]bool {
	kinds := map[GroupKind]bool{{Group: "apiextensions.k8s.io", Kind: "CustomResourceDefinition"}: true}
	for _, typed := range typedKinds {
		group, _, grouped := strings.Cut(typed.apiVersion, "/")
		if !grouped {
			group = ""
		}
		kinds[GroupKind{Group: group, Kind: typed.kind}] = !typed.namespaced
	}
	return kinds
})
