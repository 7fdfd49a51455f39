package eval

import (
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/planjson"
)

// plannedKeys lists the attributes of an object, of which the plan's values leave the unknown ones out.
func plannedKeys(after, unknowns planjson.Values) []string {
	return union(slices.Collect(maps.Keys(after)), unknowns)
}

// overlay gives each unknown in a planned attribute its origin: that of the
// configured value at the same place if that is unknown, and else the instance itself.
func overlay(after, unknowns any, configured, computed *value) *value {
	if !planjson.Marked(unknowns) {
		return fromJSON(after)
	}
	within := func(key *value) *value {
		if configured == nil {
			return nil
		}
		return index(configured, key, hcl.Range{})
	}
	switch u := unknowns.(type) {
	case []any:
		known, _ := after.([]any)
		items := make([]*value, len(u))
		for n := range u {
			var item any
			if n < len(known) {
				item = known[n]
			}
			items[n] = overlay(item, u[n], within(intValue(n)), computed)
		}
		return listValue(items)
	case map[string]any:
		known, _ := after.(map[string]any)
		return lazyObject(plannedKeys(known, u), func(key string) *value {
			return overlay(known[key], u[key], within(stringValue(key)), computed)
		})
	}
	switch {
	case configured == nil || !configured.deep().isDeferred():
		return computed
	default:
		// A provider need not keep what the engine knew of the unknown.
		return pending(configured.deep(), []*value{configured}, nil)
	}
}
