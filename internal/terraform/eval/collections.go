package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// These are the structural functions of several arguments.

func lookup(args []*value, at hcl.Range) *value {
	if len(args) != 2 && len(args) != 3 || args[0].isNull() {
		return nil
	}
	found := index(args[0], args[1], at)
	switch {
	case len(args) == 2:
		return found
	case found.kind == failed:
		return args[2]
	case args[0].kind == unknown || args[1].kind == unknown:
		return pending(nil, []*value{found, args[2]}, nil)
	default:
		return found
	}
}

func element(args []*value, at hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}
	items := args[0].enumerable()
	i, ok := args[1].integer()
	switch {
	case items.kind == unknown || args[1].kind == unknown:
		return pending(items.shape().and(args[1].deep()).and(uncertainElement), items.elements(), nil)
	case !ok || len(items.items) == 0:
		return failedValue(at, "element fails on its arguments")
	}
	n := len(items.items)
	return items.items[(i%n+n)%n]
}

func slice(args []*value, at hcl.Range) *value {
	if len(args) != 3 {
		return nil
	}
	items := args[0].enumerable()
	start, startKnown := args[1].integer()
	end, endKnown := args[2].integer()
	switch {
	case items.kind != list || !startKnown || !endKnown:
		return pending(items.shape().and(deepOf(args[1:]...)), nil, items.elements())
	case start < 0 || start > end || end > len(items.items):
		return failedValue(at, "slice fails on its arguments")
	}
	return listValue(items.items[start:end])
}

func chunkList(args []*value, _ hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}
	size, ok := args[1].integer()
	items := args[0].enumerable()
	if !ok || size < 1 || items.kind != list {
		return nil
	}
	var chunks []*value
	for chunk := range slices.Chunk(items.items, size) {
		chunks = append(chunks, listValue(chunk))
	}
	return listValue(chunks)
}

func merge(args []*value, at hcl.Range) *value {
	var merged objectBuilder
	for _, arg := range args {
		switch arg = arg.enumerable(); {
		case arg.kind == unknown:
			merged.maybe(arg.shape(), arg.elements()...)
		case arg.kind == object:
			for _, key := range arg.keys {
				merged.add(stringValue(key), arg.get(key), at)
			}
		case !arg.isNull():
			return failedValue(at, "merge fails on its arguments")
		}
	}
	return merged.result()
}

func concat(args []*value, _ hcl.Range) *value {
	var all objectBuilder
	for _, arg := range args {
		if arg = arg.enumerable(); arg.kind == unknown {
			all.maybe(arg.shape())
		}
		if all.loose = append(all.loose, arg.elements()...); len(all.loose) > maxInstances {
			return nil
		}
	}
	if all.open {
		return pending(all.from, nil, all.loose)
	}
	return listValue(all.loose)
}

func zipmap(args []*value, at hcl.Range) *value {
	if len(args) != 2 {
		return nil
	}
	names, items := args[0].enumerable(), args[1].enumerable()
	if !names.isWhole() || items.kind != list {
		return pending(names.deep().and(items.shape()), nil, items.elements())
	}
	if len(names.items) != len(items.items) {
		return failedValue(at, "zipmap fails on its arguments")
	}
	var zipped objectBuilder
	for i, name := range names.items {
		zipped.add(name, items.items[i], at)
	}
	return zipped.result()
}

func coalesce(args []*value, _ hcl.Range) *value {
	return firstOf(args, func(v *value) bool { return v.isNull() || v.kind == known && v.cty.RawEquals(cty.StringVal("")) })
}

func coalesceList(args []*value, _ hcl.Range) *value {
	return firstOf(args, func(v *value) bool { return v.kind != unknown && len(v.elements()) == 0 })
}

// firstOf returns the first argument that is not empty. The engine looks at none after it, even for its type.
func firstOf(args []*value, empty func(*value) bool) *value {
	args = slices.DeleteFunc(slices.Clone(args), empty)
	end := slices.IndexFunc(args, func(arg *value) bool { return arg.kind != unknown || arg.notEmpty })
	switch {
	case end == 0 && args[0].kind != unknown:
		return args[0]
	case end >= 0:
		args = args[:end+1]
	}
	first := pending(nil, args, nil)
	// coalesce stops at an empty list, which coalescelist passes over.
	first.notEmpty = end >= 0 && first.scalar
	return first
}

func setProduct(args []*value, _ hcl.Range) *value {
	rows := [][]*value{nil}
	for _, arg := range args {
		if arg = arg.enumerable(); arg.kind != list || arg.isSet || len(rows)*len(arg.items) > maxInstances {
			return nil
		}
		var longer [][]*value
		for _, row := range rows {
			for _, item := range arg.items {
				longer = append(longer, append(slices.Clip(row), item))
			}
		}
		rows = longer
	}
	product := make([]*value, len(rows))
	for i, row := range rows {
		product[i] = listValue(row)
	}
	return listValue(product)
}
