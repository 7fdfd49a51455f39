package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"
)

// valueKind says which fields of a value are in use.
type valueKind uint8

const (
	// kindKnown is a wholly known value of any type, held as a cty.Value.
	kindKnown valueKind = iota

	// kindList is a list, tuple or set whose items are held one by one. Any of them
	// may be unknown.
	kindList

	// kindObject is an object or map whose attributes are held one by one. Any of
	// them may be unknown.
	kindObject

	// kindUnknown is a value whose shape is not known either.
	kindUnknown

	// kindFailed is an error, which try and can catch.
	kindFailed
)

// value is what the forecast knows about the result of an expression.
//
// It does not use cty's unknown values and marks. Those lose their origins in many
// operations, and cannot describe a resource without its provider's schema.
//
// Values are shared, so once a value has been returned only its caches may change.
type value struct {
	kind valueKind

	// cty is set for kindKnown. For a list or object with no unknown part, it is set
	// once isWhollyKnown has been called.
	cty cty.Value

	// marks are the marks of the value as a whole.
	marks marks

	// The fields of kindList.

	items []*value
	isSet bool

	// The fields of kindObject.

	// keys is sorted. Use attribute to read the value of a key: attrs holds only those
	// that are computed already, and load computes the others.
	keys  []string
	attrs map[string]*value
	load  func(key string) *value

	// otherAttribute is set for a resource or block whose schema is not known. It
	// returns an attribute that is not in keys. The name "" means all of them.
	otherAttribute func(key string) *value

	// lacks, if set, reports whether otherAttribute is known not to have a name.
	lacks func(key string) bool

	// isBlock is set if the object is a nested block.
	isBlock bool

	// The fields of kindUnknown.

	// origins must be applied before anything is known about the value. After that,
	// it is one of candidates, or a collection of values like possibleElements. Those
	// can be unknown in turn, from other origins.
	origins          *originSet
	candidates       []*value
	possibleElements []*value

	// notSequence is set if the value is certain not to be a list, tuple or set.
	notSequence bool

	// notNull and prefix are what Terraform knows about an unknown string.
	notNull bool
	prefix  string

	// length and number are set if Terraform knows the bounds of an unknown collection or number.
	length *bounds
	number *bounds

	// notEmpty is set if the value will be a string that is neither null nor empty.
	// Terraform need not know that.
	notEmpty bool

	// sure, if set, computes the result of surePart. isInstances is set if the value is the instances of a block
	// or module call. Terraform knows those by the time that it plans a reference to them.
	sure        func() *value
	isInstances bool

	// sample is set for such instances in a Sample, and is the one that it assumes to exist.
	sample *value

	// fillPlaceholders, if set, computes the result of withPlaceholders.
	fillPlaceholders func() cty.Value

	// The field of kindFailed.

	failure *failure

	// The caches that summarize fills.

	summarized  bool
	whollyKnown bool
	deepOrigins *originSet
	innerMarks  marks
	size        int

	// The caches of withPlaceholders and unpack.

	filled   *cty.Value
	unpacked *value
}

// failure is the error in a value of kindFailed.
type failure struct {
	Doubt

	// missingFile is set if the error is that a file does not exist.
	missingFile *FileRead
}

func knownValue(v cty.Value) *value { return &value{kind: kindKnown, cty: v} }
func stringValue(s string) *value   { return knownValue(cty.StringVal(s)) }
func intValue(n int) *value         { return knownValue(cty.NumberIntVal(int64(n))) }
func boolValue(b bool) *value       { return knownValue(cty.BoolVal(b)) }
func nullValue() *value             { return knownValue(cty.NullVal(cty.DynamicPseudoType)) }

// listValue returns a list, or the first item that has failed.
func listValue(items []*value) *value {
	if failed := firstFailure(items); failed != nil {
		return failed
	}

	return &value{kind: kindList, items: items}
}

// objectValue returns an object, or the first attribute that has failed.
func objectValue(attrs map[string]*value) *value {
	keys := slices.Sorted(maps.Keys(attrs))
	for _, key := range keys {
		if attrs[key].kind == kindFailed {
			return attrs[key]
		}
	}

	return &value{kind: kindObject, keys: keys, attrs: attrs}
}

// lazyObject returns an object whose attributes are computed on first use.
func lazyObject(sortedKeys []string, load func(key string) *value) *value {
	return &value{kind: kindObject, keys: sortedKeys, load: load}
}

// failedValue returns an error. The reason must not quote a value, which may be secret.
func failedValue(at hcl.Range, why string) *value {
	return &value{kind: kindFailed, failure: &failure{Doubt: Doubt{Reason: why, At: at}}}
}

// firstFailure returns the first value that has failed, or nil.
func firstFailure(values []*value) *value {
	for _, v := range values {
		if v.kind == kindFailed {
			return v
		}
	}

	return nil
}

func (v *value) isNull() bool {
	return v.kind == kindKnown && v.cty.IsNull()
}

// isKnownString reports whether the value is known and has the type string. It may
// still be null.
func (v *value) isKnownString() bool {
	return v.kind == kindKnown && v.cty.Type() == cty.String
}

// maybeSequence reports whether the value is, or may be, a list, tuple or set.
func (v *value) maybeSequence() bool {
	switch v.kind {
	case kindKnown:
		ty := v.cty.Type()
		return ty.IsListType() || ty.IsTupleType() || ty.IsSetType()
	case kindList:
		return true
	case kindUnknown:
		return !v.notSequence
	default:
		return false
	}
}

// isPartlyKnownSet reports whether the value is a set with unknown elements. Its
// length and order are unknown too, because two elements may turn out to be equal.
func (v *value) isPartlyKnownSet() bool {
	return v.kind == kindList && v.isSet && !v.isWhollyKnown()
}

// hasUnlistedAttributes reports whether the value is an object with more
// attributes than its keys list.
func (v *value) hasUnlistedAttributes() bool {
	return v.kind == kindObject && v.otherAttribute != nil
}

// asString converts a known primitive value to a string.
func (v *value) asString() (string, bool) {
	if v.kind != kindKnown || v.cty.IsNull() || !v.cty.Type().IsPrimitiveType() || v.weight() > maxWeight {
		return "", false
	}

	converted, err := convert.Convert(v.cty, cty.String)
	if err != nil {
		return "", false
	}

	return converted.AsString(), true
}

// asInt converts a known value to a whole number.
func (v *value) asInt() (int, bool) {
	if v.kind != kindKnown || v.cty.IsNull() {
		return 0, false
	}

	converted, err := convert.Convert(v.cty, cty.Number)
	if err != nil || !converted.AsBigFloat().IsInt() {
		return 0, false
	}

	n, _ := converted.AsBigFloat().Int64()

	return int(n), true
}

// asBool converts a known value to a bool.
func (v *value) asBool() (isTrue, ok bool) {
	if v.kind != kindKnown || v.cty.IsNull() {
		return false, false
	}

	converted, err := convert.Convert(v.cty, cty.Bool)
	if err != nil {
		return false, false
	}

	return converted.True(), true
}

// attribute returns an attribute that an object lists in its keys, or nil.
func (v *value) attribute(key string) *value {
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

// unpack turns a collection of kindKnown into kindList or kindObject, so that
// callers need only handle those. It returns any other value unchanged.
func (v *value) unpack() *value {
	if v.kind != kindKnown || v.cty.IsNull() || !v.cty.CanIterateElements() {
		return v
	}
	if v.unpacked != nil {
		return v.unpacked
	}

	if v.maybeSequence() {
		items := make([]*value, 0, v.cty.LengthInt())
		for _, item := range v.cty.AsValueSlice() {
			items = append(items, knownValue(item))
		}
		v.unpacked = &value{kind: kindList, items: items, isSet: v.cty.Type().IsSetType()}

		return v.unpacked
	}

	attrs := map[string]*value{}
	for key, attr := range v.cty.AsValueMap() {
		attrs[key] = knownValue(attr)
	}
	v.unpacked = objectValue(attrs)

	return v.unpacked
}

// enumerable is unpack for operations that need the length or the keys. If a list
// or object does not know those, the result is an unknown collection.
func (v *value) enumerable() *value {
	if v.isPartlyKnownSet() || v.hasUnlistedAttributes() {
		return unknownCollection(v.shapeOrigins(), v.elements()...)
	}

	return v.unpack()
}

// elements returns the elements of a collection. For an unknown value, it returns
// what they may be.
func (v *value) elements() []*value {
	collection := v.unpack()

	switch collection.kind {
	case kindList:
		return collection.items

	case kindObject:
		elements := make([]*value, len(collection.keys))
		for n, key := range collection.keys {
			elements[n] = collection.attribute(key)
		}
		return elements

	case kindUnknown:
		elements := slices.Clone(collection.possibleElements)
		for _, candidate := range collection.candidates {
			elements = append(elements, candidate.elements()...)
		}
		return elements

	default:
		return nil
	}
}
