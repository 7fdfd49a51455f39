package eval

import (
	"cmp"
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

// perpetualChange says that every plan changes an instance.
type perpetualChange struct {
	// function is what makes it so, such as timestamp, and source the instance that calls it.
	function string
	source   *Instance
	replaces bool
}

// ChangesOnEveryPlan returns the function, such as timestamp, by which every
// plan changes the instance, and whether that replaces it. It is "" if the instance settles.
func (i *Instance) ChangesOnEveryPlan() (function string, replaces bool) {
	change := i.perpetualChange()
	return change.function, change.replaces
}

// NeverSettles returns the function, and the instance that calls it, by which
// an origin is still unknown after its apply. The function is "" if it settles.
func (o Origin) NeverSettles() (function string, source *Instance) {
	change := o.Instance.perpetualChange()
	if change.replaces || o.Attribute == "" || o.Instance.Address.Resource.Type == providers.TerraformData && o.Attribute == "output" {
		return change.function, change.source
	}
	return "", nil
}

func (i *Instance) perpetualChange() perpetualChange {
	if i.perpetual != nil {
		return *i.perpetual
	}
	i.perpetual = &perpetualChange{}
	if !i.IsConfigured() || !i.forecast.mayBeImpure(i.Node) || i.verdict() != nil && i.Action() == planjson.NoOp {
		return *i.perpetual
	}
	for _, name := range i.argumentNames() {
		if found := i.perpetualArgument(name); found.function != "" && !i.perpetual.replaces {
			*i.perpetual = found
		}
	}
	for _, t := range i.triggers() {
		function, source := Origin{Instance: t.source, Attribute: t.attribute()}.NeverSettles()
		if function == "" && len(t.path) == 1 && t.source.IsConfigured() {
			found := t.source.perpetualArgument(t.attribute())
			function, source = found.function, found.source
		}
		if function != "" {
			*i.perpetual = perpetualChange{function, source, true}
		}
	}
	return *i.perpetual
}

func (i *Instance) perpetualArgument(name string) perpetualChange {
	if i.Node.IgnoresPartOf(name) {
		return perpetualChange{}
	}
	sources := i.argumentTrail([]string{name}).sources()
	found := perpetualChange{function: cmp.Or(sources.Impure, sources.Drifting), source: i}
	for _, origin := range sources.Origins {
		if found.function == "" {
			found.function, found.source = origin.NeverSettles()
		}
	}
	effect, _ := providers.Effect(i.Address.Resource.Type, name)
	found.replaces = effect == planjson.Replace ||
		i.verdict() != nil && slices.ContainsFunc(i.verdict().ReplacePaths, func(path planjson.Path) bool { return len(path) > 0 && path[0] == name })
	return found
}

// mayBeImpure reports whether a node, or anything upstream, may call a function
// that gives another result each time. It spares all others their evaluation.
func (f *Forecast) mayBeImpure(node *config.Node) bool {
	if f.impure == nil {
		f.impure = make([]bool, len(f.config.Nodes))
		isImpure := callsAny(func(name string) bool {
			return slices.Contains([]string{"timestamp", "plantimestamp", "uuid", "bcrypt", "templatefile", "templatestring"}, name)
		})
		for _, n := range f.config.Nodes {
			f.impure[n.ID] = slices.ContainsFunc(n.Dependencies, func(d *config.Node) bool { return f.impure[d.ID] }) || isImpure(n)
		}
	}
	return f.impure[node.ID]
}
