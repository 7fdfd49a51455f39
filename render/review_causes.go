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

// barrier is a reason of a stage plan, with the number of the stage that applies its supplier.
type barrier struct {
	splitter.Reason
	supplierStage int
}

// rootCause is a cause of a stage plan, with the barriers that go back to it.
type rootCause struct {
	splitter.Cause
	barriers []barrier
	// stages are the stages that apply the suppliers, in order.
	stages []int
}

// rootCausesOf returns the causes in the order of their first barriers.
func rootCausesOf(plan *splitter.Plan) []rootCause {
	var barriers []barrier
	for i, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			barriers = append(barriers, barrier{Reason: reason, supplierStage: i + 1})
		}
	}

	type causeKey struct {
		number        int
		supplierBlock string
	}
	keyOf := func(b barrier) causeKey {
		if b.Cause > 0 {
			return causeKey{number: b.Cause}
		}
		return causeKey{supplierBlock: addrs.BlockOf(b.Supplier)}
	}

	var causes []rootCause
	for _, group := range lists.GroupBy(barriers, keyOf) {
		causes = append(causes, rootCause{
			Cause:    causeOf(plan, group),
			barriers: group,
			stages:   lists.Distinct(collect(group, func(b barrier) int { return b.supplierStage })),
		})
	}

	return causes
}

// causeOf returns the cause that some barriers share. A stage plan of format 1 has no causes, so
// there the supplier is taken as the cause.
func causeOf(plan *splitter.Plan, barriers []barrier) splitter.Cause {
	first := barriers[0]
	if first.Cause > 0 {
		return plan.Causes[first.Cause-1]
	}

	supplier := first.Supplier
	if slices.ContainsFunc(barriers, func(b barrier) bool { return b.Supplier != first.Supplier }) {
		supplier = addrs.BlockOf(first.Supplier)
	}

	detail := supplier + " must be applied first"
	if plan.Destroy {
		detail = supplier + " must be deleted first"
	}

	return splitter.Cause{Kind: splitter.CauseSupplier, Subject: supplier, At: first.SupplierAt, Detail: detail}
}

// located returns a text such as "helm_release.operator (main.tf:3)".
func (c rootCause) located() string {
	if c.At.File == "" {
		return c.Subject
	}

	return fmt.Sprintf("%s (%s)", c.Subject, c.At)
}

// reasonSection has the causes of one stage, under a title such as "Why stage 1 is needed".
type reasonSection struct {
	Title  string
	Causes []causeReview
}

// causeReview is a root cause, with what must wait for a later stage because of it.
type causeReview struct {
	At     string
	Detail string
	// SameFor names the other subjects of which Detail is true.
	SameFor string
	// Consumers has one example, or every consumer if the review is verbose.
	Consumers []consumerLine
	// AlsoWaiting names the consumers that have no line.
	AlsoWaiting string
}

type consumerLine struct {
	Name   string
	At     string
	Detail string
	// Evidence says whether the plan failed on the barrier, and whether its supplier is in doubt.
	Evidence string
}

// maxNamesInLine is how many addresses a line names before it counts the rest.
const maxNamesInLine = 3

func (b *reviewBuilder) reasons() shortList[reasonSection] {
	kept := b.keepCausesOfEveryStage(b.groupSimilarCauses(rootCausesOf(b.plan)))
	titleOf := func(similar []rootCause) string {
		stages := similar[0].stages
		if len(stages) > 1 {
			return "Why " + nameStages(stages) + " are needed"
		}
		return "Why " + nameStages(stages) + " is needed"
	}

	sections := shortList[reasonSection]{Omitted: kept.Omitted}
	for _, groups := range lists.GroupBy(kept.Shown, titleOf) {
		sections.Shown = append(sections.Shown, reasonSection{
			Title:  titleOf(groups[0]),
			Causes: collect(groups, b.causeReview),
		})
	}

	return sections
}

// groupSimilarCauses puts together the causes that say the same about different subjects, such as
// thirty resources whose id is not known yet.
func (b *reviewBuilder) groupSimilarCauses(causes []rootCause) [][]rootCause {
	if b.limits.verbose {
		return slices.Collect(slices.Chunk(causes, 1))
	}

	type similarity struct {
		stages string
		kind   splitter.BarrierKind
		detail string
	}

	return lists.GroupBy(causes, func(cause rootCause) similarity {
		return similarity{
			stages: nameStages(cause.stages),
			kind:   cause.barriers[0].Kind,
			detail: strings.Replace(cause.Detail, cause.Subject, "", 1),
		}
	})
}

// keepCausesOfEveryStage cuts the groups of causes to the limit. The stages take turns, so that each
// keeps one cause before any keeps a second.
func (b *reviewBuilder) keepCausesOfEveryStage(groups [][]rootCause) shortList[[]rootCause] {
	type candidate struct{ position, turn int }

	var candidates []candidate
	groupsInStage := map[int]int{}
	for position, group := range groups {
		stage := group[0].stages[0]
		candidates = append(candidates, candidate{position: position, turn: groupsInStage[stage]})
		groupsInStage[stage]++
	}
	slices.SortStableFunc(candidates, func(x, y candidate) int { return cmp.Compare(x.turn, y.turn) })

	isKept := map[int]bool{}
	for _, chosen := range shorten(b, candidates, b.limits.causes).Shown {
		isKept[chosen.position] = true
	}

	var kept shortList[[]rootCause]
	for position, group := range groups {
		if isKept[position] {
			kept.Shown = append(kept.Shown, group)
		} else {
			kept.Omitted += len(group)
		}
	}

	return kept
}

// causeReview describes the first of some similar causes, and names the others.
func (b *reviewBuilder) causeReview(similar []rootCause) causeReview {
	first := similar[0]
	result := causeReview{
		At:      first.At.String(),
		Detail:  first.Detail,
		SameFor: b.nameSome(collect(similar[1:], rootCause.located), maxNamesInLine),
	}

	if b.limits.verbose {
		type consumerKey struct{ name, detail string }
		keyOf := func(each barrier) consumerKey { return consumerKey{name: each.Consumer, detail: each.Detail} }

		for _, barriers := range lists.GroupBy(first.barriers, keyOf) {
			result.Consumers = append(result.Consumers, newConsumerLine(bestExample(barriers)))
		}
		return result
	}

	example := bestExample(first.barriers)
	result.Consumers = []consumerLine{newConsumerLine(example)}

	var others []string
	for _, cause := range similar {
		for _, other := range cause.barriers {
			if other.Consumer != example.Consumer {
				others = append(others, other.Consumer)
			}
		}
	}
	result.AlsoWaiting = b.nameByBlock(others)

	return result
}

// nameByBlock names a few addresses, and gives one name to the instances of a block.
func (b *reviewBuilder) nameByBlock(addresses []string) string {
	var names []string
	for _, group := range lists.GroupBy(lists.Distinct(addresses), addrs.BlockOf) {
		if len(group) == 1 {
			names = append(names, group[0])
			continue
		}

		names = append(names, fmt.Sprintf("%d instances of %s", len(group), addrs.BlockOf(group[0])))
		b.isShortened = true
	}

	return b.nameSome(names, maxNamesInLine)
}

// bestExample prefers a barrier that the plan failed on, because the reader has seen that error.
func bestExample(barriers []barrier) barrier {
	for _, candidate := range barriers {
		if candidate.Observed {
			return candidate
		}
	}

	return barriers[0]
}

// evidenceDoubts has no entry for a supplier that is proven or declared.
var evidenceDoubts = map[splitter.Evidence]string{
	splitter.Known:    "the cause is likely",
	splitter.Inferred: "the cause is inferred",
	splitter.Guessed:  "the cause is a guess",
}

func newConsumerLine(b barrier) consumerLine {
	var evidence []string
	if b.Observed {
		evidence = append(evidence, "the plan failed here")
	}
	if doubt := evidenceDoubts[b.Evidence]; doubt != "" {
		evidence = append(evidence, doubt)
	}

	return consumerLine{
		Name:     b.Consumer,
		At:       b.ConsumerAt.String(),
		Detail:   b.Detail,
		Evidence: strings.Join(evidence, "; "),
	}
}

// remedy is a change to the configuration, with the causes that it would remove.
type remedy struct {
	// Goal introduces Text, as in "To remove stage 1".
	Goal   string
	Text   string
	Causes []string
}

// remediesOf returns each remedy once.
func remediesOf(plan *splitter.Plan) []remedy {
	causes := rootCausesOf(plan)

	var remedies []remedy
	for _, group := range lists.GroupBy(causes, func(cause rootCause) string { return cause.Remedy }) {
		if group[0].Remedy == "" {
			continue
		}

		remedies = append(remedies, remedy{
			Goal:   remedyGoal(group, causes),
			Text:   group[0].Remedy,
			Causes: lists.Distinct(collect(group, rootCause.located)),
		})
	}

	return remedies
}

// remedyGoal says what removing some causes, which share a remedy, would achieve. It promises to
// remove a stage only if the stage has no other cause.
func remedyGoal(removed, all []rootCause) string {
	var stages []int
	for _, cause := range removed {
		stages = append(stages, cause.stages...)
	}
	stages = lists.Distinct(stages)
	slices.Sort(stages)

	needsOneOfThem := func(other rootCause) bool {
		if other.Remedy == removed[0].Remedy {
			return false
		}
		return slices.ContainsFunc(other.stages, func(stage int) bool { return slices.Contains(stages, stage) })
	}

	switch {
	case !slices.ContainsFunc(all, needsOneOfThem):
		return "To remove " + nameStages(stages)
	case len(removed) == 1:
		return "To remove this cause"
	default:
		return "To remove these causes"
	}
}
