package funcs

// This file has the collection functions that go-cty lacks, or for which its result
// differs from Terraform's.

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

var anyList = cty.List(cty.DynamicPseudoType)

// listOf is cty.ListVal, except that it accepts an empty slice.
func listOf(elementType cty.Type, elements []cty.Value) cty.Value {
	if len(elements) == 0 {
		return cty.ListValEmpty(elementType)
	}

	return cty.ListVal(elements)
}

// conversionFunc defines a function, such as toset, that converts its argument to a type.
func conversionFunc(ty cty.Type) function.Function {
	call := func(args []cty.Value) (cty.Value, error) {
		return Convert(args[0], ty)
	}

	return define(call, anyParam("value"))
}

var containsFunc = define(contains, param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType))

// contains rejects a null argument, as Terraform does and go-cty does not.
func contains(args []cty.Value) (cty.Value, error) {
	list, wanted := args[0], args[1]
	if !isSequence(list.Type()) {
		return cty.NilVal, function.NewArgErrorf(0, "a list, a tuple or a set is required")
	}

	for _, element := range list.AsValueSlice() {
		if Equal(element, wanted) {
			return cty.True, nil
		}
	}

	return cty.False, nil
}

var lengthFunc = define(length, param("value", cty.DynamicPseudoType))

func length(args []cty.Value) (cty.Value, error) {
	ty := args[0].Type()
	if ty == cty.String {
		return stdlib.Strlen(args[0])
	}
	if !isSequence(ty) && !isMapOrObject(ty) {
		return cty.NilVal, errors.New("only a string or a collection has a length")
	}

	return cty.NumberIntVal(int64(args[0].LengthInt())), nil
}

var lookupFunc = defineVariadic(
	lookup, anyParam("default"), param("map", cty.DynamicPseudoType), param("key", cty.String),
)

func lookup(args []cty.Value) (cty.Value, error) {
	if len(args) > 3 {
		return cty.NilVal, errors.New("lookup takes at most three arguments")
	}

	collection, key := args[0], args[1]

	ty := collection.Type()
	if !isMapOrObject(ty) {
		return cty.NilVal, function.NewArgErrorf(0, "a map or an object is required")
	}

	hasDefault := len(args) == 3

	var fallback cty.Value
	if hasDefault {
		fallback = args[2]
	}

	// The default must have the type of a map's elements, even if it is not used.
	if hasDefault && ty.IsMapType() {
		converted, err := convert.Convert(fallback, ty.ElementType())
		if err != nil {
			return cty.NilVal, function.NewArgErrorf(2, "the default does not have the type of the map's elements")
		}
		fallback = converted
	}

	switch {
	case ty.IsObjectType() && ty.HasAttribute(key.AsString()):
		return collection.GetAttr(key.AsString()), nil
	case ty.IsMapType() && collection.HasIndex(key).True():
		return collection.Index(key), nil
	case hasDefault:
		return fallback, nil
	default:
		return cty.NilVal, function.NewArgErrorf(1, "there is no such key, and no default")
	}
}

var coalesceFunc = defineVariadic(coalesce, anyParam("values"))

// coalesce skips empty strings as well as nulls, where go-cty skips only nulls.
func coalesce(args []cty.Value) (cty.Value, error) {
	types := make([]cty.Type, len(args))
	for n, arg := range args {
		types[n] = arg.Type()
	}

	commonType, _ := convert.UnifyUnsafe(types)
	if commonType == cty.NilType {
		return cty.NilVal, errors.New("the arguments have no type in common")
	}

	for _, arg := range args {
		converted, err := convert.Convert(arg, commonType)
		if err != nil {
			return cty.NilVal, err
		}
		if converted.IsNull() || (commonType == cty.String && converted.AsString() == "") {
			continue
		}

		return converted, nil
	}

	return cty.NilVal, errors.New("every argument is null or empty")
}

var indexFunc = define(index, param("list", cty.DynamicPseudoType), param("value", cty.DynamicPseudoType))

func index(args []cty.Value) (cty.Value, error) {
	list, wanted := args[0], args[1]
	if !list.Type().IsListType() && !list.Type().IsTupleType() {
		return cty.NilVal, function.NewArgErrorf(0, "a list or a tuple is required")
	}

	for position, element := range list.Elements() {
		if Equal(element, wanted) {
			return position, nil
		}
	}

	return cty.NilVal, errors.New("the list does not hold the value")
}

var oneFunc = define(one, param("list", cty.DynamicPseudoType))

func one(args []cty.Value) (cty.Value, error) {
	list := args[0]

	switch {
	case !isSequence(list.Type()) || list.LengthInt() > 1:
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at most one element is required")
	case list.LengthInt() == 1:
		return list.AsValueSlice()[0], nil
	case list.Type().IsTupleType():
		return cty.NullVal(cty.DynamicPseudoType), nil
	default:
		return cty.NullVal(list.Type().ElementType()), nil
	}
}

var sumFunc = define(sum, param("list", cty.DynamicPseudoType))

func sum(args []cty.Value) (cty.Value, error) {
	list := args[0]
	if !isSequence(list.Type()) || list.LengthInt() == 0 {
		return cty.NilVal, function.NewArgErrorf(0, "a list, set or tuple of at least one number is required")
	}

	total := cty.Zero
	for _, element := range list.Elements() {
		number, err := convert.Convert(element, cty.Number)
		if err != nil || number.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "every element must be a number")
		}

		total = total.Add(number)
	}

	return total, nil
}

var allTrueFunc = define(allTrue, param("list", cty.List(cty.Bool)))

func allTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(countTrue(args[0]) == args[0].LengthInt()), nil
}

var anyTrueFunc = define(anyTrue, param("list", cty.List(cty.Bool)))

func anyTrue(args []cty.Value) (cty.Value, error) {
	return cty.BoolVal(countTrue(args[0]) > 0), nil
}

// countTrue counts the true elements of a list of bools. A null element is not true.
func countTrue(list cty.Value) int {
	count := 0
	for _, element := range list.Elements() {
		if element.RawEquals(cty.True) {
			count++
		}
	}

	return count
}

var distinctFunc = define(distinct, param("list", anyList))

// distinct takes linear time, where go-cty compares all pairs of elements.
func distinct(args []cty.Value) (cty.Value, error) {
	elementType := args[0].Type().ElementType()
	seen := cty.NewValueSet(elementType)

	var kept []cty.Value
	for _, element := range args[0].Elements() {
		if seen.Has(element) {
			continue
		}

		seen.Add(element)
		kept = append(kept, element)
	}

	return listOf(elementType, kept), nil
}

var matchKeysFunc = define(matchKeys, param("values", anyList), param("keys", anyList), param("searchset", anyList))

func matchKeys(args []cty.Value) (cty.Value, error) {
	values, keys, searchSet := args[0], args[1], args[2]
	if values.LengthInt() != keys.LengthInt() {
		return cty.NilVal, errors.New("there must be as many keys as values")
	}

	commonType, _ := convert.UnifyUnsafe([]cty.Type{keys.Type(), searchSet.Type()})
	if commonType == cty.NilType {
		return cty.NilVal, errors.New("the keys and the search set have no type in common")
	}

	keys, err := convert.Convert(keys, commonType)
	if err != nil {
		return cty.NilVal, fmt.Errorf("converting the keys: %w", err)
	}

	searchSet, err = convert.Convert(searchSet, cty.Set(commonType.ElementType()))
	if err != nil {
		return cty.NilVal, fmt.Errorf("converting the search set: %w", err)
	}

	var matching []cty.Value
	for position, key := range keys.Elements() {
		if searchSet.HasElement(key).True() {
			matching = append(matching, values.Index(position))
		}
	}

	return listOf(values.Type().ElementType(), matching), nil
}

var transposeFunc = define(transpose, param("map", cty.Map(cty.List(cty.String))))

func transpose(args []cty.Value) (cty.Value, error) {
	keysByElement := map[string][]cty.Value{}

	for key, list := range args[0].Elements() {
		if list.IsNull() {
			return cty.NilVal, function.NewArgErrorf(0, "a list is null")
		}

		for _, element := range list.Elements() {
			if element.IsNull() {
				return cty.NilVal, function.NewArgErrorf(0, "a list holds null")
			}

			text := element.AsString()
			keysByElement[text] = append(keysByElement[text], key)
		}
	}

	if len(keysByElement) == 0 {
		return cty.MapValEmpty(cty.List(cty.String)), nil
	}

	transposed := make(map[string]cty.Value, len(keysByElement))
	for element, keys := range keysByElement {
		transposed[element] = cty.ListVal(keys)
	}

	return cty.MapVal(transposed), nil
}
