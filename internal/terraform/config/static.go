package config

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfsplit/internal/terraform/addrs"
)

// pairs returns the items of an object that is written out, by keys such as a, "a" or a.b.
func pairs(expr hclsyntax.Expression) map[string]hclsyntax.Expression {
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

// KeyName returns the key of an object's item if it is written out, and else "".
func KeyName(key hclsyntax.Expression) string {
	if wrapper, ok := key.(*hclsyntax.ObjectConsKeyExpr); ok {
		key = wrapper.Wrapped
	}
	return dotted(key)
}

// dotted returns a name such as aws.west, whether it is quoted or not, without any keys.
func dotted(expr hclsyntax.Expression) string {
	var names []string
	for _, part := range Parts(expr) {
		names = append(names, part.Name)
	}
	if len(names) == 0 {
		return literalString(expr)
	}
	return strings.Join(names, ".")
}

func targetOf(expr hclsyntax.Expression) (addrs.Target, bool) {
	target, err := addrs.FromParts(Parts(expr))
	return target, err == nil
}

// Parts reads an expression as an address. A key that is computed is unknown.
func Parts(expr hclsyntax.Expression) []addrs.Part {
	switch e := expr.(type) {
	case *hclsyntax.ScopeTraversalExpr:
		return appendParts(nil, e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return appendParts(Parts(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return appendParts(Parts(e.Collection), hcl.Traversal{hcl.TraverseIndex{Key: literal(e.Key)}})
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

// Steps reads a path that is written out, quoted or not, as its names, keys and indexes in digits.
func Steps(expr hclsyntax.Expression) []string {
	if quoted := literalString(expr); quoted != "" {
		return strings.Split(quoted, ".")
	}
	traversal, _ := hcl.AbsTraversalForExpr(expr)
	var steps []string
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseRoot:
			steps = append(steps, step.Name)
		case hcl.TraverseAttr:
			steps = append(steps, step.Name)
		case hcl.TraverseIndex:
			if text, err := convert.Convert(step.Key, cty.String); err == nil && !text.IsNull() {
				steps = append(steps, text.AsString())
			}
		}
	}
	return steps
}

// KeyOf returns the instance key that a value stands for, or else the unknown key.
func KeyOf(value cty.Value) addrs.Key {
	switch {
	case value.IsNull():
	case value.Type() == cty.String:
		return addrs.StringKey(value.AsString())
	case value.Type() == cty.Number:
		n, _ := value.AsBigFloat().Int64()
		return addrs.IntKey(int(n))
	}
	return addrs.UnknownKey()
}
