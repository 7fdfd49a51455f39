package render

import (
	"bytes"
	"fmt"
	"strings"
	"sync"
	"text/template"

	"tfsplit/splitter"
)

// Mermaid refuses more than 500 edges or 50,000 characters, and a diagram is
// unreadable long before that.
const (
	maxArrows = 24
	maxBoxes  = 60
	maxLabel  = 90
)

var mermaidTemplate = sync.OnceValue(func() *template.Template {
	return parseTemplates(template.FuncMap{"label": mermaidLabel}, "mermaid")
})

// diagram has a box for each stage, and an arrow from each supplier to its consumer.
type diagram struct {
	Boxes  []*box
	Arrows []arrow
	// LeftOut says what there was no room for.
	LeftOut string
}

type box struct {
	// After is the box of the stage before.
	ID, After, Title, Summary string
	Destroys                  bool
	Nodes                     []node
}

type node struct {
	ID, Label string
}

type arrow struct {
	Supplier, Consumer string
	Kind               string
	Observed           bool
}

func writeMermaid(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	fmt.Fprintf(out, "%%%% %s\n", marker)
	return mermaidTemplate().ExecuteTemplate(out, "mermaid", newDiagram(plans, maxArrows))
}

func newDiagram(plans []*splitter.Plan, arrows int) diagram {
	var d diagram
	var stages, barriers int
	for _, plan := range plans {
		stages += len(plan.Stages)
	}
	// Each stage gets its share, so that a crowded one does not hide the rest.
	share := max(1, arrows/max(1, stages-len(plans)))
	for _, plan := range plans {
		first := len(d.Boxes)
		for i, stage := range plan.Stages[:min(len(plan.Stages), maxBoxes-first)] {
			sum := tally(stage.Changes)
			b := &box{ID: fmt.Sprint("s", len(d.Boxes)+1), Title: fmt.Sprint("Stage ", i+1), Summary: sum.String(), Destroys: sum.Destroy > 0}
			if len(plans) > 1 {
				b.Title = subject(plan.Run) + ": " + b.Title
			}
			if i > 0 {
				b.After = d.Boxes[len(d.Boxes)-1].ID
			}
			d.Boxes = append(d.Boxes, b)
		}
		for i, stage := range plan.Stages {
			barriers += d.addArrows(d.Boxes[first:], i, stage.Reasons, min(share, arrows-len(d.Arrows)))
		}
	}
	var leftOut []string
	if n := stages - len(d.Boxes); n > 0 {
		leftOut = append(leftOut, counted(n, "more stage"))
	}
	if barriers > 0 {
		leftOut = append(leftOut, counted(barriers, "more barrier"))
	}
	d.LeftOut = strings.Join(leftOut, " and ")
	return d
}

// addArrows draws up to limit arrows from a stage, and returns the number of barriers left out.
func (d *diagram) addArrows(boxes []*box, stage int, reasons []splitter.Reason, limit int) (leftOut int) {
	type key struct {
		supplier, consumer string
		kind               splitter.BarrierKind
		stage              int
	}
	groups := groupBy(reasons, func(r splitter.Reason) key {
		return key{blockOf(r.Supplier), blockOf(r.Consumer), r.Kind, r.ConsumerStage}
	})
	for i, group := range groups {
		r := group[0]
		if i >= limit || max(stage+1, r.ConsumerStage) > len(boxes) {
			leftOut += len(group)
			continue
		}
		d.Arrows = append(d.Arrows, arrow{
			boxes[stage].node(nameOf(group, supplierOf)), boxes[r.ConsumerStage-1].node(nameOf(group, consumerOf)), barrierName(r.Kind), r.Observed,
		})
	}
	return leftOut
}

// node returns the ID of a node in the box, which it adds the first time.
func (b *box) node(n name) string {
	label := n.Address + n.Suffix()
	for _, known := range b.Nodes {
		if known.Label == label {
			return known.ID
		}
	}
	b.Nodes = append(b.Nodes, node{fmt.Sprint(b.ID, "n", len(b.Nodes)+1), label})
	return b.Nodes[len(b.Nodes)-1].ID
}

// mermaidLabel writes as an entity code whatever Mermaid could take for its own
// syntax, Markdown, HTML, a formula or an icon.
func mermaidLabel(text string) string {
	runes := []rune(clip(oneLine(text), maxLabel))
	inWord := func(i int) bool { return i >= 0 && i < len(runes) && runes[i] != '_' && isASCIIWord(runes[i]) }
	var b strings.Builder
	for i, r := range runes {
		if inWord(i) || r > 0x7f || strings.ContainsRune(" ,()", r) || strings.ContainsRune("._-/", r) && inWord(i-1) && inWord(i+1) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return b.String()
}

// clip shortens text to limit characters, and keeps both its ends.
func clip(text string, limit int) string {
	if runes := []rune(text); len(runes) > limit {
		return string(runes[:limit/2]) + "…" + string(runes[len(runes)-(limit-1)/2:])
	}
	return text
}
