package eval

// This file finds the instances that have a change in every plan, because they
// depend on a function such as timestamp. A stage that applies such an instance does
// not make its attributes known to the next plan.

import (
	"cmp"
	"slices"

	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// ChangesOnEveryPlan returns the name of the function, such as timestamp, that gives
// the instance a change in every plan, and reports whether that change is a
// replacement. The name is "" if there is no such function.
func (i *Instance) ChangesOnEveryPlan() (function string, replaces bool) {
	change := i.perpetualChange()

	return change.function, change.replaces
}

// UnknownOnEveryPlan reports whether the origin is unknown again in the plan after its
// apply. If so, it returns the function that causes this and the instance that calls
// the function. Otherwise the name is "".
func (o Origin) UnknownOnEveryPlan() (function string, source *Instance) {
	change := o.Instance.perpetualChange()

	// An update is assumed to keep the computed attributes, except for the output of
	// terraform_data. It still defers a data source, for which Attribute is empty.
	isOutput := o.Instance.isTerraformData() && o.Attribute == "output"
	if change.replaces || isOutput || o.Attribute == "" {
		return change.function, change.source
	}

	return "", nil
}

// DiffersInEachRun reports whether the value of a node is known to come from a function such as uuid.
func (f *Forecast) DiffersInEachRun(node *config.Node) bool {
	return slices.ContainsFunc(f.scopesOf(node.Module), func(s *scope) bool {
		return s.valueOf(node).allOrigins().sources().DiffersInEachRun()
	})
}

// perpetualChange describes a change that every plan has. Its function is empty if
// there is no such change.
type perpetualChange struct {
	// function is the function that causes the change, and source is the instance
	// that calls it, which may be upstream.
	function string
	source   *Instance

	replaces bool
}

func (i *Instance) perpetualChange() perpetualChange {
	if i.cache.perpetualChange != nil {
		return *i.cache.perpetualChange
	}

	// The result is cached before it is complete, so that a cycle of references ends here.
	result := &perpetualChange{}
	i.cache.perpetualChange = result

	if !i.IsConfigured() || !i.forecast.mayBeImpure(i.Node) {
		return *result
	}
	if change := i.plannedChange(); change != nil && change.Action == splitter.NoOp {
		return *result
	}

	for _, name := range i.argumentNames() {
		change := i.perpetualChangeOf(name)
		if change.function != "" && !result.replaces {
			*result = change
		}
	}

	for _, t := range i.triggers() {
		if function, source := t.firesOnEveryPlan(); function != "" {
			*result = perpetualChange{function: function, source: source, replaces: true}
		}
	}

	return *result
}

// firesOnEveryPlan returns the function that changes the trigger's value in every
// plan, or "", and the instance that calls the function.
func (t trigger) firesOnEveryPlan() (function string, source *Instance) {
	origin := Origin{Instance: t.source, Attribute: t.attribute()}

	function, source = origin.UnknownOnEveryPlan()
	if function != "" || len(t.path) != 1 || !t.source.IsConfigured() {
		return function, source
	}

	// The attribute may also be an argument that is updated in every plan.
	change := t.source.perpetualChangeOf(t.attribute())

	return change.function, change.source
}

// perpetualChangeOf returns the change that one argument causes in every plan.
func (i *Instance) perpetualChangeOf(name string) perpetualChange {
	if i.Node.IgnoresPartOf(name) {
		return perpetualChange{}
	}

	sources := i.argumentOrigins([]string{name}).sources()

	change := perpetualChange{
		function: cmp.Or(sources.ImpureFunction, sources.PerPlanFunction),
		source:   i,
		replaces: i.forcesReplacement(name),
	}
	for _, origin := range sources.Origins {
		if change.function != "" {
			break
		}

		change.function, change.source = origin.UnknownOnEveryPlan()
	}

	return change
}

// forcesReplacement reports whether a change of the argument is known to replace the
// instance, from its type or from a plan.
func (i *Instance) forcesReplacement(name string) bool {
	if i.resourceType().ArgumentEffect(name) == splitter.Replace {
		return true
	}

	change := i.plannedChange()
	if change == nil {
		return false
	}

	for _, path := range change.ReplacePaths {
		if len(path) > 0 && path[0] == name {
			return true
		}
	}

	return false
}

// mayBeImpure reports whether a node, or anything upstream of it, may call a
// function that returns a different result each time. It looks only at the syntax,
// which saves evaluating the arguments of all other nodes.
func (f *Forecast) mayBeImpure(node *config.Node) bool {
	if f.cache.mayBeImpure == nil {
		f.cache.mayBeImpure = findImpureNodes(f.config.Nodes)
	}

	return f.cache.mayBeImpure[node.ID]
}

// findImpureNodes computes mayBeImpure for all nodes, which are in dependency order.
func findImpureNodes(nodes []*config.Node) []bool {
	impureCalls := newCallFinder(func(name string) bool {
		switch name {
		case "timestamp", "plantimestamp", "uuid", "bcrypt":
			return true
		case "templatefile", "templatestring":
			// A template can call any function.
			return true
		default:
			return false
		}
	})

	impure := make([]bool, len(nodes))
	for _, node := range nodes {
		for _, dependency := range node.Dependencies {
			impure[node.ID] = impure[node.ID] || impure[dependency.ID]
		}

		impure[node.ID] = impure[node.ID] || impureCalls.foundIn(node)
	}

	return impure
}
