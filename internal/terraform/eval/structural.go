package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
)

// structural holds the functions that move values about without looking into
// them, so that their result can be partly known. Each returns nil where it
// cannot do better than "unknown from all of its arguments".
var structural = map[string]func(args []*value, at hcl.Range) *value{
	"length": unary(length), "keys": unary(keys), "values": unary(values), "flatten": unary(flatten),
	"toset": unary(toSet), "tolist": unary((*value).enumerable), "tomap": unary((*value).enumerable),
	"reverse": unary(reverse), "one": unary(one),
	"compact": unary(filtered), "distinct": unary(filtered), "sort": unary(filtered),
	"lookup": lookup, "element": element, "slice": slice, "merge": merge, "concat": concat, "zipmap": zipmap,
	"coalesce": coalesce, "coalescelist": coalesceList, "setproduct": setProduct, "chunklist": chunkList,
}

// lazy names those that give the engine's exact result on known arguments too,
// and so need not find out whether their arguments are.
var lazy = map[string]bool{"length": true, "element": true, "lookup": true}

// isStructural reports whether a call needs the structural function, and not the library's.
func isStructural(name string, args []*value) bool {
	// The library's function takes time in the size of all its arguments.
	const large = 256
	return slices.ContainsFunc(args, func(arg *value) bool {
		switch {
		case lazy[name]:
			// Looking into a list or object of resources must not evaluate all of their attributes.
			return args[0].unpack().kind != known && (arg.kind != known || arg.marks != 0 || arg.weight() > large)
		case keepsMarks[name]:
			return !arg.isWhole() || arg.innerMarks != 0
		default:
			return !arg.isWhole()
		}
	})
}

func unary(fn func(*value) *value) func([]*value, hcl.Range) *value {
	return func(args []*value, _ hcl.Range) *value {
		if len(args) != 1 {
			return nil
		}
		return fn(args[0])
	}
}

func length(v *value) *value {
	if v.kind == list && len(v.items) == 1 {
		return intValue(1)
	}
	if v = v.enumerable(); v.kind == unknown {
		return scalarFrom(v.shape())
	}
	return intValue(len(v.items) + len(v.keys))
}

func keys(v *value) *value {
	if v = v.enumerable(); v.kind != object {
		return pending(v.shape(), nil, []*value{scalarFrom(nil)})
	}
	names := make([]*value, len(v.keys))
	for i, key := range v.keys {
		names[i] = stringValue(key)
	}
	return listValue(names)
}

func values(v *value) *value {
	if v = v.enumerable(); v.kind == unknown {
		return pending(v.shape(), nil, v.elements())
	}
	return listValue(v.elements())
}

func toSet(v *value) *value {
	if v.kind == list {
		return &value{kind: list, items: v.items, isSet: true}
	}
	return filtered(v)
}

// filtered is for functions that keep some of the elements, and must know all to say which.
func filtered(v *value) *value { return pending(v.deep(), nil, v.elements()) }

// sorted is sort on an engine that knows the length of the result before its order.
func sorted(v *value) *value {
	element := []*value{scalarFrom(v.deep())}
	if v = v.enumerable(); v.kind != list {
		return pending(v.shape(), nil, element)
	}
	return listValue(slices.Repeat(element, len(v.items)))
}

func reverse(v *value) *value {
	if v = v.enumerable(); v.kind != list {
		return values(v)
	}
	items := slices.Clone(v.items)
	slices.Reverse(items)
	return listValue(items)
}

func one(v *value) *value {
	if v.kind == list && len(v.items) == 1 {
		return v.items[0]
	}
	return pending(v.shape(), v.elements(), nil)
}

func flatten(v *value) *value {
	var flat objectBuilder
	var add func(*value)
	add = func(v *value) {
		if !v.maybeSequence() || v.isNull() {
			flat.loose = append(flat.loose, v)
			return
		}
		flat.marks |= v.marks
		if v = v.enumerable(); v.kind == unknown {
			flat.maybe(v.shape())
			// It may as well be no list at all, and then is an element itself.
			for _, l := range v.like {
				add(l)
			}
			for _, e := range v.each {
				add(e)
			}
			return
		}
		for _, item := range v.items {
			add(item)
		}
	}
	if v.weight() > maxInstances {
		return nil
	}
	if add(v); flat.open {
		return pending(flat.from, nil, flat.loose).marked(flat.marks)
	}
	return listValue(flat.loose).marked(flat.marks)
}
