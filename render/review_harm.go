package render

import (
	"fmt"
	"strconv"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// harm is what a plan destroys, or may.
type harm struct {
	// Lines has each object by its address, as far as there is room.
	Lines                list[changeLine]
	Destroyed, Undecided int
}

func (r *reviewer) harmOf(sum totals) harm {
	var destroys []splitter.Change
	stages := map[splitter.Change][]string{}
	for i, stage := range r.plan.Stages {
		for _, c := range only(stage.Changes, func(c splitter.Change) bool { return c.Action.Destroys() }) {
			destroys, stages[c] = append(destroys, c), append(stages[c], strconv.Itoa(i+1))
		}
	}
	groups := each(lists.Distinct(destroys), func(c splitter.Change) []splitter.Change { return []splitter.Change{c} })
	if len(groups) > r.harm {
		type likeness struct {
			block, stages string
			change        splitter.Change
		}
		groups = lists.GroupBy(lists.Distinct(destroys), func(c splitter.Change) likeness {
			return likeness{addrs.BlockOf(c.Address), strings.Join(stages[c], " "), withoutAddress(c)}
		})
		r.shortened = true
	}
	shown := shorten(r, groups, r.harm)
	h := harm{Destroyed: sum.Destroy, Undecided: sum.Undecided}
	h.Lines.More = sum.Destroy
	for _, group := range shown.Shown {
		line := r.changeLine(group)
		line.Certainty = fmt.Sprintf("stage %s, %s", strings.Join(stages[group[0]], " and "), line.Certainty)
		h.Lines.Shown, h.Lines.More = append(h.Lines.Shown, line), h.Lines.More-len(group)
	}
	return h
}
