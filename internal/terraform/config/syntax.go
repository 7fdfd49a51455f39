package config

// This file reads what HCL syntax says literally, without evaluating it.

import (
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfsplit/internal/terraform/addrs"
)

// NamesInBody returns the sorted names of the attributes and nested blocks of a body.
func NamesInBody(body *hclsyntax.Body) []string {
	names := slices.Collect(maps.Keys(body.Attributes))
	for _, block := range body.Blocks {
		names = append(names, BlockName(block))
	}
	slices.Sort(names)

	return slices.Compact(names)
}

// BlockName returns the type of a nested block. For a dynamic block, it returns
// the type of the blocks that it generates.
func BlockName(block *hclsyntax.Block) string {
	if block.Type == "dynamic" && len(block.Labels) == 1 {
		return block.Labels[0]
	}

	return block.Type
}

// Iterator returns the name by which a dynamic block's content refers to each element.
func Iterator(dynamic *hclsyntax.Block) string {
	if expr := attributeExpr(dynamic.Body, "iterator"); expr != nil {
		return hcl.ExprAsKeyword(expr)
	}

	return BlockName(dynamic)
}

func attributeExpr(body *hclsyntax.Body, name string) hclsyntax.Expression {
	if attr := body.Attributes[name]; attr != nil {
		return attr.Expr
	}

	return nil
}

func blocksOfType(body *hclsyntax.Body, blockType string) []*hclsyntax.Block {
	var blocks []*hclsyntax.Block
	for _, block := range body.Blocks {
		if block.Type == blockType {
			blocks = append(blocks, block)
		}
	}

	return blocks
}

// literalValue returns the value of an expression that refers to nothing. For
// any other expression it returns a null.
func literalValue(expr hclsyntax.Expression) cty.Value {
	switch expr.(type) {
	case *hclsyntax.LiteralValueExpr, *hclsyntax.TemplateExpr:
		value, diags := expr.Value(nil)
		if !diags.HasErrors() && value.IsKnown() {
			return value
		}
	}

	return cty.NullVal(cty.DynamicPseudoType)
}

func literalString(expr hclsyntax.Expression) string {
	value := literalValue(expr)
	if value.IsNull() || value.Type() != cty.String {
		return ""
	}

	return value.AsString()
}

// ListItems returns the items of a list that is written in brackets, such as
// depends_on. For any other expression it returns nil.
func ListItems(expr hclsyntax.Expression) []hclsyntax.Expression {
	if tuple, ok := expr.(*hclsyntax.TupleConsExpr); ok {
		return tuple.Exprs
	}

	return nil
}

// objectItems returns the items of an object that is written in braces, by the
// names that KeyName gives their keys.
func objectItems(expr hclsyntax.Expression) map[string]hclsyntax.Expression {
	object, ok := expr.(*hclsyntax.ObjectConsExpr)
	if !ok {
		return nil
	}

	items := map[string]hclsyntax.Expression{}
	for _, item := range object.Items {
		items[KeyName(item.KeyExpr)] = item.ValueExpr
	}

	return items
}

// KeyName returns the key of an object's item if it is written as a, "a" or
// a.b. For any other key it returns "".
func KeyName(key hclsyntax.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}

	return dottedName(key)
}

// dottedName returns a name such as aws.west, whether it is quoted or not,
// without any instance keys.
func dottedName(expr hclsyntax.Expression) string {
	parts := AddressParts(expr)
	if len(parts) == 0 {
		return literalString(expr)
	}

	names := make([]string, len(parts))
	for i, part := range parts {
		names[i] = part.Name
	}

	return strings.Join(names, ".")
}

// targetInExpr reads an address such as the "to" of a moved block.
func targetInExpr(expr hclsyntax.Expression) (addrs.Target, bool) {
	target, err := addrs.FromParts(AddressParts(expr))

	return target, err == nil
}

// AddressParts reads an expression as an address. A key that is computed, as in
// aws_subnet.a[each.key], becomes the unknown key.
func AddressParts(expr hclsyntax.Expression) []addrs.Part {
	switch expr := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return appendParts(nil, expr.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return appendParts(AddressParts(expr.Source), expr.Traversal)
	case *hclsyntax.IndexExpr:
		index := hcl.TraverseIndex{Key: literalValue(expr.Key)}
		return appendParts(AddressParts(expr.Collection), hcl.Traversal{index})
	default:
		return nil
	}
}

func appendParts(parts []addrs.Part, traversal hcl.Traversal) []addrs.Part {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			parts = append(parts, addrs.Part{Name: step.Name})
		case hcl.TraverseAttr:
			parts = append(parts, addrs.Part{Name: step.Name})
		case hcl.TraverseIndex:
			if len(parts) > 0 {
				parts[len(parts)-1].Key = KeyOf(step.Key)
			}
		}
	}

	return parts
}

// PathSteps reads an attribute path, quoted or not, as its names, keys and indexes.
// For example, spec[0].labels["app"] gives "spec", "0", "labels" and "app".
func PathSteps(expr hclsyntax.Expression) []string {
	if quoted := literalString(expr); quoted != "" {
		return strings.Split(quoted, ".")
	}

	// An expression that is not a path gives an empty traversal.
	traversal, _ := hcl.AbsTraversalForExpr(expr)

	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			key, err := convert.Convert(step.Key, cty.String)
			if err == nil && !key.IsNull() {
				steps = append(steps, key.AsString())
			}
		}
	}

	return steps
}

// KeyOf returns the instance key for a string or a number. For any other value
// it returns the unknown key.
func KeyOf(value cty.Value) addrs.Key {
	switch {
	case value.IsNull():
		return addrs.UnknownKey()
	case value.Type() == cty.String:
		return addrs.StringKey(value.AsString())
	case value.Type() == cty.Number:
		index, _ := value.AsBigFloat().Int64()
		return addrs.IntKey(int(index))
	default:
		return addrs.UnknownKey()
	}
}
