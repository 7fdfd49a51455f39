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
	// unknown is of no type, so that it stands in for anything.
	unknown = "jsondecode(timestamp())"
	// helperType is built into the engine. The copy's own resources have no instances, and so change nothing.
	helperType = providers.TerraformData
	// addedFile and overrideFile hold what the copy adds to a module.
	addedFile    = "_tfsplit.tf"
	overrideFile = "_tfsplit_override.tf"
)

// rewriter turns the stand-ins into text. Override files would not do: they
// can change neither a condition, nor depends_on, nor an import.
type rewriter struct {
	*Plan
	folders
	edits
	// added holds the blocks of each new file.
	added map[string][]string
	names map[*config.Declaration]string
	// needed holds the declarations that the plan, or an import, gets to.
	needed map[*config.Declaration]bool
}

// rewrite returns the copy's changes to the configuration, and what its plan targets.
func (p *Plan) rewrite(in folders) (*rewriter, []string) {
	w := &rewriter{p, in, edits{}, map[string][]string{}, map[*config.Declaration]string{}, p.neededDeclarations()}
	for _, module := range p.Config.Modules() {
		if w.isCalled(module) {
			w.dropBlocks(module)
		}
	}
	present := slices.DeleteFunc(slices.Clone(p.Config.Nodes), func(node *config.Node) bool { return w.isAbsent(node) || !w.isCalled(node.Module) })
	calls := map[*config.Declaration][]*config.Node{}
	for _, node := range present {
		if node.Kind != config.Done {
			calls[node.Declaration] = append(calls[node.Declaration], node)
		}
		if attr := mainAttribute(node); p.unknown[attr] && !p.pinned[node.Declaration] {
			w.setExpression(attr, unknown)
		}
	}
	for _, node := range present {
		if nodes := calls[node.Declaration]; node == nodes[0] {
			w.rewriteDeclaration(nodes)
		}
	}
	return w, w.target()
}

func (p *Plan) neededDeclarations() map[*config.Declaration]bool {
	start := slices.Clone(p.hidden)
	for _, node := range p.Config.Nodes {
		if len(node.Imports) > 0 {
			start = append(start, node)
		}
	}
	needed := map[*config.Declaration]bool{}
	config.Upstream(start, func(node *config.Node) bool {
		needed[node.Declaration] = true
		return !p.removed[node.Declaration]
	})
	return needed
}

// isAbsent reports whether the copy lacks a block or call. Most of a targeted
// plan's time would go into loading and validating what it has no need of.
func (w *rewriter) isAbsent(node *config.Node) bool {
	return w.removed[node.Declaration] || !w.needed[node.Declaration] && (node.Kind == config.Resource || node.Child != nil)
}

func (w *rewriter) isCalled(module *config.Module) bool {
	return module.Parent == nil || !w.isAbsent(module.Call) && w.isCalled(module.Parent)
}

// dropBlocks takes out the absent resources and calls, the backend, and all else that a confirming plan must not run.
func (w *rewriter) dropBlocks(module *config.Module) {
	absent := map[string]bool{}
	for resource, node := range module.Resources {
		absent[resource.String()] = w.isAbsent(node)
	}
	for name, child := range module.Children {
		absent["module."+name] = w.isAbsent(child.Call)
	}
	for _, block := range module.Blocks() {
		switch address := strings.TrimPrefix(block.Type+"."+strings.Join(block.Labels, "."), "resource."); {
		case absent[address], block.Type == "check", block.Type == "action", w.droppedImports[block.TypeRange]:
			w.drop(block)
		case block.Type == "terraform":
			w.dropWithin(block, "backend", "cloud", "state_store")
		case block.Type == "resource":
			w.dropWithin(block, "action_trigger")
		}
	}
}

func (w *rewriter) dropWithin(block *hclsyntax.Block, types ...string) {
	for _, inner := range block.Body.Blocks {
		if slices.Contains(types, inner.Type) {
			w.drop(inner)
		} else if inner.Type == "lifecycle" {
			w.dropWithin(inner, types...)
		}
	}
}

// rewriteDeclaration is given one declaration's node in each call of its module's source.
func (w *rewriter) rewriteDeclaration(nodes []*config.Node) {
	node := nodes[0]
	if w.pinned[node.Declaration] {
		w.pin(nodes)
	}
	if w.untriggered[node.Declaration] {
		w.setLiteral(lifecycle(node, "replace_triggered_by"), "[]")
	}
	// The engine would skip all behind a replacement that it refuses, even one that only the copy causes.
	if checks.HasPreventDestroy(node) {
		w.setLiteral(lifecycle(node, "prevent_destroy"), "false")
	}
	for _, provider := range nodes {
		if provider.Kind == config.Provider && w.planned[provider] && !w.unconfigured[provider] {
			w.gate(provider)
		}
	}
	w.rewriteBody(node, node.Body)
}

// nothing returns a reference that stands in for an absent block in a depends_on.
func (w *rewriter) nothing(module *config.Module) string {
	const name = "tfsplit_nothing"
	w.add(module, "resource %q %q { count = 0 }", helperType, name)
	return helperType + "." + name
}

// nameFor returns the start of the names that the copy adds for a declaration.
func (w *rewriter) nameFor(node *config.Node) string {
	if w.names[node.Declaration] == "" {
		w.names[node.Declaration] = fmt.Sprintf("tfsplit_%d", node.ID)
	}
	return w.names[node.Declaration]
}

// add gives a module's source a block, and reports whether it lacked that.
func (w *rewriter) add(module *config.Module, format string, args ...any) bool {
	return w.addTo(path.Join(module.Dir, addedFile), fmt.Sprintf(format, args...))
}

func (w *rewriter) override(module *config.Module, format string, args ...any) {
	w.addTo(path.Join(module.Dir, overrideFile), fmt.Sprintf(format, args...))
}

func (w *rewriter) addTo(file, block string) bool {
	if slices.Contains(w.added[file], block) {
		return false
	}
	w.added[file] = append(w.added[file], block)
	return true
}

func quote(text string) string { return string(hclwrite.TokensForValue(cty.StringVal(text)).Bytes()) }
