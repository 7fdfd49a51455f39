package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// structuralFunction implements a function that rearranges values without looking
// into them, so that its result can be partly known. For example, the keys of
// merge({ a = unknown }, { b = 1 }) are known.
//
// It returns nil if it cannot do better than the library's implementation, whose
// result is unknown as soon as any part of an argument is.
type structuralFunction func(args []*value, at hcl.Range) *value

var structuralFunctions = map[string]structuralFunction{
	"chunklist":    chunkListFunc,
	"coalesce":     coalesceFunc,
	"coalescelist": coalesceListFunc,
	"compact":      oneArgument(unknownSelection),
	"concat":       concatFunc,
	"distinct":     oneArgument(unknownSelection),
	"element":      elementFunc,
	"flatten":      oneArgument(flattenFunc),
	"keys":         oneArgument(keysFunc),
	"length":       oneArgument(lengthFunc),
	"lookup":       lookupFunc,
	"merge":        mergeFunc,
	"one":          oneArgument(oneFunc),
	"reverse":      oneArgument(reverseFunc),
	"setproduct":   setProductFunc,
	"slice":        sliceFunc,
	"sort":         oneArgument(unknownSelection),
	"tolist":       oneArgument((*value).enumerable),
	"tomap":        oneArgument((*value).enumerable),
	"toset":        oneArgument(toSetFunc),
	"values":       oneArgument(valuesFunc),
	"zipmap":       zipMapFunc,
}

func oneArgument(implementation func(*value) *value) structuralFunction {
	return func(args []*value, _ hcl.Range) *value {
		if len(args) != 1 {
			return nil
		}

		return implementation(args[0])
	}
}

// needsStructuralFunction reports whether a call should use the structural
// implementation of a function instead of the library's.
func needsStructuralFunction(name string, args []*value) bool {
	if name == "length" || name == "element" || name == "lookup" {
		return needsStructuralAccess(args)
	}

	for _, arg := range args {
		if !arg.isWhollyKnown() {
			return true
		}

		// The library would spread the mark of one element over the whole result.
		if keepsElementMarks[name] && arg.innerMarks != 0 {
			return true
		}
	}

	return false
}

// needsStructuralAccess is needsStructuralFunction for length, element and lookup.
// Their structural implementations are exact for known arguments too. So this does
// not ask whether the arguments are wholly known, which would evaluate every
// attribute in a list of resources.
func needsStructuralAccess(args []*value) bool {
	// The library's implementations take time in proportion to their arguments' size.
	const largeWeight = 256

	isCollection := len(args) > 0 && args[0].unpack().kind != kindKnown
	if !isCollection {
		return false
	}

	return slices.ContainsFunc(args, func(arg *value) bool {
		return arg.kind != kindKnown || arg.marks != 0 || arg.weight() > largeWeight
	})
}

func lengthFunc(v *value) *value {
	// Even a set with an unknown element has a known length if that is its only one.
	if v.kind == kindList && len(v.items) == 1 {
		return intValue(1)
	}

	if v.length != nil {
		return lengthWithin(v)
	}

	collection := v.enumerable()
	if collection.kind == kindUnknown {
		return unknownScalar(collection.shapeOrigins().union(fromShape))
	}

	return intValue(len(collection.items) + len(collection.keys))
}

func keysFunc(v *value) *value {
	object := v.enumerable()
	if object.kind != kindObject {
		return unknownCollection(object.shapeOrigins().union(fromShape), unknownScalar(nil))
	}

	keys := make([]*value, len(object.keys))
	for n, key := range object.keys {
		keys[n] = stringValue(key)
	}

	return listValue(keys)
}

func valuesFunc(v *value) *value {
	collection := v.enumerable()
	if collection.kind == kindUnknown {
		return unknownCollection(collection.shapeOrigins(), collection.elements()...)
	}

	return listValue(collection.elements())
}

func toSetFunc(v *value) *value {
	if v.kind != kindList {
		return unknownSelection(v)
	}

	return &value{kind: kindList, items: v.items, isSet: true}
}

// unknownSelection is the result of a function that drops or reorders elements, and
// that must know all of them to decide how.
func unknownSelection(v *value) *value {
	return unknownCollection(v.allOrigins(), v.elements()...)
}

// sortWithKnownLength is sort for the versions of Terraform that know the length of
// the result before they know its order.
func sortWithKnownLength(v *value) *value {
	element := unknownScalar(v.allOrigins())

	list := v.enumerable()
	if list.kind != kindList {
		return unknownCollection(list.shapeOrigins(), element)
	}

	return listValue(slices.Repeat([]*value{element}, len(list.items)))
}

func reverseFunc(v *value) *value {
	list := v.enumerable()
	if list.kind != kindList {
		return valuesFunc(list)
	}

	items := slices.Clone(list.items)
	slices.Reverse(items)

	return listValue(items)
}

func oneFunc(v *value) *value {
	if v.kind == kindList && len(v.items) == 1 {
		return v.items[0]
	}

	return unknownChoice(v.shapeOrigins(), v.elements()...)
}

func flattenFunc(v *value) *value {
	if v.weight() > maxInstances {
		return nil
	}

	var flat listBuilder
	flattenInto(&flat, v)

	return flat.result()
}

func flattenInto(flat *listBuilder, v *value) {
	if !v.maybeSequence() || v.isNull() {
		flat.items = append(flat.items, v)
		return
	}

	flat.marks |= v.marks

	list := v.enumerable()
	if list.kind != kindUnknown {
		for _, item := range list.items {
			flattenInto(flat, item)
		}
		return
	}

	flat.makeShapeUnknown(list.shapeOrigins())

	// A candidate that is not a list becomes an element itself.
	for _, candidate := range list.candidates {
		flattenInto(flat, candidate)
	}
	for _, element := range list.possibleElements {
		flattenInto(flat, element)
	}
}

func lookupFunc(args []*value, at hcl.Range) *value {
	if len(args) < 2 || len(args) > 3 || args[0].isNull() {
		return nil
	}

	collection, key := args[0], args[1]

	element := index(collection, key, at)
	if len(args) == 2 {
		return element
	}

	fallback := args[2]
	if element.kind == kindFailed {
		return fallback
	}
	if collection.kind == kindUnknown || key.kind == kindUnknown {
		return unknownChoice(nil, element, fallback)
	}

	return element
}

func elementFunc(args []*value, at hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}

	list := args[0].enumerable()
	position := args[1]

	if list.kind == kindUnknown || position.kind == kindUnknown {
		origins := list.shapeOrigins().union(position.allOrigins()).union(mayBeAbsent)
		return unknownChoice(origins, list.elements()...)
	}

	n, ok := position.asInt()
	length := len(list.items)
	if !ok || length == 0 {
		return invalidArguments("element", at)
	}

	// The index wraps around in both directions.
	return list.items[(n%length+length)%length]
}

func sliceFunc(args []*value, at hcl.Range) *value {
	if len(args) != 3 {
		return nil
	}

	list := args[0].enumerable()
	start, startKnown := args[1].asInt()
	end, endKnown := args[2].asInt()

	if list.kind != kindList || !startKnown || !endKnown {
		origins := list.shapeOrigins().union(allOriginsOf(args[1:]...))
		return unknownCollection(origins, list.elements()...)
	}
	if start < 0 || start > end || end > len(list.items) {
		return invalidArguments("slice", at)
	}

	return listValue(list.items[start:end])
}

func chunkListFunc(args []*value, _ hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}

	list := args[0].enumerable()
	size, ok := args[1].asInt()
	if !ok || size < 1 || list.kind != kindList {
		return nil
	}

	var chunks []*value
	for chunk := range slices.Chunk(list.items, size) {
		chunks = append(chunks, listValue(chunk))
	}

	return listValue(chunks)
}

func mergeFunc(args []*value, at hcl.Range) *value {
	var merged objectBuilder

	for _, arg := range args {
		object := arg.enumerable()

		switch {
		case object.kind == kindUnknown:
			merged.addPossible(object.shapeOrigins(), object.elements()...)
		case object.kind == kindObject:
			for _, key := range object.keys {
				merged.add(stringValue(key), object.attribute(key), at)
			}
		case !object.isNull():
			return invalidArguments("merge", at)
		}
	}

	return merged.result()
}

func concatFunc(args []*value, _ hcl.Range) *value {
	var all listBuilder

	for _, arg := range args {
		list := arg.enumerable()
		if list.kind == kindUnknown {
			all.makeShapeUnknown(list.shapeOrigins())
		}

		all.items = append(all.items, list.elements()...)
		if len(all.items) > maxInstances {
			return nil
		}
	}

	return all.result()
}

func zipMapFunc(args []*value, at hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}

	keys, values := args[0].enumerable(), args[1].enumerable()
	if !keys.isWhollyKnown() || values.kind != kindList {
		return unknownCollection(keys.allOrigins().union(values.shapeOrigins()), values.elements()...)
	}
	if len(keys.items) != len(values.items) {
		return invalidArguments("zipmap", at)
	}

	var zipped objectBuilder
	for n, key := range keys.items {
		zipped.add(key, values.items[n], at)
	}

	return zipped.result()
}

func coalesceFunc(args []*value, _ hcl.Range) *value {
	return firstNonEmpty(args, func(v *value) bool {
		return v.isNull() || (v.isKnownString() && v.cty.AsString() == "")
	})
}

func coalesceListFunc(args []*value, _ hcl.Range) *value {
	return firstNonEmpty(args, func(v *value) bool {
		return v.kind != kindUnknown && len(v.elements()) == 0
	})
}

// firstNonEmpty returns the first argument that is not empty. An unknown argument
// may turn out to be empty, so the result can be any argument up to the first one
// that is certain not to be. Terraform ignores those after that, even their types.
func firstNonEmpty(args []*value, isEmpty func(*value) bool) *value {
	var candidates []*value
	foundCertain := false

	for _, arg := range args {
		if isEmpty(arg) {
			continue
		}

		candidates = append(candidates, arg)
		if arg.kind != kindUnknown || arg.notEmpty {
			foundCertain = true
			break
		}
	}

	if len(candidates) == 1 && candidates[0].kind != kindUnknown {
		return candidates[0]
	}

	// notEmpty is not set on a list, because coalesce accepts an empty list while a
	// coalescelist around it would skip that.
	result := unknownChoice(nil, candidates...)
	result.notEmpty = foundCertain && result.notSequence

	return result
}

func setProductFunc(args []*value, _ hcl.Range) *value {
	rows := [][]*value{nil}

	for _, arg := range args {
		list := arg.enumerable()
		if list.kind != kindList || list.isSet || len(rows)*len(list.items) > maxInstances {
			return nil
		}

		var longerRows [][]*value
		for _, row := range rows {
			for _, item := range list.items {
				longerRows = append(longerRows, append(slices.Clip(row), item))
			}
		}
		rows = longerRows
	}

	product := make([]*value, len(rows))
	for n, row := range rows {
		product[n] = listValue(row)
	}

	return listValue(product)
}
