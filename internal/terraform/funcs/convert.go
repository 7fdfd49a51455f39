package funcs

import (
	"errors"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
)

// Convert is go-cty's conversion, but linear in the length of a tuple or object
// whose elements have one type. To make a collection go-cty compares the types
// of all pairs of elements, which takes minutes for 100,000 of them.
func Convert(v cty.Value, ty cty.Type) (cty.Value, error) {
	fits := v.Type().IsTupleType() && (ty.IsListType() || ty.IsSetType()) || v.Type().IsObjectType() && ty.IsMapType()
	if fits && v.IsKnown() && !v.IsNull() && !v.IsMarked() {
		collection, uniform := asCollection(v)
		if !uniform && v.LengthInt() > MaxMixedElements {
			return cty.NilVal, tooLarge(MaxMixedElements, "elements of mixed types")
		}
		v = collection
	}
	return convert.Convert(v, ty)
}

// asCollection makes a list of a tuple, or a map of an object, if all of its
// elements have one definite type. Otherwise it returns v.
func asCollection(v cty.Value) (cty.Value, bool) {
	elements := v.AsValueSlice()
	if len(elements) == 0 || elements[0].Type().HasDynamicTypes() {
		return v, false
	}
	for _, element := range elements {
		if !element.Type().Equals(elements[0].Type()) {
			return v, false
		}
	}
	if v.Type().IsObjectType() {
		return cty.MapVal(v.AsValueMap()), true
	}
	return cty.ListVal(elements), true
}

// Call converts the arguments to the types of f's parameters, and calls it.
func Call(f function.Function, args []cty.Value) (cty.Value, error) {
	params := f.Params()
	converted := make([]cty.Value, len(args))
	for i, arg := range args {
		param := f.VarParam()
		if i < len(params) {
			param = &params[i]
		}
		if param == nil {
			return cty.NilVal, errors.New("too many arguments")
		}
		var err error
		if converted[i], err = Convert(arg, param.Type); err != nil {
			return cty.NilVal, err
		}
	}
	return f.Call(converted)
}

func toFunc(ty cty.Type) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) { return Convert(args[0], ty) }, *nullable("value"))
}
