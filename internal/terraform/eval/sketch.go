package eval

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/kubernetes"
	"tfsplit/planjson"
)

// sketch returns the value with kubernetes.Placeholder for each unknown, worked through
// templates and functions. It serves only to read an object's identity from a
// manifest that has unknown text in it.
func (v *value) sketch() cty.Value {
	if v.isWhole() {
		return v.cty
	}
	if v.drafted == nil {
		drafted := cty.StringVal(kubernetes.Placeholder)
		switch {
		case v.kind == list || v.kind == object:
			drafted = v.assemble(v.elements(), (*value).sketch)
		case v.draft != nil:
			drafted = v.draft()
		}
		v.drafted = &drafted
	}
	return *v.drafted
}

func sketches(values []*value) []*value {
	drafts := make([]*value, len(values))
	for i, v := range values {
		drafts[i] = knownValue(v.sketch())
	}
	return drafts
}

// sketchJSON returns a sketch as decoded JSON.
func (f *Forecast) sketchJSON(v *value, at hcl.Range) any {
	if f.steps = 0; !f.affordable(v) {
		v = tooLarge(at)
	}
	f.noteLimit(v.deep())
	return toJSON(v.sketch())
}

func toJSON(v cty.Value) any {
	switch t := v.Type(); {
	case v.IsNull():
		return nil
	case t == cty.String:
		return v.AsString()
	case t == cty.Bool:
		return v.True()
	case t == cty.Number:
		return json.Number(v.AsBigFloat().Text('f', -1))
	case t.IsMapType() || t.IsObjectType():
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

// fromJSON converts decoded JSON. An object's attributes are converted when asked for.
func fromJSON(decoded any) *value {
	switch d := decoded.(type) {
	case string:
		return stringValue(d)
	case bool:
		return knownValue(cty.BoolVal(d))
	case json.Number:
		if n, err := cty.ParseNumberVal(string(d)); err == nil {
			return knownValue(n)
		}
	case float64:
		return knownValue(cty.NumberFloatVal(d))
	case []any:
		items := make([]*value, len(d))
		for i, item := range d {
			items[i] = fromJSON(item)
		}
		return listValue(items)
	case map[string]any:
		return lazyObject(slices.Sorted(maps.Keys(d)), func(key string) *value { return fromJSON(d[key]) })
	}
	return nullValue()
}

// Strings returns every string in decoded JSON.
func Strings(decoded any) []string {
	var all []string
	switch d := decoded.(type) {
	case string:
		all = append(all, d)
	case []any:
		for _, item := range d {
			all = append(all, Strings(item)...)
		}
	case map[string]any:
		for _, key := range slices.Sorted(maps.Keys(d)) {
			all = append(all, Strings(d[key])...)
		}
	}
	return all
}
