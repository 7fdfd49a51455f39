package preview

import (
	"slices"
	"strings"

	"tfsplit/internal/terraform/config"
)

// target gives each module one resource that depends on all that is hidden
// there. Targeting that, with no keys, plans those in every instance of the module.
func (w *rewriter) target() (targets []string) {
	const name = "tfsplit_hidden"
	dependencies, modules := map[string][]string{}, map[*config.Module]bool{}
	reach := func(module *config.Module, reference string) {
		if dependencies[module.Dir] = append(dependencies[module.Dir], reference); !modules[module] {
			modules[module], targets = true, append(targets, module.Path.Qualify(helperType+"."+name))
		}
	}
	for _, node := range w.hidden {
		switch module := node.Module; {
		case node.Kind == config.Variable:
			reach(module, "var."+node.Name)
		case node.Kind == config.Resource:
			reach(module, node.Resource.String())
		case module.Parent != nil:
			reach(module.Parent, "module."+module.Call.Name+"."+node.Name)
		default:
			// A root output is evaluated once all its resources are targeted.
			reach(module, w.nothing(module))
			config.Upstream(node.Dependencies, func(n *config.Node) bool {
				if n.Kind == config.Resource && !w.removed[n.Declaration] {
					reach(n.Module, n.Resource.String())
				}
				return n.Kind != config.Resource
			})
		}
	}
	for module := range modules {
		references := slices.Compact(slices.Sorted(slices.Values(dependencies[module.Dir])))
		w.add(module, "resource %q %q {\n  count      = 0\n  depends_on = [%s]\n}", helperType, name, strings.Join(references, ", "))
	}
	return targets
}
