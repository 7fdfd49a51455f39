package preview

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/graph"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// placeholders says how the copy differs from the original.
//
// The copy is made by editing source files. So what is done to a declaration, or to a piece of syntax,
// is done in every call of the module whose source that is.
type placeholders struct {
	// removed blocks are not in the copy. References to them are unknown.
	removed map[*config.Declaration]bool
	// omitted instances are neither in the copy nor in its state.
	omitted map[*eval.Instance]bool

	// pinned blocks and module calls get fixed keys in place of their count, for_each or enabled.
	pinned map[*config.Declaration]bool
	// keysUnknown marks the pinned nodes that get the keys in the state, whatever the forecast says.
	keysUnknown nodeSet
	// pins caches the keys of each pinned node.
	pins map[*config.Node]pin

	// unknownSyntax holds the attributes, and the calls of file functions, that are made unknown.
	unknownSyntax map[hclsyntax.Node]bool

	// droppedTriggers holds the blocks that lose their replace_triggered_by.
	droppedTriggers map[*config.Declaration]bool
	// droppedImports holds the headers of the import blocks that are left out.
	droppedImports map[hcl.Range]bool
	// understated blocks may change more than the copy's plan shows, because they lost a trigger or an
	// import.
	understated map[*config.Declaration]bool

	// unconfigured providers are used by nothing in the copy.
	unconfigured nodeSet
	// withheld holds those of them that wait for no earlier stage. They are unknown in the copy alone.
	withheld nodeSet

	// maybeUnknown holds the values that may be unknown in the copy and known in the original.
	maybeUnknown nodeSet
	// recreated holds the blocks that turned out to change only by creating or replacing objects. What
	// their provider computes is unknown in the original too.
	recreated nodeSet
}

func newPlaceholders() placeholders {
	return placeholders{
		removed:         map[*config.Declaration]bool{},
		omitted:         map[*eval.Instance]bool{},
		pinned:          map[*config.Declaration]bool{},
		keysUnknown:     nodeSet{},
		pins:            map[*config.Node]pin{},
		unknownSyntax:   map[hclsyntax.Node]bool{},
		droppedTriggers: map[*config.Declaration]bool{},
		droppedImports:  map[hcl.Range]bool{},
		understated:     map[*config.Declaration]bool{},
		unconfigured:    nodeSet{},
		withheld:        nodeSet{},
		recreated:       nodeSet{},
	}
}

// choosePlaceholders gives the copy a way past all that the first plan failed on, or would fail on.
func (p *preview) choosePlaceholders() {
	bypassed := nodeSet{}
	for _, blocked := range p.Blocked {
		if blocked.Node != nil && p.bypassBarrier(blocked) {
			bypassed[blocked.Node] = true
		}
	}

	// A hint may have excused a missing file, and then no barrier names it.
	for _, reported := range p.Run.Errors() {
		suspects := p.Forecast.NodesForDiagnostic(reported)
		if len(suspects) == 1 && reported.Class.Cause == planjson.MissingFile {
			bypassed[suspects[0]] = p.bypassFileReads(suspects[0])
		}
	}

	for _, node := range p.Config.Nodes {
		if node.Kind == config.Provider && p.Forecast.Provider(node).IsUnknownInPlan() {
			p.unconfigured[node] = true
		}
		if p.bypassUnknownMetaArguments(node) {
			bypassed[node] = true
		}
		if !bypassed[node] && p.failedItself(node) {
			p.bypassFailure(node)
		}

		p.omitRetypedInstances(node)

		// The copy is made of links, so a file that is written there would land in the user's directory.
		if node.Kind == config.Resource && providers.WritesWhilePlanning(node.Resource, node.Arguments()) {
			p.removed[node.Declaration] = true
		}
	}

	p.propagate()
}

// bypassBarrier chooses the placeholder for what a barrier blocks. It reports whether all of the node
// can then be planned.
func (p *preview) bypassBarrier(blocked graph.Blocked) bool {
	node := blocked.Node
	instance := blocked.Instance
	kind := blocked.Kind
	isBlockUnknown := kind == splitter.BarrierUnknown && instance == nil

	switch {
	case kind == splitter.BarrierOrder, kind == splitter.BarrierHandover:
		// These fail only when they are applied.

	case node.Kind == config.Provider:
		p.unconfigured[node] = true

	case kind == splitter.BarrierProvider && node.Kind == config.Resource:
		p.unconfigured[node.Provider] = true

	case isBlockUnknown && len(p.Forecast.FilledByUpdates(node)) > 0:
		// The expression fails in the copy as it does in the original, where the update is just as pending.
		p.bypassFailure(node)
		return true

	case isBlockUnknown && mainAttribute(node) != nil:
		// If the forecast foresaw the unknown keys, bypassUnknownMetaArguments takes care of them.
		isForeseen := slices.ContainsFunc(p.Forecast.RequiredArguments(node), eval.RequiredArgument.IsUnknownInPlan)
		if !isForeseen && !p.Forecast.Planned(node) {
			p.pinToState(node)
			p.dropImports(node)
			return true
		}

	case isBlockUnknown, kind == splitter.BarrierRead && len(node.Imports) > 0:
		p.dropImports(node)
		return p.bypassFileReads(node) || len(node.Imports) > 0

	case node.Kind == config.Resource && !node.IsManaged():
		p.omit(node, instance)

	case kind == splitter.BarrierRead:
		return p.bypassFileReads(node)

	case kind == splitter.BarrierNamespace && instance != nil && instance.Exists():
		// Few manifests need their namespace to be planned, and a move to a new namespace is a
		// replacement that the preview must see.

	case kind == splitter.BarrierUnknown, providers.ForResource(node.Resource).ManifestArgument != "":
		p.omit(node, instance)
	}

	return false
}

// bypassFileReads makes the file functions in a node unknown, and reports whether it has any.
func (p *preview) bypassFileReads(node *config.Node) bool {
	calls := fileReads(node)
	for _, call := range calls {
		p.unknownSyntax[call] = true
	}

	return len(calls) > 0
}

// bypassUnknownMetaArguments chooses the placeholder for a count, for_each, enabled, import id or
// provider key that is not known. It reports whether the node has one.
func (p *preview) bypassUnknownMetaArguments(node *config.Node) bool {
	if !isBlockOrCall(node) {
		return false
	}

	found := false
	for _, wait := range p.Forecast.RequiredArguments(node) {
		if !wait.IsUnknownInPlan() {
			continue
		}
		found = true

		switch wait.Argument {
		case "import":
			p.dropImports(node)
		case "provider":
			p.removed[node.Declaration] = true
		default:
			p.pinned[node.Declaration] = true
			// The forecast has no unknown key to show for an enabled that is not known.
			p.keysUnknown[node] = wait.Argument == "enabled"
		}
	}

	return found
}

// bypassFailure chooses the placeholder for a node on which Terraform reported an error, whatever
// its cause.
func (p *preview) bypassFailure(node *config.Node) {
	attr := mainAttribute(node)
	if attr != nil && (!isBlockOrCall(node) || p.failedAt(attr)) {
		p.unknownSyntax[attr] = true
	}

	switch {
	case node.Kind == config.Provider:
		p.unconfigured[node] = true
	case isBlockOrCall(node) && p.unknownSyntax[attr]:
		p.pinToState(node)
	case node.Kind == config.Resource:
		p.omit(node, nil)
	}
}

// failedAt reports whether the first plan has an error in an attribute that names no instance.
func (p *preview) failedAt(attr *hclsyntax.Attribute) bool {
	for _, reported := range p.Run.Errors() {
		if !reported.Address.IsZero() || reported.Range.File != attr.SrcRange.Filename {
			continue
		}
		if attr.SrcRange.Start.Line <= reported.Range.Line && reported.Range.Line <= attr.SrcRange.End.Line {
			return true
		}
	}

	return false
}

func (p *preview) pinToState(node *config.Node) {
	p.pinned[node.Declaration] = true
	p.keysUnknown[node] = true
}

func (p *preview) dropImports(node *config.Node) {
	for _, imported := range node.Imports {
		p.droppedImports[imported.Block.TypeRange] = true
	}
}

// omit takes an instance out of the copy, or all instances of the block if instance is nil. A managed
// instance that the first plan got through stays.
func (p *preview) omit(node *config.Node, instance *eval.Instance) {
	instances := []*eval.Instance{instance}
	if instance == nil {
		instances = p.Forecast.Instances(node)
	}

	for _, candidate := range instances {
		if candidate.Change == nil || !node.IsManaged() {
			p.omitInstance(candidate)
		}
	}
}

// omitInstance pins a repeated block to its other keys, and removes a block that is not repeated.
func (p *preview) omitInstance(instance *eval.Instance) {
	p.omitted[instance] = true

	if mainAttribute(instance.Node) == nil {
		p.removed[instance.Node.Declaration] = true
	} else {
		p.pinned[instance.Node.Declaration] = true
	}
}

// omitRetypedInstances omits what moves here from another resource type. The copy's state has every
// move made already, and only the provider can convert such an object.
func (p *preview) omitRetypedInstances(node *config.Node) {
	if !node.IsManaged() {
		return
	}

	for _, instance := range p.Forecast.Instances(node) {
		if p.addressInState(instance).Resource.Type != node.Resource.Type {
			p.omitInstance(instance)
		}
	}
}

// addressInState returns the address of an instance before any moves.
func (p *preview) addressInState(instance *eval.Instance) addrs.Instance {
	if from, moves := p.MovedFrom[instance.Address]; moves {
		return from
	}
	if instance.Change != nil && !instance.Change.MovedFrom.IsZero() {
		return instance.Change.MovedFrom
	}

	return instance.Address
}
