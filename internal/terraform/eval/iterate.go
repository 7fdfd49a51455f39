package eval

import (
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

// iterate calls visit for each element of a collection, and reports whether it
// was one. An unknown collection is visited with what its elements may be.
func (f *Forecast) iterate(collection *value, visit func(key, element *value)) bool {
	if collection.kind == object {
		collection = collection.enumerable()
	}
	switch collection = collection.unpack(); collection.kind {
	case list:
		for i, item := range collection.items {
			if !f.spend(1) {
				break
			}
			if collection.isSet {
				visit(item, item)
			} else {
				visit(intValue(i), item)
			}
		}
	case object:
		for _, key := range collection.keys {
			if !f.spend(1) {
				break
			}
			visit(stringValue(key), collection.get(key))
		}
	case unknown:
		shape := collection.shape()
		visit(scalarFrom(shape), pending(shape, collection.elements(), nil))
	default:
		return false
	}
	return true
}

// isOpen reports whether iterate visits stand-ins for the elements.
func (v *value) isOpen() bool { return v.kind == unknown || v.kind == object && v.rest != nil }

func (fr frame) comprehension(e *hclsyntax.ForExpr) *value {
	collection := fr.eval(e.CollExpr)
	if collection.kind == failed {
		return collection
	}
	var (
		result = objectBuilder{marks: collection.marks}
		items  []*value
		groups = map[string][]*value{}
	)
	if collection.isOpen() {
		result.maybe(collection.shape())
	}
	iterable := fr.forecast.iterate(collection, func(key, element *value) {
		inner := fr.with(e.KeyVar, key).with(e.ValVar, element)
		certain := !collection.isOpen()
		if e.CondExpr != nil {
			condition := inner.eval(e.CondExpr)
			result.marks |= condition.marks
			switch is, ok := condition.truth(); {
			case condition.kind == unknown:
				certain = false
				result.maybe(condition.deep())
			case condition.kind == failed:
				result.failure = condition
			case !ok:
				result.failure = failedValue(e.CondExpr.Range(), "a condition is not true or false")
			case !is:
				return
			}
		}
		item := inner.eval(e.ValExpr)
		if e.KeyExpr == nil {
			if certain || item.kind != failed {
				items = append(items, item)
			}
			return
		}
		key = inner.eval(e.KeyExpr)
		if name, ok := key.text(); e.Group && ok {
			groups[name] = append(groups[name], item)
			item = &value{kind: list, items: groups[name]}
		} else if e.Group {
			item = pending(key.deep(), nil, []*value{item})
		}
		if certain {
			result.add(key, item, e.KeyExpr.Range())
		} else {
			result.maybe(key.deep(), item)
		}
	})
	switch {
	case !iterable:
		return failedValue(e.CollExpr.Range(), "it iterates over something that is not a collection")
	case !fr.forecast.spend(0):
		return tooLarge(e.SrcRange)
	case e.KeyExpr != nil || result.failure != nil:
		return result.result()
	case result.open && firstFailure(items) == nil:
		return pending(result.from, nil, items).marked(result.marks)
	default:
		return listValue(items).marked(result.marks)
	}
}

func (fr frame) splat(e *hclsyntax.SplatExpr, source *value) *value {
	each := func(item *value) *value {
		inner := fr
		inner.names = &binding{symbol: e.Item, value: item, outer: fr.names}
		return inner.eval(e.Each)
	}
	switch {
	case source.kind == failed:
		return source
	case source.isNull():
		return knownValue(cty.EmptyTupleVal)
	case source.kind == unknown:
		// It may also be one object, which a splat wraps in a list.
		var items []*value
		for _, l := range source.like {
			if !l.maybeSequence() {
				items = append(items, each(l))
			}
		}
		for _, element := range source.elements() {
			items = append(items, each(element))
		}
		return pending(source.shape(), nil, items)
	case !source.maybeSequence():
		return listValue([]*value{each(source)})
	}
	var items []*value
	for _, item := range source.elements() {
		items = append(items, each(item))
	}
	return listValue(items)
}
