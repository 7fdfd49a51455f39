package helm

import (
	"maps"

	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"tfsplit/internal/kubernetes"
)

// mergedValues returns the values that the provider would hand to Helm. A part
// that cannot be parsed because it is not known yet is left out.
func mergedValues(r kubernetes.Release) (map[string]any, error) {
	merged := map[string]any{}
	for _, document := range r.Values {
		values, err := kubernetes.DecodeWhole(document)
		if err != nil && kubernetes.IsUnknown(document) {
			values, _ = kubernetes.DecodeWhole(kubernetes.WithoutUnknownLines(document))
		} else if err != nil {
			return nil, errValues
		}
		// A null stays, which is how a default is removed.
		merged = chartutil.MergeTables(values, merged)
	}
	for _, s := range r.Settings {
		if err := applySetting(s, merged); err != nil && !kubernetes.IsUnknown(s.Value) {
			return nil, errValues
		}
	}
	return merged, nil
}

func applySetting(s kubernetes.Setting, values map[string]any) error {
	switch s.Type {
	case "string":
		return strvals.ParseIntoString(s.Name+"="+s.Value, values)
	case "literal":
		// The provider reads the value as YAML, and the name as one top-level key.
		entry, err := kubernetes.DecodeWhole(s.Name + ": " + s.Value)
		values[s.Name] = entry[s.Name]
		return err
	}
	return strvals.ParseInto(s.Name+"="+s.Value, values)
}

// dropUnknown removes the values that are not known, so that defaults apply.
func dropUnknown(values map[string]any) {
	maps.DeleteFunc(values, func(_ string, v any) bool {
		if inner, ok := v.(map[string]any); ok {
			dropUnknown(inner)
			return false
		}
		return kubernetes.HoldsUnknown(v)
	})
}
