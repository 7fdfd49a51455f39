package eval

// This file forecasts the effect of replace_triggered_by.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// TriggeredBy returns the instances whose pending changes may replace this instance
// through its replace_triggered_by. A trigger replaces an instance that exists, and
// also one that the same plan imports.
func (i *Instance) TriggeredBy() []*Instance {
	if i.Node == nil {
		return nil
	}
	if !i.MayExist() && !i.isImported() {
		return nil
	}

	var sources []*Instance
	for _, t := range i.triggers() {
		if t.effect() != splitter.NoOp {
			sources = append(sources, t.source)
		}
	}

	return sources
}

// TriggerSources returns every instance that this instance's replace_triggered_by
// refers to, whether it changes or not.
func (i *Instance) TriggerSources() []*Instance {
	if i.Node == nil {
		return nil
	}

	var sources []*Instance
	for _, t := range i.triggers() {
		sources = append(sources, t.source)
	}

	return sources
}

// triggeredAction returns Replace if one of the instance's triggers is certain to
// fire, Undecided if one may fire, and otherwise NoOp.
func (i *Instance) triggeredAction() splitter.Action {
	action := splitter.NoOp
	for _, t := range i.triggers() {
		effect := t.effect()
		if effect != splitter.NoOp && action != splitter.Replace {
			action = effect
		}
	}

	return action
}

// trigger is one instance that replace_triggered_by refers to.
type trigger struct {
	source *Instance

	// path leads to a value within the source. It is empty if any change of the source
	// fires the trigger.
	path []addrs.Part
}

// attribute returns the top-level attribute that the trigger watches, or "".
func (t trigger) attribute() string {
	if len(t.path) == 0 {
		return ""
	}

	return t.path[0].Name
}

// triggers resolves the instance's replace_triggered_by. A reference to a whole
// block yields one trigger for each of its instances.
func (i *Instance) triggers() []trigger {
	var triggers []trigger

	for _, expr := range config.ListItems(i.Node.Lifecycle("replace_triggered_by")) {
		// The expression is TYPE.NAME[KEY].PATH, where the key and the path are optional.
		parts := config.AddressParts(expr)
		if len(parts) < 2 {
			continue
		}

		key := parts[1].Key
		if key.IsUnknown() && i.IsConfigured() {
			key = i.evalTriggerKey(expr)
		}

		node := i.Node.Module.Resources[addrs.Resource{Type: parts[0].Name, Name: parts[1].Name}]
		if node == nil || node.Kind != config.Resource {
			continue
		}

		for _, source := range i.siblingInstances(node, key) {
			triggers = append(triggers, trigger{source: source, path: parts[2:]})
		}
	}

	return triggers
}

// evalTriggerKey evaluates a key that is not a literal, as in a.b[each.key].id. It
// returns the unknown key if it cannot.
func (i *Instance) evalTriggerKey(expr hclsyntax.Expression) addrs.Key {
	switch expr := expr.(type) {
	case *hclsyntax.RelativeTraversalExpr:
		return i.evalTriggerKey(expr.Source)

	case *hclsyntax.IndexExpr:
		ev := i.evaluator()

		key := ev.evalTopLevel(i.Node, i, func() *value { return ev.eval(expr.Key) })
		if key.kind == kindKnown {
			return config.KeyOf(key.cty)
		}
	}

	return addrs.UnknownKey()
}

// siblingInstances returns the instances of a block that may be in the same module
// instance as this one, and that may have the given key. The zero key matches all.
func (i *Instance) siblingInstances(node *config.Node, key addrs.Key) []*Instance {
	all := i.forecast.Instances(node)
	wanted := addrs.Instance{Module: i.Address.Module, Resource: node.Resource, Key: key}

	// Looking up a known address avoids quadratic time when each instance of a large
	// block is triggered by one instance of another.
	exact := i.forecast.instances[wanted]
	if exact != nil && exact.IsConfigured() && !key.IsUnknown() && wanted.Module.IsKnown() {
		return []*Instance{exact}
	}

	var matching []*Instance
	for _, instance := range all {
		if key.IsZero() {
			wanted.Key = instance.Address.Key
		}
		if instance.Address.MayEqual(wanted) {
			matching = append(matching, instance)
		}
	}

	return matching
}

// effect returns what the trigger does to an existing instance: Replace if it is
// certain to fire, Undecided if it may fire, and otherwise NoOp.
func (t trigger) effect() splitter.Action {
	source := t.source
	action := source.Action()

	// An imported object may differ from its configuration, and then it is updated.
	if action == splitter.Create && source.plannedChange() == nil && source.isImported() {
		return splitter.Undecided
	}
	if action != splitter.Update && action != splitter.Replace && action != splitter.Undecided {
		return splitter.NoOp
	}

	effect := splitter.Undecided
	if source.isCertainToChange() {
		effect = splitter.Replace
	}

	if len(t.path) == 0 {
		return effect
	}

	// The trigger fires only if the value at its path changes.
	if source.Before() == nil || !source.IsConfigured() {
		return splitter.Undecided
	}

	at := source.Node.Range
	after := valueAtPath(source.object(), t.path, at)
	before := valueAtPath(fromJSON(source.Before()), t.path, at)
	if after.kind == kindFailed || before.kind == kindFailed {
		return splitter.Undecided
	}

	exactly := comparison{exact: true}
	if !exactly.differs(after, source.forecast.toJSONWithPlaceholders(before, at)) {
		return splitter.NoOp
	}

	name := t.attribute()
	if !after.isWhollyKnown() && source.Change == nil && source.argument(name) != nil && !source.isCertainToDiffer(name) {
		return splitter.Undecided
	}

	// Only the provider knows whether an update keeps a computed attribute.
	isForecastUpdate := source.plannedChange() == nil && source.Action() != splitter.Replace
	if isForecastUpdate && !after.isWhollyKnown() && !source.isTerraformData() {
		return splitter.Undecided
	}

	return effect
}

// valueAtPath returns the part of a value that a path such as tags["team"] leads to.
func valueAtPath(v *value, path []addrs.Part, at hcl.Range) *value {
	for _, part := range path {
		v = index(v, stringValue(part.Name), at)

		if text, ok := part.Key.Text(); ok {
			v = index(v, stringValue(text), at)
		} else if n, ok := part.Key.Int(); ok {
			v = index(v, intValue(n), at)
		}
	}

	return v
}

// isCertainToChange reports whether the update or replacement of an instance will
// really happen. It may not if the only changed arguments are values that Terraform
// knows and the forecast does not, or values from a block whose keys are not known,
// because those may equal the state.
func (i *Instance) isCertainToChange() bool {
	action := i.Action()
	if action == splitter.Undecided {
		return false
	}
	if action == splitter.Replace || i.plannedChange() != nil {
		return true
	}

	if i.cache.isCertainToChange == nil {
		// The result is cached before it is complete, so that a cycle of references ends here.
		i.cache.isCertainToChange = new(bool)
		*i.cache.isCertainToChange = slices.ContainsFunc(i.ChangedArguments(), i.isCertainToDiffer)
	}

	return *i.cache.isCertainToChange
}

// isCertainToDiffer reports whether one of the ChangedArguments is a change in one apply too. An unknown
// value is, if it comes from a change that is certain.
func (i *Instance) isCertainToDiffer(name string) bool {
	v := i.argument(name)
	if v == nil || v.isWhollyKnown() {
		return true
	}
	if i.argumentReadsUnknownKeys(name) {
		return false
	}

	sources := v.allOrigins().sources()
	if sources.mayBeKnownByType {
		return false
	}

	return sources.ImpureFunction != "" || slices.ContainsFunc(sources.Instances(), func(source *Instance) bool {
		return !source.Address.HasUnknownKey() && (source.Action() == splitter.Create || source.isCertainToChange())
	})
}
