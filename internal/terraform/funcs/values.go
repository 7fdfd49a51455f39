package funcs

// This file replaces two operations of go-cty that are too slow on large values.

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// Convert converts a value to a type, with the same result as go-cty's conversion.
//
// To turn a tuple or object into a collection, go-cty compares the types of all pairs
// of elements, which takes minutes for 100,000 of them. Convert takes linear time if
// the elements have one type, and otherwise accepts only MaxMixedElements.
func Convert(v cty.Value, ty cty.Type) (cty.Value, error) {
	tupleToSequence := v.Type().IsTupleType() && (ty.IsListType() || ty.IsSetType())
	objectToMap := v.Type().IsObjectType() && ty.IsMapType()

	if (!tupleToSequence && !objectToMap) || !v.IsKnown() || v.IsNull() || v.IsMarked() {
		return convert.Convert(v, ty)
	}

	elements := v.AsValueSlice()

	if !haveOneType(elements) {
		if len(elements) > MaxMixedElements {
			return cty.NilVal, tooLarge(MaxMixedElements, "elements of mixed types")
		}

		return convert.Convert(v, ty)
	}

	if objectToMap {
		return convert.Convert(cty.MapVal(v.AsValueMap()), ty)
	}

	return convert.Convert(cty.ListVal(elements), ty)
}

// haveOneType reports whether there is at least one value, and all values have the
// same fully specified type.
func haveOneType(values []cty.Value) bool {
	if len(values) == 0 || values[0].Type().HasDynamicTypes() {
		return false
	}

	for _, v := range values {
		if !v.Type().Equals(values[0].Type()) {
			return false
		}
	}

	return true
}

// Equal implements the operator == for wholly known values.
//
// At each level of a value, go-cty's own comparison walks everything below that
// level again. That takes seconds for a deep value whose parts are shared.
func Equal(a, b cty.Value) bool {
	if a.IsNull() && b.IsNull() {
		return true
	}

	return a.Type().Equals(b.Type()) && equalOfSameType(a, b)
}

func equalOfSameType(a, b cty.Value) bool {
	ty := a.Type()

	switch {
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull()
	case ty.IsTupleType() || ty.IsListType():
		return slices.EqualFunc(a.AsValueSlice(), b.AsValueSlice(), equalOfSameType)
	case isMapOrObject(ty):
		return maps.EqualFunc(a.AsValueMap(), b.AsValueMap(), equalOfSameType)
	default:
		return a.Equals(b).True()
	}
}

func isSequence(ty cty.Type) bool {
	return ty.IsListType() || ty.IsSetType() || ty.IsTupleType()
}

func isMapOrObject(ty cty.Type) bool {
	return ty.IsMapType() || ty.IsObjectType()
}
