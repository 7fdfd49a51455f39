package eval

import (
	"slices"

	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// TriggeredBy returns the instances whose pending change may fire this
// instance's replace_triggered_by. It fires on what the same plan imports, too.
func (i *Instance) TriggeredBy() []*Instance {
	if i.Node == nil || !i.MayExist() && !i.isImported() {
		return nil
	}
	return slices.DeleteFunc(i.triggers(), func(t trigger) bool { return t.effect() == planjson.NoOp }).instances()
}

// TriggerSources returns every instance that its replace_triggered_by names, whether it fires or not.
func (i *Instance) TriggerSources() []*Instance {
	if i.Node == nil {
		return nil
	}
	return i.triggers().instances()
}

// triggered returns Replace if a trigger is sure to fire, Undecided if one may, and else NoOp.
func (i *Instance) triggered() planjson.Action {
	action := planjson.NoOp
	for _, t := range i.triggers() {
		if effect := t.effect(); effect != planjson.NoOp && action != planjson.Replace {
			action = effect
		}
	}
	return action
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

// effect says what the trigger does to an existing follower: Replace, Undecided or NoOp.
func (t trigger) effect() planjson.Action {
	fired := Undecided
	switch action := t.source.Action(); {
	case action == planjson.Create && t.source.verdict() == nil && t.source.isImported():
		// What is imported may differ from its configuration.
		return Undecided
	case action != planjson.Update && action != planjson.Replace && action != Undecided:
		return planjson.NoOp
	case t.source.isSureToChange():
		fired = planjson.Replace
	}
	switch {
	case len(t.path) == 0:
		return fired
	case t.source.Before() == nil || !t.source.IsConfigured():
		return Undecided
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
	switch {
	case after.kind == failed || before.kind == failed:
		return Undecided
	case !(comparison{exact: true}).differs(after, t.source.forecast.sketchJSON(before, at)):
		return planjson.NoOp
	case after.isWhole() || t.source.verdict() != nil || t.source.Action() == planjson.Replace || t.source.Address.Resource.Type == providers.TerraformData:
		return fired
	default:
		// Only its provider knows whether an update keeps a computed attribute.
		return Undecided
	}
}

// isSureToChange reports whether an update or replacement rests on more than a value that only the engine knows.
func (i *Instance) isSureToChange() bool {
	if action := i.Action(); action == Undecided || action == planjson.Replace || i.verdict() != nil {
		return action != Undecided
	}
	return slices.ContainsFunc(i.ChangedArguments(), func(name string) bool {
		v := i.argument(name)
		return v == nil || v.isWhole() || v.deep().isDeferred()
	})
}

func (i *Instance) triggers() triggers {
	var all triggers
	for _, expr := range config.List(i.Node.Lifecycle("replace_triggered_by")) {
		node, key, path := i.splitTrigger(expr)
		if node == nil || node.Kind != config.Resource {
			continue
		}
		sources := i.forecast.Instances(node)
		wanted := addrs.Instance{Module: i.Address.Module, Resource: node.Resource, Key: key}
		if source := i.forecast.instances[wanted]; source != nil && source.IsConfigured() && !key.IsUnknown() && wanted.Module.IsKnown() {
			sources = []*Instance{source}
		}
		for _, source := range sources {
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
