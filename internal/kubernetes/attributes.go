package kubernetes

import (
	"maps"
	"slices"
	"strings"
)

// Attributes are a resource's attributes as plan JSON has them, with nested
// blocks as lists of maps. Where they were evaluated from the configuration,
// unset arguments are absent and Placeholder stands for what is not known yet.
type Attributes = map[string]any

// Field follows a path of keys. It steps into a block, which is a list of one
// map, and gives Placeholder for all that lies below an unknown value.
func Field(v any, path ...string) any {
	for _, key := range path {
		if block, ok := v.([]any); ok && len(block) == 1 {
			v = block[0]
		}
		if IsUnknown(v) {
			return Placeholder
		}
		fields, _ := v.(map[string]any)
		v = fields[key]
	}
	return v
}

// RawText returns the string at path, with any Placeholder still in it.
func RawText(v any, path ...string) string {
	s, _ := Field(v, path...).(string)
	return s
}

// Text returns the string at path, or "" unless it is wholly known.
func Text(v any, path ...string) string { return Known(RawText(v, path...)) }

// Known returns s, or "" if any of it is not known.
func Known(s string) string {
	if IsUnknown(s) {
		return ""
	}
	return s
}

// IsUnknown reports whether v is text with a Placeholder in it.
func IsUnknown(v any) bool {
	s, ok := v.(string)
	return ok && strings.Contains(s, Placeholder)
}

// Items returns the list at path.
func Items(v any, path ...string) []any {
	list, _ := Field(v, path...).([]any)
	return list
}

// Boolean reads a flag, which the configuration may spell as a string.
func Boolean(v any, fallback bool) bool {
	switch v {
	case true, "true":
		return true
	case false, "false":
		return false
	}
	return fallback
}

// HoldsUnknown reports whether any part of v is not known.
func HoldsUnknown(v any) bool {
	switch v := v.(type) {
	case []any:
		return slices.ContainsFunc(v, HoldsUnknown)
	case map[string]any:
		return slices.ContainsFunc(slices.Collect(maps.Values(v)), HoldsUnknown)
	}
	return IsUnknown(v)
}

// Texts returns the entries of a map that are known text.
func Texts(v any) (texts map[string]string) {
	fields, _ := v.(map[string]any)
	for key, value := range fields {
		if text, ok := value.(string); ok && !IsUnknown(text) {
			if texts == nil {
				texts = map[string]string{}
			}
			texts[key] = text
		}
	}
	return texts
}
