package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

type kind uint8

const (
	// known is wholly known.
	known kind = iota
	// list and object have a known shape, and parts that may be unknown.
	list
	object
	unknown
	// failed is an error, which try can catch.
	failed
)

// value is what is known of an expression's result. It does not use cty's
// unknowns and marks, which lose their origins in many operations and cannot
// describe a resource without its provider's schema.
type value struct {
	kind kind
	// cty is set for known, and once resolved for a list or object with no unknown part.
	cty cty.Value

	// marks are its own, and innerMarks, once resolved, those of its parts.
	marks, innerMarks marks

	items []*value
	isSet bool

	// keys are sorted. Their values are worked out by load when first asked for.
	keys  []string
	attrs map[string]*value
	load  func(key string) *value
	// rest gives any other attribute of an object whose schema is not known.
	rest func(key string) *value
	// isBlock marks an object that is a nested block.
	isBlock bool

	// from is what must be applied before anything is known of an unknown.
	// After that it is like one of these values, or has these elements.
	from       *trail
	like, each []*value
	// scalar is set on an unknown that is sure not to be a list.
	scalar bool
	// notNull and prefix are what the engine knows of an unknown string all the same.
	notNull bool
	prefix  string
	// notEmpty is set on an unknown string that will be neither null nor empty, which the engine need not know.
	notEmpty bool
	// draft gives an unknown with placeholder text for its unknown parts.
	draft func() cty.Value

	failure *failure

	resolved, whole bool
	deepTrail       *trail
	size            int
	drafted         *cty.Value
	unpacked        *value
}

type failure struct {
	Doubt
	// read is set when the failure is a file that is not there.
	read *Read
}

// maxAlternatives bounds like and each. Past it they are merged into one unknown.
const maxAlternatives = 8

func knownValue(v cty.Value) *value { return &value{kind: known, cty: v} }
func stringValue(s string) *value   { return knownValue(cty.StringVal(s)) }
func intValue(n int) *value         { return knownValue(cty.NumberIntVal(int64(n))) }
func nullValue() *value             { return knownValue(cty.NullVal(cty.DynamicPseudoType)) }
func unknownFrom(t *trail) *value   { return &value{kind: unknown, from: t} }
func scalarFrom(t *trail) *value    { return &value{kind: unknown, from: t, scalar: true} }

// unsure is the answer "could not tell". Unlike a failure, try does not catch it.
func unsure(at hcl.Range, why string) *value { return doubtful(Doubt{Why: why, At: at}) }

func doubtful(d Doubt) *value { return unknownFrom(&trail{doubt: &d, limited: d.Kind == PastLimit}) }

func failedValue(at hcl.Range, why string) *value {
	return &value{kind: failed, failure: &failure{Doubt: Doubt{Why: why, At: at}}}
}

func firstFailure(values []*value) *value {
	for _, v := range values {
		if v.kind == failed {
			return v
		}
	}
	return nil
}

func listValue(items []*value) *value {
	if f := firstFailure(items); f != nil {
		return f
	}
	return &value{kind: list, items: items}
}

func objectValue(attrs map[string]*value) *value {
	keys := slices.Sorted(maps.Keys(attrs))
	for _, key := range keys {
		if attrs[key].kind == failed {
			return attrs[key]
		}
	}
	return &value{kind: object, keys: keys, attrs: attrs}
}

func lazyObject(sortedKeys []string, load func(string) *value) *value {
	return &value{kind: object, keys: sortedKeys, load: load}
}

// pending returns an unknown that, once from is applied, is like one of some
// values or has some elements. Failures among them are branches not taken.
func pending(from *trail, like, each []*value) *value {
	v := &value{kind: unknown, from: from, scalar: len(like) > 0 && len(each) == 0}
	for _, l := range like {
		v.scalar = v.scalar && (l.kind == failed || !l.maybeSequence())
		switch l.kind {
		case failed:
		case unknown:
			v.from, v.like, v.each = v.from.and(l.from), append(v.like, l.like...), append(v.each, l.each...)
		default:
			v.like = append(v.like, l)
		}
		if v.draft == nil && l.kind != failed {
			v.draft = l.sketch
		}
	}
	v.each = append(v.each, slices.DeleteFunc(slices.Clone(each), func(e *value) bool { return e.kind == failed })...)
	if len(v.like) > maxAlternatives {
		for _, l := range v.like {
			v.from, v.each = v.from.and(l.shape()), append(v.each, unknownFrom(l.deep()))
		}
		v.like = nil
	}
	if len(v.each) > maxAlternatives {
		v.each = []*value{unknownFrom(deepOf(v.each...))}
	}
	return v
}

func (v *value) isNull() bool { return v.kind == known && v.cty.IsNull() }

func (v *value) maybeSequence() bool {
	if v.kind == known {
		t := v.cty.Type()
		return t.IsListType() || t.IsTupleType() || t.IsSetType()
	}
	return v.kind == list || v.kind == unknown && !v.scalar
}

// get returns a listed attribute of an object, or nil.
func (v *value) get(key string) *value {
	if attr, ok := v.attrs[key]; ok || v.load == nil {
		return attr
	}
	if _, listed := slices.BinarySearch(v.keys, key); !listed {
		return nil
	}
	attr := v.load(key)
	if v.attrs == nil {
		v.attrs = map[string]*value{}
	}
	v.attrs[key] = attr
	return attr
}

// unpack returns a known collection as a list or object, and anything else as it is.
func (v *value) unpack() *value {
	if v.kind != known || v.cty.IsNull() || !v.cty.CanIterateElements() {
		return v
	}
	if v.unpacked == nil {
		v.unpacked = v.unpackKnown()
	}
	return v.unpacked
}

func (v *value) unpackKnown() *value {
	if v.maybeSequence() {
		items := make([]*value, 0, v.cty.LengthInt())
		for _, item := range v.cty.AsValueSlice() {
			items = append(items, knownValue(item))
		}
		return &value{kind: list, items: items, isSet: v.cty.Type().IsSetType()}
	}
	attrs := map[string]*value{}
	for key, attr := range v.cty.AsValueMap() {
		attrs[key] = knownValue(attr)
	}
	return objectValue(attrs)
}

// enumerable is unpack for operations that need the length or the keys. Those of a
// set with unknown elements, or of an object with no schema, are not known.
func (v *value) enumerable() *value {
	if v.kind == list && v.isSet && !v.isWhole() || v.kind == object && v.rest != nil {
		return pending(v.shape(), nil, v.elements())
	}
	return v.unpack()
}

// elements returns what the elements of a collection are or may be.
func (v *value) elements() []*value {
	switch v = v.unpack(); v.kind {
	case list:
		return v.items
	case object:
		elements := make([]*value, len(v.keys))
		for i, key := range v.keys {
			elements[i] = v.get(key)
		}
		return elements
	case unknown:
		elements := slices.Clone(v.each)
		for _, l := range v.like {
			elements = append(elements, l.elements()...)
		}
		return elements
	default:
		return nil
	}
}
