package preview

import (
	"maps"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/planjson"
)

// hasKnownChange reports whether a change alters anything apart from the values that are unknown in it.
//
// In the copy, each.value is unknown under pinned keys, so an instance that uses it is updated or replaced there.
// That must not hide drift, or an argument that was removed.
func hasKnownChange(change planjson.Change) bool {
	for name, before := range change.Before {
		if planjson.Marked(change.BeforeSensitive[name]) != planjson.Marked(change.AfterSensitive[name]) {
			return true
		}
		if differsWhereKnown(before, change.After[name], change.AfterUnknown[name]) {
			return true
		}
	}

	return false
}

// differsWhereKnown compares two values of decoded JSON. unknown holds the plan's marks for after.
func differsWhereKnown(before, after, unknown any) bool {
	if unknown == true {
		return false
	}

	switch after := after.(type) {
	case planjson.Values:
		stored, _ := before.(planjson.Values)
		marks, _ := unknown.(planjson.Values)

		keys := slices.AppendSeq(slices.Collect(maps.Keys(stored)), maps.Keys(after))
		return slices.ContainsFunc(lists.Distinct(keys), func(key string) bool {
			return differsWhereKnown(stored[key], after[key], marks[key])
		})

	case []any:
		stored, _ := before.([]any)
		if len(stored) != len(after) {
			return true
		}

		marks, _ := unknown.([]any)
		marks = slices.Concat(marks, make([]any, len(after)))
		for n := range after {
			if differsWhereKnown(stored[n], after[n], marks[n]) {
				return true
			}
		}
		return false

	case nil:
		// The plan of a replacement has null where many providers have stored an empty value.
		return !planjson.IsEmpty(before)

	default:
		return before != after
	}
}
