package preview

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// pin holds the keys that the copy gives a block or module call, in each instance of its module.
type pin struct {
	keys map[addrs.ModuleInstance]map[addrs.Key]bool

	// exactIn holds the module instances in which the original has the same keys. isExact is set if that
	// is so in all of them.
	exactIn map[addrs.ModuleInstance]bool
	isExact bool
}

func (p *pin) add(module addrs.ModuleInstance, key addrs.Key) {
	if p.keys[module] == nil {
		p.keys[module] = map[addrs.Key]bool{}
	}
	p.keys[module][key] = true
}

// pinOf returns the keys of a pinned node: the forecast's where they are known, and otherwise those
// in the state. Omitted instances lose their keys.
func (p *preview) pinOf(node *config.Node) pin {
	if cached, ok := p.pins[node]; ok {
		return cached
	}

	result := pin{
		keys:    map[addrs.ModuleInstance]map[addrs.Key]bool{},
		exactIn: map[addrs.ModuleInstance]bool{},
		isExact: true,
	}

	for module, keys := range p.Forecast.Keys(node) {
		if !module.IsKnown() || p.keysUnknown[node] || slices.ContainsFunc(keys, addrs.Key.IsUnknown) {
			result.isExact = false
			continue
		}

		result.exactIn[module] = true
		for _, key := range keys {
			result.add(module, key)
		}
	}

	instances := p.instancesWithin(node)
	for _, instance := range instances {
		module, key := keyOf(node, instance.Address)
		if !result.exactIn[module] && instance.Exists() && instance.Action() != splitter.Delete {
			result.add(module, key)
		}
	}

	for _, instance := range instances {
		if p.omitted[instance] && instance.Node == node {
			delete(result.keys[instance.Address.Module], instance.Address.Key)
			delete(result.exactIn, instance.Address.Module)
			result.isExact = false
		}
	}

	p.pins[node] = result

	return result
}

// instancesWithin returns the instances of a block, or those of all managed resources in a module call.
func (p *preview) instancesWithin(node *config.Node) []*eval.Instance {
	if node.Kind == config.Resource {
		return p.Forecast.Instances(node)
	}

	var instances []*eval.Instance
	for _, inner := range p.Config.Nodes {
		if inner.IsManaged() && node.Child.Path.Contains(inner.Module.Path) {
			instances = append(instances, p.Forecast.Instances(inner)...)
		}
	}

	return instances
}

// keyOf returns the key that a block or module call has in an address, and the module instance that
// holds the block or call.
func keyOf(node *config.Node, address addrs.Instance) (addrs.ModuleInstance, addrs.Key) {
	if node.Kind != config.Call {
		return address.Module, address.Key
	}

	called := address.Module.Ancestor(node.Child.Path.Depth())

	return called.Parent(), called.Key()
}

// pinKeys rewrites the count, for_each or enabled of a declaration to give its pinned keys. nodes has
// the declaration's node in each call of its module's source.
func (w *rewriter) pinKeys(nodes []*config.Node) {
	attr := mainAttribute(nodes[0])
	keys := w.addKeyLocals(nodes, attr.Name)

	// The original expression stays, for its dependencies and for each.value.
	before := "["
	after := ", " + keys + "][1]"
	if attr.Name == "for_each" {
		before = "[for given in ["
		after = fmt.Sprintf("] : { for key in %s : key => try(given[key], can(keys(given)) ? %s : key) }][0]",
			keys, unknownExpr)
	}

	// In JSON syntax only an expression of the form "${...}" can be wrapped.
	template, isTemplate := attr.Expr.(*hclsyntax.TemplateWrapExpr)
	switch {
	case w.unknownSyntax[attr], !isTemplate && isJSON(attr.SrcRange.Filename):
		w.edits.setExpression(attr, before+unknownExpr+after)
	case isTemplate:
		w.edits.wrap(template.Wrapped.Range(), before, after)
	default:
		w.edits.wrap(attr.Expr.Range(), before, after)
	}
}

// addKeyLocals adds two local values for a pinned declaration, and returns a reference to the first.
// PREFIX_keys has its keys in the current module instance, as the argument takes them. PREFIX_open is
// true where the original may have other keys.
func (w *rewriter) addKeyLocals(nodes []*config.Node, argument string) string {
	var keysByModule, exactModules []string
	for _, node := range nodes {
		pinned := w.pinOf(node)
		for module, keys := range pinned.keys {
			keysByModule = append(keysByModule, quote(instanceID(module))+" = "+formatKeys(argument, keys))
		}
		for module := range pinned.exactIn {
			exactModules = append(exactModules, quote(instanceID(module)))
		}
	}
	slices.Sort(keysByModule)
	slices.Sort(exactModules)

	module := nodes[0].Module
	prefix := w.prefixFor(nodes[0])
	w.passInstanceID(module)

	keys := fmt.Sprintf("try({ %s }[var.%s], %s)",
		strings.Join(keysByModule, ", "), instanceVariable, formatKeys(argument, nil))
	isOpen := fmt.Sprintf("!contains([%s], var.%s)", strings.Join(exactModules, ", "), instanceVariable)
	w.addBlock(module, fmt.Sprintf("locals {\n  %s_keys = %s\n  %s_open = %s\n}", prefix, keys, prefix, isOpen))

	return "local." + prefix + "_keys"
}

// prefixFor returns the prefix of the local values that addKeyLocals adds for a node's declaration.
func (w *rewriter) prefixFor(node *config.Node) string {
	if w.prefixes[node.Declaration] == "" {
		w.prefixes[node.Declaration] = fmt.Sprintf("tfsplit_%d", node.ID)
	}

	return w.prefixes[node.Declaration]
}

// formatKeys writes keys as the value of enabled, count or for_each. A count stops at the first index
// that is missing.
func formatKeys(argument string, keys map[addrs.Key]bool) string {
	switch argument {
	case "enabled":
		return strconv.FormatBool(keys[addrs.Key{}])

	case "count":
		count := 0
		for keys[addrs.IntKey(count)] {
			count++
		}

		return strconv.Itoa(count)

	default:
		var quoted []string
		for key := range keys {
			if text, ok := key.Text(); ok {
				quoted = append(quoted, quote(text))
			}
		}
		slices.Sort(quoted)

		return "[" + strings.Join(quoted, ", ") + "]"
	}
}

// instanceVariable is a variable that the copy adds, to tell a module which of its instances it is.
// The language has no way to ask that.
const instanceVariable = "tfsplit_place"

// instanceID returns the value of instanceVariable in a module instance, such as "/eks[a]/kms[]".
func instanceID(module addrs.ModuleInstance) string {
	if module.IsRoot() {
		return ""
	}

	key, _ := module.Key().Text()
	if index, ok := module.Key().Int(); ok {
		key = strconv.Itoa(index)
	}

	return fmt.Sprintf("%s/%s[%s]", instanceID(module.Parent()), module.Name(), key)
}

// passInstanceID declares instanceVariable in a module's source, and makes every call of that source
// set it, up to the root module.
func (w *rewriter) passInstanceID(module *config.Module) {
	isNew := w.addBlock(module, fmt.Sprintf(`variable %q { default = "" }`, instanceVariable))
	if !isNew {
		return
	}

	for _, called := range w.Config.Modules() {
		if called.Dir != module.Dir || called.Parent == nil || !w.isCalled(called) {
			continue
		}

		var key string
		switch argument, _ := called.Call.Repetition(); argument {
		case "count":
			key = "${count.index}"
		case "for_each":
			key = "${each.key}"
		}

		name := called.Call.Name
		id := fmt.Sprintf("${var.%s}/%s[%s]", instanceVariable, name, key)
		w.addOverride(called.Parent, fmt.Sprintf(`module %q { %s = "%s" }`, name, instanceVariable, id))
		w.passInstanceID(called.Parent)
	}
}
