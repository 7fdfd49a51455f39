package config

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

// jsonBlocks lists the blocks that the language itself nests in each block, with
// their number of labels. Without a provider's schema its own nested blocks
// cannot be told from attributes, and stay attributes.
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

// stringMode says what the strings of a JSON value stand for.
type stringMode uint8

const (
	asTemplate stringMode = iota
	asExpression
	asText
)

var jsonExpressions = map[string][]string{
	"resource": {"depends_on", "provider"}, "data": {"depends_on", "provider"}, "ephemeral": {"depends_on", "provider"},
	"module": {"depends_on", "providers"}, "output": {"depends_on", "type"}, "variable": {"type"},
	"lifecycle": {"ignore_changes", "replace_triggered_by"}, "dynamic": {"iterator"}, "provisioner": {"when"},
	"moved": {"from", "to"}, "removed": {"from"}, "import": {"to", "provider"},
	"action": {"provider"}, "action_trigger": {"actions", "events"},
}

func modeOf(blockType, name string) stringMode {
	switch {
	case slices.Contains(jsonExpressions[blockType], name):
		return asExpression
	case blockType == "variable", blockType == "backend", blockType == "output" && name == "description":
		return asText
	default:
		return asTemplate
	}
}

// parseJSON translates JSON syntax to native syntax, so that all else has one form to read.
func parseJSON(text []byte, name string) (*hclsyntax.Body, error) {
	file, err := readJSON(text, name)
	if err != nil {
		return nil, err
	}
	var t translator
	body := t.body(file.Body, "")
	if t.diags.HasErrors() {
		return nil, &SyntaxError{t.diags}
	}
	return body, nil
}

// readJSON finds a mistake in the JSON itself first, which HCL would blame on line 1.
func readJSON(text []byte, name string) (*hcl.File, error) {
	var mistake *json.SyntaxError
	if err := json.Unmarshal(text, new(json.RawMessage)); errors.As(err, &mistake) {
		line := 1 + bytes.Count(text[:mistake.Offset], []byte("\n"))
		return nil, syntaxError(hcl.Range{Filename: name, Start: hcl.Pos{Line: line}}, "Invalid JSON", "JSON has no comments, and no comma after a last item.")
	}
	file, diags := hcljson.Parse(text, name)
	if diags.HasErrors() {
		return nil, &SyntaxError{diags}
	}
	return file, nil
}

type translator struct {
	diags hcl.Diagnostics
}

func (t *translator) body(source hcl.Body, blockType string) *hclsyntax.Body {
	var schema hcl.BodySchema
	for nested, labels := range jsonBlocks[blockType] {
		schema.Blocks = append(schema.Blocks, hcl.BlockHeaderSchema{Type: nested, LabelNames: make([]string, labels)})
	}
	content, rest, diags := source.PartialContent(&schema)
	t.diags = append(t.diags, diags...)
	body := &hclsyntax.Body{Attributes: hclsyntax.Attributes{}}
	for _, block := range content.Blocks {
		header := block.TypeRange
		if len(block.LabelRanges) > 0 {
			header = block.LabelRanges[len(block.LabelRanges)-1]
		}
		body.Blocks = append(body.Blocks, &hclsyntax.Block{
			Type: block.Type, Labels: block.Labels, Body: t.body(block.Body, block.Type),
			TypeRange: header, OpenBraceRange: header, CloseBraceRange: block.Body.MissingItemRange(),
		})
	}
	if blockType == "" {
		return body
	}
	// A nested block that is given twice reads as a duplicate attribute: the first stands.
	attributes, _ := rest.JustAttributes()
	for name, attr := range attributes {
		body.Attributes[name] = &hclsyntax.Attribute{Name: name, Expr: t.expression(attr.Expr, modeOf(blockType, name)), SrcRange: attr.Range}
	}
	return body
}

func (t *translator) expression(expr hcl.Expression, mode stringMode) hclsyntax.Expression {
	at := expr.Range()
	if items, diags := hcl.ExprList(expr); !diags.HasErrors() {
		tuple := &hclsyntax.TupleConsExpr{SrcRange: at}
		for _, item := range items {
			tuple.Exprs = append(tuple.Exprs, t.expression(item, mode))
		}
		return tuple
	}
	if pairs, diags := hcl.ExprMap(expr); !diags.HasErrors() {
		object := &hclsyntax.ObjectConsExpr{SrcRange: at}
		for _, pair := range pairs {
			object.Items = append(object.Items, hclsyntax.ObjectConsItem{KeyExpr: t.expression(pair.Key, mode), ValueExpr: t.expression(pair.Value, mode)})
		}
		return object
	}
	// With no context, a JSON string evaluates to its own text.
	value, _ := expr.Value(nil)
	if value.Type() != cty.String || mode == asText {
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	}
	text := []byte(value.AsString())
	if err := CheckNesting(text); err != nil {
		t.diags = append(t.diags, &hcl.Diagnostic{Severity: hcl.DiagError, Summary: "Expression too large", Detail: err.Error(), Subject: &at})
		text = nil
	}
	parse := hclsyntax.ParseTemplate
	if mode == asExpression {
		parse = hclsyntax.ParseExpression
	}
	parsed, diags := parse(text, at.Filename, at.Start)
	if diags.HasErrors() {
		// It may be a comment within a provider's nested block, which the engine does not parse.
		return &hclsyntax.LiteralValueExpr{Val: value, SrcRange: at}
	}
	return parsed
}
