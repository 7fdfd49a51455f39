package forecast

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/planjson"
)

// TriggeredBy returns the instances whose pending change may fire this
// instance's replace_triggered_by.
func (i *Instance) TriggeredBy() []*Instance {
	if i.Node == nil || !i.MayExist() {
		return nil
	}
	return slices.DeleteFunc(i.triggers(), func(t trigger) bool { return !t.fires() }).instances()
}

// trigger is an instance, or a path of attributes in it, in replace_triggered_by.
type trigger struct {
	source *Instance
	path   []addrs.Part
}

func (t trigger) attribute() string {
	if len(t.path) == 0 {
		return ""
	}
	return t.path[0].Name
}

type triggers []trigger

func (all triggers) instances() []*Instance {
	instances := make([]*Instance, len(all))
	for n, t := range all {
		instances[n] = t.source
	}
	return instances
}

func (t trigger) fires() bool {
	switch action := t.source.Action(); {
	case action != planjson.Update && action != planjson.Replace && action != Undecided:
		return false
	case len(t.path) == 0 || t.source.Before() == nil || !t.source.IsConfigured():
		return true
	}
	after, before, at := t.source.object(), fromJSON(t.source.Before()), t.source.Node.Range
	for _, part := range t.path {
		steps := []*value{stringValue(part.Name)}
		if text, ok := part.Key.Text(); ok {
			steps = append(steps, stringValue(text))
		} else if n, ok := part.Key.Int(); ok {
			steps = append(steps, intValue(n))
		}
		for _, step := range steps {
			after, before = index(after, step, at), index(before, step, at)
		}
	}
	return after.kind == failed || before.kind == failed || differs(after, t.source.forecast.sketchJSON(before), true)
}

func (i *Instance) triggers() triggers {
	var all triggers
	for _, expr := range config.List(i.Node.Lifecycle("replace_triggered_by")) {
		node, key, path := i.splitTrigger(expr)
		if node == nil || node.Kind != config.Resource {
			continue
		}
		for _, source := range i.forecast.Instances(node) {
			wanted := addrs.Instance{Module: i.Address.Module, Resource: node.Resource, Key: key}
			if key.IsZero() {
				wanted.Key = source.Address.Key
			}
			if source.Address.MayEqual(wanted) {
				all = append(all, trigger{source, path})
			}
		}
	}
	return all
}

// splitTrigger reads TYPE.NAME[KEY].ATTRIBUTE, where the key and attribute are optional.
func (i *Instance) splitTrigger(expr hclsyntax.Expression) (node *config.Node, key addrs.Key, path []addrs.Part) {
	parts := config.Parts(expr)
	if len(parts) < 2 {
		return nil, key, nil
	}
	key, path = parts[1].Key, parts[2:]
	for key.IsUnknown() && i.IsConfigured() {
		if relative, ok := expr.(*hclsyntax.RelativeTraversalExpr); ok {
			expr = relative.Source
			continue
		}
		if keyed, ok := expr.(*hclsyntax.IndexExpr); ok {
			if v := i.evaluate(func(fr frame) *value { return fr.eval(keyed.Key) }); v.kind == known {
				key = config.KeyOf(v.cty)
			}
		}
		break
	}
	return i.Node.Module.Resources[addrs.Resource{Type: parts[0].Name, Name: parts[1].Name}], key, path
}
