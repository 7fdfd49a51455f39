package render

import (
	"fmt"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// totals counts changes as the engine does: a replacement adds and destroys.
type totals struct {
	Import, Add, Change, Destroy, Move, Forget, Read, Undecided int
	// Open is set when a change stands for instances that cannot be counted yet.
	Open bool
}

func tally(changes []splitter.Change) totals {
	var t totals
	counters := map[splitter.Action][]*int{
		splitter.Import: {&t.Import}, splitter.Create: {&t.Add}, splitter.Update: {&t.Change},
		splitter.Replace: {&t.Add, &t.Destroy}, splitter.Delete: {&t.Destroy}, splitter.Move: {&t.Move},
		splitter.Forget: {&t.Forget}, splitter.Read: {&t.Read}, splitter.Undecided: {&t.Undecided},
	}
	for _, change := range changes {
		for _, counter := range counters[change.Action] {
			*counter++
		}
		t.Open = t.Open || hasUnknownKey(change.Address)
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
