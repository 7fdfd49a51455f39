package render

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"sync"
	"text/template"
	"unicode"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Mermaid refuses more than 500 edges or 50,000 characters, and a diagram is unreadable long before
// that.
const (
	maxDrawnStages   = 30
	maxNodesInStage  = 6
	maxArrowsOfStage = 8
	maxLabelWidth    = 90
	// maxRootBlocks is how many blocks of the root module may have nodes of their own in a stage.
	maxRootBlocks = 3
)

// otherModules names the node that the smaller modules of a stage share.
const otherModules = "other modules"

var mermaidTemplate = sync.OnceValue(func() *template.Template {
	return parseTemplates(template.FuncMap{"label": mermaidLabel}, "mermaid")
})

// writeMermaid writes the diagram as a file of its own.
func writeMermaid(out *bytes.Buffer, _ Options, plans []*splitter.Plan) error {
	out.WriteString("%% " + marker + "\n")

	return writeDiagram(out, plans...)
}

func writeDiagram(out *bytes.Buffer, plans ...*splitter.Plan) error {
	return mermaidTemplate().ExecuteTemplate(out, "mermaid", newDiagram(plans))
}

// mermaidLabel writes as an entity code each character that Mermaid could take for its own syntax,
// Markdown, HTML, a formula or an icon.
func mermaidLabel(text string) string {
	chars := []rune(cutMiddle(oneLine(text), maxLabelWidth))
	isLetterOrDigit := func(i int) bool { return i >= 0 && i < len(chars) && isASCIILetterOrDigit(chars[i]) }

	var label strings.Builder
	for i, char := range chars {
		isAlwaysSafe := isLetterOrDigit(i) || char > unicode.MaxASCII || strings.ContainsRune(" ,()", char)
		isInsideWord := strings.ContainsRune("._-/", char) && isLetterOrDigit(i-1) && isLetterOrDigit(i+1)

		if isAlwaysSafe || isInsideWord {
			label.WriteRune(char)
		} else {
			fmt.Fprintf(&label, "#%d;", char)
		}
	}

	return label.String()
}

// diagram has a box for each stage, with a node in it for each top-level module. An arrow leads from
// the supplier of a barrier to its consumer.
type diagram struct {
	Rows   []diagramRow
	Arrows []diagramArrow
	// Omitted says what there was no space for.
	Omitted string
}

// diagramRow has the stages of one plan.
type diagramRow struct {
	// Title is set if the diagram has several plans.
	Title string
	// Remarks say what holds for the whole run.
	Remarks []string
	Boxes   []*diagramBox
}

// diagramBox is a stage, or the steps between two stages.
type diagramBox struct {
	ID         string
	PreviousID string
	Title      string
	IsStep     bool
	Summary    string
	Nodes      []diagramNode

	// The top-level modules, and the blocks of the root module, that have nodes of their own.
	namedModules []string
	namedBlocks  []string
}

type diagramNode struct {
	ID       string
	Name     string
	Summary  string
	Destroys bool
}

type diagramArrow struct {
	SupplierID string
	ConsumerID string
	Label      string
	// IsObserved is set if the plan failed on one of the arrow's barriers.
	IsObserved bool
}

func newDiagram(plans []*splitter.Plan) diagram {
	var result diagram
	var drawnStages, omittedStages, omittedArrows int

	for _, plan := range plans {
		stages, omitted := lists.Head(plan.Stages, maxDrawnStages-drawnStages)
		omittedStages += omitted
		if len(stages) == 0 {
			continue
		}

		var barriers []barrier
		for _, cause := range rootCausesOf(plan) {
			barriers = append(barriers, cause.barriers...)
		}

		var boxes []*diagramBox
		for i, stage := range stages {
			drawnStages++
			boxes = append(boxes, newStageBox(fmt.Sprint("s", drawnStages), i+1, stage, barriers))
		}

		row := diagramRow{Remarks: runRemarks(plan.Run), Boxes: chainWithSteps(boxes, plan.Steps)}
		if len(plans) > 1 {
			row.Title = subject(plan.Run)
		}
		result.Rows = append(result.Rows, row)

		arrows := arrowsBetween(boxes, plan, barriers)
		result.Arrows = append(result.Arrows, arrows.Shown...)
		omittedArrows += arrows.Omitted
	}

	var omitted []string
	if omittedStages > 0 {
		omitted = append(omitted, lists.Count(omittedStages, "more stage"))
	}
	if omittedArrows > 0 {
		omitted = append(omitted, lists.Count(omittedArrows, "more arrow"))
	}
	result.Omitted = strings.Join(omitted, " and ")

	return result
}

func runRemarks(run splitter.Run) []string {
	var remarks []string
	if len(run.Targets) > 0 {
		remarks = append(remarks, "Partial run, limited to "+nameSome(run.Targets, 1))
	}
	if len(run.Policy) > 0 {
		remarks = append(remarks, "A policy checks the plan of each stage")
	}

	return remarks
}

func newStageBox(id string, number int, stage splitter.Stage, barriers []barrier) *diagramBox {
	box := &diagramBox{ID: id, Title: fmt.Sprint("Stage ", number), Summary: countChanges(stage.Changes).String()}
	if stage.Kind != splitter.ApplyStage {
		box.Title += " (" + stageKindNames[stage.Kind] + ")"
	}

	var arrowEnds []string
	for _, b := range barriers {
		if b.supplierStage == number {
			arrowEnds = append(arrowEnds, b.Supplier)
		} else if b.ConsumerStage == number {
			arrowEnds = append(arrowEnds, b.Consumer)
		}
	}
	box.chooseNodes(arrowEnds, stage.Changes)

	nodeNameOf := func(change splitter.Change) string { return box.nodeName(change.Address) }
	for _, changes := range lists.GroupBy(stage.Changes, nodeNameOf) {
		sum := countChanges(changes)

		node := box.nodeFor(changes[0].Address)
		node.Summary = sum.String()
		node.Destroys = sum.Destroy > 0
		if node.Name == otherModules {
			node.Summary += " in " + lists.Count(len(groupByTopModule(changes)), "module")
		}
	}

	return box
}

func groupByTopModule(changes []splitter.Change) [][]splitter.Change {
	return lists.GroupBy(changes, func(change splitter.Change) string { return topModule(change.Address) })
}

// chooseNodes decides what has a node of its own: first the ends of arrows, and then the modules with
// the most changes.
func (b *diagramBox) chooseNodes(arrowEnds []string, changes []splitter.Change) {
	var modules, rootBlocks []string
	for _, address := range arrowEnds {
		modules = append(modules, topModule(address))
		if topModule(address) == rootModule {
			rootBlocks = append(rootBlocks, addrs.BlockOf(address))
		}
	}

	rootBlocks = lists.Distinct(rootBlocks)
	if len(rootBlocks) <= maxRootBlocks {
		b.namedBlocks = rootBlocks
	}

	largestFirst := groupByTopModule(changes)
	slices.SortStableFunc(largestFirst, func(x, y []splitter.Change) int { return cmp.Compare(len(y), len(x)) })
	for _, group := range largestFirst {
		modules = append(modules, topModule(group[0].Address))
	}

	// One node is kept for the other modules.
	b.namedModules = cutList(lists.Distinct(modules), maxNodesInStage-1).Shown
}

func (b *diagramBox) nodeName(address string) string {
	module := topModule(address)

	switch {
	case module != rootModule && slices.Contains(b.namedModules, module):
		return module
	case module != rootModule:
		return otherModules
	case slices.Contains(b.namedBlocks, addrs.BlockOf(address)):
		return addrs.BlockOf(address)
	case len(b.namedBlocks) > 0:
		return "rest of the " + rootModule
	default:
		return rootModule
	}
}

// nodeFor returns the node that has an address, and adds it the first time.
func (b *diagramBox) nodeFor(address string) *diagramNode {
	name := b.nodeName(address)

	i := slices.IndexFunc(b.Nodes, func(node diagramNode) bool { return node.Name == name })
	if i < 0 {
		i = len(b.Nodes)
		b.Nodes = append(b.Nodes, diagramNode{ID: fmt.Sprint(b.ID, "n", i+1), Name: name})
	}

	return &b.Nodes[i]
}

// chainWithSteps adds a box for the steps that follow each stage, and links each box to the one before.
func chainWithSteps(stages []*diagramBox, steps []splitter.Step) []*diagramBox {
	var boxes []*diagramBox
	for stagesDone := range len(stages) + 1 {
		var names []string
		for _, step := range steps {
			if step.AfterStage == stagesDone {
				names = append(names, step.Name)
			}
		}

		if len(names) > 0 {
			boxes = append(boxes, &diagramBox{
				ID:     fmt.Sprint(stages[0].ID, "g", stagesDone),
				Title:  "Step " + nameSome(names, maxNamesInLine),
				IsStep: true,
			})
		}
		if stagesDone < len(stages) {
			boxes = append(boxes, stages[stagesDone])
		}
	}

	for i := 1; i < len(boxes); i++ {
		boxes[i].PreviousID = boxes[i-1].ID
	}

	return boxes
}

// arrowsBetween draws one arrow for all the barriers between the same two nodes.
func arrowsBetween(stages []*diagramBox, plan *splitter.Plan, barriers []barrier) shortList[diagramArrow] {
	hasBothEnds := func(b barrier) bool { return max(b.supplierStage, b.ConsumerStage) <= len(stages) }
	arrowOf := func(b barrier) diagramArrow {
		return diagramArrow{
			SupplierID: stages[b.supplierStage-1].nodeFor(b.Supplier).ID,
			ConsumerID: stages[b.ConsumerStage-1].nodeFor(b.Consumer).ID,
		}
	}

	var arrows shortList[diagramArrow]
	arrowsOfStage := map[int]int{}
	for _, group := range lists.GroupBy(lists.Filter(barriers, hasBothEnds), arrowOf) {
		stage := group[0].supplierStage
		arrowsOfStage[stage]++
		if arrowsOfStage[stage] > maxArrowsOfStage {
			arrows.Omitted++
			continue
		}

		arrow := arrowOf(group[0])
		arrow.Label = nameSome(collect(group, func(b barrier) string { return arrowLabel(plan, b) }), 1)
		arrow.IsObserved = bestExample(group).Observed
		if !arrow.IsObserved {
			arrow.Label += ", " + string(forecast)
		}
		arrows.Shown = append(arrows.Shown, arrow)
	}

	return arrows
}

// barrierLabels has the kinds of barrier whose stored name would not be understood alone.
var barrierLabels = map[splitter.BarrierKind]string{
	splitter.BarrierCRD:      "CRD",
	splitter.BarrierSchema:   "CRD schema",
	splitter.BarrierProvider: "provider configuration",
	splitter.BarrierUnknown:  "unknown value",
	splitter.BarrierRead:     "read during the plan",
	splitter.BarrierHandover: "same object",
}

func arrowLabel(plan *splitter.Plan, b barrier) string {
	cause := causeOf(plan, []barrier{b})
	if cause.Kind == splitter.CauseDependsOn {
		return "depends_on at " + cause.At.String()
	}

	label, hasLabel := barrierLabels[b.Kind]
	if !hasLabel {
		return string(b.Kind)
	}

	return label
}
