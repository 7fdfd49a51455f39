package preview

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/hashicorp/hcl/v2/hclwrite"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
)

const (
	// unknownExpr is an expression whose value and type are both unknown during a plan, so it can take
	// the place of any other.
	unknownExpr = "jsondecode(timestamp())"

	// helperType is the type of the resources that the copy adds. It needs no provider. Those resources
	// have no instances, and so change nothing.
	helperType = providers.TerraformData

	// addedFile and overrideFile hold what the copy adds to a module.
	addedFile    = "_tfsplit.tf"
	overrideFile = "_tfsplit_override.tf"
)

// directories are absolute paths, with forward slashes.
type directories struct {
	// root is the original root module.
	root string
	// cwd is the value of path.cwd in the original. It may lead to root through a link.
	cwd string
	// mirror is the top of the tree that holds the copy.
	mirror string
}

// rewriter turns the placeholders into changes to the source text. Override files alone would not do,
// because they cannot change a condition, a depends_on or an import.
type rewriter struct {
	*preview
	dirs directories

	// needed holds the declarations that the plan gets to, from the hidden nodes or from an import.
	needed map[*config.Declaration]bool
	// prefixes has, for each pinned declaration, the prefix of the local values that are added for it.
	prefixes map[*config.Declaration]string

	// edits are the changes to existing files, and added has the blocks of each new file.
	edits edits
	added map[string][]string
	// targets are what the copy's plan must target.
	targets []string
}

// rewrite computes how the copy's source differs from the original's.
func (p *preview) rewrite(dirs directories) *rewriter {
	w := &rewriter{
		preview:  p,
		dirs:     dirs,
		needed:   p.neededDeclarations(),
		prefixes: map[*config.Declaration]string{},
		edits:    edits{},
		added:    map[string][]string{},
	}

	for _, module := range p.Config.Modules() {
		if w.isCalled(module) {
			w.dropBlocks(module)
		}
	}

	// A declaration has a node for each call of its module's source, and is rewritten once.
	var declarations []*config.Declaration
	nodesOf := map[*config.Declaration][]*config.Node{}
	for _, node := range p.Config.Nodes {
		if w.isAbsent(node) || !w.isCalled(node.Module) {
			continue
		}

		if attr := mainAttribute(node); p.unknownSyntax[attr] && !p.pinned[node.Declaration] {
			w.edits.setExpression(attr, unknownExpr)
		}
		if node.Kind == config.Completion {
			continue
		}

		if nodesOf[node.Declaration] == nil {
			declarations = append(declarations, node.Declaration)
		}
		nodesOf[node.Declaration] = append(nodesOf[node.Declaration], node)
	}

	for _, declaration := range declarations {
		w.rewriteDeclaration(nodesOf[declaration])
	}
	w.addTargets()

	return w
}

func (p *preview) neededDeclarations() map[*config.Declaration]bool {
	start := slices.Clone(p.hidden)
	for _, node := range p.Config.Nodes {
		if len(node.Imports) > 0 {
			start = append(start, node)
		}
	}

	needed := map[*config.Declaration]bool{}
	config.WalkDependencies(start, func(node *config.Node) bool {
		needed[node.Declaration] = true
		return !p.removed[node.Declaration]
	})

	return needed
}

// isAbsent reports whether the copy lacks a block or module call. It lacks all that is not needed,
// because most of a targeted plan's time would go into loading and validating that.
func (w *rewriter) isAbsent(node *config.Node) bool {
	if w.removed[node.Declaration] {
		return true
	}

	return !w.needed[node.Declaration] && (node.Kind == config.Resource || node.Child != nil)
}

// isCalled reports whether the copy has all the module calls that lead to a module.
func (w *rewriter) isCalled(module *config.Module) bool {
	if module.Parent == nil {
		return true
	}

	return !w.isAbsent(module.Call) && w.isCalled(module.Parent)
}

// dropBlocks takes out the absent resources and module calls, and all that a preview must not use or
// run: the backend, checks and actions. An encryption block stays, and protects the copy's state.
func (w *rewriter) dropBlocks(module *config.Module) {
	absent := map[string]bool{}
	for resource, node := range module.Resources {
		absent[resource.String()] = w.isAbsent(node)
	}
	for name, child := range module.Children {
		absent["module."+name] = w.isAbsent(child.Call)
	}

	for _, block := range module.Blocks() {
		address := strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource.")

		switch {
		case absent[address], w.droppedImports[block.TypeRange], block.Type == "check", block.Type == "action":
			w.edits.drop(block)
		case block.Type == "terraform":
			w.dropNestedBlocks(block, "backend", "cloud", "state_store")
		case block.Type == "resource":
			w.dropNestedBlocks(block, "action_trigger")
		}
	}
}

// dropNestedBlocks drops the blocks of some types from a block and from its lifecycle block.
func (w *rewriter) dropNestedBlocks(block *hclsyntax.Block, types ...string) {
	for _, nested := range block.Body.Blocks {
		if slices.Contains(types, nested.Type) {
			w.edits.drop(nested)
		} else if nested.Type == "lifecycle" {
			w.dropNestedBlocks(nested, types...)
		}
	}
}

// rewriteDeclaration rewrites one declaration, given its node in each call of its module's source.
func (w *rewriter) rewriteDeclaration(nodes []*config.Node) {
	first := nodes[0]

	if w.pinned[first.Declaration] {
		w.pinKeys(nodes)
	}
	if w.droppedTriggers[first.Declaration] {
		w.edits.setLiteral(lifecycleAttribute(first, "replace_triggered_by"), "[]")
	}

	// Terraform would skip all that lies behind a replacement that it refuses, even one that only a
	// placeholder causes. readChanges applies prevent_destroy to the changes that are real.
	if checks.HasPreventDestroy(first) {
		w.edits.setLiteral(lifecycleAttribute(first, "prevent_destroy"), "false")
	}

	for _, node := range nodes {
		if node.Kind == config.Provider && w.planned[node] && !w.unconfigured[node] {
			w.gateProvider(node)
		}
	}

	w.rewriteBody(first, first.Body)
}

// addTargets gives each module one resource that depends on all that is hidden there, and targets it.
// A target with no keys plans that resource's dependencies in every instance of the module.
func (w *rewriter) addTargets() {
	const name = "tfsplit_hidden"

	var modules []*config.Module
	isTargeted := map[*config.Module]bool{}
	referencesByDir := map[string][]string{}
	dependOn := func(module *config.Module, reference string) {
		referencesByDir[module.Dir] = append(referencesByDir[module.Dir], reference)
		if !isTargeted[module] {
			isTargeted[module] = true
			modules = append(modules, module)
		}
	}

	for _, node := range w.hidden {
		module := node.Module

		switch {
		case node.Kind == config.Variable:
			dependOn(module, "var."+node.Name)
		case node.Kind == config.Local:
			dependOn(module, "local."+node.Name)
		case node.Kind == config.Resource:
			dependOn(module, node.Resource.String())
		case module.Parent != nil:
			dependOn(module.Parent, "module."+module.Call.Name+"."+node.Name)
		default:
			// Nothing can refer to a root output. It is evaluated once all its resources are targeted.
			dependOn(module, w.emptyResource(module))
			for _, resource := range w.resourcesBehind(node) {
				dependOn(resource.Module, resource.Resource.String())
			}
		}
	}

	for _, module := range modules {
		references := slices.Sorted(slices.Values(referencesByDir[module.Dir]))
		dependsOn := strings.Join(slices.Compact(references), ", ")

		const block = "resource %q %q {\n  count      = 0\n  depends_on = [%s]\n}"
		w.addBlock(module, fmt.Sprintf(block, helperType, name, dependsOn))
		w.targets = append(w.targets, module.Path.Qualify(helperType+"."+name))
	}
}

// resourcesBehind returns the nearest resources in the copy that a value depends on.
func (w *rewriter) resourcesBehind(value *config.Node) []*config.Node {
	var resources []*config.Node
	config.WalkDependencies(value.Dependencies, func(node *config.Node) bool {
		if node.Kind == config.Resource && !w.removed[node.Declaration] {
			resources = append(resources, node)
		}

		return node.Kind != config.Resource
	})

	return resources
}

// emptyResource returns a reference to a resource with no instances. In a depends_on, it takes the
// place of an absent block.
func (w *rewriter) emptyResource(module *config.Module) string {
	const name = "tfsplit_nothing"
	w.addBlock(module, fmt.Sprintf("resource %q %q { count = 0 }", helperType, name))

	return helperType + "." + name
}

// addBlock adds a block to a module's source. It reports false if the block has been added before.
func (w *rewriter) addBlock(module *config.Module, block string) bool {
	return w.addToFile(path.Join(module.Dir, addedFile), block)
}

func (w *rewriter) addOverride(module *config.Module, block string) {
	w.addToFile(path.Join(module.Dir, overrideFile), block)
}

func (w *rewriter) addToFile(file, block string) bool {
	if slices.Contains(w.added[file], block) {
		return false
	}
	w.added[file] = append(w.added[file], block)

	return true
}

// quote writes text as a string literal of Terraform's language.
func quote(text string) string {
	return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes())
}
