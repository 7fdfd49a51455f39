package preview

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// passWhatFollows adds the stand-ins that those so far call for: an unknown that
// the copy adds must fail no count, reach no provider, and hide no change.
func (p *Plan) passWhatFollows() {
	p.doubtful = flowFrom(p.Config, p.addsUnknowns)
	// In the copy these lack a dependency, and so a reason to be deferred.
	var cut []*config.Node
	for _, node := range p.Config.Nodes {
		if p.removed[node.Declaration] || p.unknown[mainAttribute(node)] {
			cut = append(cut, node)
		}
	}
	isCut := map[*config.Node]bool{}
	config.Downstream(cut, func(node *config.Node) bool {
		isCut[node] = true
		return true
	})
	for _, node := range p.Config.Nodes {
		if attr := mainAttribute(node); attr != nil && (node.Kind == config.Resource || node.Kind == config.Call) && p.isDoubtful(node, attr) {
			p.pinned[node.Declaration] = true
		}
		switch {
		case node.Kind == config.Provider && p.cannotBeGated(node):
			p.unconfigured[node] = true
		case node.Kind != config.Resource:
		case p.unconfigured[node.Provider], node.Resource.Mode == addrs.Data && p.isReadTooEarly(node, isCut[node]):
			p.removed[node.Declaration] = true
		}
		if node.IsManaged() {
			p.passTriggers(node)
			p.passImports(node)
		}
	}
}

// addsUnknowns reports whether a node may be unknown in the copy where it is known in the original.
func (p *Plan) addsUnknowns(node *config.Node) bool {
	switch d := node.Declaration; {
	case p.removed[d], p.pinned[d], p.understated[d], p.unknown[mainAttribute(node)]:
		return true
	case node.Kind == config.Resource && node.Resource.Mode == addrs.Data && !p.Forecast.Planned(node):
		// A change that only the copy makes would defer it.
		return true
	default:
		return slices.ContainsFunc(fileReads(node), func(call *hclsyntax.FunctionCallExpr) bool { return p.unknown[call] })
	}
}

// isOpaque reports whether the copy may lack some of the instances of a block or call, or some of their changes.
func (p *Plan) isOpaque(node *config.Node) bool {
	return p.removed[node.Declaration] || p.understated[node.Declaration] || p.pinned[node.Declaration] && !p.pinOf(node).isExact
}

// hasAssumedKeys reports whether the copy, and not the engine, decides which instances of a node there are.
func (p *Plan) hasAssumedKeys(node *config.Node) bool {
	return p.pinned[node.Declaration] || withinCall(node, func(call *config.Node) bool { return p.pinned[call.Declaration] })
}

func withinCall(node *config.Node, matches func(call *config.Node) bool) bool {
	for m := node.Module; m.Parent != nil; m = m.Parent {
		if matches(m.Call) {
			return true
		}
	}
	return false
}

// isReadTooEarly reports whether the copy might read a data source that waits for a change that the copy lacks.
func (p *Plan) isReadTooEarly(node *config.Node, isCut bool) bool {
	lacked := func(i *eval.Instance) bool {
		return i.Node == nil || p.isOpaque(i.Node) || withinCall(i.Node, p.isOpaque)
	}
	return slices.ContainsFunc(p.Forecast.Instances(node), func(i *eval.Instance) bool {
		return i.Action() == planjson.Read && (isCut || slices.ContainsFunc(i.DeferredBy().Instances(), lacked))
	})
}

// passTriggers drops a replace_triggered_by that names what the copy lacks, which the engine would refuse.
func (p *Plan) passTriggers(node *config.Node) {
	if slices.ContainsFunc(triggersOf(node), p.isOpaque) {
		p.untriggered[node.Declaration], p.understated[node.Declaration] = true, true
	}
}

// passImports drops the imports whose id or target the copy lacks. What they would bring in is then created.
func (p *Plan) passImports(node *config.Node) {
	if len(node.Imports) == 0 {
		return
	}
	if p.isOpaque(node) || withinCall(node, p.isOpaque) || slices.ContainsFunc(node.Imports, p.losesImport) {
		p.dropImports(node)
		if slices.ContainsFunc(p.Forecast.Instances(node), func(i *eval.Instance) bool { return !i.Exists() && i.IsConfigured() }) {
			p.understated[node.Declaration] = true
		}
	}
}

func (p *Plan) losesImport(imported config.Import) bool {
	var identifying []hclsyntax.Node
	for name, attr := range imported.Block.Body.Attributes {
		if name != "to" {
			identifying = append(identifying, attr)
		}
	}
	// In JSON the imports of a file have one header, and go together.
	return p.droppedImports[imported.Block.TypeRange] || p.doubtful.holdsAny(referencesIn(imported.Module, identifying...))
}
