package render

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/splitter"
)

type stageReview struct {
	Number           int
	Last, Incomplete bool
	Totals           totals
	// Certainty is that of all its changes. A line has its own only where that says more.
	Certainty string
	// Targets are listed where they are few, and else summed up.
	Targets       []string
	TargetCount   int
	TargetSummary string
	Changes       []changeLine
	Additions     []additionLine
	// Steps follow the stage.
	Steps []stepReview
}

type additionLine struct {
	Names, At, Why string
}

type stepReview struct {
	splitter.Step
	// Does introduces the text.
	Does string
}

var stepVerbs = map[splitter.StepKind]string{
	splitter.StepRun: "runs", splitter.StepUntil: "waits until this succeeds", splitter.StepPause: "pauses, and says",
}

// linesPerStage is the least room for changes that each stage adds.
const linesPerStage = 5

func (r *reviewer) stageReviews() (firstSteps []stepReview, stages list[stageReview]) {
	shown := shorten(r, r.plan.Stages, r.stages)
	// What destroys has been listed as harm.
	parts := each(shown.Shown, func(s splitter.Stage) []*part {
		return r.partsOf(only(s.Changes, func(c splitter.Change) bool { return !c.Action.Destroys() }))
	})
	fit(slices.Concat(parts...), max(r.changes, linesPerStage*len(parts)))
	for i, stage := range shown.Shown {
		stages.Shown = append(stages.Shown, r.stageReview(i, stage, parts[i]))
	}
	stages.More = shown.More
	for _, step := range r.plan.Steps {
		gap := &firstSteps
		if step.AfterStage > 0 && len(stages.Shown) > 0 {
			gap = &stages.Shown[min(step.AfterStage, len(stages.Shown))-1].Steps
		}
		*gap = append(*gap, stepReview{step, stepVerbs[step.Kind]})
	}
	return firstSteps, stages
}

func (r *reviewer) stageReview(i int, stage splitter.Stage, parts []*part) stageReview {
	s := stageReview{
		Number: i + 1, Last: i == len(r.plan.Stages)-1, Incomplete: stage.Incomplete,
		Totals: tally(stage.Changes), Certainty: certainty(stage.Changes),
		TargetCount: len(stage.Targets), Additions: r.additionLines(stage.Additions),
	}
	if s.Targets = stage.Targets; len(s.Targets) > r.targets {
		s.Targets, s.TargetSummary, r.shortened = nil, byModule(stage.Targets, fewInstances), true
	}
	for _, p := range parts {
		for _, group := range p.groups {
			line := r.changeLine(group)
			if line.Certainty == s.Certainty {
				line.Certainty = ""
			}
			s.Changes = append(s.Changes, line)
		}
	}
	// What may still destroy comes first.
	s.Changes = slices.Concat(
		only(s.Changes, func(l changeLine) bool { return l.Action == splitter.Undecided }),
		only(s.Changes, func(l changeLine) bool { return l.Action != splitter.Undecided }))
	return s
}

// additionLines joins the additions that have one reason or, where they are many, one kind.
func (r *reviewer) additionLines(additions []splitter.Addition) []additionLine {
	groups := lists.GroupBy(additions, func(a splitter.Addition) splitter.Addition {
		switch {
		case r.targets == unlimited:
			return a
		case len(additions) > r.targets:
			return splitter.Addition{Kind: a.Kind}
		default:
			return splitter.Addition{Kind: a.Kind, With: a.With}
		}
	})
	return each(groups, func(group []splitter.Addition) additionLine {
		with := byModule(each(group, func(a splitter.Addition) string { return a.With }), 1)
		line := additionLine{Names: byModule(each(group, func(a splitter.Addition) string { return a.Address }), fewInstances), Why: group[0].Kind.Describe(with)}
		if len(group) == 1 {
			line.At = group[0].At.String()
		} else {
			r.shortened = true
		}
		return line
	})
}
