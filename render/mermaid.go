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
	// crowded is the number of arrows from one stage beyond which consumers share a node.
	crowded        = 5
	maxStageArrows = 10
	maxBoxes       = 60
	maxLabel       = 90
)

var mermaidTemplate = sync.OnceValue(func() *template.Template {
	return parseTemplates(template.FuncMap{"label": mermaidLabel}, "mermaid")
})

// diagram has a box for each stage, and an arrow from each supplier to its consumer.
type diagram struct {
	Rows   []row
	Arrows []arrow
	// LeftOut says what there was no room for.
	LeftOut string
}

// row is the stages of one plan. It has a title only beside others.
type row struct {
	Title string
	Boxes []*box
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
	var stages, boxes, barriers int
	for _, plan := range plans {
		stages += len(plan.Stages)
	}
	// Each stage gets its share, so that a crowded one does not hide the rest.
	share := min(max(1, arrows/max(1, stages-len(plans))), maxStageArrows)
	for _, plan := range plans {
		var r row
		if len(plans) > 1 {
			r.Title = subject(plan.Run)
		}
		for i, stage := range plan.Stages[:min(len(plan.Stages), maxBoxes-boxes)] {
			boxes++
			sum := tally(stage.Changes)
			b := &box{ID: fmt.Sprint("s", boxes), Title: fmt.Sprint("Stage ", i+1), Summary: sum.String(), Destroys: sum.Destroy > 0}
			if i > 0 {
				b.After = r.Boxes[i-1].ID
			}
			r.Boxes = append(r.Boxes, b)
		}
		for i, stage := range plan.Stages {
			barriers += d.addArrows(r.Boxes, i, stage.Reasons, min(share, arrows-len(d.Arrows)))
		}
		if len(r.Boxes) > 0 {
			d.Rows = append(d.Rows, r)
		}
	}
	var leftOut []string
	if n := stages - boxes; n > 0 {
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
	if len(groups) > crowded {
		groups = groupBy(reasons, func(r splitter.Reason) key { return key{blockOf(r.Supplier), "", r.Kind, r.ConsumerStage} })
	}
	for i, group := range groups {
		r := group[0]
		if i >= limit || max(stage+1, r.ConsumerStage) > len(boxes) {
			leftOut += len(group)
			continue
		}
		d.Arrows = append(d.Arrows, arrow{
			boxes[stage].node(nodeLabel(group, supplierOf)), boxes[r.ConsumerStage-1].node(nodeLabel(group, consumerOf)), barrierName(r.Kind), r.Observed,
		})
	}
	return leftOut
}

// nodeLabel names one end of some barriers.
func nodeLabel(reasons []splitter.Reason, end func(splitter.Reason) string) string {
	blocks := groupBy(reasons, func(r splitter.Reason) string { return blockOf(end(r)) })
	first := nameOf(blocks[0], end)
	if more := len(groupBy(reasons, end)) - first.Instances; more > 0 {
		return fmt.Sprintf("%s%s and %d more", first.Address, first.Suffix(), more)
	}
	return first.Address + first.Suffix()
}

// node returns the ID of a node in the box, which it adds the first time.
func (b *box) node(label string) string {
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
