package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// causeReview is one reason for a stage, however many barriers share it.
type causeReview struct {
	At, Detail string
	Consumers  list[consumerLine]
	// Remedy follows Gain, which says what it would do away with.
	Gain, Remedy string
}

// consumerLine is one consumer, and those that wait in the same way.
type consumerLine struct {
	Name, At, Detail string
	Others           int
	// Evidence says for which stage they wait, and how sure that is.
	Evidence string
}

// barrier is a reason, with the stage that applies its supplier.
type barrier struct {
	splitter.Reason
	stage int
}

// barriersByCause groups a plan's reasons. Those with no first cause, as in format 1, go by their supplier.
func barriersByCause(plan *splitter.Plan) [][]barrier {
	var all []barrier
	for i, stage := range plan.Stages {
		all = append(all, each(stage.Reasons, func(r splitter.Reason) barrier { return barrier{r, i + 1} })...)
	}
	return lists.GroupBy(all, func(b barrier) splitter.Reason {
		if b.Cause > 0 {
			return splitter.Reason{Cause: b.Cause}
		}
		return splitter.Reason{Supplier: addrs.BlockOf(b.Supplier)}
	})
}

func causeOf(plan *splitter.Plan, barriers []barrier) splitter.Cause {
	first := barriers[0]
	if first.Cause > 0 {
		return plan.Causes[first.Cause-1]
	}
	cause := splitter.Cause{Kind: splitter.CauseSupplier, Subject: first.Supplier, At: first.SupplierAt}
	if slices.ContainsFunc(barriers, func(b barrier) bool { return b.Supplier != first.Supplier }) {
		cause.Subject = addrs.BlockOf(first.Supplier)
	}
	if cause.Detail = cause.Subject + " must be applied first"; plan.Destroy {
		cause.Detail = cause.Subject + " must be deleted first"
	}
	return cause
}

func (r *reviewer) causeReviews() list[causeReview] {
	groups := barriersByCause(r.plan)
	stagesOf := func(barriers []barrier) []int {
		return lists.Distinct(each(barriers, func(b barrier) int { return b.stage }))
	}
	causesIn := map[int]int{}
	for _, stage := range slices.Concat(each(groups, stagesOf)...) {
		causesIn[stage]++
	}
	// The first cause of each stage comes before the second of any, and so is the last to be cut.
	rank, met := make([]int, len(groups)), map[int]int{}
	order := make([]int, len(groups))
	for i, group := range groups {
		order[i], rank[i] = i, met[group[0].stage]
		met[group[0].stage]++
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(rank[a], rank[b]) })
	kept := shorten(r, order, r.causes)
	reviews := list[causeReview]{More: kept.More}
	for _, i := range slices.Sorted(slices.Values(kept.Shown)) {
		cause := causeOf(r.plan, groups[i])
		review := causeReview{At: cause.At.String(), Detail: cause.Detail, Remedy: cause.Remedy, Gain: "To remove this cause", Consumers: r.consumerLines(groups[i])}
		if stages := stagesOf(groups[i]); len(stages) == 1 && causesIn[stages[0]] == 1 {
			review.Gain = fmt.Sprint("To remove stage ", stages[0])
		}
		reviews.Shown = append(reviews.Shown, review)
	}
	return reviews
}

func (r *reviewer) consumerLines(barriers []barrier) list[consumerLine] {
	consumer := func(b barrier) string { return b.Consumer }
	groups := lists.GroupBy(barriers, func(b barrier) splitter.Reason {
		alike := splitter.Reason{Detail: b.Detail, ConsumerStage: b.ConsumerStage}
		if r.consumers == unlimited {
			alike.Consumer = b.Consumer
		}
		return alike
	})
	shown := shorten(r, groups, r.consumers)
	lines := list[consumerLine]{More: len(lists.GroupBy(slices.Concat(groups[len(shown.Shown):]...), consumer))}
	for _, group := range shown.Shown {
		// One that the plan failed on is the best example.
		example := group[max(0, slices.IndexFunc(group, func(b barrier) bool { return b.Observed }))]
		line := consumerLine{example.Consumer, example.ConsumerAt.String(), example.Detail, len(lists.GroupBy(group, consumer)) - 1, evidence(example.Reason)}
		lines.Shown, r.shortened = append(lines.Shown, line), r.shortened || line.Others > 0
	}
	return lines
}

func evidence(r splitter.Reason) string {
	parts := []string{fmt.Sprint("stage ", r.ConsumerStage), forecast}
	if r.Observed {
		parts[1] = "observed"
	}
	if r.Evidence != splitter.Proven && r.Evidence != splitter.Declared {
		parts = append(parts, "supplier "+string(r.Evidence))
	}
	return strings.Join(parts, ", ")
}
