package preview

import (
	"reflect"
	"slices"
	"strconv"

	tfjson "github.com/hashicorp/terraform-json"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// judge reports whether the original makes a change that the copy does, and
// returns it without the reasons for a replacement that hold in the copy alone.
func (r *reading) judge(node *config.Node, change planjson.Change) (_ planjson.Change, holds bool) {
	switch {
	case !r.doubtful[node], change.Action == planjson.Delete, change.Reason == tfjson.ActionReasonReplaceBecauseTainted:
		return change, true
	case change.Action == planjson.Replace:
		change.ReplacePaths = slices.DeleteFunc(slices.Clone(change.ReplacePaths), func(path planjson.Path) bool { return r.isArtefact(node, change, path) })
		triggered := change.Reason == tfjson.ActionReasonReplaceByTriggers && !r.unsure.holdsAny(triggersOf(node))
		return change, triggered || len(change.ReplacePaths) > 0
	case r.understated[node.Declaration]:
		return change, false
	case change.Action == planjson.Update:
		for name := range change.Before {
			switch isUnknown := unknownAt(change.AfterUnknown[name], nil); {
			case r.isArtefact(node, change, planjson.Path{name}):
				// A trigger may name just this attribute.
				r.unsure[node] = true
			case isUnknown || !reflect.DeepEqual(change.Before[name], change.After[name]):
				holds = true
			}
		}
		return change, holds
	default:
		return change, true
	}
}

// isArtefact reports whether the value at a path is unknown, and may be so in the copy alone.
// What the provider computes may come from any argument.
func (r *reading) isArtefact(node *config.Node, change planjson.Change, path planjson.Path) bool {
	if len(path) == 0 {
		return true
	}
	syntax := argument(node, path[0])
	return unknownAt(change.AfterUnknown, path) && (len(syntax) == 0 || r.isDoubtful(node, syntax...))
}

// unknownAt reports whether a plan's after_unknown marks the value at a path, a part of it, or what holds it.
func unknownAt(marks any, path planjson.Path) bool {
	switch marks := marks.(type) {
	case bool:
		return marks
	case planjson.Values:
		if len(path) > 0 {
			return unknownAt(marks[path[0]], path[1:])
		}
		for _, inner := range marks {
			if unknownAt(inner, nil) {
				return true
			}
		}
	case []any:
		if len(path) > 0 {
			if index, err := strconv.Atoi(path[0]); err == nil && index >= 0 && index < len(marks) {
				return unknownAt(marks[index], path[1:])
			}
		}
		return slices.ContainsFunc(marks, func(inner any) bool { return unknownAt(inner, nil) })
	}
	return false
}
