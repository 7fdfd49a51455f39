package preview

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// standIns says how the copy differs from the original. What is done to a
// declaration or to syntax is done in every call of its module's source.
type standIns struct {
	// removed blocks are not in the copy, and leftOut instances are neither in it nor in its state.
	removed map[*config.Declaration]bool
	leftOut map[*eval.Instance]bool
	// pinned blocks and calls are given their keys. Those of keysUnknown are the state's.
	pinned      map[*config.Declaration]bool
	keysUnknown map[*config.Node]bool
	pins        map[*config.Node]pin
	// unknown holds the attributes and the calls of file functions that give an unknown instead.
	unknown map[hclsyntax.Node]bool
	// untriggered blocks lose their replace_triggered_by, and droppedImports holds the headers of import blocks that go.
	untriggered    map[*config.Declaration]bool
	droppedImports map[hcl.Range]bool
	// understated blocks may do more than the copy's plan shows, for lack of a trigger or an import.
	understated map[*config.Declaration]bool
	// unconfigured providers are used by nothing in the copy.
	unconfigured map[*config.Node]bool
	// doubtful values may be unknown in the copy alone.
	doubtful flow
	// renewed blocks turned out to change only by making new objects. What their provider computes is unknown in the original too.
	renewed map[*config.Node]bool
}

func (p *Plan) chooseStandIns() {
	p.standIns = standIns{
		removed: map[*config.Declaration]bool{}, leftOut: map[*eval.Instance]bool{},
		pinned: map[*config.Declaration]bool{}, keysUnknown: map[*config.Node]bool{}, pins: map[*config.Node]pin{},
		unknown: map[hclsyntax.Node]bool{}, untriggered: map[*config.Declaration]bool{}, droppedImports: map[hcl.Range]bool{},
		understated: map[*config.Declaration]bool{}, unconfigured: map[*config.Node]bool{}, renewed: map[*config.Node]bool{},
	}
	passed := map[*config.Node]bool{}
	for _, b := range p.Blocked {
		if b.Node != nil && p.passBarrier(b.Node, b.Instance, b.Kind) {
			passed[b.Node] = true
		}
	}
	// A hint may have excused these, and then no barrier names them.
	for _, d := range p.Run.Errors() {
		if suspects := p.Forecast.Locate(d); len(suspects) == 1 && d.Class.Cause == planjson.MissingFile {
			passed[suspects[0]] = p.passFileReads(suspects[0])
		}
	}
	for _, node := range p.Config.Nodes {
		if !p.passWaits(node) && !passed[node] && p.isObserved(node) {
			p.passFailure(node)
		}
		p.leaveOutRetyped(node)
		// The copy is made of links, so a file that is written there would land in the user's directory.
		if node.Kind == config.Resource && providers.WritesWhilePlanning(node.Resource, node.Arguments()) {
			p.removed[node.Declaration] = true
		}
	}
	for size := -1; size != p.size(); {
		size = p.size()
		p.passWhatFollows()
	}
}

// size grows with each stand-in that can call for another.
func (s *standIns) size() int {
	return len(s.removed) + len(s.pinned) + len(s.untriggered) + len(s.droppedImports) + len(s.understated) + len(s.unconfigured)
}

// passBarrier makes way past what a barrier blocks, and reports whether that mends all of the node.
func (p *Plan) passBarrier(node *config.Node, instance *eval.Instance, kind splitter.BarrierKind) bool {
	isManifest := providers.For(node.Resource).Manifest != ""
	switch {
	case kind == splitter.BarrierOrder, kind == splitter.BarrierHandover:
	case node.Kind == config.Provider:
		p.unconfigured[node] = true
	case kind == splitter.BarrierProvider && node.Kind == config.Resource:
		p.unconfigured[node.Provider] = true
	case kind == splitter.BarrierUnknown && instance == nil && mainAttribute(node) != nil:
		if !slices.ContainsFunc(p.Forecast.Waits(node), eval.Wait.Defers) && !p.Forecast.Planned(node) {
			p.pinned[node.Declaration], p.keysUnknown[node] = true, true
			p.dropImports(node)
			return true
		}
	case kind == splitter.BarrierUnknown && instance == nil, kind == splitter.BarrierRead && len(node.Imports) > 0:
		p.dropImports(node)
		return p.passFileReads(node) || len(node.Imports) > 0
	case node.Kind == config.Resource && !node.IsManaged():
		p.leaveOut(node, instance)
	case kind == splitter.BarrierRead:
		return p.passFileReads(node)
	case kind == splitter.BarrierNamespace && instance != nil && instance.Exists():
		// Few manifests need their namespace to be planned, and a move to a new one is just what must be seen.
	case kind == splitter.BarrierUnknown, isManifest:
		p.leaveOut(node, instance)
	}
	return false
}

func (p *Plan) passFileReads(node *config.Node) bool {
	calls := fileReads(node)
	for _, call := range calls {
		p.unknown[call] = true
	}
	return len(calls) > 0
}

// passWaits makes way past a count, for_each, import id or provider key that is not known, and reports whether there is one.
func (p *Plan) passWaits(node *config.Node) (waits bool) {
	switch node.Kind {
	case config.Provider:
		if p.Forecast.Provider(node).Defers() {
			p.unconfigured[node] = true
		}
		return false
	case config.Resource, config.Call:
	default:
		return false
	}
	for _, wait := range p.Forecast.Waits(node) {
		if !wait.Defers() {
			continue
		}
		switch waits = true; wait.Argument {
		case "import":
			p.dropImports(node)
		case "provider":
			p.removed[node.Declaration] = true
		default:
			// An enabled that is not known has no unknown key to show for it.
			p.pinned[node.Declaration], p.keysUnknown[node] = true, wait.Argument == "enabled"
		}
	}
	return waits
}

// passFailure makes way past an error that the engine gave, whatever its cause.
func (p *Plan) passFailure(node *config.Node) {
	attr := mainAttribute(node)
	repeats := node.Kind == config.Resource || node.Kind == config.Call
	if attr != nil && (!repeats || p.failsAt(attr)) {
		p.unknown[attr] = true
	}
	switch {
	case node.Kind == config.Provider:
		p.unconfigured[node] = true
	case repeats && p.unknown[attr]:
		p.pinned[node.Declaration], p.keysUnknown[node] = true, true
	case node.Kind == config.Resource:
		p.leaveOut(node, nil)
	}
}

func (p *Plan) failsAt(attr *hclsyntax.Attribute) bool {
	return slices.ContainsFunc(p.Run.Errors(), func(d planjson.Diagnostic) bool {
		at := attr.SrcRange
		return d.Address.IsZero() && d.Range.File == at.Filename && at.Start.Line <= d.Range.Line && d.Range.Line <= at.End.Line
	})
}

func (p *Plan) dropImports(node *config.Node) {
	for _, imported := range node.Imports {
		p.droppedImports[imported.Block.TypeRange] = true
	}
}
