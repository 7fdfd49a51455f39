package helm

import (
	"slices"
	"strconv"
	"strings"
	"text/template/parse"
)

// A check is a method of the meter that passes a value on. The empty one is none.
type check string

const (
	finite check = meterVariable + ".Finite"
	result check = meterVariable + ".Result"
	// whole does all that the others do.
	whole check = meterVariable + ".Whole"
)

// pipeline returns the text of a template's pipeline, with the arguments and the result
// of each function passing through the meter, and its own value through the last check.
func pipeline(pipe *parse.PipeNode, last check) string {
	if pipe == nil {
		return ""
	}
	var declared, stages []string
	for _, variable := range pipe.Decl {
		declared = append(declared, variable.String())
	}
	for i, cmd := range pipe.Cmds {
		next := last
		if rest := pipe.Cmds[i+1:]; len(rest) > 0 {
			next = argumentCheck(function(rest[0]), len(rest[0].Args))
		}
		stages = append(stages, command(cmd))
		if next != whole && makesValue(function(cmd)) {
			stages = append(stages, string(result))
		}
		if next != "" {
			stages = append(stages, string(next))
		}
	}
	text := strings.Join(stages, " | ")
	switch {
	case len(declared) == 0:
		return text
	case pipe.IsAssign:
		return strings.Join(declared, ", ") + " = " + text
	}
	return strings.Join(declared, ", ") + " := " + text
}

// function returns the name of the function that a stage calls, if it calls one.
func function(cmd *parse.CommandNode) string {
	if name, ok := cmd.Args[0].(*parse.IdentifierNode); ok {
		return name.Ident
	}
	return ""
}

// command returns one stage of a pipeline.
func command(cmd *parse.CommandNode) string {
	name := function(cmd)
	words := make([]string, len(cmd.Args))
	for i, arg := range cmd.Args {
		if i == 0 || isConstant(arg) {
			words[i] = operand(arg, "")
		} else {
			words[i] = operand(arg, argumentCheck(name, i))
		}
	}
	if name == "tpl" && len(words) > 1 {
		words[1] = "(" + meterVariable + ".Template " + words[1] + ")"
	}
	if amplifiers[name] != nil {
		words[0] = meterVariable + ".Call " + strconv.Quote(name)
	}
	return strings.Join(words, " ")
}

// makesValue reports whether the result of a function has yet to be charged.
func makesValue(function string) bool {
	return function != "" && amplifiers[function] == nil && !slices.Contains(pickingFunctions, function)
}

// argumentCheck returns the check through which an argument passes. The first argument has position 1.
func argumentCheck(function string, position int) check {
	isDictValue := function == "dict" && position%2 == 0
	switch {
	case function == "", isDictValue, amplifiers[function] != nil, slices.Contains(shallowFunctions, function):
		return ""
	case slices.Contains(copyingFunctions, function):
		return whole
	}
	return finite
}

// isConstant picks what must reach a function directly, to take its parameter's type.
func isConstant(node parse.Node) bool {
	return slices.Contains([]parse.NodeType{parse.NodeBool, parse.NodeNil, parse.NodeNumber, parse.NodeString}, node.Type())
}

func operand(node parse.Node, through check) (text string) {
	switch node := node.(type) {
	case *parse.PipeNode:
		text = "(" + pipeline(node, "") + ")"
	case *parse.ChainNode:
		text = operand(node.Node, "") + "." + strings.Join(node.Field, ".")
	default:
		text = node.String()
	}
	if through == "" {
		return text
	}
	return "(" + string(through) + " " + text + ")"
}
