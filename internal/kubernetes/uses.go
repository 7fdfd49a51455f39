package kubernetes

import (
	"cmp"
	"slices"
)

// Reference names something that an object needs in order to become ready. An
// empty Name stands for the cluster's default of that kind.
type Reference struct {
	Kind, Name string
}

// A reference of one of these kinds also needs a controller that serves it.
// LoadBalancerClass is only a field of a Service, and not a kind of object.
const (
	LoadBalancerClass = "LoadBalancerClass"
	IngressClass      = "IngressClass"
	StorageClass      = "StorageClass"
	CSIDriver         = "CSIDriver"
)

// referenceFields gives the kind of object that a field refers to. The keys are
// in the form that normalizeName returns, so they also fit the arguments of
// typed resources.
var referenceFields = map[string]string{
	"claimname":          "PersistentVolumeClaim",
	"configmap":          "ConfigMap",
	"configmapkeyref":    "ConfigMap",
	"configmapref":       "ConfigMap",
	"imagepullsecrets":   "Secret",
	"ingressclassname":   IngressClass,
	"priorityclassname":  "PriorityClass",
	"runtimeclassname":   "RuntimeClass",
	"secret":             "Secret",
	"secretkeyref":       "Secret",
	"secretname":         "Secret",
	"secretref":          "Secret",
	"serviceaccountname": "ServiceAccount",
	"storageclassname":   StorageClass,
}

// ReadDetails fills in Labels, IsDefault and Uses from a manifest, or from the
// attributes of a typed resource. The object's kind must already be set.
func (o *Object) ReadDetails(manifest any) {
	o.Labels = Texts(Field(manifest, "metadata", "labels"))

	annotations := Texts(Field(manifest, "metadata", "annotations"))
	o.IsDefault = annotations["storageclass.kubernetes.io/is-default-class"] == "true" ||
		annotations["ingressclass.kubernetes.io/is-default-class"] == "true"

	spec := Field(manifest, "spec")
	o.Uses = referencesIn(spec)
	slices.SortFunc(o.Uses, func(a, b Reference) int {
		return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Name, b.Name))
	})
	o.Uses = slices.Compact(o.Uses)

	// These kinds need a class or a driver even if no field above names one.
	switch {
	case o.GroupKind == ServiceKind && Text(spec, "type") == "LoadBalancer":
		o.useUnlessNamed(LoadBalancerClass, cmp.Or(Text(spec, "loadBalancerClass"), Text(spec, "load_balancer_class")))
	case o.Kind == "Ingress":
		o.useUnlessNamed(IngressClass, annotations["kubernetes.io/ingress.class"])
	case o.Kind == "PersistentVolumeClaim", len(Items(spec, "volumeClaimTemplates")) > 0:
		o.useUnlessNamed(StorageClass, "")
	case o.Kind == StorageClass:
		o.useUnlessNamed(CSIDriver, cmp.Or(Text(manifest, "provisioner"), Text(manifest, "storage_provisioner")))
	}
}

func (o *Object) useUnlessNamed(kind, name string) {
	if !o.UsesKind(kind) {
		o.Uses = append(o.Uses, Reference{Kind: kind, Name: name})
	}
}

// UsesKind reports whether the object refers to anything of a kind.
func (o *Object) UsesKind(kind string) bool {
	return slices.ContainsFunc(o.Uses, func(reference Reference) bool { return reference.Kind == kind })
}

// referencesIn finds the referenceFields at any depth of a value.
func referencesIn(value any) []Reference {
	var references []Reference
	for _, item := range Items(value) {
		references = append(references, referencesIn(item)...)
	}

	fields, _ := value.(map[string]any)
	for key, field := range fields {
		if kind, isReference := referenceFields[normalizeName(key)]; isReference {
			for _, name := range namesIn(field) {
				references = append(references, Reference{Kind: kind, Name: name})
			}
		}
		references = append(references, referencesIn(field)...)
	}

	return references
}

// namesIn reads a field that holds a name, a map with the key "name", or a list of either.
func namesIn(field any) []string {
	items, isList := field.([]any)
	if !isList {
		items = []any{field}
	}

	var names []string
	for _, item := range items {
		if name := cmp.Or(Text(item), Text(item, "name")); name != "" {
			names = append(names, name)
		}
	}

	return names
}
