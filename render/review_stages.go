package render

import (
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// stageReview is one stage, and the steps that follow it.
type stageReview struct {
	Number int
	// Kind is empty for an ordinary stage.
	Kind   string
	Totals totals
	// Lost counts the objects that an earlier stage took along, and that this one creates again.
	Lost int
	// Certainty is that of all the changes. A line of Changes has a mark only if its own differs.
	Certainty string
	// Remarks continue a sentence that starts with the stage, such as "This stage".
	Remarks []string
	// Targets counts targets, and not lines, in Omitted.
	Targets shortList[targetLine]
	// WithoutTargets says what a stage that has no targets covers.
	WithoutTargets string
	Changes        []changeLine
	Additions      []additionLine
	Steps          []stepReview
}

// targetLine is a target, or the block of several.
type targetLine struct {
	Name string
	// Count is a text such as "80 instances". It is empty for one target.
	Count string
}

// additionLine says why a stage applies some instances that no barrier requires.
type additionLine struct {
	// Verb is "applied" or "destroyed". Why continues the words "Also applied now,".
	Verb   string
	Why    string
	Groups []additionGroup
}

// additionGroup names some instances. Only a verbose review has several groups under one reason.
type additionGroup struct {
	Names string
	// At is set if the group is one instance.
	At string
}

type stepReview struct {
	splitter.Step
	// Verb introduces the step's text.
	Verb string
}

var stageKindNames = map[splitter.StageKind]string{
	splitter.DestroyStage:     "destroy",
	splitter.RefreshOnlyStage: "refresh only",
}

var stepVerbs = map[splitter.StepKind]string{
	splitter.StepRun:   "runs",
	splitter.StepUntil: "waits until this succeeds",
	splitter.StepPause: "pauses with this message",
}

func (b *reviewBuilder) stages() shortList[stageReview] {
	// A plan with many stages gets this many lines of changes for each, if that exceeds the limit.
	const linesPerStage = 5

	kept := shorten(b, b.plan.Stages, b.limits.stages)

	changeLists := collect(kept.Shown, b.changeListsOf)
	foldToFit(slices.Concat(changeLists...), max(b.limits.changes, linesPerStage*len(kept.Shown)))

	reviews := shortList[stageReview]{Omitted: kept.Omitted}
	for i, stage := range kept.Shown {
		number := i + 1
		review := b.stageReview(number, stage, changeLists[i])

		// A step runs a command, so it is shown even if its stage is not.
		if number == len(kept.Shown) {
			review.Steps = b.stepsBetween(number, len(b.plan.Stages))
		} else {
			review.Steps = b.stepsBetween(number, number)
		}

		reviews.Shown = append(reviews.Shown, review)
	}

	return reviews
}

// stepsBetween returns the steps that follow the stages from first to last. Stage 0 is the start.
func (b *reviewBuilder) stepsBetween(first, last int) []stepReview {
	var steps []stepReview
	for _, step := range b.plan.Steps {
		if first <= step.AfterStage && step.AfterStage <= last {
			steps = append(steps, stepReview{Step: step, Verb: stepVerbs[step.Kind]})
		}
	}

	return steps
}

func (b *reviewBuilder) stageReview(number int, stage splitter.Stage, changeLists []*changeList) stageReview {
	// An object that is lost is gone before its stage, which only creates it.
	lost := 0
	changes := slices.Clone(stage.Changes)
	for i, change := range changes {
		if change.Because == splitter.Lost && change.Action == splitter.Replace {
			changes[i].Action = splitter.Create
			lost++
		}
	}

	result := stageReview{
		Number:         number,
		Kind:           stageKindNames[stage.Kind],
		Totals:         countChanges(changes),
		Lost:           lost,
		Certainty:      b.certaintyMark(stage.Changes),
		Remarks:        b.stageRemarks(number, stage),
		Targets:        b.targetLines(stage.Targets),
		WithoutTargets: b.withoutTargets(stage),
		Additions:      b.additionLines(stage.Additions),
	}

	for _, list := range changeLists {
		for _, changes := range list.lines {
			line := b.changeLine(changes)
			if line.Mark == result.Certainty {
				line.Mark = ""
			}
			result.Changes = append(result.Changes, line)
		}
	}

	return result
}

func (b *reviewBuilder) stageRemarks(number int, stage splitter.Stage) []string {
	var remarks []string

	switch {
	case stage.Kind == splitter.RefreshOnlyStage:
		remarks = append(remarks, "only records moves in the state, with -refresh-only. It changes no infrastructure.")
	case stage.Kind == splitter.DestroyStage && len(stage.Precedes) == 0:
		remarks = append(remarks, fmt.Sprintf("destroys its targets, so that they are gone before stage %d.", number+1))
	case stage.Kind == splitter.DestroyStage:
		remarks = append(remarks, fmt.Sprintf("destroys its targets, because they use %s, which stage %d deletes or "+
			"replaces. It is skipped if that has already happened.", b.nameAddresses(stage.Precedes), number+1))
	}

	if untargeted := untargetedDestructions(stage); len(untargeted) > 0 && !b.plan.Destroy {
		remarks = append(remarks, fmt.Sprintf("destroys or replaces %s, which its targets bring in as dependencies.",
			b.nameAddresses(untargeted)))
	}

	if lost := lostIn(stage, b.plan.Stages); lost > 0 {
		remarks = append(remarks, fmt.Sprintf("also takes %s along, marked lost above. %s's plan does not list that. "+
			"What is lost is missing until a later stage creates it again.",
			lists.Count(lost, "object"), productName(b.plan.Run.Engine)))
	}

	switch {
	case stage.Incomplete && stage.Kind == splitter.DestroyStage:
		remarks = append(remarks, "cannot run yet, because the next cannot.")
	case stage.Incomplete:
		remarks = append(remarks, "cannot run yet: [*] stands for keys that are known only after an earlier stage.")
	}

	return remarks
}

// lostIn counts the objects that disappear with something that a stage destroys.
func lostIn(stage splitter.Stage, all []splitter.Stage) int {
	destroys := map[string]bool{}
	for _, change := range stage.Changes {
		destroys[change.Address] = change.Action.Destroys() && change.Because != splitter.Lost
	}

	lost := 0
	for _, other := range all {
		for _, change := range other.Changes {
			if slices.ContainsFunc(change.LostWith, func(cause string) bool { return destroys[cause] }) {
				lost++
			}
		}
	}

	return lost
}

// untargetedDestructions returns what a targeted stage destroys although no target names it, such as a cluster
// whose node group is the target.
func untargetedDestructions(stage splitter.Stage) []string {
	if len(stage.Targets) == 0 {
		return nil
	}

	var targets []addrs.Target
	for _, text := range stage.Targets {
		if target, err := addrs.ParseTarget(text); err == nil {
			targets = append(targets, target)
		}
	}

	var addresses []string
	for _, change := range stage.Changes {
		if !change.Action.Destroys() || change.Because == splitter.Lost {
			continue
		}

		instance, err := addrs.ParseInstance(change.Address)
		selectsInstance := func(target addrs.Target) bool { return target.Contains(instance) }
		if err == nil && !slices.ContainsFunc(targets, selectsInstance) {
			addresses = append(addresses, change.Address)
		}
	}

	return addresses
}

func (b *reviewBuilder) nameAddresses(addresses []string) string {
	if b.limits.verbose {
		return b.nameSome(addresses, unlimited)
	}

	return b.nameSome(addresses, maxNamesInLine)
}

func (b *reviewBuilder) withoutTargets(stage splitter.Stage) string {
	switch {
	case len(stage.Targets) > 0:
		return ""
	case len(b.plan.Stages) == 1:
		return "a plain " + verb(b.plan)
	default:
		return "everything that is left"
	}
}

// targetLines names each target. Only in a stage with very many do the instances of a block share a
// line, and even then every block is named.
func (b *reviewBuilder) targetLines(targets []string) shortList[targetLine] {
	const manyTargets = 100

	groups := slices.Collect(slices.Chunk(targets, 1))
	if !b.limits.verbose && len(targets) > min(manyTargets, b.limits.targets) {
		groups = lists.GroupBy(targets, addrs.BlockOf)
	}

	lines := shortList[targetLine]{Omitted: len(targets)}
	for _, group := range shorten(b, groups, b.limits.targets).Shown {
		line := targetLine{Name: group[0]}
		if len(group) > 1 {
			line = targetLine{Name: addrs.BlockOf(group[0]), Count: lists.Count(len(group), "instance")}
			b.isShortened = true
		}

		lines.Shown = append(lines.Shown, line)
		lines.Omitted -= len(group)
	}

	return lines
}

// additionLines gives one line to the additions that have the same reason. If a stage has more than a
// few, the same kind of reason is enough.
func (b *reviewBuilder) additionLines(additions []splitter.Addition) []additionLine {
	const fewAdditions = 4

	reasonOf := func(addition splitter.Addition) splitter.Addition {
		if len(additions) > fewAdditions && !b.limits.verbose {
			return splitter.Addition{Kind: addition.Kind}
		}

		return splitter.Addition{Kind: addition.Kind, With: addition.With}
	}

	var lines []additionLine
	for _, group := range lists.GroupBy(additions, reasonOf) {
		with := collect(group, func(addition splitter.Addition) string { return addition.With })

		line := additionLine{
			Verb:   "applied",
			Why:    group[0].Kind.Describe(b.nameSome(with, 1)),
			Groups: b.additionGroups(group),
		}
		if b.plan.Destroy {
			line.Verb = "destroyed"
		}
		// A destroy follows dependencies backward, so the usual reason would have them the wrong way round.
		if b.plan.Destroy && group[0].Kind == splitter.ScopeModule {
			line.Why = "with the rest of their modules"
		}
		lines = append(lines, line)
	}

	return lines
}

func (b *reviewBuilder) additionGroups(additions []splitter.Addition) []additionGroup {
	if b.limits.verbose || len(additions) == 1 {
		return collect(additions, func(addition splitter.Addition) additionGroup {
			return additionGroup{Names: addition.Address, At: addition.At.String()}
		})
	}

	addresses := collect(additions, func(addition splitter.Addition) string { return addition.Address })

	return []additionGroup{{Names: b.nameOrCountByModule(addresses)}}
}

// nameOrCountByModule names a few addresses. For more, it returns a text such as
// "2 in module.cluster, 7 in module.network".
func (b *reviewBuilder) nameOrCountByModule(addresses []string) string {
	const maxModules = 5

	addresses = lists.Distinct(addresses)
	if len(addresses) <= maxNamesInLine {
		return b.nameSome(addresses, maxNamesInLine)
	}

	var names []string
	for _, group := range lists.GroupBy(addresses, topModule) {
		if len(group) == 1 {
			names = append(names, group[0])
			continue
		}

		names = append(names, fmt.Sprintf("%d in %s", len(group), topModule(group[0])))
		b.isShortened = true
	}

	return b.nameSome(names, maxModules)
}
