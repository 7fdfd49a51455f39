package eval

import (
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/splitter"
)

// Action returns what the plan or the preview plan does to the instance. If neither
// has the instance, it returns what a plan is forecast to do.
//
// An object that is lost is created again, whatever a plan said while it was still there.
func (i *Instance) Action() splitter.Action {
	if i.IsLost() && i.IsConfigured() {
		return splitter.Create
	}
	if change := i.plannedChange(); change != nil {
		return change.Action
	}
	if i.cache.hasAction {
		return i.cache.action
	}

	// A cycle of references finds this value instead of recursing forever.
	i.cache.action = splitter.Undecided
	i.cache.hasAction = true

	i.cache.action = i.forecastAction()

	return i.cache.action
}

// IsLost reports whether the instance's object disappears with something that is
// replaced, such as its cluster, without Terraform deleting it.
func (i *Instance) IsLost() bool {
	return len(i.LostWith()) > 0
}

// LostWith returns the instances whose replacement or delete takes a lost instance along.
func (i *Instance) LostWith() []addrs.Instance {
	return i.forecast.evidence.Lost[i.Address]
}

// Losses maps each lost instance to the instances that take it along.
type Losses map[addrs.Instance][]addrs.Instance

// Add records that an instance is lost with each of the causes. With no cause, it records nothing.
func (l Losses) Add(lost addrs.Instance, causes ...*Instance) {
	for _, cause := range causes {
		if !slices.Contains(l[lost], cause.Address) {
			l[lost] = append(l[lost], cause.Address)
		}
	}
}

// IsPending reports whether the instance is a managed resource that an apply changes.
// The delete of a deposed object counts.
func (i *Instance) IsPending() bool {
	return i.isManaged() && (i.Action() != splitter.NoOp || i.HasDeposedObject)
}

// ForgetsOldObject reports whether a replacement of the instance would leave its old object in place.
func (i *Instance) ForgetsOldObject() bool {
	if change := i.plannedChange(); change != nil && i.forecast.run.HasValues {
		return change.ForgetsOld
	}

	return i.Node != nil && i.Node.ForgetsObjects()
}

// AssumedUnchanged reports whether the instance is forecast to have no change
// although the defaults of its provider are not known. If an argument was removed
// from such an instance, the forecast does not notice.
func (i *Instance) AssumedUnchanged() bool {
	if i.plannedChange() != nil || i.Prior == nil || !i.IsConfigured() {
		return false
	}
	if !i.Node.IsManaged() || i.forecast.Planned(i.Node) {
		return false
	}

	return i.Action() == splitter.NoOp && !i.resourceType().KnowsAllDefaults
}

// forecastAction returns the action of an instance for which no plan has a change.
func (i *Instance) forecastAction() splitter.Action {
	switch {
	case !i.isManaged():
		return i.forecastRead()
	case i.Prior == nil && i.HasDeposedObject:
		return splitter.NoOp
	case i.isLeftOutByTargets() && i.Prior == nil:
		return splitter.Create
	case i.isLeftOutByTargets():
		return splitter.NoOp
	case i.staysUnchanged():
		return splitter.NoOp
	case i.keyUndecided:
		return splitter.Undecided
	case i.Node == nil && i.isForgotten(), i.keyRemoved && i.Node.ForgetsObjects():
		return splitter.Forget
	case i.Node == nil || i.keyRemoved:
		return splitter.Delete
	case i.Prior == nil:
		return i.forecastNew()
	default:
		return i.forecastExisting()
	}
}

// forecastRead returns Read for a data source or ephemeral resource that is
// deferred to the apply, and NoOp for one that Terraform reads while it plans.
func (i *Instance) forecastRead() splitter.Action {
	if i.Node != nil && !i.forecast.plannedWithValues(i.Node) && i.deferralOrigins().isDeferred() {
		return splitter.Read
	}

	return splitter.NoOp
}

// forecastNew returns the action of a configured instance that is not known to be
// in the state.
func (i *Instance) forecastNew() splitter.Action {
	// Terraform planned the block and listed no change for this instance. So it does
	// exist, and the log does not mention it because the plan skipped the refresh.
	if i.forecast.Planned(i.Node) && len(i.forecast.run.Changes) > 0 {
		return splitter.NoOp
	}

	if i.isImported() && (i.ReplaceRequested() || i.triggeredAction() == splitter.Replace) {
		return splitter.Replace
	}

	return splitter.Create
}

// forecastExisting returns the action of a configured instance that is in the state.
func (i *Instance) forecastExisting() splitter.Action {
	if i.forecast.Planned(i.Node) {
		return splitter.NoOp
	}
	if i.forecast.evidence.Gone[i.Address] {
		return splitter.Create
	}
	if i.Prior.Tainted || i.ReplaceRequested() {
		return splitter.Replace
	}

	action := i.triggeredAction()
	if action == splitter.Replace {
		return splitter.Replace
	}

	// A plan's log has no values to compare with.
	if i.Before() == nil {
		return splitter.Undecided
	}

	// Replace outranks Undecided, which outranks Update.
	for _, name := range i.ChangedArguments() {
		effect := i.effectOfChange(name)
		if effect == splitter.Replace {
			return splitter.Replace
		}
		if action != splitter.Undecided {
			action = effect
		}
	}

	return action
}

// isForgotten reports whether a removed block takes the instance out of the state
// without destroying it.
func (i *Instance) isForgotten() bool {
	for _, module := range i.forecast.config.Modules() {
		if !module.Path.Contains(i.Address.Module.Module()) {
			continue
		}

		address := i.addressWithin(module)
		for _, target := range module.Forgotten {
			if target.Matches(address) {
				return true
			}
		}
	}

	return false
}

// ReplacingArguments returns those of the ChangedArguments that replace the
// instance, or that may do so.
func (i *Instance) ReplacingArguments() []string {
	var replacing []string
	for _, name := range i.ChangedArguments() {
		if i.effectOfChange(name) != splitter.Update {
			replacing = append(replacing, name)
		}
	}

	return replacing
}

// effectOfChange returns what a changed argument does to the instance: Update or
// Replace if that is certain, and otherwise Undecided.
func (i *Instance) effectOfChange(name string) splitter.Action {
	resourceType := i.resourceType()

	effect := resourceType.ArgumentEffect(name)
	if effect == splitter.Replace && i.isCertainDifference(name) {
		return splitter.Replace
	}
	if effect != splitter.Update {
		return splitter.Undecided
	}

	if resourceType.ReplacedIf != "" && i.Before()[resourceType.ReplacedIf] == true {
		return splitter.Undecided
	}
	if resourceType.IdentityEffect != nil && slices.Contains(resourceType.IdentityArguments, name) {
		return resourceType.IdentityEffect(i.Before(), i.After(resourceType.IdentityArguments))
	}

	return splitter.Update
}

// isCertainDifference reports whether one of the ChangedArguments really differs
// from the state. An unknown value may turn out to be the same. So may the default
// of a removed argument, because the environment can override it.
func (i *Instance) isCertainDifference(name string) bool {
	if v := i.argument(name); v != nil && !v.isNull() {
		return v.isWhollyKnown()
	}

	defaultText, _ := i.resourceType().Default(name)

	return defaultText == ""
}
