package funcs

import (
	"encoding/json"
	"errors"
	"regexp"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"sigs.k8s.io/yaml"
)

// providerFunctions returns the functions of the kubernetes provider and of the built-in
// terraform provider. It assumes that the providers have their usual local names.
func providerFunctions() map[string]function.Function {
	const (
		kubernetes = "provider::kubernetes::"
		terraform  = "provider::terraform::"
	)

	text := param("text", cty.String)
	value := param("value", cty.DynamicPseudoType)

	return map[string]function.Function{
		kubernetes + "manifest_decode":       checkFirst(define(decodeManifest, text), checkSeparators, checkYAML),
		kubernetes + "manifest_decode_map":   checkFirst(defineVariadic(decodeManifestMap, text)),
		kubernetes + "manifest_decode_multi": checkFirst(define(decodeManifests, text), checkSeparators, checkYAML),
		kubernetes + "manifest_encode":       checkFirst(define(encodeManifests, value)),
		terraform + "decode_tfvars":          checkFirst(define(decodeTfvars, text), checkSeparators, checkJSON),
		terraform + "encode_tfvars":          checkFirst(define(encodeTfvars, value)),
		terraform + "encode_expr":            checkFirst(define(encodeExpr, anyParam("value"))),
	}
}

var documentSeparator = regexp.MustCompile(`(?:^|\s*\n)---\s*`)

// decodeDocuments converts a stream of YAML documents to JSON, and skips the empty ones.
func decodeDocuments(stream string) ([]json.RawMessage, error) {
	var documents []json.RawMessage
	for _, document := range documentSeparator.Split(stream, -1) {
		encoded, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return nil, err
		}

		if text := string(encoded); text != "null" && text != "{}" {
			documents = append(documents, encoded)
		}
	}

	return documents, nil
}

func decodeManifests(args []cty.Value) (cty.Value, error) {
	documents, err := decodeDocuments(args[0].AsString())
	if err != nil {
		return cty.NilVal, err
	}

	var manifests []cty.Value
	for _, encoded := range documents {
		var manifest ctyjson.SimpleJSONValue
		if err := json.Unmarshal(encoded, &manifest); err != nil {
			return cty.NilVal, err
		}
		if err := validateManifest(manifest.Value); err != nil {
			return cty.NilVal, err
		}

		manifests = append(manifests, manifest.Value)
	}

	return cty.TupleVal(manifests), nil
}

func decodeManifest(args []cty.Value) (cty.Value, error) {
	manifests, err := decodeManifests(args)
	if err != nil {
		return cty.NilVal, err
	}
	if manifests.LengthInt() != 1 {
		return cty.NilVal, errors.New("the text must hold exactly one manifest")
	}

	return manifests.AsValueSlice()[0], nil
}

// decodeManifestMap decodes any number of YAML streams into one object, with keys such as
// "Deployment.apps/default/web". The items of a List count as manifests of their own.
func decodeManifestMap(args []cty.Value) (cty.Value, error) {
	manifests := map[string]cty.Value{}
	for _, text := range args {
		stream := []cty.Value{text}
		if err := checkSeparators(stream); err != nil {
			return cty.NilVal, err
		}
		if err := checkYAML(stream); err != nil {
			return cty.NilVal, err
		}

		documents, err := decodeDocuments(text.AsString())
		if err != nil {
			return cty.NilVal, err
		}
		if err := addManifests(manifests, documents, objectHeader{}); err != nil {
			return cty.NilVal, err
		}
	}

	return cty.ObjectVal(manifests), nil
}

// objectHeader holds the fields that identify a Kubernetes object, and the items of a List.
type objectHeader struct {
	APIVersion string `json:"apiVersion"`
	Kind       string `json:"kind"`
	Metadata   struct {
		Name      string `json:"name"`
		Namespace string `json:"namespace"`
	} `json:"metadata"`
	Items []json.RawMessage `json:"items"`
}

// addManifests adds documents under their keys. defaults has the apiVersion and the kind
// for those that name none, which the items of a list such as a PodList need not.
func addManifests(manifests map[string]cty.Value, documents []json.RawMessage, defaults objectHeader) error {
	for _, document := range documents {
		header := defaults
		if err := json.Unmarshal(document, &header); err != nil {
			return err
		}

		itemKind, isList := strings.CutSuffix(header.Kind, "List")
		if isList && header.Items != nil && header.Metadata.Name == "" {
			itemDefaults := objectHeader{APIVersion: header.APIVersion, Kind: itemKind}
			if err := addManifests(manifests, header.Items, itemDefaults); err != nil {
				return err
			}
			continue
		}

		if header.APIVersion == "" || header.Kind == "" || header.Metadata.Name == "" {
			return errors.New("a manifest must have apiVersion, kind and metadata.name")
		}
		if _, isRepeated := manifests[header.key()]; isRepeated {
			return errors.New("two manifests describe the same object")
		}

		var manifest ctyjson.SimpleJSONValue
		if err := json.Unmarshal(document, &manifest); err != nil {
			return err
		}

		fields := manifest.AsValueMap()
		fields["apiVersion"] = cty.StringVal(header.APIVersion)
		fields["kind"] = cty.StringVal(header.Kind)
		manifests[header.key()] = cty.ObjectVal(fields)
	}

	return nil
}

func (h objectHeader) key() string {
	key := h.Kind
	if group, _, hasGroup := strings.Cut(h.APIVersion, "/"); hasGroup {
		key += "." + group
	}
	if h.Metadata.Namespace != "" {
		key += "/" + h.Metadata.Namespace
	}

	return key + "/" + h.Metadata.Name
}

func validateManifest(v cty.Value) error {
	if v.IsNull() || !isMapOrObject(v.Type()) {
		return errors.New("a manifest must be an object")
	}

	fields := v.AsValueMap()
	for _, name := range []string{"apiVersion", "kind", "metadata"} {
		if _, ok := fields[name]; !ok {
			return errors.New("a manifest must have " + name)
		}
	}

	return nil
}

// encodeManifests encodes one manifest, or a list of them as a stream of YAML documents.
func encodeManifests(args []cty.Value) (cty.Value, error) {
	isList := isSequence(args[0].Type())

	manifests := args
	if isList {
		manifests = args[0].AsValueSlice()
	}

	var text strings.Builder
	for _, manifest := range manifests {
		if err := validateManifest(manifest); err != nil {
			return cty.NilVal, err
		}

		document, err := yaml.Marshal(ctyjson.SimpleJSONValue{Value: manifest})
		if err != nil {
			return cty.NilVal, err
		}

		if isList {
			text.WriteString("---\n")
		}
		text.Write(document)
	}

	return cty.StringVal(text.String()), nil
}

func decodeTfvars(args []cty.Value) (cty.Value, error) {
	file, diagnostics := hclsyntax.ParseConfig([]byte(args[0].AsString()), "tfvars", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}

	attributes, diagnostics := file.Body.JustAttributes()
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}

	values := make(map[string]cty.Value, len(attributes))
	for name, attribute := range attributes {
		value, diagnostics := attribute.Expr.Value(nil)
		if diagnostics.HasErrors() {
			return cty.NilVal, diagnostics
		}

		values[name] = value
	}

	return cty.ObjectVal(values), nil
}

func encodeTfvars(args []cty.Value) (cty.Value, error) {
	if !isMapOrObject(args[0].Type()) {
		return cty.NilVal, errors.New("an object or a map is required")
	}

	file := hclwrite.NewEmptyFile()
	for name, value := range args[0].Elements() {
		if !hclsyntax.ValidIdentifier(name.AsString()) {
			return cty.NilVal, errors.New("every key must be a valid variable name")
		}

		file.Body().SetAttributeValue(name.AsString(), value)
	}

	return cty.StringVal(string(file.Bytes())), nil
}

func encodeExpr(args []cty.Value) (cty.Value, error) {
	return cty.StringVal(string(hclwrite.TokensForValue(args[0]).Bytes())), nil
}
