package eval

// This file converts between values and decoded JSON, which is the form in which
// plans hold attributes and in which callers receive them.

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/kubernetes"
	"tfsplit/planjson"
)

// fromJSON converts decoded JSON to a value. It converts the attributes of an
// object only when they are used.
func fromJSON(decoded any) *value {
	switch decoded := decoded.(type) {
	case string:
		return stringValue(decoded)

	case bool:
		return boolValue(decoded)

	case json.Number:
		number, err := cty.ParseNumberVal(string(decoded))
		if err != nil {
			return nullValue()
		}
		return knownValue(number)

	case float64:
		return knownValue(cty.NumberFloatVal(decoded))

	case []any:
		items := make([]*value, len(decoded))
		for n, item := range decoded {
			items[n] = fromJSON(item)
		}
		return listValue(items)

	case map[string]any:
		return lazyObject(slices.Sorted(maps.Keys(decoded)), func(key string) *value {
			return fromJSON(decoded[key])
		})

	default:
		return nullValue()
	}
}

// toJSON converts a wholly known value to decoded JSON.
func toJSON(v cty.Value) any {
	ty := v.Type()

	switch {
	case v.IsNull():
		return nil

	case ty == cty.String:
		return v.AsString()

	case ty == cty.Bool:
		return v.True()

	case ty == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1))

	case ty.IsMapType() || ty.IsObjectType():
		attrs := planjson.Values{}
		for key, attr := range v.AsValueMap() {
			attrs[key] = toJSON(attr)
		}
		return attrs

	default:
		items := []any{}
		for _, item := range v.AsValueSlice() {
			items = append(items, toJSON(item))
		}
		return items
	}
}

// toJSONWithPlaceholders converts any value to decoded JSON, as withPlaceholders
// describes. It is for answers to callers, and so it starts a new budget of steps.
func (f *Forecast) toJSONWithPlaceholders(v *value, at hcl.Range) any {
	f.budget.steps = 0
	if !f.budget.spendOnValues(v) {
		v = tooLarge(at)
	}

	f.noteLimit(v.allOrigins())

	return toJSON(v.withPlaceholders())
}

// withPlaceholders returns the value with kubernetes.Placeholder in place of each
// unknown part. The placeholder is carried through templates and functions. For
// example, yamldecode("kind: Pod\nname: ${unknown}") is entirely unknown, but with
// placeholders it is an object whose kind can be read.
//
// The result only serves to identify an object. It never decides what is known.
func (v *value) withPlaceholders() cty.Value {
	if v.isWhollyKnown() {
		return v.cty
	}
	if v.filled != nil {
		return *v.filled
	}

	filled := cty.StringVal(kubernetes.Placeholder)
	if v.kind == kindList || v.kind == kindObject {
		filled = v.assemble(v.elements(), (*value).withPlaceholders)
	} else if v.fillPlaceholders != nil {
		filled = v.fillPlaceholders()
	}
	v.filled = &filled

	return filled
}

// allWithPlaceholders returns a known value for each of the given values.
func allWithPlaceholders(values []*value) []*value {
	filled := make([]*value, len(values))
	for n, v := range values {
		filled[n] = knownValue(v.withPlaceholders())
	}

	return filled
}

// StringsIn returns every string value in decoded JSON, at any depth. It visits the
// attributes of an object in the order of their names.
func StringsIn(decoded any) []string {
	var all []string

	switch decoded := decoded.(type) {
	case string:
		all = append(all, decoded)

	case []any:
		for _, item := range decoded {
			all = append(all, StringsIn(item)...)
		}

	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(decoded)) {
			all = append(all, StringsIn(decoded[key])...)
		}
	}

	return all
}

// jsonChild returns an attribute of a decoded object, or the element of a decoded
// array whose index is written in step. It returns nil if there is none.
func jsonChild(decoded any, step string) any {
	switch decoded := decoded.(type) {
	case map[string]any:
		return decoded[step]

	case []any:
		n, err := strconv.Atoi(step)
		if err == nil && n >= 0 && n < len(decoded) {
			return decoded[n]
		}
	}

	return nil
}

// mergeKeys returns names together with the keys of a decoded object, sorted and
// without duplicates.
func mergeKeys(names []string, object map[string]any) []string {
	all := slices.AppendSeq(slices.Clone(names), maps.Keys(object))
	slices.Sort(all)

	return slices.Compact(all)
}
