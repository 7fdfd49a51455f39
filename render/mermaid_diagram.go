package render

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Mermaid refuses more than 500 edges or 50,000 characters, and a diagram is
// unreadable long before that.
const (
	maxStages      = 30
	maxStageNodes  = 6
	maxStageArrows = 8
	// maxRootBlocks of the root module's have a node of their own in a stage.
	maxRootBlocks = 3
	otherModules  = "other modules"
)

// diagram has a box for each stage, a node in it for each top-level module, and
// an arrow from what a cause waits for to what it holds back.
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

// box is a stage, or the steps between two.
type box struct {
	// After is the box before.
	ID, After, Title, Summary string
	Step                      bool
	Nodes                     []node
	// named holds the modules and the root module's blocks that have a node of their own.
	named       map[string]bool
	namesBlocks bool
}

type node struct {
	ID, Name, Summary string
	Destroys          bool
}

type arrow struct {
	Supplier, Consumer, Label string
	Observed                  bool
}

func newDiagram(plans []*splitter.Plan) diagram {
	var d diagram
	var drawn, stagesLeft, arrowsLeft int
	for _, plan := range plans {
		causes := barriersByCause(plan)
		var stages []*box
		for i, stage := range plan.Stages[:min(len(plan.Stages), maxStages-drawn)] {
			drawn++
			stages = append(stages, newBox(fmt.Sprint("s", drawn), i+1, stage, causes))
		}
		if stagesLeft += len(plan.Stages) - len(stages); len(stages) == 0 {
			continue
		}
		r := row{Boxes: withSteps(stages, plan.Steps)}
		if len(plans) > 1 {
			r.Title = subject(plan.Run)
		}
		d.Rows = append(d.Rows, r)
		arrowsLeft += d.addArrows(plan, stages, causes)
	}
	var leftOut []string
	if stagesLeft > 0 {
		leftOut = append(leftOut, counted(stagesLeft, "more stage"))
	}
	if arrowsLeft > 0 {
		leftOut = append(leftOut, counted(arrowsLeft, "more arrow"))
	}
	d.LeftOut = strings.Join(leftOut, " and ")
	return d
}

func newBox(id string, number int, stage splitter.Stage, causes [][]barrier) *box {
	b := &box{ID: id, Title: fmt.Sprint("Stage ", number), Summary: tally(stage.Changes).String(), named: map[string]bool{}}
	// The ends of arrows have the first claim to a node, and then the largest modules.
	var ends []string
	for _, barrier := range slices.Concat(causes...) {
		if barrier.stage == number {
			ends = append(ends, barrier.Supplier)
		} else if barrier.ConsumerStage == number {
			ends = append(ends, barrier.Consumer)
		}
	}
	inRoot := func(address string) bool { return topModule(address) == rootModule }
	if blocks := lists.Distinct(each(only(ends, inRoot), addrs.BlockOf)); len(blocks) <= maxRootBlocks {
		for _, block := range blocks {
			b.named[block], b.namesBlocks = true, true
		}
	}
	byModule := lists.GroupBy(stage.Changes, func(c splitter.Change) string { return topModule(c.Address) })
	slices.SortStableFunc(byModule, func(x, y []splitter.Change) int { return cmp.Compare(len(y), len(x)) })
	modules := lists.Distinct(append(each(ends, topModule), each(byModule, func(c []splitter.Change) string { return topModule(c[0].Address) })...))
	for _, module := range cut(modules, maxStageNodes-1).Shown {
		b.named[module] = true
	}
	for _, changes := range lists.GroupBy(stage.Changes, func(c splitter.Change) string { return b.nameOf(c.Address) }) {
		n, sum := b.node(changes[0].Address), tally(changes)
		if n.Summary, n.Destroys = sum.String(), sum.Destroy > 0; n.Name == otherModules {
			n.Summary += " in " + counted(len(lists.GroupBy(changes, func(c splitter.Change) string { return topModule(c.Address) })), "module")
		}
	}
	return b
}

func (b *box) nameOf(address string) string {
	switch module := topModule(address); {
	case module == rootModule && b.named[addrs.BlockOf(address)]:
		return addrs.BlockOf(address)
	case module == rootModule && b.namesBlocks:
		return "the rest of " + rootModule
	case module == rootModule || b.named[module]:
		return module
	default:
		return otherModules
	}
}

// node returns the node that holds an address, which it adds the first time.
func (b *box) node(address string) *node {
	name := b.nameOf(address)
	i := slices.IndexFunc(b.Nodes, func(n node) bool { return n.Name == name })
	if i < 0 {
		i = len(b.Nodes)
		b.Nodes = append(b.Nodes, node{ID: fmt.Sprint(b.ID, "n", i+1), Name: name})
	}
	return &b.Nodes[i]
}

// withSteps chains the stages, with a box for the steps of each gap.
func withSteps(stages []*box, steps []splitter.Step) []*box {
	var boxes []*box
	for gap := range len(stages) + 1 {
		if own := only(steps, func(s splitter.Step) bool { return s.AfterStage == gap }); len(own) > 0 {
			names := some(each(own, func(s splitter.Step) string { return s.Name }), maxRootBlocks)
			boxes = append(boxes, &box{ID: fmt.Sprint(stages[0].ID, "g", gap), Title: "Step " + names, Step: true})
		}
		if gap < len(stages) {
			boxes = append(boxes, stages[gap])
		}
	}
	for i := 1; i < len(boxes); i++ {
		boxes[i].After = boxes[i-1].ID
	}
	return boxes
}

// addArrows joins each pair of nodes once, and returns the number of arrows that there was no room for.
func (d *diagram) addArrows(plan *splitter.Plan, stages []*box, causes [][]barrier) (leftOut int) {
	drawable := only(slices.Concat(causes...), func(b barrier) bool { return max(b.stage, b.ConsumerStage) <= len(stages) })
	ends := func(b barrier) arrow {
		return arrow{Supplier: stages[b.stage-1].node(b.Supplier).ID, Consumer: stages[b.ConsumerStage-1].node(b.Consumer).ID}
	}
	drawn := map[int]int{}
	for _, barriers := range lists.GroupBy(drawable, ends) {
		if drawn[barriers[0].stage]++; drawn[barriers[0].stage] > maxStageArrows {
			leftOut++
			continue
		}
		a := ends(barriers[0])
		a.Label = some(each(barriers, func(b barrier) string { return arrowLabel(plan, b) }), 1)
		if a.Observed = slices.ContainsFunc(barriers, func(b barrier) bool { return b.Observed }); !a.Observed {
			a.Label += ", " + forecast
		}
		d.Arrows = append(d.Arrows, a)
	}
	return leftOut
}

func arrowLabel(plan *splitter.Plan, b barrier) string {
	switch cause := causeOf(plan, []barrier{b}); {
	case cause.Kind == splitter.CauseDependsOn:
		return "depends_on at " + cause.At.String()
	case b.Kind == splitter.BarrierUnknown:
		// "unknown" alone would read as a barrier of which nothing is known.
		return "unknown value"
	default:
		return string(b.Kind)
	}
}
