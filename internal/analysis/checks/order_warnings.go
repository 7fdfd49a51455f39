package checks

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// orderWarnings reports where the stages make changes in another order than a single apply, and no
// safety check refuses that. All that one stage does in the same way gets one warning.
func orderWarnings(broken []splitter.BrokenTie) []splitter.Warning {
	var warnings []splitter.Warning
	for _, ties := range lists.GroupBy(broken, orderGroupOf) {
		kind, format := orderMessage(mostHarmful(ties))
		if format == "" {
			continue
		}

		var dependencies, dependents []string
		for _, tie := range ties {
			dependencies = append(dependencies, tie.Source)
			dependents = append(dependents, tie.Follower)
		}

		what := fmt.Sprintf(format, listInstances(dependencies), listInstances(dependents))
		warnings = append(warnings, splitter.Warning{
			Kind:    kind,
			At:      ties[0].FollowerAt,
			Message: fmt.Sprintf("Stage %d %s", ties[0].Stage, what),
		})
	}

	return warnings
}

// orderGroupOf keeps only those fields of a tie that call for a warning of its own.
func orderGroupOf(tie splitter.BrokenTie) splitter.BrokenTie {
	group := splitter.BrokenTie{Kind: tie.Kind, Stage: tie.Stage, LeftOut: tie.LeftOut}

	if tie.Kind == splitter.TieDelete || tie.Kind == splitter.TieCreatesFirst {
		group.Action = tie.Action
	}

	hasOwnMessage := tie.FollowerAction == splitter.Undecided || tie.FollowerAction == splitter.Update
	if tie.Kind == splitter.TieUpdate && hasOwnMessage {
		group.FollowerAction = tie.FollowerAction
	}

	return group
}

// mostHarmful picks the tie that decides the message of a group. A dependent that already exists has
// more to lose than one that is still to be created.
func mostHarmful(ties []splitter.BrokenTie) splitter.BrokenTie {
	for _, tie := range ties {
		if tie.FollowerAction != splitter.Create {
			return tie
		}
	}

	return ties[len(ties)-1]
}

// orderMessage says what a stage does, as a format that takes the dependencies and the dependents.
// The format is empty for a kind of tie that gets no warning.
func orderMessage(tie splitter.BrokenTie) (kind splitter.WarningKind, format string) {
	switch tie.Kind {
	case splitter.TieDelete:
		return splitter.WarnHarm, earlyDeleteMessage(tie)

	case splitter.TieUpdate:
		return earlyUpdateMessage(tie)

	case splitter.TieCreatesFirst:
		verb := "may destroy"
		if tie.Action == splitter.Replace {
			verb = "destroys"
		}

		return splitter.WarnHarm, verb + " %s before its successor exists. One apply would create that first, " +
			"because of the create_before_destroy of %s, which cannot be planned until later. " +
			"Set create_before_destroy on the replaced resource itself."

	case splitter.TieTogether:
		return splitter.WarnHarm, "applies %s without %s, although a together hint joins them: " +
			"the latter cannot be planned until later. " +
			`"tfsplit explain" shows why. Remove that barrier, or the hint.`

	case splitter.TieRerun:
		return splitter.WarnUnsure, "changes %s without %s, whose replace_triggered_by names it. " +
			"Nothing is lost now, but a further change could lose that replacement: " +
			"work the stages out anew for it, and do not run these again."

	case splitter.ScopeReadiness:
		return splitter.WarnHarm, readinessMessage(tie)

	default:
		return "", ""
	}
}

func earlyDeleteMessage(tie splitter.BrokenTie) string {
	var verb string
	switch tie.Action {
	case splitter.Delete:
		verb = "deletes"
	case splitter.Replace:
		verb = "replaces"
	default:
		verb = "may delete or replace"
	}

	if tie.CreatesFirst && tie.FollowerAction == splitter.Create {
		return verb + " %s ahead of new dependents, which cannot be planned until later: %s. " +
			"One apply would create those before the old object goes, because of create_before_destroy."
	}

	return verb + " %s under dependents that cannot be planned until later: %s. " +
		"One apply would change those first. If they must go first, destroy them with -target beforehand."
}

func earlyUpdateMessage(tie splitter.BrokenTie) (kind splitter.WarningKind, format string) {
	switch tie.FollowerAction {
	case splitter.Update:
		return splitter.WarnHarm, "may delete %s ahead of the update of what it used, " +
			"which cannot be planned until later: %s. " +
			"One apply would update that first, because of create_before_destroy."

	case splitter.Undecided:
		return splitter.WarnUnsure, "changes %s before what used it, or what it used, " +
			"which cannot be planned until later: %s. " +
			"If any of those turns out to be deleted or replaced, one apply would have deleted it first."

	default:
		return splitter.WarnHarm, "changes %s before the delete of what used it, or of what it used, " +
			"which cannot be planned until later: %s. " +
			"One apply would delete those first. If they must go first, destroy them with -target beforehand."
	}
}

func readinessMessage(tie splitter.BrokenTie) string {
	if tie.LeftOut {
		return "applies %s, which waits until it is ready, and leaves behind what it may need for that: %s. " +
			"If it times out, use --scope safe or a together hint, or set wait = false on the release."
	}

	return "applies %s, which waits until it is ready, before what it may need for that can be planned: %s. " +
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

		message := fmt.Sprintf("Every plan %ss %s, so the stages do that %d times where one apply would do it once, "+
			"provisioners and all: in stages %s. Trigger the change by something stable, "+
			"not by timestamp() or uuid(), or remove the dependency that draws it in.",
			first.Action, listInstances(addresses), len(stages), strings.Join(stages, ", "))
		warnings = append(warnings, splitter.Warning{Kind: splitter.WarnHarm, At: first.At, Message: message})
	}

	return warnings
}

// listInstances lists addresses for a message. A long list is shortened block by block, so that the
// many instances of one block do not push another block out of the message.
func listInstances(addresses []string) string {
	const (
		maxInstances = 5
		maxBlocks    = 20
	)

	addresses = lists.Distinct(addresses)
	slices.Sort(addresses)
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

	return lists.Summarize(names, maxBlocks)
}
