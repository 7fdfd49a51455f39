package eval

import (
	"errors"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

type declaredType struct {
	constraint cty.Type
	defaults   *typeexpr.Defaults
}

func (f *Forecast) typeOf(node *config.Node) declaredType {
	t, ok := f.types[node.Declaration]
	if !ok {
		t.constraint = cty.DynamicPseudoType
		if expr := node.Attribute("type"); expr != nil {
			if constraint, defaults, diags := typeexpr.TypeConstraintWithDefaults(expr); !diags.HasErrors() {
				t = declaredType{constraint, defaults}
			}
		}
		f.types[node.Declaration] = t
	}
	return t
}

// asDeclared gives the value of a variable or output its type and its marks.
func (f *Forecast) asDeclared(node *config.Node, v *value) *value {
	t := f.typeOf(node)
	return f.conform(v, t.constraint, t.defaults, node.Range).marked(declaredMarks(node))
}

// conform converts a value to the type of a variable or output, and fills in its optional attributes.
func (f *Forecast) conform(v *value, t cty.Type, defaults *typeexpr.Defaults, at hcl.Range) *value {
	switch {
	case t == cty.DynamicPseudoType || v.kind == failed:
		return v
	case t.IsSetType():
		// A set takes the marks of its elements.
		return f.converted(v, t, defaults, at).marked(v.allMarks())
	default:
		return f.converted(v, t, defaults, at).marked(v.marks)
	}
}

func (f *Forecast) converted(v *value, t cty.Type, defaults *typeexpr.Defaults, at hcl.Range) *value {
	if v.isWhole() && (v.innerMarks == 0 || t.IsSetType()) {
		if !f.affordable(v) {
			return tooLarge(at)
		}
		given := v.cty
		if defaults != nil && !given.IsNull() {
			given = defaults.Apply(given)
		}
		if converted, err := funcs.Convert(given, t); err == nil {
			return knownValue(converted)
		} else if errors.Is(err, funcs.ErrTooLarge) {
			return tooLarge(at)
		}
		return failedValue(at, "a value does not have its declared type")
	}
	child := func(name string) *typeexpr.Defaults {
		if defaults == nil {
			return nil
		}
		return defaults.Children[name]
	}
	all := func(values []*value, t cty.Type, defaults *typeexpr.Defaults) []*value {
		conformed := make([]*value, len(values))
		for i, v := range values {
			conformed[i] = f.conform(v, t, defaults, at)
		}
		return conformed
	}
	switch {
	case v.kind == unknown && v.notNull && t == cty.String:
		return v
	case v.kind == unknown:
		each := v.each
		if t.IsCollectionType() {
			each = all(each, t.ElementType(), child(""))
		}
		result := pending(v.from, all(v.like, t, defaults), each)
		if t.IsSetType() {
			result.from = result.from.and(v.deep())
		}
		result.scalar, result.draft = t.IsPrimitiveType() || t.IsMapType() || t.IsObjectType(), v.sketch
		return result
	case t.IsSetType() && v.kind == list:
		return toSet(listValue(all(v.items, t.ElementType(), child(""))))
	case t.IsListType() && v.kind == list && v.isSet && !v.isWhole():
		return f.conform(v.enumerable(), t, defaults, at)
	case t.IsListType() && v.kind == list:
		return listValue(all(v.items, t.ElementType(), child("")))
	case t.IsMapType() && v.kind == object && v.rest == nil:
		attrs := map[string]*value{}
		for i, attr := range all(v.elements(), t.ElementType(), child("")) {
			attrs[v.keys[i]] = attr
		}
		return objectValue(attrs)
	case t.IsObjectType() && v.kind == object:
		attrs := map[string]*value{}
		for _, name := range slices.Sorted(maps.Keys(t.AttributeTypes())) {
			attr := index(v, stringValue(name), at)
			if (attr.kind == failed || attr.isNull()) && t.AttributeOptional(name) {
				attr = optionalDefault(defaults, name)
			}
			attrs[name] = f.conform(attr, t.AttributeType(name), child(name), at)
		}
		return objectValue(attrs)
	default:
		return v
	}
}

func optionalDefault(defaults *typeexpr.Defaults, name string) *value {
	if defaults != nil {
		if fallback, ok := defaults.DefaultValues[name]; ok {
			return knownValue(fallback)
		}
	}
	return nullValue()
}
