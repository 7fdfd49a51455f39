package kubernetes

import (
	"cmp"
	"slices"
	"strings"
)

// Reference names what an object needs in order to become ready. An empty
// Name stands for the cluster's default of that kind.
type Reference struct{ Kind, Name string }

// The kinds of reference that a controller stands behind. LoadBalancerClass is no kind of object.
const (
	LoadBalancerClass = "LoadBalancerClass"
	IngressClass      = "IngressClass"
	StorageClass      = "StorageClass"
	CSIDriver         = "CSIDriver"
)

// referenceFields gives the kind that a field names, as text or under "name".
// Fields are in lower case with no underscores, so that providers' spellings fit too.
var referenceFields = map[string]string{
	"storageclassname": StorageClass, "ingressclassname": IngressClass, "serviceaccountname": "ServiceAccount",
	"priorityclassname": "PriorityClass", "runtimeclassname": "RuntimeClass", "claimname": "PersistentVolumeClaim",
	"secretname": "Secret", "secret": "Secret", "secretref": "Secret", "secretkeyref": "Secret", "imagepullsecrets": "Secret",
	"configmap": "ConfigMap", "configmapref": "ConfigMap", "configmapkeyref": "ConfigMap",
}

// Describe adds what a manifest, or a typed resource's attributes, say beyond an object's identity.
func (o *Object) Describe(manifest any) {
	o.Labels = Texts(Field(manifest, "metadata", "labels"))
	annotations, spec := Texts(Field(manifest, "metadata", "annotations")), Field(manifest, "spec")
	o.IsDefault = annotations["storageclass.kubernetes.io/is-default-class"] == "true" || annotations["ingressclass.kubernetes.io/is-default-class"] == "true"
	o.Uses = references(spec, nil)
	slices.SortFunc(o.Uses, func(a, b Reference) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name)) })
	o.Uses = slices.Compact(o.Uses)
	orDefault := func(kind, name string) {
		if !o.UsesKind(kind) {
			o.Uses = append(o.Uses, Reference{kind, name})
		}
	}
	switch {
	case o.GroupKind == ServiceKind && Text(spec, "type") == "LoadBalancer":
		orDefault(LoadBalancerClass, cmp.Or(Text(spec, "loadBalancerClass"), Text(spec, "load_balancer_class")))
	case o.Kind == "Ingress":
		orDefault(IngressClass, annotations["kubernetes.io/ingress.class"])
	case o.Kind == "PersistentVolumeClaim", len(Items(spec, "volumeClaimTemplates")) > 0:
		orDefault(StorageClass, "")
	case o.Kind == StorageClass:
		orDefault(CSIDriver, cmp.Or(Text(manifest, "provisioner"), Text(manifest, "storage_provisioner")))
	}
}

// UsesKind reports whether the object names anything of a kind.
func (o *Object) UsesKind(kind string) bool {
	return slices.ContainsFunc(o.Uses, func(r Reference) bool { return r.Kind == kind })
}

func references(v any, found []Reference) []Reference {
	for _, item := range Items(v) {
		found = references(item, found)
	}
	fields, _ := v.(map[string]any)
	for key, value := range fields {
		if kind := referenceFields[strings.ToLower(strings.ReplaceAll(key, "_", ""))]; kind != "" {
			for _, item := range append([]any{value}, Items(value)...) {
				if name := cmp.Or(Text(item), Text(item, "name")); name != "" {
					found = append(found, Reference{kind, name})
				}
			}
		}
		found = references(value, found)
	}
	return found
}

// controllers lists what well-known charts and add-ons serve. The patterns are those of path.Match.
var controllers = []struct{ names, kind, classes string }{
	{"aws-load-balancer-controller", LoadBalancerClass, "service.k8s.aws/*"},
	{"aws-load-balancer-controller aws-alb-ingress-controller", IngressClass, "alb"},
	{"metallb kube-vip kube-vip-cloud-provider *cloud-controller-manager", LoadBalancerClass, ""},
	{"ingress-nginx nginx-ingress nginx-ingress-controller", IngressClass, "nginx"},
	{"traefik", IngressClass, "traefik"},
	{"ingress-azure", IngressClass, "azure-application-gateway azure/application-gateway"},
	{"aws-ebs-csi-driver", CSIDriver, "ebs.csi.aws.com kubernetes.io/aws-ebs"},
	{"aws-efs-csi-driver", CSIDriver, "efs.csi.aws.com"},
	{"aws-fsx-csi-driver", CSIDriver, "fsx.csi.aws.com"},
	{"aws-mountpoint-s3-csi-driver", CSIDriver, "s3.csi.aws.com"},
	{"csi-driver-nfs", CSIDriver, "nfs.csi.k8s.io"},
	{"hcloud-csi", CSIDriver, "csi.hetzner.cloud"},
	{"local-path-provisioner", CSIDriver, "*/local-path*"},
	{"longhorn", CSIDriver, "driver.longhorn.io"},
	{"rook-ceph", CSIDriver, "*.csi.ceph.com"},
}

// KnownToServe reports whether a well-known chart or add-on is the controller behind a reference.
func KnownToServe(chartOrAddon string, r Reference) bool {
	name := publishedName(chartOrAddon)
	return slices.ContainsFunc(controllers, func(c struct{ names, kind, classes string }) bool {
		return c.kind == r.Kind && matchesAny(c.names, name) && (r.Name == "" || matchesAny(c.classes, r.Name))
	})
}
