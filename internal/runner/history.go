package runner

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// history is what the run has done. It outlasts each analysis, which knows only what is still to do.
type history struct {
	// stages counts those that are over, and applies those that had something to do.
	stages, applies int
	// skipped counts those that an earlier run has applied.
	skipped  int
	rethinks int
	// crossed gives the stage that applied each barrier's supplier.
	crossed map[barrier]int
	// supplied holds the reasons whose kind or namespace may be late.
	supplied []splitter.Reason
	// warned holds the warnings that have been shown.
	warned map[string]bool
	// ran holds the steps that are over, by name.
	ran map[string]bool
	// handingOn holds the steps that have handed a value on.
	handingOn []splitter.Step
	// tried holds what has been applied past an unexplained error.
	tried map[string]bool
}

// barrier is what stays the same of a reason from one analysis to the next.
type barrier struct {
	kind               splitter.BarrierKind
	supplier, consumer string
}

func barrierOf(reason splitter.Reason) barrier {
	return barrier{reason.Kind, reason.Supplier, reason.Consumer}
}

func newHistory() *history {
	return &history{crossed: map[barrier]int{}, warned: map[string]bool{}, ran: map[string]bool{}, tried: map[string]bool{}}
}

func (h *history) record(stage splitter.Stage) {
	h.stages++
	for _, reason := range stage.Reasons {
		h.crossed[barrierOf(reason)] = h.stages
		if reason.Awaits != (splitter.Awaited{}) {
			h.supplied = append(h.supplied, reason)
		}
	}
}

// repeats reports whether a stage has nothing to it but barriers whose suppliers have been applied.
func (h *history) repeats(stage splitter.Stage) bool {
	return len(stage.Reasons) > 0 && !slices.ContainsFunc(stage.Reasons, func(reason splitter.Reason) bool {
		return h.crossed[barrierOf(reason)] == 0
	})
}

// awaits reports whether an error may pass because of what has been applied.
func (h *history) awaits(d planjson.Diagnostic) bool {
	return d.Class.Cause == planjson.WebhookDown && h.applies+h.skipped > 0 || mends(h.supplied, d)
}

// mends reports whether one of the reasons supplies what the error lacks.
func mends(reasons []splitter.Reason, d planjson.Diagnostic) bool {
	return slices.ContainsFunc(reasons, func(reason splitter.Reason) bool { return supplies(reason.Awaits, d.Class) })
}

func supplies(awaited splitter.Awaited, class planjson.Class) bool {
	switch class.Cause {
	case planjson.MissingNamespace:
		return awaited.Namespace
	case planjson.MissingKind:
		// Some wordings leave the kind or the group out.
		return awaited.Kind != "" &&
			(class.Kind == "" || strings.EqualFold(class.Kind, awaited.Kind)) &&
			(class.Group == "" || awaited.Group == "" || class.Group == awaited.Group)
	}
	return false
}

// suppliersOf says which applied suppliers should have mended the errors.
func (h *history) suppliersOf(errs []planjson.Diagnostic) string {
	var lines []string
	for _, reason := range h.supplied {
		if slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool { return supplies(reason.Awaits, d.Class) }) {
			lines = append(lines, fmt.Sprintf("Stage %d applied %s, which was expected to supply this (%s).\n",
				h.crossed[barrierOf(reason)], located(reason.Supplier, reason.SupplierAt), reason.Evidence))
		}
	}
	slices.Sort(lines)
	return strings.Join(slices.Compact(lines), "")
}
