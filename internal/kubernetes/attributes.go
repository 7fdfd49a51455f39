package kubernetes

import (
	"slices"
	"strings"
)

// Placeholder is written, within a string, in place of text that is not known yet.
const Placeholder = "tfsplit-unknown"

// Attributes are a resource's attributes in the form that plan JSON has, where
// a nested block is a list of maps. If they were evaluated from the
// configuration, arguments that are not set are absent, and unknown values are
// Placeholder.
type Attributes = map[string]any

// Field follows a path of keys through attributes or a decoded manifest. It
// steps into a nested block, which is a list of one map, so "metadata", "name"
// works for both. Anything below an unknown value is Placeholder.
func Field(value any, path ...string) any {
	for _, key := range path {
		if block, ok := value.([]any); ok && len(block) == 1 {
			value = block[0]
		}
		if IsUnknown(value) {
			return Placeholder
		}

		fields, _ := value.(map[string]any)
		value = fields[key]
	}

	return value
}

// RawText returns the string at a path, with any Placeholder still in it.
func RawText(value any, path ...string) string {
	text, _ := Field(value, path...).(string)

	return text
}

// Text returns the string at a path, or "" if any of it is not known.
func Text(value any, path ...string) string {
	return KnownText(RawText(value, path...))
}

// Texts returns the entries of a map whose values are known strings, or nil if there are none.
func Texts(value any) map[string]string {
	fields, _ := value.(map[string]any)

	var texts map[string]string
	for key, field := range fields {
		text, ok := field.(string)
		if !ok || IsUnknown(text) {
			continue
		}

		if texts == nil {
			texts = map[string]string{}
		}
		texts[key] = text
	}

	return texts
}

// Items returns the list at a path.
func Items(value any, path ...string) []any {
	list, _ := Field(value, path...).([]any)

	return list
}

// Boolean reads a bool, which the configuration may write as a string. For
// anything else, such as an absent or unknown value, it returns fallback.
func Boolean(value any, fallback bool) bool {
	switch value {
	case true, "true":
		return true
	case false, "false":
		return false
	default:
		return fallback
	}
}

// KnownText returns text, or "" if any of it is not known.
func KnownText(text string) string {
	if IsUnknown(text) {
		return ""
	}

	return text
}

// IsUnknown reports whether a value is a string with a Placeholder in it.
func IsUnknown(value any) bool {
	text, ok := value.(string)

	return ok && strings.Contains(text, Placeholder)
}

// HoldsUnknown reports whether any part of a value is not known.
func HoldsUnknown(value any) bool {
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, HoldsUnknown)
	case map[string]any:
		for _, field := range value {
			if HoldsUnknown(field) {
				return true
			}
		}
		return false
	default:
		return IsUnknown(value)
	}
}
