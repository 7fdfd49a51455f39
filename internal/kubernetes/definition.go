package kubernetes

import (
	"fmt"
	"hash/fnv"
	"io"
	"maps"
	"slices"
	"strings"
)

// Definition is the kind that a CustomResourceDefinition adds to a cluster.
type Definition struct {
	GroupKind

	// Versions are the served versions. It is empty if they are not known yet.
	Versions []string

	// Schemas holds the digest of the schema of each of Versions.
	Schemas []SchemaDigest

	// Schemaless lists the versions whose schema has no properties. The
	// kubernetes provider dry-runs objects of such a version while it plans.
	Schemaless []string
}

// DefinitionOf reads the spec of a CRD, in the v1 or the v1beta1 form. name is
// the CRD's own name.
func DefinitionOf(spec any, name string) *Definition {
	kind := GroupKind{Group: Text(spec, "group"), Kind: Text(spec, "names", "kind")}
	if kind.Group == "" {
		// A CRD must be named PLURAL.GROUP.
		_, kind.Group, _ = strings.Cut(name, ".")
	}

	// The v1beta1 form may have a single version, and one schema for all versions.
	sharedSchema := Field(spec, "validation")
	versions := Items(spec, "versions")
	if len(versions) == 0 {
		versions = []any{map[string]any{"name": Field(spec, "version")}}
	}

	definition := &Definition{GroupKind: kind}
	for _, version := range versions {
		if !Boolean(Field(version, "served"), true) {
			continue
		}

		versionName := Text(version, "name")
		if versionName == "" {
			// An incomplete list would claim that the unknown version is not served.
			return &Definition{GroupKind: kind}
		}

		schema := Field(version, "schema")
		definition.Versions = append(definition.Versions, versionName)
		definition.Schemas = append(definition.Schemas, digestOf(schema, sharedSchema))
		if !hasProperties(schema) && !hasProperties(sharedSchema) {
			definition.Schemaless = append(definition.Schemaless, versionName)
		}
	}

	return definition
}

// hasProperties assumes that an unknown schema has properties, as nearly all do.
func hasProperties(schema any) bool {
	properties := Field(schema, "openAPIV3Schema", "properties")
	fields, _ := properties.(map[string]any)

	return len(fields) > 0 || IsUnknown(properties)
}

// SchemaDigest tells two schemas of a kind apart. It ignores descriptions. It
// is the same in every process, because charts are rendered in child processes.
type SchemaDigest uint64

func digestOf(schemas ...any) SchemaDigest {
	digest := fnv.New64a()
	writeSchema(digest, schemas)

	return SchemaDigest(digest.Sum64())
}

// writeSchema writes a part of a schema with its keys sorted, and without descriptions.
func writeSchema(w io.Writer, value any) {
	switch value := value.(type) {
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			// A property may itself be called "description". Its value is then a map.
			if _, isText := value[key].(string); isText && key == "description" {
				continue
			}

			fmt.Fprintf(w, "%q{", key)
			writeSchema(w, value[key])
			fmt.Fprint(w, "}")
		}

	case []any:
		for _, item := range value {
			writeSchema(w, item)
		}

	default:
		fmt.Fprintf(w, "%v,", value)
	}
}
