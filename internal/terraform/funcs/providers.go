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

// providerFunctions returns the functions of the kubernetes provider and of the
// built-in one, under the providers' usual local names.
func providerFunctions() map[string]function.Function {
	text, value := param("text", cty.String), param("value", cty.DynamicPseudoType)
	return map[string]function.Function{
		"provider::kubernetes::manifest_decode":       limited(define(decodeManifest, text), checkSeparators, checkYAML),
		"provider::kubernetes::manifest_decode_multi": limited(define(decodeManifests, text), checkSeparators, checkYAML),
		"provider::kubernetes::manifest_encode":       limited(define(encodeManifests, value)),
		"provider::terraform::decode_tfvars":          limited(define(decodeTfvars, text), checkSeparators, checkJSON),
		"provider::terraform::encode_tfvars":          limited(define(encodeTfvars, value)),
		"provider::terraform::encode_expr":            limited(define(encodeExpr, *nullable("value"))),
	}
}

var documentSeparator = regexp.MustCompile(`(?:^|\s*\n)---\s*`)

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
		if err := checkManifest(manifest.Value); err != nil {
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

func checkManifest(v cty.Value) error {
	if v.IsNull() || !isMapping(v.Type()) {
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

func encodeManifests(args []cty.Value) (cty.Value, error) {
	manifests := args
	if isSequence(args[0].Type()) {
		manifests = args[0].AsValueSlice()
	}
	var documents []string
	for _, manifest := range manifests {
		if err := checkManifest(manifest); err != nil {
			return cty.NilVal, err
		}
		document, err := yaml.Marshal(ctyjson.SimpleJSONValue{Value: manifest})
		if err != nil {
			return cty.NilVal, err
		}
		if isSequence(args[0].Type()) {
			documents = append(documents, "---\n")
		}
		documents = append(documents, string(document))
	}
	return cty.StringVal(strings.Join(documents, "")), nil
}

func decodeTfvars(args []cty.Value) (cty.Value, error) {
	file, diagnostics := hclsyntax.ParseConfig([]byte(args[0].AsString()), "tfvars", hcl.InitialPos)
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	attributes, diagnostics := file.Body.JustAttributes()
	values := make(map[string]cty.Value, len(attributes))
	for name, attribute := range attributes {
		value, more := attribute.Expr.Value(nil)
		values[name], diagnostics = value, append(diagnostics, more...)
	}
	if diagnostics.HasErrors() {
		return cty.NilVal, diagnostics
	}
	return cty.ObjectVal(values), nil
}

func encodeTfvars(args []cty.Value) (cty.Value, error) {
	if !isMapping(args[0].Type()) {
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
