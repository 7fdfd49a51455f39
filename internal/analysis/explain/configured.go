package explain

import (
	"reflect"
	"strings"

	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// ConfiguredChanges names the attributes of an update that the configuration changes, in the form that a stage plan
// uses. These are the ones that it sets, and the ones that become empty because it no longer sets them.
//
// It leaves out what the provider derives, such as tags_all from tags. While tags is unknown, a review does not
// list tags_all, so a later plan in which both are known would seem to differ from that review.
func ConfiguredChanges(planned *planjson.Change, node *config.Node) []string {
	if node == nil {
		return nil
	}

	var names []string
	for _, name := range updatedAttributes(planned, node) {
		argument, _, _ := strings.Cut(name, ".")

		isSet := node.Attribute(argument) != nil || isNestedBlock(node, argument)
		isEmptied := !planjson.Marked(planned.AfterUnknown[argument]) && isEmptyValue(planned.After[argument])

		if isSet || isEmptied {
			names = append(names, name)
		}
	}

	return names
}

func isEmptyValue(value any) bool {
	switch value := value.(type) {
	case nil:
		return true
	case []any:
		return len(value) == 0
	case planjson.Values:
		return len(value) == 0
	default:
		return reflect.ValueOf(value).IsZero()
	}
}
