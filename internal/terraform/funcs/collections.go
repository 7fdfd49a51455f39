package funcs

import (
	"errors"
	"fmt"
	"slices"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var anyList = cty.List(cty.DynamicPseudoType)

func isSequence(ty cty.Type) bool { return ty.IsListType() || ty.IsSetType() || ty.IsTupleType() }
func isMapping(ty cty.Type) bool  { return ty.IsMapType() || ty.IsObjectType() }

func listOf(element cty.Type, values []cty.Value) cty.Value {
	if len(values) == 0 {
		return cty.ListValEmpty(element)
	}
	return cty.ListVal(values)
}

// containsFunc refuses null, as the engines do and go-cty does not.
var containsFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0].Type()) {
		return cty.NilVal, function.NewArgErrorf(0, "a list, a tuple or a set is required")
	}
	return cty.BoolVal(slices.ContainsFunc(args[0].AsValueSlice(), func(element cty.Value) bool { return Equal(element, args[1]) })), nil
}, param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType))

var lengthFunc = define(func(args []cty.Value) (cty.Value, error) {
	switch ty := args[0].Type(); {
	case ty == cty.String:
		return stdlib.Strlen(args[0])
	case isSequence(ty) || isMapping(ty):
		return cty.NumberIntVal(int64(args[0].LengthInt())), nil
	}
	return cty.NilVal, errors.New("only a string or a collection has a length")
}, param("value", cty.DynamicPseudoType))

var lookupFunc = defineVariadic(func(args []cty.Value) (cty.Value, error) {
	collection, key, fallback := args[0], args[1], args[2:]
	if len(fallback) > 1 {
		return cty.NilVal, errors.New("lookup takes at most three arguments")
	}
	switch ty := collection.Type(); {
	case ty.IsObjectType():
		if ty.HasAttribute(key.AsString()) {
			return collection.GetAttr(key.AsString()), nil
		}
	case ty.IsMapType():
		// The default must suit the map even where it is not used.
		if len(fallback) == 1 {
			converted, err := convert.Convert(fallback[0], ty.ElementType())
			if err != nil {
				return cty.NilVal, function.NewArgErrorf(2, "the default does not have the type of the map's elements")
			}
			fallback = []cty.Value{converted}
		}
		if collection.HasIndex(key).True() {
			return collection.Index(key), nil
		}
	default:
		return cty.NilVal, function.NewArgErrorf(0, "a map or an object is required")
	}
	if len(fallback) == 0 {
		return cty.NilVal, function.NewArgErrorf(1, "there is no such key, and no default")
	}
	return fallback[0], nil
}, nullable("default"), param("map", cty.DynamicPseudoType), param("key", cty.String))

var coalesceFunc = defineVariadic(func(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, len(args))
	for i, arg := range args {
		types[i] = arg.Type()
	}
	common, _ := convert.UnifyUnsafe(types)
	if common == cty.NilType {
		return cty.NilVal, errors.New("the arguments have no type in common")
	}
	for _, arg := range args {
		v, err := convert.Convert(arg, common)
		if err != nil {
			return cty.NilVal, err
		}
		if !v.IsNull() && (common != cty.String || v.AsString() != "") {
			return v, nil
		}
	}
	return cty.NilVal, errors.New("every argument is null or empty")
}, nullable("values"))

var indexFunc = define(func(args []cty.Value) (cty.Value, error) {
	if ty := args[0].Type(); !ty.IsListType() && !ty.IsTupleType() {
		return cty.NilVal, function.NewArgErrorf(0, "a list or a tuple is required")
	}
	for index, element := range args[0].Elements() {
		if Equal(element, args[1]) {
			return index, nil
		}
	}
	return cty.NilVal, errors.New("the list does not hold the value")
}, param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType))

var oneFunc = define(func(args []cty.Value) (cty.Value, error) {
	list := args[0]
	switch {
	case !isSequence(list.Type()) || list.LengthInt() > 1:
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at most one element is required")
	case list.LengthInt() == 1:
		return list.AsValueSlice()[0], nil
	case list.Type().IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	}
	return cty.NullVal(list.Type().ElementType()), nil
}, param("list", cty.DynamicPseudoType))

var sumFunc = define(func(args []cty.Value) (cty.Value, error) {
	if !isSequence(args[0].Type()) || args[0].LengthInt() == 0 {
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at least one number is required")
	}
	total := cty.Zero
	for _, element := range args[0].Elements() {
		number, err := convert.Convert(element, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "every element must be a number")
		}
		total = total.Add(number)
	}
	return total, nil
}, param("list", cty.DynamicPseudoType))

var (
	allTrueFunc = quantifier(func(trues, all int) bool { return trues == all })
	anyTrueFunc = quantifier(func(trues, _ int) bool { return trues > 0 })
)

// quantifier judges a list by how many of its elements are true. Null is not.
func quantifier(holds func(trues, all int) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		trues := 0
		for _, element := range args[0].Elements() {
			if element.RawEquals(cty.True) {
				trues++
			}
		}
		return cty.BoolVal(holds(trues, args[0].LengthInt())), nil
	}, param("list", cty.List(cty.Bool)))
}

// distinctFunc takes linear time, where go-cty's compares all pairs.
var distinctFunc = define(func(args []cty.Value) (cty.Value, error) {
	element := args[0].Type().ElementType()
	seen := cty.NewValueSet(element)
	var kept []cty.Value
	for _, v := range args[0].Elements() {
		if !seen.Has(v) {
			seen.Add(v)
			kept = append(kept, v)
		}
	}
	return listOf(element, kept), nil
}, param("list", anyList))

var matchKeysFunc = define(func(args []cty.Value) (cty.Value, error) {
	values := args[0]
	if values.LengthInt() != args[1].LengthInt() {
		return cty.NilVal, errors.New("there must be as many keys as values")
	}
	common, _ := convert.UnifyUnsafe([]cty.Type{args[1].Type(), args[2].Type()})
	if common == cty.NilType {
		return cty.NilVal, errors.New("the keys and the search set have no type in common")
	}
	keys, keysErr := convert.Convert(args[1], common)
	wanted, wantedErr := convert.Convert(args[2], cty.Set(common.ElementType()))
	if err := errors.Join(keysErr, wantedErr); err != nil {
		return cty.NilVal, fmt.Errorf("comparing the keys with the search set: %w", err)
	}
	var kept []cty.Value
	for index, key := range keys.Elements() {
		if wanted.HasElement(key).True() {
			kept = append(kept, values.Index(index))
		}
	}
	return listOf(values.Type().ElementType(), kept), nil
}, param("values", anyList), param("keys", anyList), param("searchset", anyList))

var transposeFunc = define(func(args []cty.Value) (cty.Value, error) {
	keysOf := map[string][]cty.Value{}
	for key, list := range args[0].Elements() {
		if list.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "a list is null")
		}
		for _, element := range list.Elements() {
			if element.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "a list holds null")
			}
			keysOf[element.AsString()] = append(keysOf[element.AsString()], key)
		}
	}
	if len(keysOf) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}
	result := make(map[string]cty.Value, len(keysOf))
	for element, keys := range keysOf {
		result[element] = cty.ListVal(keys)
	}
	return cty.MapVal(result), nil
}, param("map", cty.Map(cty.List(cty.String))))
