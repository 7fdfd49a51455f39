package runner

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// history is what the run has done so far. It outlasts each stage plan, which only says what is left to do.
type history struct {
	// stages counts the stages that are over, and applies those of them that had something to do.
	stages, applies int
	// replans counts how often the stages were computed again.
	replans int

	// touched is set once an apply may have changed something.
	touched bool
	// touchedElsewhere is set if the run continues after stages that another run applied.
	touchedElsewhere bool
	// approvedAnything is set once the user has said yes to a stage or a step.
	approvedAnything bool

	// crossed gives, for each barrier, the stage that applied its supplier.
	crossed map[barrier]int
	// supplied holds the reasons whose kind or namespace may appear some time after the supplier's apply.
	supplied []splitter.Reason
	// created holds the instances that the run has created, or tried to.
	created map[addrs.Instance]bool
	// triedPastError holds the addresses that were applied in spite of an unexplained error.
	triedPastError map[string]bool

	// shownWarnings holds the messages of the warnings that the user has seen.
	shownWarnings map[string]bool

	// finishedSteps holds the names of the steps that succeeded or were skipped.
	finishedSteps map[string]bool
	// exportingSteps holds the steps that exported a variable.
	exportingSteps []splitter.Step
}

func newHistory() *history {
	return &history{
		crossed:        map[barrier]int{},
		created:        map[addrs.Instance]bool{},
		triedPastError: map[string]bool{},
		shownWarnings:  map[string]bool{},
		finishedSteps:  map[string]bool{},
	}
}

// barrier is the part of a reason that stays the same when the stages are computed again.
type barrier struct {
	kind               splitter.BarrierKind
	supplier, consumer string
}

func barrierOf(reason splitter.Reason) barrier {
	return barrier{kind: reason.Kind, supplier: reason.Supplier, consumer: reason.Consumer}
}

func (h *history) recordStage(stage splitter.Stage) {
	h.stages++

	for _, reason := range stage.Reasons {
		h.crossed[barrierOf(reason)] = h.stages

		if reason.Awaits != (splitter.Awaited{}) {
			h.supplied = append(h.supplied, reason)
		}
	}
}

func (h *history) recordCreates(changes []splitter.PlannedChange) {
	for _, change := range changes {
		if change.Action == splitter.Create {
			h.created[change.Address] = true
		}
	}
}

// isRepeat reports whether a stage exists only for barriers whose suppliers have been applied already.
func (h *history) isRepeat(stage splitter.Stage) bool {
	for _, reason := range stage.Reasons {
		if h.crossed[barrierOf(reason)] == 0 {
			return false
		}
	}

	return len(stage.Reasons) > 0
}

// describeSuppliers says, in a line each, which applied suppliers should have fixed the errors.
func (h *history) describeSuppliers(errs []planjson.Diagnostic) string {
	var lines []string
	for _, reason := range h.supplied {
		if !slices.ContainsFunc(errs, func(d planjson.Diagnostic) bool { return supplies(reason, d) }) {
			continue
		}

		lines = append(lines, fmt.Sprintf("Stage %d applied %s, which was expected to supply this (evidence: %s).\n",
			h.crossed[barrierOf(reason)], withLocation(reason.Supplier, reason.SupplierAt), reason.Evidence))
	}

	slices.Sort(lines)

	return strings.Join(slices.Compact(lines), "")
}

func anySupplies(reasons []splitter.Reason, d planjson.Diagnostic) bool {
	return slices.ContainsFunc(reasons, func(reason splitter.Reason) bool { return supplies(reason, d) })
}

// supplies reports whether a reason's supplier provides the kind or the namespace that an error says is missing.
func supplies(reason splitter.Reason, d planjson.Diagnostic) bool {
	provided := reason.Awaits
	missing := d.Class

	switch missing.Cause {
	case planjson.MissingNamespace:
		return provided.Namespace
	case planjson.MissingKind:
		// Some error messages leave the kind or the group out.
		sameKind := missing.Kind == "" || strings.EqualFold(missing.Kind, provided.Kind)
		sameGroup := missing.Group == "" || provided.Group == "" || missing.Group == provided.Group

		return provided.Kind != "" && sameKind && sameGroup
	default:
		return false
	}
}
