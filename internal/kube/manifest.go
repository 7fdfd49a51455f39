package kube

import "strings"

var (
	crdKind     = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	serviceKind = GroupKind{"", "Service"}
)

// identity reads an apiVersion and a kind. Where the apiVersion is not known
// the version is empty, which tells it from the core group.
func identity(apiVersion, kind string) Object {
	group, version, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group, version = "", apiVersion
	}
	if isUnknown(group) {
		group, version = "", ""
	}
	return Object{GroupKind: GroupKind{group, known(kind)}, Version: known(version)}
}

// objectOf reads a decoded manifest.
func objectOf(manifest any) Object {
	o := identity(rawText(manifest, "apiVersion"), rawText(manifest, "kind"))
	o.Namespace, o.Name = text(manifest, "metadata", "namespace"), text(manifest, "metadata", "name")
	switch o.GroupKind {
	case crdKind:
		o.Defines = definitionOf(field(manifest, "spec"), o.Name)
	case serviceKind:
		o.LoadBalancer = text(manifest, "spec", "type") == "LoadBalancer"
	}
	return o
}

// definitionOf reads the spec of a CRD, in the v1 or the v1beta1 form.
func definitionOf(spec any, name string) *Definition {
	d := &Definition{GroupKind: GroupKind{text(spec, "group"), text(spec, "names", "kind")}}
	if d.Group == "" {
		// A CRD must be named PLURAL.GROUP.
		_, d.Group, _ = strings.Cut(name, ".")
	}
	versions := items(spec, "versions")
	if len(versions) == 0 {
		versions = []any{map[string]any{"name": field(spec, "version")}}
	}
	for _, version := range versions {
		if !boolean(field(version, "served"), true) {
			continue
		}
		name := text(version, "name")
		if name == "" {
			// A part of the list would say that the other versions are not served.
			return &Definition{GroupKind: d.GroupKind}
		}
		d.Versions = append(d.Versions, name)
		if !hasProperties(field(version, "schema")) && !hasProperties(field(spec, "validation")) {
			d.Schemaless = append(d.Schemaless, name)
		}
	}
	return d
}

// hasProperties takes an unknown schema to have them, as nearly all do.
func hasProperties(schema any) bool {
	properties := field(schema, "openAPIV3Schema", "properties")
	fields, _ := properties.(map[string]any)
	return len(fields) > 0 || isUnknown(properties)
}
