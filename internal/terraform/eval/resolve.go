package eval

import "github.com/zclconf/go-cty/cty"

// shape returns what must be applied before the length and keys are known.
func (v *value) shape() *trail {
	switch {
	case v.kind == list && v.isSet:
		return v.deep()
	case v.kind == object && v.rest != nil:
		return v.rest("").from
	case v.kind == unknown:
		t := v.from
		for _, l := range v.like {
			t = t.and(l.shape())
		}
		return t
	default:
		return nil
	}
}

// deep returns what must be applied before all of the value is known.
func (v *value) deep() *trail {
	v.resolve()
	return v.deepTrail
}

func deepOf(values ...*value) *trail {
	var t *trail
	for _, v := range values {
		t = t.and(v.deep())
	}
	return t
}

// isWhole reports whether all of the value is known. If so, v.cty is set.
func (v *value) isWhole() bool {
	if v.kind == known {
		return true
	}
	v.resolve()
	return v.whole
}

func (v *value) resolve() {
	if v.resolved || v.kind == known || v.kind == failed {
		return
	}
	v.resolved, v.size = true, 1
	if v.kind == unknown {
		v.deepTrail = v.from.and(deepOf(v.like...)).and(deepOf(v.each...))
		return
	}
	parts := v.elements()
	v.whole, v.deepTrail = v.rest == nil, deepOf(parts...)
	if v.rest != nil {
		v.deepTrail = v.deepTrail.and(v.rest("").deep())
	}
	for _, part := range parts {
		v.whole, v.size = v.whole && part.isWhole(), min(v.size+part.weight(), maxWeight+1)
		v.innerMarks |= part.allMarks()
	}
	if v.whole {
		v.cty = v.assemble(parts, func(part *value) cty.Value { return part.cty })
	}
}

// assemble builds the cty form of a list or object from its parts.
func (v *value) assemble(parts []*value, convert func(*value) cty.Value) cty.Value {
	if v.kind == list {
		items := make([]cty.Value, len(parts))
		for i, part := range parts {
			items[i] = convert(part)
		}
		return cty.TupleVal(items)
	}
	attrs := make(map[string]cty.Value, len(parts))
	for i, part := range parts {
		attrs[v.keys[i]] = convert(part)
	}
	return cty.ObjectVal(attrs)
}
