package preview

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// pin holds the keys that the copy gives a block or call, in each instance of its module.
type pin struct {
	keys map[addrs.ModuleInstance]map[addrs.Key]bool
	// exact holds the module instances where those are the original's too. isExact is set if all are.
	exact   map[addrs.ModuleInstance]bool
	isExact bool
}

// pinOf takes the forecast's keys where they are known, and else those of the state.
func (p *Plan) pinOf(node *config.Node) pin {
	if found, ok := p.pins[node]; ok {
		return found
	}
	found := pin{map[addrs.ModuleInstance]map[addrs.Key]bool{}, map[addrs.ModuleInstance]bool{}, true}
	add := func(module addrs.ModuleInstance, key addrs.Key) {
		if found.keys[module] == nil {
			found.keys[module] = map[addrs.Key]bool{}
		}
		found.keys[module][key] = true
	}
	for module, keys := range p.Forecast.Keys(node) {
		if !module.IsKnown() || p.keysUnknown[node] || slices.ContainsFunc(keys, addrs.Key.IsUnknown) {
			found.isExact = false
			continue
		}
		found.exact[module] = true
		for _, key := range keys {
			add(module, key)
		}
	}
	instances := p.instancesWithin(node)
	for _, i := range instances {
		module, key := i.Address.Module, i.Address.Key
		if node.Kind == config.Call {
			own := module.Ancestor(node.Child.Path.Depth())
			module, key = own.Parent(), own.Key()
		}
		if !found.exact[module] && i.Exists() && i.Action() != planjson.Delete {
			add(module, key)
		}
	}
	for _, i := range instances {
		if p.leftOut[i] && i.Node == node {
			delete(found.keys[i.Address.Module], i.Address.Key)
			delete(found.exact, i.Address.Module)
			found.isExact = false
		}
	}
	p.pins[node] = found
	return found
}

// instancesWithin returns the instances of a block, or of all the resources that a call holds.
func (p *Plan) instancesWithin(node *config.Node) []*eval.Instance {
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

// pin gives a block or call its keys. nodes has it once for each call of its module's source.
func (w *rewriter) pin(nodes []*config.Node) {
	node, name := nodes[0], w.nameFor(nodes[0])
	attr := mainAttribute(node)
	var table, exact []string
	for _, n := range nodes {
		found := w.pinOf(n)
		for module, keys := range found.keys {
			table = append(table, quote(placeOf(module))+" = "+spellKeys(attr.Name, keys))
		}
		for module := range found.exact {
			exact = append(exact, quote(placeOf(module)))
		}
	}
	slices.Sort(table)
	slices.Sort(exact)
	w.tellPlace(node.Module)
	w.add(node.Module, "locals {\n  %[1]s_keys = try({ %[2]s }[var.%[3]s], %[4]s)\n  %[1]s_open = !contains([%[5]s], var.%[3]s)\n}",
		name, strings.Join(table, ", "), placeVariable, spellKeys(attr.Name, nil), strings.Join(exact, ", "))

	// The original expression stays, for its dependencies and for each.value.
	before, after := "[", ", local."+name+"_keys][1]"
	if attr.Name == "for_each" {
		before = "[for given in ["
		after = "] : { for key in local." + name + "_keys : key => try(given[key], can(keys(given)) ? " + unknown + " : key) }][0]"
	}
	switch template, isTemplate := attr.Expr.(*hclsyntax.TemplateWrapExpr); {
	case w.unknown[attr], !isTemplate && isJSON(attr.SrcRange.Filename):
		w.setExpression(attr, before+unknown+after)
	case isTemplate:
		w.wrap(template.Wrapped.Range(), before, after)
	default:
		w.wrap(attr.Expr.Range(), before, after)
	}
}

// spellKeys writes keys as an argument takes them. A count stops at the first index that is missing.
func spellKeys(argument string, keys map[addrs.Key]bool) string {
	switch argument {
	case "enabled":
		return strconv.FormatBool(keys[addrs.Key{}])
	case "count":
		count := 0
		for keys[addrs.IntKey(count)] {
			count++
		}
		return strconv.Itoa(count)
	}
	var texts []string
	for key := range maps.Keys(keys) {
		if text, ok := key.Text(); ok {
			texts = append(texts, quote(text))
		}
	}
	slices.Sort(texts)
	return "[" + strings.Join(texts, ", ") + "]"
}

// placeVariable tells a module which of its instances it is, which the language has no word for.
const placeVariable = "tfsplit_place"

func placeOf(module addrs.ModuleInstance) string {
	if module.IsRoot() {
		return ""
	}
	key, _ := module.Key().Text()
	if index, ok := module.Key().Int(); ok {
		key = strconv.Itoa(index)
	}
	return fmt.Sprintf("%s/%s[%s]", placeOf(module.Parent()), module.Name(), key)
}

// tellPlace declares placeVariable in a module's source, and has every call of that source set it.
func (w *rewriter) tellPlace(module *config.Module) {
	if !w.add(module, `variable %q { default = "" }`, placeVariable) {
		return
	}
	for _, m := range w.Config.Modules() {
		if m.Dir == module.Dir && m.Parent != nil && w.isCalled(m) {
			repetition, _ := m.Call.Repetition()
			key := map[string]string{"count": "${count.index}", "for_each": "${each.key}"}[repetition]
			w.override(m.Parent, `module %[1]q { %[2]s = "${var.%[2]s}/%[1]s[%[3]s]" }`, m.Call.Name, placeVariable, key)
			w.tellPlace(m.Parent)
		}
	}
}
