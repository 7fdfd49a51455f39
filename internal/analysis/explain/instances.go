package explain

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

// The size limits of an explanation that is not verbose.
const (
	maxLines = 22
	// maxLinks is the limit of each chain.
	maxLinks = 6
	// maxInstancesPerStage is how many instances are examined for their reasons.
	maxInstancesPerStage = 200
)

// Instances says why instances are in their stages, as chains of files and lines that end in a root
// cause. plan must have been made from schedule, and completed by [Plan].
//
// Instances that have no change are left out, unless none has one. Of those with the same stage and
// root causes only one is explained, unless verbose is set.
func Instances(plan *splitter.Plan, schedule *splitter.Schedule, instances []graph.Located, verbose bool) string {
	instances = preferChanging(instances)
	e := newExplainer(plan, schedule, verbose)

	var paragraphs []string
	lines := 0
	unexplained := len(instances)
	for _, group := range e.groupByCauses(instances) {
		paragraph := e.paragraph(group.first, group.size-1)

		lines += strings.Count(paragraph, "\n") + 1
		if !verbose && lines > maxLines && len(paragraphs) > 0 {
			break
		}

		paragraphs = append(paragraphs, paragraph)
		unexplained -= group.size
	}

	if unexplained > 0 {
		rest := fmt.Sprintf("%d more instances match. Give the address of one, or add --verbose to see them all.\n",
			unexplained)
		paragraphs = append(paragraphs, rest)
	}

	return strings.Join(paragraphs, "\n")
}

func preferChanging(instances []graph.Located) []graph.Located {
	var changing []graph.Located
	for _, instance := range instances {
		if instance.Action != splitter.NoOp {
			changing = append(changing, instance)
		}
	}

	if len(changing) == 0 {
		return instances
	}

	return changing
}

type explainer struct {
	plan     *splitter.Plan
	schedule *splitter.Schedule
	verbose  bool

	// causeNumbers has the position of each barrier's root cause in plan.Causes, counted from 1.
	causeNumbers map[barrierKey]int
	// changes has the plan's changes by address.
	changes map[string]splitter.Change
}

type barrierKey struct {
	kind     splitter.BarrierKind
	supplier string
	consumer string
}

func keyOf(reason splitter.Reason) barrierKey {
	return barrierKey{kind: reason.Kind, supplier: reason.Supplier, consumer: reason.Consumer}
}

func newExplainer(plan *splitter.Plan, schedule *splitter.Schedule, verbose bool) *explainer {
	e := &explainer{
		plan:         plan,
		schedule:     schedule,
		verbose:      verbose,
		causeNumbers: map[barrierKey]int{},
		changes:      map[string]splitter.Change{},
	}

	for _, stage := range plan.Stages {
		for _, reason := range stage.Reasons {
			e.causeNumbers[keyOf(reason)] = reason.Cause
		}
		for _, change := range stage.Changes {
			e.changes[change.Address] = change
		}
	}

	return e
}

// placement is the stage of one instance, and why it is neither earlier nor later.
type placement struct {
	graph.Located
	stage         int
	whyNotEarlier []splitter.Link
	whyNotLater   []splitter.Link
}

// instanceGroup stands for the instances that have the same stage and root causes.
type instanceGroup struct {
	first placement
	size  int
	// turn counts the groups of the same stage that come before this one.
	turn int
}

// groupByCauses returns the groups in the order in which they are explained. The stages take turns,
// so that each appears before the size limit is reached. If the explanation is verbose, each instance
// is a group, and the groups are in order of their stages.
func (e *explainer) groupByCauses(instances []graph.Located) []*instanceGroup {
	var groups []*instanceGroup
	byCauses := map[string]*instanceGroup{}
	instancesInStage := map[int]int{}
	groupsInStage := map[int]int{}

	for _, instance := range instances {
		stage := e.schedule.StageOf(instance.Node)
		instancesInStage[stage]++
		if !e.verbose && instancesInStage[stage] > maxInstancesPerStage {
			continue
		}

		placed := placement{
			Located:       instance,
			stage:         stage,
			whyNotEarlier: e.schedule.WhyNotEarlier(instance.Node),
			whyNotLater:   e.schedule.WhyNotLater(instance.Node),
		}
		if e.verbose {
			groups = append(groups, &instanceGroup{first: placed, size: 1})
			continue
		}

		key := fmt.Sprint(stage, e.causesOf(placed.whyNotEarlier), e.causesOf(placed.whyNotLater))
		if byCauses[key] == nil {
			byCauses[key] = &instanceGroup{first: placed, turn: groupsInStage[stage]}
			groupsInStage[stage]++
			groups = append(groups, byCauses[key])
		}
		byCauses[key].size++
	}

	slices.SortStableFunc(groups, func(a, b *instanceGroup) int {
		return cmp.Or(cmp.Compare(a.turn, b.turn), cmp.Compare(a.first.stage, b.first.stage))
	})

	return groups
}

// causesOf returns the numbers of the root causes that a chain ends in.
func (e *explainer) causesOf(chain []splitter.Link) []int {
	var numbers []int
	for _, link := range chain {
		number := e.causeNumbers[keyOf(link.Reason)]
		if number > 0 && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}

	return numbers
}

// paragraph explains one instance. others counts the instances that it stands for.
func (e *explainer) paragraph(placed placement, others int) string {
	var text strings.Builder
	lastStage := len(e.plan.Stages)

	if placed.Action == splitter.NoOp {
		fmt.Fprintf(&text, "%s has no change. Stage %d of %d is the first to plan it.\n",
			placed.Address, placed.stage, lastStage)
	} else {
		fmt.Fprintf(&text, "%s is in stage %d of %d (%s).\n",
			placed.Address, placed.stage, lastStage, summarizeChange(e.changes[placed.Address]))
	}
	if others > 0 {
		fmt.Fprintf(&text, "%d more are in this stage for the same reasons.\n", others)
	}

	e.writeChain(&text, "Why it is not in an earlier stage:", placed.whyNotEarlier)
	e.writeChain(&text, "Why it is not in the last stage:", placed.whyNotLater)

	switch {
	case lastStage == 1 && e.plan.HasOpenQuestions():
		text.WriteString("\nNo need for stages was found, but that is not certain. The review says why.\n")
	case lastStage == 1:
		text.WriteString("\nOne apply is enough.\n")
	case placed.stage == lastStage && len(placed.whyNotEarlier) == 0:
		text.WriteString("\nNothing needs it earlier, so it is left for the last stage.\n")
	}

	return text.String()
}

// summarizeChange returns a text such as "update: input; forecast".
func summarizeChange(change splitter.Change) string {
	text := string(change.Action)
	if len(change.Attributes) > 0 {
		text += ": " + strings.Join(change.Attributes, ", ")
	}

	switch {
	case change.Forecast:
		return text + "; forecast"
	case change.Confirmed:
		return text + "; confirmed"
	default:
		return text
	}
}

func (e *explainer) writeChain(text *strings.Builder, heading string, chain []splitter.Link) {
	if len(chain) == 0 {
		return
	}

	var lines []string
	for _, link := range chain {
		lines = append(lines, link.String())
	}

	causes := e.causesOf(chain)
	if !e.verbose {
		lines = shortenChain(lines, chain)
		causes, _ = lists.Head(causes, 1)
	}

	for _, number := range causes {
		cause := e.plan.Causes[number-1]
		lines = append(lines, "Root cause: "+splitter.Link{Text: cause.Detail + ".", At: cause.At}.String())
		if cause.Remedy != "" {
			lines = append(lines, "To remove this cause: "+cause.Remedy)
		}
	}

	fmt.Fprintf(text, "\n%s\n  %s\n", heading, strings.Join(lines, "\n  "))
}

// shortenChain keeps one of the barriers that a chain ends in, and both ends of what leads to them.
// lines has a line for each link of the chain.
func shortenChain(lines []string, chain []splitter.Link) []string {
	firstBarrier := slices.IndexFunc(chain, func(link splitter.Link) bool { return link.Reason.Kind != "" })
	if firstBarrier >= 0 {
		shown, omitted := lists.Head(lines, firstBarrier+1)
		if omitted > 1 {
			lines = slices.Concat(shown, []string{fmt.Sprintf("... and %d more wait for it", omitted)})
		}
	}

	if len(lines) <= maxLinks {
		return lines
	}

	// The line that counts the omitted links takes the place of one more.
	const keptAtStart = 2
	omitted := len(lines) - maxLinks + 1

	return slices.Replace(lines, keptAtStart, keptAtStart+omitted, fmt.Sprintf("... %d more lines", omitted))
}
