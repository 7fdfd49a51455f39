package helm

import (
	"bytes"
	"maps"
	"slices"
	"strconv"
	"strings"
	"text/template/parse"

	"helm.sh/helm/v3/pkg/chart"
)

// A running template cannot be stopped from outside, and Go cannot recover from
// a full stack or heap. So each template is rewritten to report to a meter,
// which fails the render at a limit. The rewriting changes no output. Helm
// parses each report and calls it by reflection, so there are as few as will do.

// meterVariable holds the meter within a template.
const meterVariable = "$µ"

// meterChart rewrites the templates of a chart and its subcharts in place.
func meterChart(c *chart.Chart) {
	for i, file := range c.Templates {
		source, err := metered(string(file.Data))
		if err != nil {
			// This fails to parse too, which matters only if the subchart is enabled.
			source = "{{"
		}
		c.Templates[i] = &chart.File{Name: file.Name, Data: []byte(source)}
	}
	for _, sub := range c.Dependencies() {
		meterChart(sub)
	}
}

// metered returns the text of a template with calls to the meter woven in.
func metered(source string) (string, error) {
	// The parser recurses for each block that is open.
	if strings.Count(source, "{{") > MaxActions {
		return "", errRenderLimit
	}
	const main = "\x00main"
	trees := map[string]*parse.Tree{}
	tree := parse.New(main)
	tree.Mode = parse.SkipFuncCheck
	if _, err := tree.Parse(source, "", "", trees); err != nil {
		return "", errRender
	}
	var w templateWriter
	w.Grow(len(source) + len(source)/4)
	for _, name := range slices.Sorted(maps.Keys(trees)) {
		if name == main {
			w.body(trees[name].Root)
			continue
		}
		w.action("define", strconv.Quote(name))
		w.body(trees[name].Root)
		w.action("end")
	}
	if w.tooDeep {
		return "", errRenderLimit
	}
	return w.String(), nil
}

type templateWriter struct {
	strings.Builder
	// depth counts the blocks that are open.
	depth   int
	tooDeep bool
}

func (w *templateWriter) action(words ...string) {
	w.WriteString("{{" + strings.Join(words, " ") + "}}")
}

func (w *templateWriter) body(root *parse.ListNode) {
	// An empty definition must stay empty, or it would replace an earlier one.
	if parse.IsEmptyTree(root) {
		w.WriteString(root.String())
		return
	}
	w.action(meterVariable, `:= (lookup "`+meterAPI+`" "" "" "meter").meter`)
	w.action(meterVariable+".Enter", strconv.Itoa(fixedCost(root)))
	w.list(root)
	w.action(meterVariable + ".Leave")
}

func (w *templateWriter) list(list *parse.ListNode) {
	for _, node := range list.Nodes {
		w.node(node)
	}
}

func (w *templateWriter) node(node parse.Node) {
	switch node := node.(type) {
	case *parse.TextNode:
		// A brace at the end of text would run into the next action's braces.
		text := bytes.TrimRight(node.Text, "{")
		w.Write(text)
		if braces := node.Text[len(text):]; len(braces) > 0 {
			w.action(strconv.Quote(string(braces)))
		}
	case *parse.ActionNode:
		if len(node.Pipe.Decl) > 0 || literal(node.Pipe) != nil {
			w.action(pipeline(node.Pipe, ""))
		} else {
			w.action(pipeline(node.Pipe, whole))
		}
	case *parse.IfNode:
		w.branch("if", node.BranchNode)
	case *parse.RangeNode:
		w.branch("range", node.BranchNode)
	case *parse.WithNode:
		w.branch("with", node.BranchNode)
	case *parse.TemplateNode:
		w.action("template", strconv.Quote(node.Name), pipeline(node.Pipe, ""))
	default:
		w.WriteString(node.String())
	}
}

func (w *templateWriter) branch(keyword string, node parse.BranchNode) {
	if w.depth >= MaxNesting {
		w.tooDeep = true
		return
	}
	w.depth++
	defer func() { w.depth-- }()
	arm := func(list *parse.ListNode) {
		if cost := fixedCost(list); node.NodeType == parse.NodeRange || cost > shortBranch {
			w.action(meterVariable+".Step", strconv.Itoa(cost))
		}
		w.list(list)
	}
	w.action(keyword, pipeline(node.Pipe, ""))
	arm(node.List)
	if node.ElseList != nil {
		w.action("else")
		arm(node.ElseList)
	}
	w.action("end")
}
