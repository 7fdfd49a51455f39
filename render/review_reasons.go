package render

import (
	"fmt"
	"slices"

	"tfsplit/splitter"
)

// supplierGroup is a supplier with all that waits for it.
type supplierGroup struct {
	name
	At        string
	Consumers list[consumerLine]
}

type consumerLine struct {
	name
	At, Detail string
	// Evidence says what kind of barrier it is, and how sure.
	Evidence string
}

func supplierOf(r splitter.Reason) string { return r.Supplier }
func consumerOf(r splitter.Reason) string { return r.Consumer }

// A supplier takes several lines, so fewer of them, and of its consumers, are shown.
func (r *reviewer) suppliers(reasons []splitter.Reason) list[supplierGroup] {
	few := max(1, r.limit/4)
	bySupplier := groupBy(reasons, supplierOf)
	first := func(group []splitter.Reason) string { return group[0].Supplier }
	var groups []supplierGroup
	for _, folded := range fold(bySupplier, few, first, one) {
		all := slices.Concat(folded...)
		groups = append(groups, supplierGroup{nameOf(all, supplierOf), all[0].SupplierAt.String(), r.consumers(all, few)})
	}
	return shorten(r, groups, r.limit, func(g supplierGroup) int { return g.Instances })
}

// consumers shows each different cause once before it shows any twice.
func (r *reviewer) consumers(reasons []splitter.Reason, limit int) list[consumerLine] {
	cause := func(r splitter.Reason) string { return r.Detail + "\n" + evidence(r) }
	var firsts, repeats []consumerLine
	seen := map[string]bool{}
	for _, group := range fold(reasons, limit, consumerOf, cause) {
		reason := group[0]
		line := consumerLine{nameOf(group, consumerOf), reason.ConsumerAt.String(), reason.Detail, evidence(reason)}
		if seen[cause(reason)] {
			repeats = append(repeats, line)
		} else {
			firsts = append(firsts, line)
		}
		seen[cause(reason)] = true
	}
	return shorten(r, append(firsts, repeats...), max(limit, min(len(firsts), r.limit)), func(l consumerLine) int { return l.Instances })
}

func evidence(r splitter.Reason) string {
	seen := "forecast"
	if r.Observed {
		seen = "observed"
	}
	return fmt.Sprintf("%s barrier, %s, supplier %s; waits for stage %d", barrierName(r.Kind), seen, r.Evidence, r.ConsumerStage)
}

// barrierName keeps "unknown" from reading as a barrier of which nothing is known.
func barrierName(kind splitter.BarrierKind) string {
	if kind == splitter.BarrierUnknown {
		return "unknown-value"
	}
	return string(kind)
}
