package helm

import (
	"helm.sh/helm/v3/pkg/chartutil"
	"helm.sh/helm/v3/pkg/strvals"

	"tfsplit/internal/kubernetes"
)

// mergedValues returns the values that the provider would pass to Helm. It
// leaves out any part that cannot be parsed because it is not known yet.
func mergedValues(release kubernetes.Release) (map[string]any, error) {
	merged := map[string]any{}

	for _, document := range release.Values {
		values, err := kubernetes.DecodeWhole(document)
		if err != nil {
			if !kubernetes.IsUnknown(document) {
				return nil, errValues
			}
			values, _ = kubernetes.DecodeWhole(kubernetes.WithoutUnknownLines(document))
		}

		// MergeTables keeps a null, which is how a user removes a default.
		merged = chartutil.MergeTables(values, merged)
	}

	for _, setting := range release.Settings {
		err := applySetting(setting, merged)
		if err != nil && !kubernetes.IsUnknown(setting.Value) {
			return nil, errValues
		}
	}

	return merged, nil
}

func applySetting(setting kubernetes.Setting, values map[string]any) error {
	switch setting.Type {
	case "string":
		return strvals.ParseIntoString(setting.Name+"="+setting.Value, values)

	case "literal":
		// The provider reads the value as YAML, and the name as one top-level key.
		entry, err := kubernetes.DecodeWhole(setting.Name + ": " + setting.Value)
		values[setting.Name] = entry[setting.Name]
		return err

	default:
		return strvals.ParseInto(setting.Name+"="+setting.Value, values)
	}
}

// dropUnknownValues removes the values that are not known, so that the chart's defaults apply.
func dropUnknownValues(values map[string]any) {
	for key, value := range values {
		if nested, ok := value.(map[string]any); ok {
			dropUnknownValues(nested)
			continue
		}

		if kubernetes.HoldsUnknown(value) {
			delete(values, key)
		}
	}
}
