package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// The functions here take expressions, and not their values.

// try is unknown as soon as the first argument that does not fail has any
// unknown part, since that part might fail yet. The later arguments count too,
// unless it is a plain value that is sure to be there.
func (fr frame) try(exprs []hclsyntax.Expression, at hcl.Range) *value {
	for i, expr := range exprs {
		switch v := fr.eval(expr); {
		case v.kind == failed:
		case v.isWhole():
			return v
		case i+1 < len(exprs) && (v.kind == unknown && !v.scalar || v.deep().isFallible()):
			return ofNoType(pending(v.deep(), []*value{v, fr.try(exprs[i+1:], at)}, nil))
		default:
			return ofNoType(pending(v.deep(), []*value{v}, nil))
		}
	}
	return failedValue(at, "no argument of try succeeds")
}

// ofNoType is for an unknown whose type the engine forgets, so that flatten must take it for a list.
func ofNoType(v *value) *value {
	v.scalar = false
	return v
}

func (fr frame) can(exprs []hclsyntax.Expression, at hcl.Range) *value {
	if len(exprs) != 1 {
		return failedValue(at, "can takes one argument")
	}
	v := fr.eval(exprs[0])
	if v.kind != failed && !v.isWhole() {
		return scalarFrom(v.deep())
	}
	return knownValue(cty.BoolVal(v.kind != failed))
}

// convert takes a type, which is no value.
func (fr frame) convert(exprs []hclsyntax.Expression, at hcl.Range) *value {
	if len(exprs) == 2 {
		if t, defaults, diags := typeexpr.TypeConstraintWithDefaults(exprs[1]); !diags.HasErrors() {
			return fr.forecast.conform(fr.eval(exprs[0]), t, defaults, at)
		}
	}
	return failedValue(at, "convert fails on its arguments")
}
