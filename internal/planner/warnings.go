package planner

import (
	"fmt"
	"strings"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// tieWarnings reports the broken ties that no guard refuses, one warning for each source.
func tieWarnings(broken []splitter.BrokenTie) []splitter.Warning {
	const maxNamed = 3
	var warnings []splitter.Warning
	for len(broken) > 0 {
		first := broken[0]
		var followers []string
		for ; len(broken) > 0 && broken[0].Source == first.Source && broken[0].Kind == first.Kind; broken = broken[1:] {
			followers = append(followers, broken[0].Follower)
		}
		named := strings.Join(followers[:min(len(followers), maxNamed)], ", ")
		if len(followers) > maxNamed {
			named += fmt.Sprintf(" and %d more", len(followers)-maxNamed)
		}
		warning := splitter.Warning{Kind: splitter.WarnHarm, At: first.FollowerAt}
		switch first.Kind {
		case splitter.TieDelete:
			verb := map[splitter.Action]string{splitter.Delete: "deletes", splitter.Replace: "replaces"}[first.Action]
			if verb == "" {
				verb = "may delete or replace"
			}
			warning.Message = fmt.Sprintf("Stage %d %s %s under what depends on it and cannot be planned until later: %s. "+
				"One apply would change those first. If they must go first, destroy them with -target beforehand.", first.Stage, verb, first.Source, named)
		case splitter.ScopeReadiness:
			warning.Message = fmt.Sprintf("Stage %d applies %s, which waits for a load balancer's address, before %s can be planned. "+
				"Set wait = false on the release if it times out.", first.Stage, first.Source, named)
		default:
			continue
		}
		warnings = append(warnings, warning)
	}
	return warnings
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
