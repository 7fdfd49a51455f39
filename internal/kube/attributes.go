package kube

import "strings"

// Attributes are a resource's attributes as plan JSON has them, with nested
// blocks as lists of maps. Where they were evaluated from the configuration,
// unset arguments are absent and Placeholder stands for what is not known yet.
type Attributes = map[string]any

// field follows a path of keys. It steps into a block, which is a list of one
// map, and gives Placeholder for all that lies below an unknown value.
func field(v any, path ...string) any {
	for _, key := range path {
		if block, ok := v.([]any); ok && len(block) == 1 {
			v = block[0]
		}
		if isUnknown(v) {
			return Placeholder
		}
		fields, _ := v.(map[string]any)
		v = fields[key]
	}
	return v
}

// rawText returns the string at path, with any Placeholder still in it.
func rawText(v any, path ...string) string {
	s, _ := field(v, path...).(string)
	return s
}

// text returns the string at path, or "" unless it is wholly known.
func text(v any, path ...string) string { return known(rawText(v, path...)) }

func known(s string) string {
	if isUnknown(s) {
		return ""
	}
	return s
}

func isUnknown(v any) bool {
	s, ok := v.(string)
	return ok && strings.Contains(s, Placeholder)
}

func items(v any, path ...string) []any {
	list, _ := field(v, path...).([]any)
	return list
}

// boolean reads a flag, which the configuration may spell as a string.
func boolean(v any, fallback bool) bool {
	switch v {
	case true, "true":
		return true
	case false, "false":
		return false
	}
	return fallback
}
