package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// tieWarnings reports the broken ties that no guard refuses: one warning for
// all that a stage does in one way to the sources of such ties.
func tieWarnings(broken []splitter.BrokenTie) []splitter.Warning {
	way := func(tie splitter.BrokenTie) splitter.BrokenTie {
		same := splitter.BrokenTie{Kind: tie.Kind, Stage: tie.Stage, LeftOut: tie.LeftOut}
		if tie.Kind == splitter.TieDelete || tie.Kind == splitter.TieCreatesFirst {
			same.Action = tie.Action
		}
		if tie.Kind == splitter.TieUpdate && (tie.FollowerAction == splitter.Undecided || tie.FollowerAction == splitter.Update) {
			same.FollowerAction = tie.FollowerAction
		}
		return same
	}
	var warnings []splitter.Warning
	for _, ties := range lists.GroupBy(broken, way) {
		var sources, followers []string
		// A follower that exists has the most to lose, so it chooses the words.
		gravest := ties[0]
		for _, tie := range ties {
			sources, followers = append(sources, tie.Source), append(followers, tie.Follower)
			if gravest.FollowerAction == splitter.Create {
				gravest = tie
			}
		}
		if kind, text := brokenTieText(gravest); text != "" {
			warnings = append(warnings, splitter.Warning{
				Kind: kind, At: ties[0].FollowerAt, Message: fmt.Sprintf("Stage %d "+text, ties[0].Stage, byBlock(sources), byBlock(followers)),
			})
		}
	}
	return warnings
}

// brokenTieText returns what a stage does, as a format for the sources and the followers.
func brokenTieText(tie splitter.BrokenTie) (splitter.WarningKind, string) {
	switch tie.Kind {
	case splitter.TieDelete:
		verb := cmp.Or(map[splitter.Action]string{splitter.Delete: "deletes", splitter.Replace: "replaces"}[tie.Action], "may delete or replace")
		if tie.CreatesFirst && tie.FollowerAction == splitter.Create {
			return splitter.WarnHarm, verb + " %s ahead of new dependents, which cannot be planned until later: %s. " +
				"One apply would create those before the old object goes, because of create_before_destroy."
		}
		return splitter.WarnHarm, verb + " %s under dependents that cannot be planned until later: %s. " +
			"One apply would change those first. If they must go first, destroy them with -target beforehand."
	case splitter.TieUpdate:
		if tie.FollowerAction == splitter.Update {
			return splitter.WarnHarm, "may delete %s ahead of the update of what it used, which cannot be planned until later: %s. " +
				"One apply would update that first, because of create_before_destroy."
		}
		if tie.FollowerAction == splitter.Undecided {
			return splitter.WarnUnsure, "changes %s before what used it, or what it used, which cannot be planned until later: %s. " +
				"If any of those turns out to be deleted or replaced, one apply would have deleted it first."
		}
		return splitter.WarnHarm, "changes %s before the delete of what used it, or of what it used, which cannot be planned until later: %s. " +
			"One apply would delete those first. If they must go first, destroy them with -target beforehand."
	case splitter.TieCreatesFirst:
		return splitter.WarnHarm, cmp.Or(map[splitter.Action]string{splitter.Replace: "destroys"}[tie.Action], "may destroy") +
			" %s before its successor exists. One apply would create that first, because of the " +
			"create_before_destroy of %s, which cannot be planned until later. Set create_before_destroy on the replaced resource itself."
	case splitter.TieTogether:
		return splitter.WarnHarm, "applies %s without %s, although a together hint joins them: the latter cannot be planned until later. " +
			`"tfsplit explain" shows why. Remove that barrier, or the hint.`
	case splitter.TieRerun:
		return splitter.WarnUnsure, "changes %s without %s, whose replace_triggered_by names it. Nothing is lost now, " +
			"but a further change could lose that replacement: work the stages out anew for it, and do not run these again."
	case splitter.ScopeReadiness:
		if tie.LeftOut {
			return splitter.WarnHarm, "applies %s, which waits until it is ready, and leaves behind what it may need for that: %s. " +
				"If it times out, use --scope safe or a together hint, or set wait = false on the release."
		}
		return splitter.WarnHarm, "applies %s, which waits until it is ready, before what it may need for that can be planned: %s. " +
			"Set wait = false on the release if it times out."
	default:
		return "", ""
	}
}

// repeatWarnings reports what several stages change because every plan does.
func repeatWarnings(repeats []splitter.Repeat) []splitter.Warning {
	var warnings []splitter.Warning
	for _, group := range lists.GroupBy(repeats, func(r splitter.Repeat) string { return fmt.Sprint(r.Action, r.Stages) }) {
		var addresses []string
		for _, repeat := range group {
			addresses = append(addresses, repeat.Address)
		}
		first := group[0]
		warnings = append(warnings, splitter.Warning{Kind: splitter.WarnHarm, At: first.At, Message: fmt.Sprintf(
			"Every plan %ss %s, so the stages do that %d times where one apply would do it once, provisioners and all: in stages %s. "+
				"Trigger the change by something stable, not by timestamp() or uuid(), or remove the dependency that draws it in.",
			first.Action, byBlock(addresses), len(first.Stages), strings.ReplaceAll(strings.Trim(fmt.Sprint(first.Stages), "[]"), " ", ", "))})
	}
	return warnings
}

// byBlock lists instances. Of a long list it names the blocks, so that one block's keys do not hide another.
func byBlock(addresses []string) string {
	const maxInstances, maxBlocks = 5, 20
	addresses = slices.Compact(slices.Sorted(slices.Values(addresses)))
	if len(addresses) <= maxInstances {
		return strings.Join(addresses, ", ")
	}
	var names []string
	for _, group := range lists.GroupBy(addresses, addrs.BlockOf) {
		if len(group) == 1 {
			names = append(names, group[0])
		} else {
			names = append(names, fmt.Sprintf("%s (%d instances)", addrs.BlockOf(group[0]), len(group)))
		}
	}
	if more := len(names) - maxBlocks; more > 0 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:maxBlocks], ", "), more)
	}
	return strings.Join(names, ", ")
}
