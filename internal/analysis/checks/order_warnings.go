package checks

import (
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// orderWarnings reports the broken ties that no safety check refuses. All that one stage does in the
// same way gets one warning.
func orderWarnings(broken []splitter.BrokenTie) []splitter.Warning {
	type group struct {
		kind    splitter.AdditionKind
		stage   int
		leftOut bool
	}
	groupOf := func(tie splitter.BrokenTie) group {
		return group{kind: tie.Kind, stage: tie.Stage, leftOut: tie.LeftOut}
	}

	// A note that nothing is lost now would contradict the lost-trigger check.
	losesTrigger := map[string]bool{}
	for _, tie := range lists.Filter(broken, hasKind(splitter.TieTrigger)) {
		losesTrigger[tie.Source] = true
	}
	noted := lists.Filter(broken, func(tie splitter.BrokenTie) bool {
		return tie.Kind != splitter.TieRerun || !losesTrigger[tie.Source]
	})

	var warnings []splitter.Warning
	for _, ties := range lists.GroupBy(noted, groupOf) {
		kind, format := orderMessage(ties[0])
		if format == "" {
			continue
		}

		what := fmt.Sprintf(format, listSources(ties), listDependents(ties))
		warnings = append(warnings, splitter.Warning{
			Kind:    kind,
			At:      ties[0].DependentAt,
			Message: fmt.Sprintf("Stage %d %s", ties[0].Stage, what),
		})
	}

	return warnings
}

// orderMessage says what a stage does, as a format that takes the dependencies and the dependents.
// The format is empty for a kind of tie that gets no warning.
func orderMessage(tie splitter.BrokenTie) (kind splitter.WarningKind, format string) {
	switch tie.Kind {
	case splitter.TieUpdate:
		return splitter.WarnUnsure, "changes %s before a later stage may delete or replace what uses it: %s. " +
			"One apply would delete those first. The end state is the same."

	case splitter.TieRerun:
		return splitter.WarnUnsure, "changes %s without %s, whose replace_triggered_by names it. " +
			"Nothing is lost now, but reusing these stages for another change could skip that replacement. " +
			"Compute the stages again for each change."

	case splitter.ScopeReadiness:
		return splitter.WarnHarm, readinessMessage(tie)

	default:
		return "", ""
	}
}

func readinessMessage(tie splitter.BrokenTie) string {
	if tie.LeftOut {
		return "applies %s, which waits until it is ready, and leaves out what it may need to become ready: %s. " +
			"If it times out, use --scope safe or a together hint, or set wait = false on the release."
	}

	return "applies %s, which waits until it is ready. It may need %s, which cannot be planned until later. " +
		"Set wait = false on the release if it times out."
}

// repeatWarnings reports the changes that several stages make, because every plan has them.
func repeatWarnings(repeats []splitter.Repeat) []splitter.Warning {
	actionAndStages := func(repeat splitter.Repeat) string {
		return fmt.Sprint(repeat.Action, repeat.Stages)
	}

	var warnings []splitter.Warning
	for _, group := range lists.GroupBy(repeats, actionAndStages) {
		var addresses []string
		for _, repeat := range group {
			addresses = append(addresses, repeat.Address)
		}

		first := group[0]
		var stages []string
		for _, stage := range first.Stages {
			stages = append(stages, strconv.Itoa(stage))
		}

		message := fmt.Sprintf("Every plan %ss %s, so the change and its provisioners run %d times instead of "+
			"once, in stages %s. Trigger the change by something stable, "+
			"not by timestamp() or uuid(), or remove the dependency that pulls it into these stages.",
			first.Action, listInstances(addresses), len(stages), strings.Join(stages, ", "))
		warnings = append(warnings, splitter.Warning{Kind: splitter.WarnHarm, At: first.At, Message: message})
	}

	return warnings
}
