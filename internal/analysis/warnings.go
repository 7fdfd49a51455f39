package analysis

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// Some lists the first few names, sorted, and counts the rest.
func Some(names []string) string {
	const maxNamed = 5
	names = slices.Compact(slices.Sorted(slices.Values(names)))
	if more := len(names) - maxNamed; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxNamed], ", "), more)
	}
	return strings.Join(names, ", ")
}

func incompleteWarnings(plan *splitter.Plan) []splitter.Warning {
	for i, stage := range plan.Stages {
		if stage.Incomplete {
			return []splitter.Warning{{Kind: splitter.WarnIncomplete, Message: fmt.Sprintf(
				`Stage %d lies in module instances whose keys are not known yet, so no target can name it. A generated file stops there: `+
					`run "tfsplit apply", or generate it again then.`, i+1)}}
		}
	}
	return nil
}

func inputWarnings(run *planjson.Run) []splitter.Warning {
	if run == nil {
		return nil
	}
	var warnings []splitter.Warning
	for _, lack := range run.Lacks {
		warnings = append(warnings, splitter.Warning{Kind: splitter.WarnInput, Message: lack})
	}
	return warnings
}
