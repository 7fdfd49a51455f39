package eval

import (
	"encoding/json"
	"maps"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
)

// ChangedArguments names the arguments that differ, or may differ, from the state, removed ones too.
func (i *Instance) ChangedArguments() []string {
	before := i.Before()
	if before == nil || !i.IsConfigured() {
		return nil
	}
	c := comparison{exact: i.Address.Resource.Type == providers.TerraformData, ignored: i.Node.Ignored()}
	names := slices.Clone(i.argumentNames())
	if c.exact {
		names = []string{"input", "triggers_replace"}
	} else if i.Address.Resource.Mode == addrs.Managed {
		c.defaults, names = providers.DefaultsOf(i.Address.Resource.Type), union(names, before)
	}
	return slices.DeleteFunc(names, func(name string) bool { return !c.argumentDiffers(name, i.argument(name), before[name]) })
}

func union(names []string, stored map[string]any) []string {
	all := slices.AppendSeq(slices.Clone(names), maps.Keys(stored))
	slices.Sort(all)
	return slices.Compact(all)
}

// comparison compares a configured value with the state.
type comparison struct {
	// exact is set where the state holds a value as it was given. Else the comparison
	// allows for what providers do: fill in what is not set, convert types, and sort sets.
	exact bool
	// defaults is nil for a data source, whose result holds more than its arguments.
	defaults func(argument string) (text string, known bool)
	// ignored is what is left of the paths in ignore_changes.
	ignored [][]string
	inList  bool
}

// within returns the comparison for a part, and whether all of that is ignored.
func (c comparison) within(step string) (inner comparison, isIgnored bool) {
	inner, inner.ignored = c, nil
	for _, path := range c.ignored {
		switch {
		case len(path) == 0 || len(path) == 1 && path[0] == step:
			return c, true
		case path[0] == step:
			inner.ignored = append(inner.ignored, path[1:])
		}
	}
	return inner, false
}

// argumentDiffers compares an argument of a block. v is nil if it is not set.
func (c comparison) argumentDiffers(name string, v *value, state any) bool {
	inner, isIgnored := c.within(name)
	switch {
	case isIgnored, isWriteOnly(name):
		return false
	case v != nil && !v.isNull():
		inner.inList = false
		return inner.differs(v, state)
	case c.exact:
		return state != nil
	case c.defaults == nil || state == nil || state == "":
		return false
	}
	text, isKnown := c.defaults(name)
	if attrs, isMap := state.(map[string]any); isKnown && isMap {
		return inner.mapDiffers(objectValue(nil), attrs)
	}
	stored, _ := fromJSON(state).text()
	return isKnown && (text == "" && !isEmpty(state) || text != "" && text != stored)
}

// isEmpty reports whether a value is what a provider may store for an argument that is not set.
func isEmpty(state any) bool {
	switch s := state.(type) {
	case []any:
		return len(s) == 0
	case map[string]any:
		return len(s) == 0
	default:
		return s == nil || s == "" || s == false || s == json.Number("0")
	}
}

func (c comparison) differs(v *value, state any) bool {
	if v.kind == unknown || v.kind == list && v.isSet && !v.isWhole() {
		return true
	}
	if v.isNull() {
		return c.exact && state != nil
	}
	switch v = v.unpack(); v.kind {
	case list:
		items, ok := state.([]any)
		if object, single := state.(map[string]any); single && !c.exact {
			items, ok = []any{object}, true
		}
		return !ok && (c.exact || state != nil) || c.listDiffers(v, items)
	case object:
		isBlock := v.isBlock
		if blocks, ok := state.([]any); ok && len(blocks) == 1 && !c.exact {
			// In JSON syntax a nested block is written as an object.
			state, isBlock = blocks[0], true
			c, _ = c.within("0")
		}
		attrs, ok := state.(map[string]any)
		switch {
		case !ok && (c.exact || state != nil) || v.rest != nil:
			return true
		case isBlock && !c.exact:
			return slices.ContainsFunc(union(v.keys, attrs), func(name string) bool { return c.argumentDiffers(name, v.get(name), attrs[name]) })
		default:
			return c.mapDiffers(v, attrs)
		}
	default:
		stored := fromJSON(state)
		if c.exact || stored.kind == known && stored.cty.Type() == v.cty.Type() {
			return stored.kind != known || !stored.cty.RawEquals(v.cty) && (c.exact || !sameJSON(v, stored))
		}
		want, _ := v.text()
		have, _ := stored.text()
		return want != have && (state != nil || !v.cty.RawEquals(cty.False))
	}
}

// mapDiffers compares an object that is no nested block. A key that only the state has was removed.
func (c comparison) mapDiffers(v *value, state map[string]any) bool {
	return slices.ContainsFunc(union(v.keys, state), func(key string) bool {
		inner, isIgnored := c.within(key)
		stored, isStored := state[key]
		switch configured := v.get(key); {
		case isIgnored:
			return false
		case c.exact:
			return configured == nil || !isStored || inner.differs(configured, stored)
		case configured != nil && !configured.isNull():
			return inner.differs(configured, stored)
		case c.defaults == nil:
			return false
		case configured != nil || c.inList && stored == "":
			// It may be an optional attribute of an object, such as the type in Helm's set.
			return !isEmpty(stored)
		default:
			return stored != nil
		}
	})
}

func (c comparison) listDiffers(v *value, state []any) bool {
	if len(state) != len(v.items) {
		return true
	}
	c.inList = true
	differs := func(n int, stored any) bool {
		inner, isIgnored := c.within(strconv.Itoa(n))
		return !isIgnored && inner.differs(v.items[n], stored)
	}
	// Those that are not in their place may be elsewhere in a set.
	var moved []int
	var unmatched []any
	for n := range v.items {
		if differs(n, state[n]) {
			moved, unmatched = append(moved, n), append(unmatched, state[n])
		}
	}
	if len(moved) > 0 && !v.isSet && (c.exact || !mayBeSet(state)) {
		return true
	}
	for _, n := range moved {
		match := slices.IndexFunc(unmatched, func(stored any) bool { return !differs(n, stored) })
		if match < 0 {
			return true
		}
		unmatched = slices.Delete(unmatched, match, match+1)
	}
	return false
}

// mayBeSet reports whether the order of stored elements may be a set's, which has its strings sorted.
func mayBeSet(state []any) bool {
	if _, ofStrings := state[0].(string); ofStrings {
		return slices.IsSorted(Strings(state))
	}
	return true
}

// sameJSON reports whether two strings hold the same JSON, which providers store normalized.
func sameJSON(a, b *value) bool {
	normal := func(v *value) string {
		var decoded map[string]any
		if text, _ := v.text(); json.Unmarshal([]byte(text), &decoded) != nil {
			return ""
		}
		encoded, _ := json.Marshal(decoded)
		return string(encoded)
	}
	return normal(a) != "" && normal(a) == normal(b)
}
