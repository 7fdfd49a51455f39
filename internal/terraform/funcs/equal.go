package funcs

import (
	"maps"
	"slices"

	"github.com/zclconf/go-cty/cty"
)

// Equal is the operator ==. At every level of a value, go-cty's own walks all
// that lies below it, which takes seconds for one that shares its parts.
func Equal(a, b cty.Value) bool {
	return a.IsNull() && b.IsNull() || a.Type().Equals(b.Type()) && equalOfOneType(a, b)
}

func equalOfOneType(a, b cty.Value) bool {
	switch ty := a.Type(); {
	case a.IsNull() || b.IsNull():
		return a.IsNull() && b.IsNull()
	case ty.IsTupleType() || ty.IsListType():
		return slices.EqualFunc(a.AsValueSlice(), b.AsValueSlice(), equalOfOneType)
	case isMapping(ty):
		return maps.EqualFunc(a.AsValueMap(), b.AsValueMap(), equalOfOneType)
	default:
		return a.Equals(b).True()
	}
}
