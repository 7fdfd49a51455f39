package eval

// This file tells which Undecided instances lose their object in any case. Suppose that
// the keys of an attachment are not known, and that its policy is being replaced. If the
// attachment's key is gone, it is deleted. If the key stays, it is replaced, because the
// policy's id is not known. So its object goes, whatever the keys are.

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// ReplaceRequested reports whether the instance is in Evidence.Replace.
func (i *Instance) ReplaceRequested() bool {
	return slices.Contains(i.forecast.evidence.Replace, i.Address)
}

// IsKeyUndecided reports whether the instance is in the state, and the keys of its block or
// of its module are not known yet.
func (i *Instance) IsKeyUndecided() bool {
	return i.keyUndecided && i.plannedChange() == nil && !i.staysUnchanged()
}

// MustGo reports whether a single apply is sure to delete or replace the instance.
func (i *Instance) MustGo() bool {
	if action := i.Action(); action != splitter.Undecided {
		return action == splitter.Delete || action == splitter.Replace
	}
	if i.forecast.evidence.Preview.Kept[i.Address] {
		return false
	}
	if i.cache.mustGo != nil {
		return *i.cache.mustGo
	}

	// The result is cached before it is complete, so that a cycle of references ends here.
	result := false
	i.cache.mustGo = &result

	kept := i.withKeyKept()
	result = i.GoesWithoutTrigger() ||
		kept.triggeredAction() == splitter.Replace ||
		slices.ContainsFunc(kept.replacingChanges(), kept.isUnknownInOneApply) ||
		slices.ContainsFunc(kept.replacingChanges(), i.holdsIDOfGoneObject)

	return result
}

// GoesWithoutTrigger reports whether the instance is deleted or replaced in whichever plan
// reaches it, even if no replace_triggered_by fires there and no value is unknown any longer.
func (i *Instance) GoesWithoutTrigger() bool {
	if i.ReplaceRequested() || i.Action() == splitter.Delete {
		return true
	}
	if i.Prior == nil || i.Node == nil {
		return false
	}

	kept := i.withKeyKept()

	return i.Prior.Tainted || slices.ContainsFunc(kept.replacingChanges(), kept.isCertainDifference)
}

// withKeyKept returns the instance as it is if the configuration turns out to have its key.
func (i *Instance) withKeyKept() *Instance {
	if !i.IsKeyUndecided() {
		return i
	}

	return &Instance{Address: i.Address, Node: i.Node, Prior: i.Prior, forecast: i.forecast}
}

// replacingChanges returns those of the ChangedArguments that are known to force a replacement.
func (i *Instance) replacingChanges() []string {
	if i.Before() == nil {
		return nil
	}

	var names []string
	for _, name := range i.ChangedArguments() {
		if i.forcesReplacement(name) {
			names = append(names, name)
		}
	}

	return names
}

// isUnknownInOneApply reports whether an argument would be unknown even in a plan that knew all
// keys, because it comes from an object that does not exist yet.
func (i *Instance) isUnknownInOneApply(name string) bool {
	if i.Node.Attribute(name) == nil || i.argumentReadsUnknownKeys(name) {
		return false
	}

	sources := i.argumentOrigins([]string{name}).sources()
	if sources.ImpureFunction != "" {
		return true
	}

	return !sources.mayBeKnownByType && slices.ContainsFunc(sources.Origins, func(origin Origin) bool {
		source := origin.Instance
		if origin.Via != nil || source.Address.HasUnknownKey() {
			return false
		}

		return source.Change != nil || source.Action() == splitter.Create || source.MustGo()
	})
}

// argumentReadsUnknownKeys is readsUnknownKeys for an argument. A nested block counts as reading all that its
// resource does.
func (i *Instance) argumentReadsUnknownKeys(name string) bool {
	expr := i.Node.Attribute(name)
	if expr == nil {
		return i.readsUnknownKeys(i.Node.DirectReferences())
	}

	return i.readsUnknownKeys(slices.Concat(i.Node.Module.References(expr), referencesOfEachValue(i.Node, expr)))
}

// referencesOfEachValue returns what the for_each of a block or module call refers to, if an expression in
// there uses each.value.
func referencesOfEachValue(node *config.Node, expr hclsyntax.Expression) []*config.Node {
	isEachValue := func(traversal hcl.Traversal) bool {
		attribute, _ := traversal[min(1, len(traversal)-1)].(hcl.TraverseAttr)
		return traversal.RootName() == "each" && attribute.Name != "key"
	}
	if !slices.ContainsFunc(expr.Variables(), isEachValue) {
		return nil
	}

	_, forEach := node.Repetition()

	return node.Module.References(forEach)
}

// readsUnknownKeys reports whether references lead to a block, or to another module than the
// instance's own, whose keys are not known. A value from there may be unknown for that reason alone.
func (i *Instance) readsUnknownKeys(references []*config.Node) bool {
	found := false
	config.WalkDependencies(references, func(node *config.Node) bool {
		if node.Kind == config.Variable && node.Argument != nil {
			found = found || i.readsUnknownKeys(referencesOfEachValue(node.Module.Call, node.Argument.Expr))
		}
		if node.Kind != config.Resource && node.Kind != config.Call {
			return true
		}
		if node.Kind == config.Call && node.Child.Path.Contains(i.Node.Module.Path) {
			return false
		}

		found = found || i.forecast.hasUnknownKeys(node) ||
			slices.ContainsFunc(i.forecast.RequiredArguments(node), RequiredArgument.IsUnknownInPlan)

		// A module within another module has no instances until the keys of that are known too.
		if node.Kind == config.Call && node.Module.Call != nil {
			found = found || i.readsUnknownKeys([]*config.Node{node.Module.Call})
		}

		return false
	})

	return found
}
