package render

import (
	"fmt"
	"strings"

	"tfsplit/internal/addrs"
	"tfsplit/splitter"
)

// list is the part of a list that is shown, and the number of things left out.
type list[T any] struct {
	Shown []T
	More  int
}

// cut keeps the first limit items. Each item stands for weight(item) things.
func cut[T any](items []T, limit int, weight func(T) int) list[T] {
	// "and 1 more" takes the room of the line that it hides.
	if len(items) <= limit+1 {
		return list[T]{Shown: items}
	}
	l := list[T]{Shown: items[:limit]}
	for _, item := range items[limit:] {
		l.More += weight(item)
	}
	return l
}

func one[T any](T) int { return 1 }

// groupBy keeps the order in which keys first appear.
func groupBy[T any, K comparable](items []T, key func(T) K) [][]T {
	var groups [][]T
	index := map[K]int{}
	for _, item := range items {
		k := key(item)
		i, seen := index[k]
		if !seen {
			i, index[k] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], item)
	}
	return groups
}

// blockOf drops the keys from an address. Anything else is returned as it is.
func blockOf(address string) string {
	if !strings.Contains(address, "[") {
		return address
	}
	target, err := addrs.ParseTarget(address)
	switch {
	case err != nil:
		return address
	case target.IsModule():
		return target.Module.Module().String()
	default:
		return addrs.Instance(target).Block().String()
	}
}

// name is one address, or several instances of one block.
type name struct {
	Address   string
	Instances int
}

// Suffix follows the address.
func (n name) Suffix() string {
	if n.Instances == 1 {
		return ""
	}
	return fmt.Sprintf(" (%d instances)", n.Instances)
}

// nameOf names addresses of one block, of which some may be the same.
func nameOf[T any](items []T, address func(T) string) name {
	if n := len(groupBy(items, address)); n > 1 {
		return name{blockOf(address(items[0])), n}
	}
	return name{address(items[0]), 1}
}

// fold joins the instances of a block that are alike, but only in a list that
// would otherwise be cut: a reviewer wants the keys where there is room.
func fold[T any, K comparable](items []T, limit int, address func(T) string, alike func(T) K) [][]T {
	type key struct {
		block string
		rest  K
	}
	return groupBy(items, func(item T) key {
		if len(items) <= limit+1 {
			return key{address(item), alike(item)}
		}
		return key{blockOf(address(item)), alike(item)}
	})
}

// totals counts changes as the engine does: a replacement adds and destroys.
type totals struct {
	Import, Add, Change, Destroy, Move, Forget, Read, Undecided int
	// Open is set when a change stands for instances that cannot be counted yet.
	Open bool
}

func tally(lists ...[]splitter.Change) totals {
	var t totals
	counters := map[splitter.Action][]*int{
		splitter.Import: {&t.Import}, splitter.Create: {&t.Add}, splitter.Update: {&t.Change},
		splitter.Replace: {&t.Add, &t.Destroy}, splitter.Delete: {&t.Destroy}, splitter.Move: {&t.Move},
		splitter.Forget: {&t.Forget}, splitter.Read: {&t.Read}, splitter.Undecided: {&t.Undecided},
	}
	for _, changes := range lists {
		for _, change := range changes {
			for _, counter := range counters[change.Action] {
				*counter++
			}
			t.Open = t.Open || hasUnknownKey(change.Address)
		}
	}
	return t
}

func hasUnknownKey(address string) bool {
	if !strings.Contains(address, "[*]") {
		return false
	}
	target, err := addrs.ParseTarget(address)
	return err == nil && (target.Key.IsUnknown() || !target.Module.IsKnown())
}

func (t totals) String() string {
	var parts []string
	for _, part := range []struct {
		n    int
		what string
	}{
		{t.Import, "to import"}, {t.Add, "to add"}, {t.Change, "to change"}, {t.Destroy, "to destroy"},
		{t.Move, "to move"}, {t.Forget, "to forget"}, {t.Read, "to read"}, {t.Undecided, "undecided"},
	} {
		if part.n > 0 {
			parts = append(parts, fmt.Sprint(part.n, " ", part.what))
		}
	}
	switch text := strings.Join(parts, ", "); {
	case text == "":
		return "no changes"
	case t.Open:
		return text + " (some keys are not known yet)"
	default:
		return text
	}
}
