package planner

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// tieWarnings reports the broken ties that no guard refuses: one warning for
// all that a stage does in one way to the sources of such ties.
func tieWarnings(broken []splitter.BrokenTie) []splitter.Warning {
	sameWarning := func(a, b splitter.BrokenTie) bool {
		return a.Stage == b.Stage && a.Kind == b.Kind && a.Action == b.Action
	}
	var warnings []splitter.Warning
	for broken = slices.Clone(broken); len(broken) > 0; {
		first := broken[0]
		var sources, followers []string
		broken = slices.DeleteFunc(broken, func(tie splitter.BrokenTie) bool {
			if sameWarning(tie, first) {
				sources, followers = append(sources, tie.Source), append(followers, tie.Follower)
			}
			return sameWarning(tie, first)
		})
		warning := splitter.Warning{Kind: splitter.WarnHarm, At: first.FollowerAt}
		switch first.Kind {
		case splitter.TieDelete:
			verb := cmp.Or(map[splitter.Action]string{splitter.Delete: "deletes", splitter.Replace: "replaces"}[first.Action], "may delete or replace")
			warning.Message = fmt.Sprintf("Stage %d %s %s under dependents that cannot be planned until later: %s. "+
				"One apply would change those first. If they must go first, destroy them with -target beforehand.", first.Stage, verb, Some(sources), Some(followers))
		case splitter.ScopeReadiness:
			warning.Message = fmt.Sprintf("Stage %d applies %s, which waits for a load balancer's address, before %s can be planned. "+
				"Set wait = false on the release if it times out.", first.Stage, Some(sources), Some(followers))
		default:
			continue
		}
		warnings = append(warnings, warning)
	}
	return warnings
}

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
