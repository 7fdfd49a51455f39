package eval

// This file compares the configured arguments of an instance with the state. It
// imitates what a provider does when it plans, but without the provider's schema.

import (
	"encoding/json"
	"slices"
	"strconv"

	"github.com/zclconf/go-cty/cty"

	"tfsplit/planjson"
)

// ChangedArguments returns the names of the arguments that differ from the state, or
// that may differ. It includes arguments that were removed from the configuration.
func (i *Instance) ChangedArguments() []string {
	before := i.Before()
	if before == nil || !i.IsConfigured() {
		return nil
	}

	c := comparison{ignoredPaths: i.Node.IgnoredPaths()}
	names := i.argumentNames()

	if i.isTerraformData() {
		c.exact = true
		names = []string{"input", "triggers_replace"}
	} else if i.isManaged() {
		c.defaults = i.resourceType().Default
		names = mergeKeys(names, before)
	}

	var changed []string
	for _, name := range names {
		if c.argumentDiffers(name, i.argument(name), before[name]) {
			changed = append(changed, name)
		}
	}

	return changed
}

// comparison holds the rules for comparing a configured value with a stored one,
// which is decoded JSON from the state.
type comparison struct {
	// exact is set if the state holds a value just as it was configured. Otherwise the
	// comparison allows for what providers do: they fill in arguments that are not
	// set, convert types, and sort sets.
	exact bool

	// defaults is ResourceType.Default. It is nil for a data source, whose result
	// holds much more than its arguments, so that a removal cannot be detected.
	defaults func(argument string) (text string, known bool)

	// ignoredPaths holds the paths in ignore_changes, relative to the current value.
	ignoredPaths [][]string

	// inList is set while the comparison is within a list in the current argument.
	inList bool
}

// descend returns the comparison for one attribute or element of the current value,
// and reports whether ignore_changes covers all of it.
func (c comparison) descend(step string) (inner comparison, isIgnored bool) {
	inner = c
	inner.ignoredPaths = nil

	for _, path := range c.ignoredPaths {
		if len(path) > 0 && path[0] != step {
			continue
		}
		if len(path) <= 1 {
			return c, true
		}

		inner.ignoredPaths = append(inner.ignoredPaths, path[1:])
	}

	return inner, false
}

// keepIgnored returns a configured value with the stored one in each part that ignore_changes covers.
func (c comparison) keepIgnored(configured *value, stored any) *value {
	if len(c.ignoredPaths) == 0 {
		return configured
	}

	return configured.mapElements(func(step string, element *value) *value {
		inner, isIgnored := c.descend(step)
		if isIgnored {
			return fromJSON(jsonChild(stored, step))
		}

		return inner.keepIgnored(element, jsonChild(stored, step))
	})
}

// argumentDiffers compares an argument of a resource or of a nested block. The
// configured value is nil if the argument is not set.
func (c comparison) argumentDiffers(name string, configured *value, stored any) bool {
	inner, isIgnored := c.descend(name)
	if isIgnored || isWriteOnly(name) {
		return false
	}

	if configured == nil || configured.isNull() {
		return inner.wasRemoved(name, stored)
	}

	inner.inList = false

	return inner.differs(configured, stored)
}

// wasRemoved reports whether the state has a value for an argument that is no longer
// set. The state also holds what the provider filled in, so this can only be told if
// the argument's default is known.
func (c comparison) wasRemoved(name string, stored any) bool {
	if c.exact {
		return stored != nil
	}
	if c.defaults == nil || stored == nil || stored == "" {
		return false
	}

	defaultText, known := c.defaults(name)
	if !known {
		return false
	}

	// Some keys of a map can be in ignore_changes.
	if attrs, isMap := stored.(map[string]any); isMap {
		return c.mapDiffers(objectValue(nil), attrs)
	}
	if defaultText == "" {
		return !planjson.IsEmpty(stored)
	}

	storedText, _ := fromJSON(stored).asString()

	return storedText != defaultText
}

// differs reports whether a configured value differs from the stored one, or may.
func (c comparison) differs(configured *value, stored any) bool {
	if configured.kind == kindUnknown || configured.isPartlyKnownSet() {
		return true
	}
	if configured.isNull() {
		return c.exact && stored != nil
	}

	switch unpacked := configured.unpack(); unpacked.kind {
	case kindList:
		return c.listDiffers(unpacked, stored)
	case kindObject:
		return c.objectDiffers(unpacked, stored)
	default:
		return c.primitiveDiffers(unpacked, stored)
	}
}

func (c comparison) primitiveDiffers(configured *value, stored any) bool {
	storedValue := fromJSON(stored)
	isPrimitive := storedValue.kind == kindKnown

	if c.exact {
		return !isPrimitive || !storedValue.cty.RawEquals(configured.cty)
	}
	if isPrimitive && storedValue.cty.Type() == configured.cty.Type() {
		return !storedValue.cty.RawEquals(configured.cty) && !holdSameJSON(configured, storedValue)
	}

	// A provider may store false as null.
	if stored == nil && configured.cty.RawEquals(cty.False) {
		return false
	}

	// The provider has converted the value to the type in its schema.
	configuredText, _ := configured.asString()
	storedText, _ := storedValue.asString()

	return configuredText != storedText
}

// holdSameJSON reports whether two strings encode the same JSON object. Providers
// store such strings in a normalized form.
func holdSameJSON(a, b *value) bool {
	normalized := normalizeJSON(a)

	return normalized != "" && normalized == normalizeJSON(b)
}

// normalizeJSON returns "" if the value is not a string that encodes a JSON object.
func normalizeJSON(v *value) string {
	text, _ := v.asString()

	var decoded map[string]any
	if err := json.Unmarshal([]byte(text), &decoded); err != nil {
		return ""
	}

	// What has just been decoded can always be encoded.
	encoded, _ := json.Marshal(decoded)

	return string(encoded)
}

func (c comparison) objectDiffers(configured *value, stored any) bool {
	isBlock := configured.isBlock

	// JSON syntax writes a nested block as an object, while the state has a list of one.
	if blocks, ok := stored.([]any); ok && len(blocks) == 1 && !c.exact {
		stored = blocks[0]
		isBlock = true
		c, _ = c.descend("0")
	}

	attrs, isObject := stored.(map[string]any)
	if !isObject && !c.countsAsEmpty(stored) {
		return true
	}
	if configured.hasUnlistedAttributes() {
		return true
	}
	if !isBlock || c.exact {
		return c.mapDiffers(configured, attrs)
	}

	for _, name := range mergeKeys(configured.keys, attrs) {
		if c.argumentDiffers(name, configured.attribute(name), attrs[name]) {
			return true
		}
	}

	return false
}

// countsAsEmpty reports whether a stored value is a null that a provider may have
// written for an empty collection.
func (c comparison) countsAsEmpty(stored any) bool {
	return stored == nil && !c.exact
}

// mapDiffers compares an object that is not a nested block. Here, a key that only
// the state has was removed from the configuration.
func (c comparison) mapDiffers(configured *value, stored map[string]any) bool {
	for _, key := range mergeKeys(configured.keys, stored) {
		if c.entryDiffers(key, configured.attribute(key), stored) {
			return true
		}
	}

	return false
}

// entryDiffers compares one key of a map. The configured value is nil if only the
// state has the key.
func (c comparison) entryDiffers(key string, configured *value, storedMap map[string]any) bool {
	inner, isIgnored := c.descend(key)
	stored, isStored := storedMap[key]

	switch {
	case isIgnored:
		return false
	case c.exact:
		return configured == nil || !isStored || inner.differs(configured, stored)
	case configured != nil && !configured.isNull():
		return inner.differs(configured, stored)
	case c.defaults == nil:
		return false
	case configured != nil, c.inList && stored == "":
		// The key may be an optional attribute of an object, such as the type in an
		// element of Helm's set.
		return !planjson.IsEmpty(stored)
	default:
		return stored != nil
	}
}

func (c comparison) listDiffers(configured *value, stored any) bool {
	items, isList := stored.([]any)

	// The state holds a block that may appear only once as an object.
	if object, isObject := stored.(map[string]any); isObject && !c.exact {
		items = []any{object}
		isList = true
	}

	if !isList && !c.countsAsEmpty(stored) {
		return true
	}

	return len(items) != len(configured.items) || c.itemsDiffer(configured, items)
}

// itemsDiffer compares two lists of the same length. It ignores their order if they
// are, or may be, sets.
func (c comparison) itemsDiffer(configured *value, stored []any) bool {
	c.inList = true

	matches := func(n int, storedItem any) bool {
		inner, isIgnored := c.descend(strconv.Itoa(n))

		return isIgnored || !inner.differs(configured.items[n], storedItem)
	}

	var misplaced []int
	var unmatched []any
	for n := range configured.items {
		if !matches(n, stored[n]) {
			misplaced = append(misplaced, n)
			unmatched = append(unmatched, stored[n])
		}
	}

	if len(misplaced) == 0 {
		return false
	}
	if !configured.isSet && (c.exact || !mayBeSet(stored)) {
		return true
	}

	for _, n := range misplaced {
		match := slices.IndexFunc(unmatched, func(storedItem any) bool { return matches(n, storedItem) })
		if match < 0 {
			return true
		}

		unmatched = slices.Delete(unmatched, match, match+1)
	}

	return false
}

// mayBeSet reports whether a stored list, which must not be empty, could be a set.
// The state always holds a set of strings in sorted order.
func mayBeSet(stored []any) bool {
	if _, isString := stored[0].(string); isString {
		return slices.IsSorted(StringsIn(stored))
	}

	return true
}
