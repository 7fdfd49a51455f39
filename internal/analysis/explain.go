package analysis

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/analysis/barrier"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// What an explanation holds, unless it is verbose.
const (
	explainedLines = 22
	// explainedLinks is for each chain, and explainedInstances are looked at for their reasons.
	explainedLinks     = 6
	explainedInstances = 200
)

// Explain says why an address is in its stage, as chains of files and lines that
// end in a first cause. Of the instances in a module or a repeated block, it
// explains one for each reason or, if it is verbose, each that changes.
func (a *Analysis) Explain(address string, verbose bool) (string, error) {
	target, err := addrs.ParseTarget(address)
	if err != nil {
		return "", err
	}
	found := a.built.Find(target)
	if len(found) == 0 {
		return "", fmt.Errorf("%s matches nothing in the configuration or the state: give an address as the stage plan spells it", target)
	}
	if changing := slices.DeleteFunc(slices.Clone(found), func(l barrier.Located) bool { return l.Action == splitter.NoOp }); len(changing) > 0 {
		found = changing
	}

	e := newExplainer(a, verbose)
	var paragraphs []string
	lines, left := 0, len(found)
	for _, alike := range e.group(found) {
		paragraph := e.paragraph(alike[0], len(alike)-1)
		if lines += strings.Count(paragraph, "\n") + 1; !verbose && lines > explainedLines && len(paragraphs) > 0 {
			break
		}
		paragraphs, left = append(paragraphs, paragraph), left-len(alike)
	}
	if left > 0 {
		paragraphs = append(paragraphs, fmt.Sprintf("%d more match. Name one to see it, or add --verbose.\n", left))
	}
	return a.request.shown(strings.Join(paragraphs, "\n")), nil
}

type explainer struct {
	*Analysis
	verbose bool
	// causes are by a barrier's ends and kind, and changes by address.
	causes  map[splitter.Reason]int
	changes map[string]splitter.Change
}

func newExplainer(a *Analysis, verbose bool) *explainer {
	e := &explainer{a, verbose, map[splitter.Reason]int{}, map[string]splitter.Change{}}
	for _, stage := range a.Plan.Stages {
		for _, reason := range stage.Reasons {
			e.causes[endsOf(reason)] = reason.Cause
		}
		for _, change := range stage.Changes {
			e.changes[change.Address] = change
		}
	}
	return e
}

func endsOf(r splitter.Reason) splitter.Reason {
	return splitter.Reason{Kind: r.Kind, Supplier: r.Supplier, Consumer: r.Consumer}
}

// explanation is why one instance is neither earlier nor later.
type explanation struct {
	barrier.Located
	// turn counts the explanations of its stage that come before it.
	stage, turn    int
	earlier, later []splitter.Step
}

// group joins the instances whose chains end in the same causes. The stages take
// turns, so that each is heard of before there is no more room.
func (e *explainer) group(found []barrier.Located) [][]explanation {
	var groups [][]explanation
	index, perStage, turns := map[string]int{}, map[int]int{}, map[int]int{}
	for _, located := range found {
		x := explanation{Located: located, stage: e.schedule.StageOf(located.Node)}
		if perStage[x.stage]++; !e.verbose && perStage[x.stage] > explainedInstances {
			continue
		}
		x.earlier, x.later = e.schedule.WhyNotEarlier(x.Node), e.schedule.WhyNotLater(x.Node)
		key := fmt.Sprint(x.stage, e.causesOf(x.earlier), e.causesOf(x.later))
		if i, met := index[key]; met && !e.verbose {
			groups[i] = append(groups[i], x)
			continue
		}
		if !e.verbose {
			x.turn, turns[x.stage] = turns[x.stage], turns[x.stage]+1
		}
		index[key], groups = len(groups), append(groups, []explanation{x})
	}
	slices.SortStableFunc(groups, func(a, b []explanation) int {
		return cmp.Or(cmp.Compare(a[0].turn, b[0].turn), cmp.Compare(a[0].stage, b[0].stage))
	})
	return groups
}

// causesOf returns the numbers of the causes that a chain ends in.
func (e *explainer) causesOf(chain []splitter.Step) []int {
	var numbers []int
	for _, link := range chain {
		if number := e.causes[endsOf(link.Reason)]; number > 0 && !slices.Contains(numbers, number) {
			numbers = append(numbers, number)
		}
	}
	return numbers
}
