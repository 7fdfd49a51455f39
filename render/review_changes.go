package render

import (
	"cmp"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// changeLine is one change, or several under the name of what holds them.
type changeLine struct {
	// Action is empty where they have different ones.
	Action splitter.Action
	Name   string
	// Count says how many the name stands for, and Remark what the action does not say.
	Count, Remark, Certainty string
}

var actionSymbols = map[splitter.Action]string{
	splitter.Create: "+", splitter.Update: "~", splitter.Replace: "-/+", splitter.Delete: "-", splitter.Read: "<=",
	splitter.Import: "<-", splitter.Move: "->", splitter.Forget: ".", splitter.Undecided: "?",
}

// Symbol is the engine's for the action.
func (l changeLine) Symbol() string { return cmp.Or(actionSymbols[l.Action], "*") }

var actionRemarks = map[splitter.Action]string{
	splitter.Import: "imported", splitter.Forget: "forgotten, not destroyed", splitter.Read: "read at apply",
	splitter.Undecided: "may be kept, changed, replaced or deleted",
}

var reasonRemarks = map[splitter.ActionReason]string{
	splitter.Tainted: "tainted", splitter.Triggered: "forced by replace_triggered_by", splitter.Deposed: "a deposed object",
	splitter.BlockRemoved: "no longer in the configuration", splitter.KeyRemoved: "its count or for_each no longer holds it",
}

func (r *reviewer) changeLine(group []splitter.Change) changeLine {
	first := group[0]
	line := changeLine{Action: first.Action, Name: first.Address, Certainty: certainty(group)}
	if slices.ContainsFunc(group, func(c splitter.Change) bool { return c.Action != first.Action }) {
		line.Action = splitter.NoOp
	}
	line.Remark = remark(group, line.Action)
	if len(group) == 1 {
		return line
	}
	r.shortened = true
	// The finest name that holds them all says the most.
	g := perBlock
	for g < perTopModule && slices.ContainsFunc(group, func(c splitter.Change) bool { return g.holder(c.Address) != g.holder(first.Address) }) {
		g++
	}
	switch line.Name = g.holder(first.Address); {
	case line.Action == splitter.NoOp:
		line.Count = tally(group).String()
	case g == perBlock:
		line.Count = counted(len(group), "instance")
	case line.Action == splitter.Read:
		line.Count = counted(len(group), "data source")
	default:
		line.Count = counted(len(group), "resource")
	}
	return line
}

// manyAttributes is the most that a line of several changes names.
const manyAttributes = 5

func remark(group []splitter.Change, action splitter.Action) string {
	first := group[0]
	names := slices.Concat(each(group, func(c splitter.Change) []string { return c.Attributes.Names() })...)
	attributes := strings.Join(lists.Distinct(names), ", ")
	if len(lists.Distinct(each(group, func(c splitter.Change) splitter.Attributes { return c.Attributes }))) > 1 {
		attributes = some(names, manyAttributes)
	}
	if action == splitter.Replace && attributes != "" {
		attributes = "forced by " + attributes
	}
	remarks := []string{attributes, actionRemarks[action], reasonRemarks[first.Because]}
	if first.CreatesFirst {
		remarks = append(remarks, "the new one is created first")
	}
	if moved := only(group, func(c splitter.Change) bool { return c.MovedFrom != "" }); len(group) == 1 && len(moved) == 1 {
		remarks = append(remarks, "moved from "+first.MovedFrom)
	} else if len(moved) > 0 {
		remarks = append(remarks, counted(len(moved), "move")+" from "+some(each(moved, func(c splitter.Change) string { return addrs.BlockOf(c.MovedFrom) }), 1))
	}
	return strings.Join(only(remarks, func(remark string) bool { return remark != "" }), "; ")
}
