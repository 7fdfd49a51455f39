package kubernetes

import (
	"path"
	"regexp"
	"slices"
	"strings"
)

// wellKnown lists the API groups that charts and EKS add-ons bring, by the
// names under which they are published. A pattern is that of path.Match.
var wellKnown = []struct{ names, groups string }{
	{"actions-runner-controller", "actions.summerwind.dev"},
	{"adot opentelemetry-operator", "opentelemetry.io"},
	{"amazon-cloudwatch-observability", "cloudwatch.aws.amazon.com"},
	{"argo-cd argo-events argo-rollouts argo-workflows", "argoproj.io"},
	{"aws-gateway-controller-chart", "application-networking.k8s.aws"},
	{"aws-load-balancer-controller", "elbv2.k8s.aws gateway.k8s.aws"},
	{"aws-vpc-cni vpc-cni", "crd.k8s.amazonaws.com"},
	{"base istio-base", "*.istio.io"},
	{"cert-manager", "cert-manager.io acme.cert-manager.io"},
	{"cilium", "cilium.io"},
	{"cloudnative-pg", "postgresql.cnpg.io"},
	{"crossplane", "apiextensions.crossplane.io pkg.crossplane.io"},
	{"eck-operator eck-operator-crds", "*.k8s.elastic.co"},
	{"external-dns", "externaldns.k8s.io"},
	{"external-secrets", "external-secrets.io generators.external-secrets.io"},
	{"flux-operator", "fluxcd.controlplane.io"},
	{"flux2", "*.toolkit.fluxcd.io"},
	{"gatekeeper", "config.gatekeeper.sh mutations.gatekeeper.sh templates.gatekeeper.sh"},
	{"gateway-helm", "gateway.envoyproxy.io gateway.networking.k8s.io"},
	{"gha-runner-scale-set-controller", "actions.github.com"},
	{"grafana-operator", "grafana.integreatly.org"},
	{"karpenter karpenter-crd", "karpenter.sh karpenter.k8s.aws"},
	{"keda", "keda.sh eventing.keda.sh"},
	{"kube-prometheus kube-prometheus-stack prometheus-operator-crds", "monitoring.coreos.com"},
	{"kyverno", "kyverno.io policies.kyverno.io"},
	{"linkerd-crds", "linkerd.io policy.linkerd.io"},
	{"longhorn", "longhorn.io"},
	{"metallb", "metallb.io"},
	{"rabbitmq-cluster-operator", "rabbitmq.com"},
	{"rook-ceph", "ceph.rook.io objectbucket.io"},
	{"sealed-secrets", "bitnami.com"},
	{"secrets-store-csi-driver aws-secrets-store-csi-driver-provider", "secrets-store.csi.x-k8s.io"},
	{"snapshot-controller", "snapshot.storage.k8s.io groupsnapshot.storage.k8s.io"},
	{"strimzi-kafka-operator", "*.strimzi.io"},
	{"tigera-operator", "operator.tigera.io crd.projectcalico.org"},
	{"traefik traefik-crds", "traefik.io traefik.containo.us"},
	{"trust-manager", "trust.cert-manager.io"},
	{"vault-secrets-operator", "secrets.hashicorp.com"},
	{"velero", "velero.io"},
	{"vertical-pod-autoscaler vpa", "autoscaling.k8s.io"},
	{"victoria-metrics-k8s-stack victoria-metrics-operator", "operator.victoriametrics.com"},
}

// argoKinds tells apart the projects that share the group argoproj.io.
var argoKinds = map[string]string{
	"argo-cd":        "Application ApplicationSet AppProject",
	"argo-events":    "EventBus EventSource Sensor",
	"argo-rollouts":  "AnalysisRun AnalysisTemplate ClusterAnalysisTemplate Experiment Rollout",
	"argo-workflows": "*Workflow*",
}

// versionSuffix is what follows a chart's name in an archive or an OCI reference.
var versionSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*\.tgz|\.tgz|[:@].*)$`)

func publishedName(chart string) string { return versionSuffix.ReplaceAllString(path.Base(chart), "") }

// KnownToSupply reports whether a well-known chart or EKS add-on brings the
// kind. The chart may be named in any way that helm_release takes.
func KnownToSupply(chartOrAddon string, k GroupKind) bool {
	name := publishedName(chartOrAddon)
	if kinds, shared := argoKinds[name]; shared && !matchesAny(kinds, k.Kind) {
		return false
	}
	for _, row := range wellKnown {
		if matchesAny(row.names, name) {
			return matchesAny(row.groups, k.Group)
		}
	}
	return false
}

func matchesAny(patterns, name string) bool {
	return slices.ContainsFunc(strings.Fields(patterns), func(pattern string) bool {
		matches, err := path.Match(pattern, name)
		return err == nil && matches
	})
}

// IsAddressPool reports whether objects of the kind give LoadBalancer Services
// their addresses, as MetalLB's pools and advertisements do.
func IsAddressPool(k GroupKind) bool {
	return k.Group == "metallb.io" && matchesAny("IPAddressPool AddressPool L2Advertisement BGPAdvertisement", k.Kind)
}

// IsNodePool reports whether objects of the kind have Karpenter start nodes.
func IsNodePool(k GroupKind) bool {
	return matchesAny("karpenter.*", k.Group) && matchesAny("NodePool Provisioner *NodeClass AWSNodeTemplate", k.Kind)
}
