package eval

import (
	"strings"

	"tfsplit/internal/terraform/funcs"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

func (fr frame) conditional(e *hclsyntax.ConditionalExpr, condition *value) *value {
	switch condition.kind {
	case failed:
		return condition
	case unknown:
		return pending(condition.deep(), []*value{fr.eval(e.TrueResult), fr.eval(e.FalseResult)}, nil)
	default:
	}
	is, ok := condition.truth()
	if !ok {
		return failedValue(e.Condition.Range(), "a condition is not true or false")
	}
	taken, other := e.TrueResult, e.FalseResult
	if !is {
		taken, other = other, taken
	}
	result := fr.eval(taken)
	if result.kind != known || !result.cty.Type().IsPrimitiveType() || result.cty.Type() == cty.String {
		return result
	}
	// The branch not taken decides the type too: true ? 1 : "a" is a string.
	if untaken := fr.eval(other); untaken.kind == known && untaken.cty.Type() == cty.String {
		if text, err := convert.Convert(result.cty, cty.String); err == nil {
			return knownValue(text).marked(result.marks)
		}
	}
	return result
}

func (fr frame) binary(e *hclsyntax.BinaryOpExpr, left, right *value) *value {
	switch e.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		for _, side := range []*value{left, right} {
			if is, ok := side.truth(); ok && is == (e.Op == hclsyntax.OpLogicalOr) && fr.forecast.shortCircuits {
				return knownValue(cty.BoolVal(is))
			}
		}
	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		if fr.forecast.cannotEqual(left, right) || fr.forecast.cannotEqual(right, left) {
			return knownValue(cty.BoolVal(e.Op == hclsyntax.OpNotEqual))
		}
		if left.isWhole() && right.isWhole() && fr.forecast.affordable(left, right) {
			return knownValue(cty.BoolVal(funcs.Equal(left.cty, right.cty) == (e.Op == hclsyntax.OpEqual))).marked(allMarks(left, right))
		}
	}
	return fr.operate(e.Op, e.SrcRange, left, right)
}

// cannotEqual reports whether the engine can tell a value that is not wholly known from a known one.
func (f *Forecast) cannotEqual(partial, other *value) bool {
	switch {
	case partial.kind == list || partial.kind == object:
		return other.isNull()
	case partial.kind != unknown || !f.refines || other.kind != known:
		return false
	case other.isNull():
		return partial.notNull
	default:
		return other.cty.Type() == cty.String && !strings.HasPrefix(other.cty.AsString(), partial.prefix)
	}
}

func (fr frame) operate(op *hclsyntax.Operation, at hcl.Range, operands ...*value) *value {
	result := fr.apply("an operator", op.Impl, operands, at)
	if result.kind == unknown {
		result.scalar = true
	}
	return result
}
