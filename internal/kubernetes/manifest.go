package kubernetes

import "strings"

// The kinds of which more than their identity is read.
var (
	CRDKind       = GroupKind{"apiextensions.k8s.io", "CustomResourceDefinition"}
	ServiceKind   = GroupKind{"", "Service"}
	NamespaceKind = GroupKind{"", "Namespace"}
)

// Identity reads an apiVersion and a kind. Where the apiVersion is not known
// the version is empty, which tells it from the core group.
func Identity(apiVersion, kind string) Object {
	group, version, grouped := strings.Cut(apiVersion, "/")
	if !grouped {
		group, version = "", apiVersion
	}
	if IsUnknown(group) {
		group, version = "", ""
	}
	return Object{GroupKind: GroupKind{group, Known(kind)}, Version: Known(version)}
}

// ObjectOf reads a decoded manifest.
func ObjectOf(manifest any) Object {
	o := Identity(RawText(manifest, "apiVersion"), RawText(manifest, "kind"))
	o.Namespace, o.Name = Text(manifest, "metadata", "namespace"), Text(manifest, "metadata", "name")
	if o.GroupKind == CRDKind {
		o.Defines = DefinitionOf(Field(manifest, "spec"), o.Name)
	} else {
		o.Describe(manifest)
	}
	return o
}

// DefinitionOf reads the spec of a CRD, in the v1 or the v1beta1 form.
func DefinitionOf(spec any, name string) *Definition {
	d := &Definition{GroupKind: GroupKind{Text(spec, "group"), Text(spec, "names", "kind")}}
	if d.Group == "" {
		// A CRD must be named PLURAL.GROUP.
		_, d.Group, _ = strings.Cut(name, ".")
	}
	versions := Items(spec, "versions")
	if len(versions) == 0 {
		versions = []any{map[string]any{"name": Field(spec, "version")}}
	}
	for _, version := range versions {
		if !Boolean(Field(version, "served"), true) {
			continue
		}
		name := Text(version, "name")
		if name == "" {
			// A part of the list would say that the other versions are not served.
			return &Definition{GroupKind: d.GroupKind}
		}
		d.Versions = append(d.Versions, name)
		d.Schemas = append(d.Schemas, digestOf(Field(version, "schema"), Field(spec, "validation")))
		if !hasProperties(Field(version, "schema")) && !hasProperties(Field(spec, "validation")) {
			d.Schemaless = append(d.Schemaless, name)
		}
	}
	return d
}

// hasProperties takes an unknown schema to have them, as nearly all do.
func hasProperties(schema any) bool {
	properties := Field(schema, "openAPIV3Schema", "properties")
	fields, _ := properties.(map[string]any)
	return len(fields) > 0 || IsUnknown(properties)
}
