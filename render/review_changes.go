package render

import (
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// totals counts changes as Terraform does: a replacement both adds and destroys.
type totals struct {
	Import, Add, Change, Destroy, Move, Forget, Read, Undecided int
	// IsEstimate is set if a change stands for instances that cannot be counted yet.
	IsEstimate bool
}

func countChanges(changes []splitter.Change) totals {
	counts := map[splitter.Action]int{}
	isEstimate := false
	for _, change := range changes {
		if change.ForgetsOld {
			counts[splitter.Create]++
			counts[splitter.Forget]++
		} else {
			counts[change.Action]++
		}
		if hasUnknownKey(change.Address) {
			isEstimate = true
		}
	}

	return totals{
		Import:     counts[splitter.Import],
		Add:        counts[splitter.Create] + counts[splitter.Replace],
		Change:     counts[splitter.Update],
		Destroy:    counts[splitter.Delete] + counts[splitter.Replace],
		Move:       counts[splitter.Move],
		Forget:     counts[splitter.Forget],
		Read:       counts[splitter.Read],
		Undecided:  counts[splitter.Undecided],
		IsEstimate: isEstimate,
	}
}

func hasUnknownKey(address string) bool {
	if !strings.Contains(address, "[*]") {
		return false
	}

	// The text "[*]" may also be inside a key that is known.
	target, err := addrs.ParseTarget(address)

	return err == nil && target.HasUnknownKey()
}

func (t totals) isEmpty() bool {
	return t == totals{}
}

// String returns a text such as "2 to add, 1 to destroy".
func (t totals) String() string {
	if t.isEmpty() {
		return "no changes"
	}

	var parts []string
	add := func(count int, words string) {
		if count > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count, words))
		}
	}
	add(t.Import, "to import")
	add(t.Add, "to add")
	add(t.Change, "to change")
	add(t.Destroy, "to destroy")
	add(t.Move, "to move")
	add(t.Forget, "to forget")
	add(t.Read, "to read")
	add(t.Undecided, "undecided")

	text := strings.Join(parts, ", ")
	if t.IsEstimate {
		text += " (estimated)"
	}

	return text
}

// changeLine is one change, or several under the name of the block or module that has them.
type changeLine struct {
	// Action is empty if the changes have different actions.
	Action splitter.Action
	Name   string
	// Count is a text such as "3 instances". It is empty for one change.
	Count string
	// Remark says what the action does not, such as the attributes that change.
	Remark string
	// Mark says how certain the changes are and, in the list of harm, in which stage they happen.
	Mark string
}

var actionSymbols = map[splitter.Action]string{
	splitter.NoOp:      "*",
	splitter.Create:    "+",
	splitter.Update:    "~",
	splitter.Replace:   "-/+",
	splitter.Delete:    "-",
	splitter.Read:      "<=",
	splitter.Import:    "<-",
	splitter.Move:      "->",
	splitter.Forget:    ".",
	splitter.Undecided: "?",
}

var actionRemarks = map[splitter.Action]string{
	splitter.Import:    "imported",
	splitter.Forget:    "removed from the state, but not destroyed",
	splitter.Read:      "read during apply",
	splitter.Undecided: "may be kept, changed, replaced or deleted",
}

var reasonRemarks = map[splitter.ActionReason]string{
	splitter.Tainted:      "tainted",
	splitter.Triggered:    "forced by replace_triggered_by",
	splitter.Deposed:      "a deposed object",
	splitter.BlockRemoved: "no longer in the configuration",
	splitter.KeyRemoved:   "no longer in its count or for_each",
}

func (b *reviewBuilder) changeLine(changes []splitter.Change) changeLine {
	first := changes[0]

	action := first.Action
	if slices.ContainsFunc(changes, func(change splitter.Change) bool { return change.Action != first.Action }) {
		action = splitter.NoOp
	}

	line := changeLine{
		Action: action,
		Name:   first.Address,
		Remark: changeRemark(changes, action),
		Mark:   b.certaintyMark(changes),
	}
	if len(changes) == 1 {
		return line
	}
	b.isShortened = true

	level := finestSharedLevel(changes)
	line.Name = level.groupName(first.Address)
	if level == byType {
		line.Name = narrowPattern(line.Name, changes)
	}

	switch {
	case action == splitter.NoOp:
		line.Count = countChanges(changes).String()
	case level == byBlock:
		line.Count = lists.Count(len(changes), "instance")
	case action == splitter.Read:
		line.Count = lists.Count(len(changes), "data source")
	default:
		line.Count = lists.Count(len(changes), "resource")
	}

	return line
}

func changeRemark(changes []splitter.Change, action splitter.Action) string {
	first := changes[0]

	attributes := nameAttributes(changes)
	if action == splitter.Replace && attributes != "" {
		attributes = "forced by " + attributes
	}

	order := ""
	if first.CreatesFirst {
		order = "the new one is created first"
	}
	if first.ForgetsOld {
		order = "the old one is removed from the state, but not destroyed"
	}

	reason := reasonRemarks[first.Because]
	if first.Because == splitter.Lost {
		reason = joinNonEmpty(" with ", "lost", nameSome(first.LostWith, maxNamesInLine))
	}

	return joinNonEmpty("; ", attributes, actionRemarks[action], reason, order, nameMoves(changes))
}

// nameAttributes names all the attributes if each change has the same ones, and otherwise a few.
func nameAttributes(changes []splitter.Change) string {
	const maxAttributes = 5

	var names []string
	limit := unlimited
	for _, change := range changes {
		names = append(names, change.Attributes...)
		if !slices.Equal(change.Attributes, changes[0].Attributes) {
			limit = maxAttributes
		}
	}

	return nameSome(names, limit)
}

func nameMoves(changes []splitter.Change) string {
	var oldBlocks []string
	for _, change := range changes {
		if change.MovedFrom != "" {
			oldBlocks = append(oldBlocks, addrs.BlockOf(change.MovedFrom))
		}
	}

	switch {
	case len(oldBlocks) == 0:
		return ""
	case len(changes) == 1:
		return "moved from " + changes[0].MovedFrom
	default:
		return lists.Count(len(oldBlocks), "move") + " from " + nameSome(oldBlocks, 1)
	}
}

func joinNonEmpty(separator string, texts ...string) string {
	return strings.Join(lists.Filter(texts, func(text string) bool { return text != "" }), separator)
}

// harm is what a stage plan destroys, or may destroy.
type harm struct {
	// Lines counts objects, and not lines, in Omitted.
	Lines     shortList[changeLine]
	Destroyed int
	Undecided int
}

// destruction is a delete or a replacement, with what the rest of the stage plan says about it.
type destruction struct {
	change splitter.Change
	// stages is a text such as "stages 1 and 2". What every plan replaces is in more than one.
	stages string
	remark string
}

// harm lists each object that is destroyed by its address. Only if they exceed the limit do the
// instances of a block share a line.
func (b *reviewBuilder) harm(sum totals) harm {
	destructions := destructionsOf(b.plan)

	groups := slices.Collect(slices.Chunk(destructions, 1))
	if len(groups) > b.limits.harm {
		type groupKey struct {
			block, stages, remark string
			change                changeKey
		}
		groups = lists.GroupBy(destructions, func(each destruction) groupKey {
			return groupKey{
				block:  addrs.BlockOf(each.change.Address),
				stages: each.stages,
				remark: each.remark,
				change: keyOfChange(each.change).withoutAddress(),
			}
		})
	}

	lines := shortList[changeLine]{Omitted: sum.Destroy}
	for _, group := range shorten(b, groups, b.limits.harm).Shown {
		line := b.changeLine(collect(group, func(each destruction) splitter.Change { return each.change }))
		line.Remark = joinNonEmpty("; ", line.Remark, group[0].remark)
		line.Mark = joinNonEmpty(", ", group[0].stages, line.Mark)

		lines.Shown = append(lines.Shown, line)
		lines.Omitted -= len(group)
	}

	return harm{Lines: lines, Destroyed: sum.Destroy, Undecided: sum.Undecided}
}

func destructionsOf(plan *splitter.Plan) []destruction {
	var changes []splitter.Change
	destroyedIn := map[changeKey][]int{}
	createdIn := map[string]int{}

	for i, stage := range plan.Stages {
		for _, change := range stage.Changes {
			if change.Action == splitter.Create {
				createdIn[change.Address] = i + 1
			}
			if change.Action.Destroys() {
				changes = append(changes, change)
				key := keyOfChange(change)
				destroyedIn[key] = append(destroyedIn[key], i+1)
			}
		}
	}

	var destructions []destruction
	for _, repeats := range lists.GroupBy(changes, keyOfChange) {
		change := repeats[0]
		stages := destroyedIn[keyOfChange(change)]

		var remarks []string
		if slices.Contains(plan.Run.Replace, change.Address) {
			remarks = append(remarks, "requested with --replace")
		}
		if createdIn[change.Address] > stages[0] {
			remarks = append(remarks, fmt.Sprintf("created again in stage %d", createdIn[change.Address]))
		}

		// A lost object is listed in the stage that creates it again. It is gone before then.
		when := nameStages(stages)
		if change.Because == splitter.Lost && change.Action == splitter.Replace {
			when = "created again in " + when
		}

		destructions = append(destructions, destruction{
			change: change,
			stages: when,
			remark: strings.Join(remarks, "; "),
		})
	}

	return destructions
}
