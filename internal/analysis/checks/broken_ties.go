package checks

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/diag"
	"tfsplit/internal/lists"
	"tfsplit/internal/shell"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// BrokenHints returns an error for each stage that separates what a together hint joins. No --allow
// overrides that, because the hint is the user's own.
func BrokenHints(broken []splitter.BrokenTie) diag.List {
	var diagnostics diag.List
	for _, ties := range groupByStage(broken, hasKind(splitter.TieTogether)) {
		diagnostics = append(diagnostics, diag.Diagnostic{
			Summary: fmt.Sprintf("A together hint puts %s and %s in the same stage, but %[2]s cannot be planned "+
				"before %[1]s is applied.", listSources(ties), listDependents(ties)),
			Detail: `Remove the hint from .tfsplit.yaml. ` +
				`"tfsplit explain ADDRESS" then shows the barrier between them.`,
			Range: ties[0].DependentAt,
		})
	}

	return diagnostics
}

// groupByStage returns the ties that keep accepts, with one list for each stage.
func groupByStage(broken []splitter.BrokenTie, keep func(splitter.BrokenTie) bool) [][]splitter.BrokenTie {
	return lists.GroupBy(lists.Filter(broken, keep), func(tie splitter.BrokenTie) int { return tie.Stage })
}

func hasKind(kind splitter.AdditionKind) func(splitter.BrokenTie) bool {
	return func(tie splitter.BrokenTie) bool { return tie.Kind == kind }
}

// destroyVerb says what a stage does to the sources of some ties.
func destroyVerb(ties []splitter.BrokenTie) string {
	var actions []splitter.Action
	for _, tie := range ties {
		actions = append(actions, tie.Action)
	}

	switch actions = lists.Distinct(actions); {
	case slices.Contains(actions, splitter.Undecided):
		return "may delete or replace"
	case len(actions) > 1:
		return "would delete or replace"
	default:
		return "would " + string(actions[0])
	}
}

// replaceFlags returns the flags that replace some instances, ready to paste into a shell.
func replaceFlags(addresses []string) string {
	return shell.Flags("--replace", lists.SortedSet(addresses))
}

func listSources(ties []splitter.BrokenTie) string {
	var addresses []string
	for _, tie := range ties {
		addresses = append(addresses, tie.Source)
	}

	return listInstances(addresses)
}

func listDependents(ties []splitter.BrokenTie) string {
	var addresses []string
	for _, tie := range ties {
		addresses = append(addresses, tie.Dependent)
	}

	return listInstances(addresses)
}

// listInstances lists addresses for a message. A long list is shortened to its blocks, and names
// every one of those.
func listInstances(addresses []string) string {
	const maxInstances = 5

	addresses = lists.SortedSet(addresses)
	if len(addresses) <= maxInstances {
		return strings.Join(addresses, ", ")
	}

	var names []string
	for _, instances := range lists.GroupBy(addresses, addrs.BlockOf) {
		name := instances[0]
		if len(instances) > 1 {
			name = fmt.Sprintf("%s (%d instances)", addrs.BlockOf(name), len(instances))
		}
		names = append(names, name)
	}

	return strings.Join(names, ", ")
}
