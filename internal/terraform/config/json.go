package config

// This file translates JSON syntax to native syntax, so that the rest of
// tfsplit has only one form to read.

import (
	"bytes"
	"encoding/json"
	"errors"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	hcljson "github.com/hashicorp/hcl/v2/json"
	"github.com/zclconf/go-cty/cty"
)

// jsonBlocks lists, for each type of block, the blocks that the language nests
// in it, with their number of labels. The type "" is the file.
//
// In JSON, only a provider's schema can tell its nested blocks from attributes.
// tfsplit has no schema, so they stay attributes.
var jsonBlocks = map[string]map[string]int{
	"": {
		"terraform": 0, "locals": 0, "moved": 0, "import": 0, "removed": 0,
		"variable": 1, "output": 1, "module": 1, "provider": 1, "check": 1,
		"resource": 2, "data": 2, "ephemeral": 2, "action": 2,
	},
	"terraform": {"required_providers": 0, "backend": 1, "cloud": 0, "encryption": 0},
	"resource":  {"lifecycle": 0, "provisioner": 1, "connection": 0, "dynamic": 1},
	"data":      {"lifecycle": 0, "dynamic": 1},
	"ephemeral": {"lifecycle": 0, "dynamic": 1},
	"provider":  {"dynamic": 1},
	"action":    {"config": 0},
	"config":    {"dynamic": 1},
	"dynamic":   {"content": 0},
	"content":   {"dynamic": 1},
	"module":    {"lifecycle": 0},
	"removed":   {"lifecycle": 0},
	"lifecycle": {"precondition": 0, "postcondition": 0, "action_trigger": 0},
	"output":    {"precondition": 0},
	"variable":  {"validation": 0},
}

// jsonExpressions lists, for each type of block, the attributes whose strings
// are bare expressions.
var jsonExpressions = map[string][]string{
	"resource":       {"depends_on", "provider"},
	"data":           {"depends_on", "provider"},
	"ephemeral":      {"depends_on", "provider"},
	"module":         {"depends_on", "providers"},
	"output":         {"depends_on", "type"},
	"variable":       {"type"},
	"lifecycle":      {"ignore_changes", "replace_triggered_by"},
	"dynamic":        {"iterator"},
	"provisioner":    {"when"},
	"moved":          {"from", "to"},
	"removed":        {"from"},
	"import":         {"to", "provider"},
	"action":         {"provider"},
	"action_trigger": {"actions", "events"},
}

// stringMode says how Terraform reads the strings of a JSON value.
type stringMode uint8

const (
	asTemplate   stringMode = iota // "${aws_vpc.main.id}" is a reference.
	asExpression                   // "aws_vpc.main" is a reference.
	asText                         // Nothing is a reference.
)

func stringModeOf(blockType, attribute string) stringMode {
	switch {
	case slices.Contains(jsonExpressions[blockType], attribute):
		return asExpression
	case blockType == "variable", blockType == "backend", blockType == "output" && attribute == "description":
		return asText
	default:
		return asTemplate
	}
}

// parseJSONConfig parses a .tf.json file.
func parseJSONConfig(text []byte, name string) (*hclsyntax.Body, error) {
	file, err := parseJSON(text, name)
	if err != nil {
		return nil, err
	}

	var translator jsonTranslator
	body := translator.translateBody(file.Body, "")
	if translator.diags.HasErrors() {
		return nil, &SyntaxError{Diagnostics: translator.diags}
	}

	return body, nil
}

// parseJSONVarFile parses a .tfvars.json file.
func parseJSONVarFile(text []byte, name string) (map[string]hclsyntax.Expression, error) {
	file, err := parseJSON(text, name)
	if err != nil {
		return nil, err
	}

	attributes, diags := file.Body.JustAttributes()
	if diags.HasErrors() {
		return nil, &SyntaxError{Diagnostics: diags}
	}

	var translator jsonTranslator
	values := map[string]hclsyntax.Expression{}
	for variable, attr := range attributes {
		values[variable] = translator.translateExpr(attr.Expr, asText)
	}

	return values, nil
}

func parseJSON(text []byte, name string) (*hcl.File, error) {
	// HCL reports invalid JSON at line 1. The standard library knows the real line.
	err := json.Unmarshal(text, new(json.RawMessage))
	if invalid, ok := errors.AsType[*json.SyntaxError](err); ok {
		line := 1 + bytes.Count(text[:invalid.Offset], []byte("\n"))
		subject := hcl.Range{Filename: name, Start: hcl.Pos{Line: line}}

		return nil, newSyntaxError(subject, "Invalid JSON", describeInvalidJSON(text))
	}

	file, diags := hcljson.Parse(text, name)
	if diags.HasErrors() {
		return nil, &SyntaxError{Diagnostics: diags}
	}

	return file, nil
}

// describeInvalidJSON says what is probably wrong with a file. It does not use the parser's own
// message, which quotes a character that may be part of a secret.
func describeInvalidJSON(text []byte) string {
	text = bytes.TrimSpace(text)

	switch {
	case len(text) == 0:
		return "The file is empty. Delete it, or write {} in it."
	case bytes.HasPrefix(text, []byte("```")):
		return "Remove the Markdown fences around the text."
	default:
		return "Look for a missing comma, quote or bracket. JSON has no comments, and no comma after a last item."
	}
}

// jsonTranslator collects the diagnostics of translating one file.
type jsonTranslator struct {
	diags hcl.Diagnostics
}

func (t *jsonTranslator) translateBody(source hcl.Body, blockType string) *hclsyntax.Body {
	var schema hcl.BodySchema
	for nestedType, labels := range jsonBlocks[blockType] {
		header := hcl.BlockHeaderSchema{Type: nestedType, LabelNames: make([]string, labels)}
		schema.Blocks = append(schema.Blocks, header)
	}

	content, rest, diags := source.PartialContent(&schema)
	t.diags = append(t.diags, diags...)

	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, block := range content.Blocks {
		body.Blocks = append(body.Blocks, t.translateBlock(block))
	}

	// A file has no attributes of its own.
	if blockType == "" {
		return body
	}

	// A provider's nested block may be given twice, which HCL reports here as a
	// duplicate attribute. The first one is kept.
	attributes, _ := rest.JustAttributes()
	for name, attr := range attributes {
		body.Attributes[name] = &hclsyntax.Attribute{
			Name:     name,
			Expr:     t.translateExpr(attr.Expr, stringModeOf(blockType, name)),
			SrcRange: attr.Range,
		}
	}

	return body
}

func (t *jsonTranslator) translateBlock(block *hcl.Block) *hclsyntax.Block {
	// Many blocks share the key that holds their type, so each starts at its last label.
	header := block.TypeRange
	if len(block.LabelRanges) > 0 {
		header = block.LabelRanges[len(block.LabelRanges)-1]
	}

	return &hclsyntax.Block{
		Type:            block.Type,
		Labels:          block.Labels,
		Body:            t.translateBody(block.Body, block.Type),
		TypeRange:       header,
		OpenBraceRange:  header,
		CloseBraceRange: block.Body.MissingItemRange(),
	}
}

func (t *jsonTranslator) translateExpr(expr hcl.Expression, mode stringMode) hclsyntax.Expression {
	sourceRange := expr.Range()

	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: sourceRange}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, t.translateExpr(item, mode))
		}

		return tuple
	}

	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: sourceRange}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{
				KeyExpr:   t.translateExpr(pair.Key, mode),
				ValueExpr: t.translateExpr(pair.Value, mode),
			})
		}

		return object
	}

	// With no context, a JSON string evaluates to its own text.
	value, _ := expr.Value(nil)
	literal := &hclsyntax.LiteralValueExpr{Val: value, SrcRange: sourceRange}
	if value.Type() != cty.String || mode == asText {
		return literal
	}

	text := []byte(value.AsString())
	if err := CheckNesting(text); err != nil {
		t.diags = append(t.diags, &hcl.Diagnostic{
			Severity: hcl.DiagError,
			Summary:  "Expression too large",
			Detail:   err.Error(),
			Subject:  &sourceRange,
		})

		return literal
	}

	parse := hclsyntax.ParseTemplate
	if mode == asExpression {
		parse = hclsyntax.ParseExpression
	}

	parsed, diags := parse(text, sourceRange.Filename, sourceRange.Start)
	if diags.HasErrors() {
		// The string may be a comment within a provider's nested block, which
		// Terraform does not parse.
		return literal
	}

	return parsed
}
