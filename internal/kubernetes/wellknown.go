package kubernetes

// This file says what well-known charts and EKS add-ons install. It is used
// where tfsplit cannot see that for itself. Charts and add-ons are listed under
// the names by which they are published. Patterns are those of path.Match.

import (
	"path"
	"regexp"
	"slices"
)

// groupsByChart holds patterns for the API groups whose CRDs a chart or add-on installs.
var groupsByChart = map[string][]string{
	"actions-runner-controller":             {"actions.summerwind.dev"},
	"adot":                                  {"opentelemetry.io"},
	"amazon-cloudwatch-observability":       {"cloudwatch.aws.amazon.com"},
	"argo-cd":                               {"argoproj.io"},
	"argo-events":                           {"argoproj.io"},
	"argo-rollouts":                         {"argoproj.io"},
	"argo-workflows":                        {"argoproj.io"},
	"aws-gateway-controller-chart":          {"application-networking.k8s.aws"},
	"aws-load-balancer-controller":          {"elbv2.k8s.aws", "gateway.k8s.aws"},
	"aws-secrets-store-csi-driver-provider": {"secrets-store.csi.x-k8s.io"},
	"aws-vpc-cni":                           {"crd.k8s.amazonaws.com"},
	"base":                                  {"*.istio.io"},
	"cert-manager":                          {"cert-manager.io", "acme.cert-manager.io"},
	"cilium":                                {"cilium.io"},
	"cloudnative-pg":                        {"postgresql.cnpg.io"},
	"crossplane":                            {"apiextensions.crossplane.io", "pkg.crossplane.io"},
	"eck-operator":                          {"*.k8s.elastic.co"},
	"eck-operator-crds":                     {"*.k8s.elastic.co"},
	"external-dns":                          {"externaldns.k8s.io"},
	"external-secrets":                      {"external-secrets.io", "generators.external-secrets.io"},
	"flux-operator":                         {"fluxcd.controlplane.io"},
	"flux2":                                 {"*.toolkit.fluxcd.io"},
	"gatekeeper": {
		"config.gatekeeper.sh",
		"mutations.gatekeeper.sh",
		"templates.gatekeeper.sh",
	},
	"gateway-helm":                    {"gateway.envoyproxy.io", "gateway.networking.k8s.io"},
	"gha-runner-scale-set-controller": {"actions.github.com"},
	"grafana-operator":                {"grafana.integreatly.org"},
	"istio-base":                      {"*.istio.io"},
	"karpenter":                       {"karpenter.sh", "karpenter.k8s.aws"},
	"karpenter-crd":                   {"karpenter.sh", "karpenter.k8s.aws"},
	"keda":                            {"keda.sh", "eventing.keda.sh"},
	"kube-prometheus":                 {"monitoring.coreos.com"},
	"kube-prometheus-stack":           {"monitoring.coreos.com"},
	"kyverno":                         {"kyverno.io", "policies.kyverno.io"},
	"linkerd-crds":                    {"linkerd.io", "policy.linkerd.io"},
	"longhorn":                        {"longhorn.io"},
	"metallb":                         {"metallb.io"},
	"opentelemetry-operator":          {"opentelemetry.io"},
	"prometheus-operator-crds":        {"monitoring.coreos.com"},
	"rabbitmq-cluster-operator":       {"rabbitmq.com"},
	"rook-ceph":                       {"ceph.rook.io", "objectbucket.io"},
	"sealed-secrets":                  {"bitnami.com"},
	"secrets-store-csi-driver":        {"secrets-store.csi.x-k8s.io"},
	"snapshot-controller":             {"snapshot.storage.k8s.io", "groupsnapshot.storage.k8s.io"},
	"strimzi-kafka-operator":          {"*.strimzi.io"},
	"tigera-operator":                 {"operator.tigera.io", "crd.projectcalico.org"},
	"traefik":                         {"traefik.io", "traefik.containo.us"},
	"traefik-crds":                    {"traefik.io", "traefik.containo.us"},
	"trust-manager":                   {"trust.cert-manager.io"},
	"vault-secrets-operator":          {"secrets.hashicorp.com"},
	"velero":                          {"velero.io"},
	"vertical-pod-autoscaler":         {"autoscaling.k8s.io"},
	"victoria-metrics-k8s-stack":      {"operator.victoriametrics.com"},
	"victoria-metrics-operator":       {"operator.victoriametrics.com"},
	"vpa":                             {"autoscaling.k8s.io"},
	"vpc-cni":                         {"crd.k8s.amazonaws.com"},
}

// argoKinds tells apart the projects that share the group argoproj.io.
var argoKinds = map[string][]string{
	"argo-cd":        {"Application", "ApplicationSet", "AppProject"},
	"argo-events":    {"EventBus", "EventSource", "Sensor"},
	"argo-rollouts":  {"AnalysisRun", "AnalysisTemplate", "ClusterAnalysisTemplate", "Experiment", "Rollout"},
	"argo-workflows": {"*Workflow*"},
}

// KnownToSupply reports whether a well-known chart or EKS add-on installs the
// CRD of a kind. The chart may be named in any way that helm_release accepts.
func KnownToSupply(chartOrAddon string, kind GroupKind) bool {
	name := publishedName(chartOrAddon)
	if kinds, sharesGroup := argoKinds[name]; sharesGroup && !matchesAny(kinds, kind.Kind) {
		return false
	}

	return matchesAny(groupsByChart[name], kind.Group)
}

// installingGroups holds patterns for those of the groups above in which an object
// can make its operator install further CRDs, as an Argo CD Application does.
var installingGroups = []string{
	"argoproj.io", "*.crossplane.io", "*.fluxcd.io", "fluxcd.controlplane.io", "install.istio.io",
	"operator.tigera.io", "templates.gatekeeper.sh",
}

// KnownToInstallNoKinds reports whether a kind belongs to a well-known operator that
// installs no CRD for any of its objects. A cert-manager ClusterIssuer is an example.
func KnownToInstallNoKinds(kind GroupKind) bool {
	if matchesAny(installingGroups, kind.Group) {
		return false
	}

	for _, groups := range groupsByChart {
		if matchesAny(groups, kind.Group) {
			return true
		}
	}

	return false
}

// networkCharts install a cluster's pod network or its DNS.
var networkCharts = []string{"antrea", "aws-vpc-cni", "calico", "cilium", "coredns", "flannel", "tigera-operator"}

// KnownToRunNetwork reports whether other pods cannot become ready without a chart.
func KnownToRunNetwork(chart string) bool {
	return slices.Contains(networkCharts, publishedName(chart))
}

// controllers lists the classes that the controller of a chart or add-on serves.
var controllers = []struct {
	charts  []string
	kind    string
	classes []string
}{
	{
		charts:  []string{"aws-load-balancer-controller"},
		kind:    LoadBalancerClass,
		classes: []string{"service.k8s.aws/*"},
	},
	{
		charts:  []string{"aws-load-balancer-controller", "aws-alb-ingress-controller"},
		kind:    IngressClass,
		classes: []string{"alb"},
	},
	{
		charts: []string{"metallb", "kube-vip", "kube-vip-cloud-provider", "*cloud-controller-manager"},
		kind:   LoadBalancerClass,
	},
	{
		charts:  []string{"ingress-nginx", "nginx-ingress", "nginx-ingress-controller"},
		kind:    IngressClass,
		classes: []string{"nginx"},
	},
	{charts: []string{"traefik"}, kind: IngressClass, classes: []string{"traefik"}},
	{
		charts:  []string{"ingress-azure"},
		kind:    IngressClass,
		classes: []string{"azure-application-gateway", "azure/application-gateway"},
	},
	{
		charts:  []string{"aws-ebs-csi-driver"},
		kind:    CSIDriver,
		classes: []string{"ebs.csi.aws.com", "kubernetes.io/aws-ebs"},
	},
	{charts: []string{"aws-efs-csi-driver"}, kind: CSIDriver, classes: []string{"efs.csi.aws.com"}},
	{charts: []string{"aws-fsx-csi-driver"}, kind: CSIDriver, classes: []string{"fsx.csi.aws.com"}},
	{charts: []string{"aws-mountpoint-s3-csi-driver"}, kind: CSIDriver, classes: []string{"s3.csi.aws.com"}},
	{charts: []string{"csi-driver-nfs"}, kind: CSIDriver, classes: []string{"nfs.csi.k8s.io"}},
	{charts: []string{"hcloud-csi"}, kind: CSIDriver, classes: []string{"csi.hetzner.cloud"}},
	{charts: []string{"local-path-provisioner"}, kind: CSIDriver, classes: []string{"*/local-path*"}},
	{charts: []string{"longhorn"}, kind: CSIDriver, classes: []string{"driver.longhorn.io"}},
	{charts: []string{"rook-ceph"}, kind: CSIDriver, classes: []string{"*.csi.ceph.com"}},
}

// KnownToServe reports whether a well-known chart or add-on is the controller
// behind a reference. Any controller of the right kind may serve a reference
// that names no class.
func KnownToServe(chartOrAddon string, reference Reference) bool {
	name := publishedName(chartOrAddon)

	for _, controller := range controllers {
		if controller.kind != reference.Kind || !matchesAny(controller.charts, name) {
			continue
		}
		if reference.Name == "" || matchesAny(controller.classes, reference.Name) {
			return true
		}
	}

	return false
}

// IsAddressPool reports whether objects of the kind give LoadBalancer Services
// their addresses, as MetalLB's pools and advertisements do.
func IsAddressPool(kind GroupKind) bool {
	kinds := []string{"IPAddressPool", "AddressPool", "L2Advertisement", "BGPAdvertisement"}

	return kind.Group == "metallb.io" && slices.Contains(kinds, kind.Kind)
}

// IsNodePool reports whether objects of the kind make Karpenter start nodes.
func IsNodePool(kind GroupKind) bool {
	kinds := []string{"NodePool", "Provisioner", "*NodeClass", "AWSNodeTemplate"}

	return matchesAny([]string{"karpenter.*"}, kind.Group) && matchesAny(kinds, kind.Kind)
}

// versionSuffix matches what follows a chart's name in an archive or an OCI reference.
var versionSuffix = regexp.MustCompile(`(-v?\d+\.\d+.*\.tgz|\.tgz|[:@].*)$`)

// publishedName returns "keda" for kedacore/keda, keda-2.1.0.tgz or oci://example.com/keda:2.1.0.
func publishedName(chart string) string {
	return versionSuffix.ReplaceAllString(path.Base(chart), "")
}

func matchesAny(patterns []string, name string) bool {
	for _, pattern := range patterns {
		// The patterns are all in this file, and are valid.
		if matches, _ := path.Match(pattern, name); matches {
			return true
		}
	}

	return false
}
