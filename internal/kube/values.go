package kube

import (
	"maps"

	"helm.sh/helm/v3/pkg/strvals"
)

// mergedValues returns the values that the provider would hand to Helm. A part
// that cannot be parsed because it is not known yet is left out.
func (r Release) mergedValues() (map[string]any, error) {
	merged := map[string]any{}
	for _, document := range r.values {
		values, err := decodeWhole(document)
		if err != nil && isUnknown(document) {
			values, _ = decodeWhole(withoutUnknownLines(document))
		} else if err != nil {
			return nil, errValues
		}
		mergeInto(merged, values)
	}
	for _, s := range r.settings {
		if err := s.applyTo(merged); err != nil && !isUnknown(s.value) {
			return nil, errValues
		}
	}
	return merged, nil
}

func (s setting) applyTo(values map[string]any) error {
	switch s.valueType {
	case "string":
		return strvals.ParseIntoString(s.name+"="+s.value, values)
	case "literal":
		// The provider reads the value as YAML, and the name as one top-level key.
		entry, err := decodeWhole(s.name + ": " + s.value)
		values[s.name] = entry[s.name]
		return err
	}
	return strvals.ParseInto(s.name+"="+s.value, values)
}

// mergeInto merges maps at every depth. Any other value replaces the old one,
// null included, which is how a default is removed.
func mergeInto(base, overrides map[string]any) {
	for key, override := range overrides {
		old, wasMap := base[key].(map[string]any)
		if inner, isMap := override.(map[string]any); isMap && wasMap {
			mergeInto(old, inner)
		} else {
			base[key] = override
		}
	}
}

// dropUnknown removes the values that are not known, so that defaults apply.
func dropUnknown(values map[string]any) {
	maps.DeleteFunc(values, func(_ string, v any) bool {
		if inner, ok := v.(map[string]any); ok {
			dropUnknown(inner)
			return false
		}
		return holdsUnknown(v)
	})
}
