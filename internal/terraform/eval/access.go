package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// text returns a known primitive as a string.
func (v *value) text() (string, bool) {
	if v.kind != known || v.cty.IsNull() || !v.cty.Type().IsPrimitiveType() || v.weight() > maxWeight {
		return "", false
	}
	s, err := convert.Convert(v.cty, cty.String)
	if err != nil {
		return "", false
	}
	return s.AsString(), true
}

// integer returns a known whole number.
func (v *value) integer() (int, bool) {
	if v.kind != known || v.cty.IsNull() {
		return 0, false
	}
	n, err := convert.Convert(v.cty, cty.Number)
	if err != nil || !n.AsBigFloat().IsInt() {
		return 0, false
	}
	i, _ := n.AsBigFloat().Int64()
	return int(i), true
}

// truth returns a known bool.
func (v *value) truth() (is, ok bool) {
	if v.kind != known || v.cty.IsNull() {
		return false, false
	}
	b, err := convert.Convert(v.cty, cty.Bool)
	return err == nil && b.True(), err == nil
}

func traverse(v *value, traversal hcl.Traversal) *value {
	for _, step := range traversal {
		switch step := step.(type) {
		case hcl.TraverseAttr:
			v = index(v, stringValue(step.Name), step.SrcRange)
		case hcl.TraverseIndex:
			v = index(v, knownValue(step.Key), step.SrcRange)
		}
	}
	return v
}

// index returns an element or an attribute.
func index(v, key *value, at hcl.Range) *value {
	part := partAt(v, key, at).marked(v.marks)
	// The engine lets go of a key's marks where it names an attribute of an object.
	if v.kind == list || v.kind == known && !v.cty.Type().IsObjectType() {
		return part.marked(key.marks)
	}
	return part
}

func partAt(v, key *value, at hcl.Range) *value {
	const absent = "it names an element or attribute that is not there"
	switch {
	case v.kind == failed:
		return v
	case key.kind == failed:
		return key
	case v.isNull():
		return failedValue(at, absent)
	case key.kind == unknown:
		return pending(key.deep().and(v.shape()).and(uncertainElement), v.elements(), nil)
	case key.kind != known:
		return failedValue(at, absent)
	}
	switch v.kind {
	case known:
		if element, diags := hcl.Index(v.cty, key.cty, &at); !diags.HasErrors() {
			return knownValue(element)
		}
	case list:
		if i, ok := key.integer(); ok && i >= 0 && i < len(v.items) {
			return v.items[i]
		} else if !ok && len(v.items) == 1 && v.items[0].isBlock {
			// A block that may appear only once is no list, which only its schema says.
			return index(v.items[0], key, at)
		}
	case object:
		name, ok := key.text()
		if attr := v.get(name); ok && attr != nil {
			return attr
		}
		if ok && v.isBlock && key.cty.Type() == cty.Number {
			// In JSON syntax a nested block is written as an object.
			return v
		}
		if ok && v.rest != nil {
			return v.rest(name)
		}
	default:
		like := append([]*value(nil), v.each...)
		for _, l := range v.like {
			like = append(like, index(l, key, at))
		}
		element := pending(v.from.and(uncertainElement), like, nil)
		if v.draft != nil {
			element.draft = func() cty.Value { return index(knownValue(v.sketch()), key, at).sketch() }
		}
		return element
	}
	return failedValue(at, absent)
}
