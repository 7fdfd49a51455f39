package preview

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// propagate adds the placeholders that those so far call for, until no more are needed.
//
// An unknown value that the copy adds must not fail a count, reach a provider or hide a change. For
// example, if a block is removed, a count that refers to it becomes unknown, and must be pinned.
func (p *preview) propagate() {
	for {
		before := p.countPlaceholders()
		p.propagateOnce()
		if p.countPlaceholders() == before {
			return
		}
	}
}

// countPlaceholders counts the placeholders that can call for another.
func (p *preview) countPlaceholders() int {
	return len(p.removed) + len(p.pinned) + len(p.droppedTriggers) + len(p.droppedImports) +
		len(p.understated) + len(p.unconfigured)
}

func (p *preview) propagateOnce() {
	p.maybeUnknown = valuesMadeFrom(p.Config, p.addsUnknowns)
	lostDependency := p.nodesThatLostADependency()

	for _, node := range p.Config.Nodes {
		attr := mainAttribute(node)
		if attr != nil && isBlockOrCall(node) && p.mayBeUnknown(node, attr) {
			p.pinned[node.Declaration] = true
		}

		if node.Kind == config.Provider && !p.unconfigured[node] && p.cannotBeGated(node) {
			p.unconfigured[node] = true
			p.withheld[node] = !p.hasUnknownFileRead(node)
		}
		if node.Kind != config.Resource {
			continue
		}

		if p.unconfigured[node.Provider] || p.isReadTooEarly(node, lostDependency[node]) {
			p.removed[node.Declaration] = true
		}
		if node.IsManaged() {
			p.dropBrokenTriggers(node)
			p.dropBrokenImports(node)
		}
	}
}

// nodesThatLostADependency returns all that depends on a block or an expression that the copy lacks.
// In the copy, such a data source may have no reason left to wait for the apply.
func (p *preview) nodesThatLostADependency() nodeSet {
	var lacking []*config.Node
	for _, node := range p.Config.Nodes {
		if p.removed[node.Declaration] || p.unknownSyntax[mainAttribute(node)] {
			lacking = append(lacking, node)
		}
	}

	dependents := nodeSet{}
	config.WalkDependents(lacking, func(node *config.Node) bool {
		dependents[node] = true
		return true
	})

	return dependents
}

// isReadTooEarly reports whether the copy might read a data source that, in the original, waits for a
// change that the copy lacks.
func (p *preview) isReadTooEarly(node *config.Node, lostDependency bool) bool {
	if node.Resource.Mode != addrs.Data {
		return false
	}

	copyMayLack := func(change *eval.Instance) bool {
		return change.Node == nil || p.isOrIsInIncomplete(change.Node)
	}
	for _, instance := range p.Forecast.Instances(node) {
		if instance.Action() != splitter.Read {
			continue
		}
		if lostDependency || slices.ContainsFunc(instance.DeferredBy().Instances(), copyMayLack) {
			return true
		}
	}

	return false
}

// dropBrokenTriggers drops a replace_triggered_by that names what the copy may lack. Terraform would
// report that as an error.
func (p *preview) dropBrokenTriggers(node *config.Node) {
	if slices.ContainsFunc(triggersOf(node), p.isIncomplete) {
		p.droppedTriggers[node.Declaration] = true
		p.understated[node.Declaration] = true
	}
}

// dropBrokenImports drops the imports of a block if the copy lacks their id or their target. The copy
// then creates what they would have imported.
func (p *preview) dropBrokenImports(node *config.Node) {
	if len(node.Imports) == 0 {
		return
	}
	if !p.isOrIsInIncomplete(node) && !slices.ContainsFunc(node.Imports, p.isBrokenImport) {
		return
	}

	p.dropImports(node)
	for _, instance := range p.Forecast.Instances(node) {
		if !instance.Exists() && instance.IsConfigured() {
			p.understated[node.Declaration] = true
		}
	}
}

func (p *preview) isBrokenImport(imported config.Import) bool {
	// In JSON syntax the imports of a file share one header, and are dropped together.
	if p.droppedImports[imported.Block.TypeRange] {
		return true
	}

	for name, attr := range imported.Block.Body.Attributes {
		if name != "to" && p.maybeUnknown.containsAny(referencesIn(imported.Module, attr)) {
			return true
		}
	}

	return false
}

// addsUnknowns reports whether a node itself, whatever its inputs, may be unknown in the copy where it
// is known in the original.
func (p *preview) addsUnknowns(node *config.Node) bool {
	declaration := node.Declaration
	if p.removed[declaration] || p.pinned[declaration] || p.understated[declaration] {
		return true
	}
	if p.unknownSyntax[mainAttribute(node)] {
		return true
	}

	// A change that only the copy makes would defer the read.
	if node.Kind == config.Resource && node.Resource.Mode == addrs.Data && !p.Forecast.Planned(node) {
		return true
	}

	return p.hasUnknownFileRead(node)
}

func (p *preview) hasUnknownFileRead(node *config.Node) bool {
	return slices.ContainsFunc(fileReads(node), func(call *hclsyntax.FunctionCallExpr) bool {
		return p.unknownSyntax[call]
	})
}

// mayBeUnknown reports whether some of a node's syntax may be unknown in the copy alone.
func (p *preview) mayBeUnknown(node *config.Node, syntax ...hclsyntax.Node) bool {
	if p.pinned[node.Declaration] && usesInstanceKey(syntax...) {
		return true
	}

	for _, call := range findAll[*hclsyntax.FunctionCallExpr](syntax...) {
		if p.unknownSyntax[call] {
			return true
		}
	}

	scope := scopeOf(node)
	for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](syntax...) {
		if !p.maybeUnknown.containsAny(scope.References(reference)) {
			continue
		}
		if !p.isUnknownInOriginal(scope.Lookup(reference.Traversal)) {
			return true
		}
	}

	return false
}

// isUnknownInOriginal reports whether a reference reads an attribute that the provider computes for a
// new object, such as its id. rest is what follows the block in the reference.
func (p *preview) isUnknownInOriginal(block *config.Node, rest hcl.Traversal) bool {
	for _, step := range rest {
		if attribute, ok := step.(hcl.TraverseAttr); ok {
			return p.recreated[block] && len(argumentSyntax(block, attribute.Name)) == 0
		}
	}

	return false
}

// isIncomplete reports whether the copy may lack some instances of a block or module call, or some of
// their changes.
func (p *preview) isIncomplete(node *config.Node) bool {
	if p.removed[node.Declaration] || p.understated[node.Declaration] {
		return true
	}

	return p.pinned[node.Declaration] && !p.pinOf(node).isExact
}

// isOrIsInIncomplete also considers the module calls around a node.
func (p *preview) isOrIsInIncomplete(node *config.Node) bool {
	return p.isIncomplete(node) || anyEnclosingCall(node, p.isIncomplete)
}

// hasAssumedKeys reports whether the copy, and not Terraform, decides which instances a node has.
func (p *preview) hasAssumedKeys(node *config.Node) bool {
	isPinned := func(node *config.Node) bool { return p.pinned[node.Declaration] }

	return isPinned(node) || anyEnclosingCall(node, isPinned)
}
