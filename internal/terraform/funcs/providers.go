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
		kubernetes + "manifest_decode_multi": checkFirst(define(decodeManifests, text), checkSeparators, checkYAML),
		kubernetes + "manifest_encode":       checkFirst(define(encodeManifests, value)),
		terraform + "decode_tfvars":          checkFirst(define(decodeTfvars, text), checkSeparators, checkJSON),
		terraform + "encode_tfvars":          checkFirst(define(encodeTfvars, value)),
		terraform + "encode_expr":            checkFirst(define(encodeExpr, anyParam("value"))),
	}
}

var documentSeparator = regexp.MustCompile(`(?:^|\s*\n)---\s*`)

// decodeManifests decodes a stream of YAML documents, and skips the empty ones.
func decodeManifests(args []cty.Value) (cty.Value, error) {
	var manifests []cty.Value
	for _, document := range documentSeparator.Split(args[0].AsString(), -1) {
		encoded, err := yaml.YAMLToJSON([]byte(document))
		if err != nil {
			return cty.NilVal, err
		}
		if text := string(encoded); text == "null" || text == "{}" {
			continue
		}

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
