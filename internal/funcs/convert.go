package funcs

import (
	"reflect"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/customdecode"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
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

// converting returns f with its collection parameters filled by Convert, not by
// the caller's slower conversion.
func converting(f function.Function) function.Function {
	var wanted []cty.Type
	collections := false
	loosen := func(p *function.Parameter) {
		wanted = append(wanted, p.Type)
		if p.Type.IsCollectionType() {
			p.Type, p.AllowDynamicType, p.AllowMarked, collections = cty.DynamicPseudoType, true, true, true
		}
	}
	params, rest := f.Params(), f.VarParam()
	for i := range params {
		loosen(&params[i])
	}
	if rest != nil {
		loosen(rest)
	}
	if !collections {
		return f
	}
	return defineVariadic(func(args []cty.Value) (cty.Value, error) {
		converted := make([]cty.Value, len(args))
		for i, arg := range args {
			var err error
			if converted[i], err = Convert(arg, wanted[min(i, len(wanted)-1)]); err != nil {
				return cty.NilVal, err
			}
		}
		return f.Call(converted)
	}, rest, params...)
}

func toFunc(ty cty.Type) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) { return Convert(args[0], ty) }, *nullable("value"))
}

// constraint is the second argument of convert, which is a type and not a
// value. Unlike HCL's own, it takes optional attributes and their defaults.
type constraint struct {
	ty       cty.Type
	defaults *typeexpr.Defaults
}

func convertFunc() function.Function {
	var capsule cty.Type
	decode := func(expr hcl.Expression, _ *hcl.EvalContext) (cty.Value, hcl.Diagnostics) {
		ty, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(expr)
		return cty.CapsuleVal(capsule, &constraint{ty, defaults}), diagnostics
	}
	capsule = cty.CapsuleWithOps("type constraint", reflect.TypeFor[constraint](), &cty.CapsuleOps{
		ExtensionData: func(key any) any {
			if key == customdecode.CustomExpressionDecoder {
				return customdecode.CustomExpressionDecoderFunc(decode)
			}
			return nil
		},
	})
	return define(func(args []cty.Value) (cty.Value, error) {
		value, wanted := args[0], args[1].EncapsulatedValue().(*constraint)
		if wanted.defaults != nil {
			value = wanted.defaults.Apply(value)
		}
		return Convert(value, wanted.ty)
	}, *nullable("value"), param("type", capsule))
}
