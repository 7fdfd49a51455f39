package eval

// This file finds expressions that fail only because a planned update has not been applied yet.
//
// Suppose that an update turns on a database's managed password. Its provider may still plan master_user_secret as
// the empty list that it has been, so master_user_secret[0] fails. To recognize that, the expression is evaluated a
// second time, in a forecast that treats each empty attribute of an update as unknown.

import (
	"cmp"
	"maps"
	"slices"

	"github.com/hashicorp/hcl/v2"

	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// FilledValue is an expression that fails now, and may succeed once some updates are applied.
type FilledValue struct {
	At      hcl.Range
	Updates []*Instance
}

// FilledByUpdates returns the failures in a node's own expressions that planned updates may fix.
func (f *Forecast) FilledByUpdates(node *config.Node) []FilledValue {
	if f.Planned(node) || !f.followsPlannedUpdate(node) {
		return nil
	}

	var filled []FilledValue
	var afterUpdates map[topLevelName]*value

	values := f.topLevelValues(node)
	for _, name := range slices.SortedFunc(maps.Keys(values), topLevelName.compare) {
		at, fails := ownFailure(node, values[name])
		if !fails {
			continue
		}

		if afterUpdates == nil {
			afterUpdates = f.withOpenUpdates().topLevelValues(node)
		}
		retried := afterUpdates[name]
		if _, stillFails := ownFailure(node, retried); stillFails || retried == nil {
			continue
		}

		var updates []*Instance
		for _, origin := range retried.allOrigins().sources().Instances() {
			if origin.Change != nil && origin.Change.Action == splitter.Update {
				updates = append(updates, f.instances[origin.Address])
			}
		}
		if len(updates) > 0 {
			filled = append(filled, FilledValue{At: at, Updates: updates})
		}
	}

	return filled
}

// followsPlannedUpdate reports whether a node depends on a block in which the plan updates an instance.
func (f *Forecast) followsPlannedUpdate(node *config.Node) bool {
	if f.cache.followsUpdate == nil {
		var updated []*config.Node
		for _, change := range f.run.Changes {
			block := f.config.ResourceNode(change.Address.Block())
			if block != nil && change.Action == splitter.Update {
				updated = append(updated, block.Dependents...)
			}
		}

		f.cache.followsUpdate = map[*config.Node]bool{}
		config.WalkDependents(updated, func(dependent *config.Node) bool {
			f.cache.followsUpdate[dependent] = true
			return true
		})
	}

	return f.cache.followsUpdate[node]
}

// withOpenUpdates returns a forecast like this one, in which the empty attributes of planned updates are unknown.
func (f *Forecast) withOpenUpdates() *Forecast {
	if f.cache.withOpenUpdates == nil {
		f.cache.withOpenUpdates = f.variant(openUpdates)
	}

	return f.cache.withOpenUpdates
}

// topLevelName identifies one whole expression of a node, in one instance.
type topLevelName struct {
	instance string
	argument string
}

func (n topLevelName) compare(other topLevelName) int {
	return cmp.Or(cmp.Compare(n.instance, other.instance), cmp.Compare(n.argument, other.argument))
}

// topLevelValues evaluates the expressions of a block, a module call or a named value.
func (f *Forecast) topLevelValues(node *config.Node) map[topLevelName]*value {
	values := map[topLevelName]*value{}

	for _, s := range f.scopesOf(node.Module) {
		name := topLevelName{instance: s.address.String()}

		switch node.Kind {
		case config.Local, config.Variable, config.Output:
			values[name] = s.valueOf(node)
		case config.Resource, config.Call:
			values[name] = unknownValue(s.expand(node).origins)
		}
	}

	if node.Kind == config.Resource {
		for _, instance := range f.Instances(node) {
			for _, argument := range instance.argumentNames() {
				name := topLevelName{instance: instance.Address.String(), argument: argument}
				values[name] = instance.argument(argument)
			}
		}
	}

	return values
}

// ownFailure returns where a value, which may be nil, failed in the node's own source, and not further upstream.
func ownFailure(node *config.Node, v *value) (at hcl.Range, fails bool) {
	if v == nil {
		return hcl.Range{}, false
	}

	source := node.Range
	if node.Argument != nil {
		source = node.Argument.SrcRange
	}

	for _, doubt := range v.allOrigins().sources().Doubts {
		if doubt.Kind == 0 && doubt.At.Overlaps(source) {
			return doubt.At, true
		}
	}

	return hcl.Range{}, false
}

// openEmptyParts marks as unknown each part of a planned value that is empty, and that the configuration does not
// set. afterUnknown is the plan's own marks for the value, and the result has the same form.
func openEmptyParts(after, afterUnknown any, configured *value) any {
	isSet := configured != nil && configured.kind != kindFailed && !configured.isNull()

	configuredAt := func(key *value) *value {
		if !isSet {
			return nil
		}

		return index(configured, key, hcl.Range{})
	}

	switch after := after.(type) {
	case []any:
		marks, _ := afterUnknown.([]any)
		opened := make([]any, len(after))
		copy(opened, marks)
		for n, item := range after {
			opened[n] = openEmptyParts(item, opened[n], configuredAt(intValue(n)))
		}
		if len(after) > 0 {
			return opened
		}

	case map[string]any:
		marks, _ := afterUnknown.(map[string]any)
		opened := map[string]any{}
		maps.Copy(opened, marks)
		for key, attribute := range after {
			opened[key] = openEmptyParts(attribute, opened[key], configuredAt(stringValue(key)))
		}
		if len(after) > 0 {
			return opened
		}

	default:
		if after != nil && after != "" {
			return afterUnknown
		}
	}

	if isSet {
		return afterUnknown
	}

	return true
}
