package eval

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/planjson"
)

// Undecided is the action of an existing instance that may be kept, updated,
// replaced or deleted, for all that the forecast can tell.
const Undecided planjson.Action = "undecided"

// Action returns what a plan does to the instance, or else what it is forecast to do.
func (i *Instance) Action() planjson.Action {
	if change := i.verdict(); change != nil {
		return change.Action
	}
	if i.action == "" {
		// Only a cycle of references could ask again in the meantime.
		i.action = Undecided
		if i.action = i.forecastAction(); i.action == planjson.NoOp && i.forecast.evidence.Gone[i.Address] {
			i.action = planjson.Create
		}
	}
	return i.action
}

// IsPending reports whether applying changes the instance.
func (i *Instance) IsPending() bool {
	return i.Address.Resource.Mode == addrs.Managed && (i.Action() != planjson.NoOp || i.Deposed)
}

func (i *Instance) forecastAction() planjson.Action {
	f := i.forecast
	switch {
	case i.Address.Resource.Mode != addrs.Managed:
		if i.Node != nil && !f.answered(i.Node) && i.deferredBy().from.isDeferred() {
			return planjson.Read
		}
		return planjson.NoOp
	case i.Prior == nil && i.Deposed:
		return planjson.NoOp
	case i.keyUndecided:
		return Undecided
	case i.Node == nil && f.forgets(i.Address):
		return planjson.Forget
	case i.Node == nil || i.keyRemoved:
		return planjson.Delete
	case i.Prior == nil && f.Planned(i.Node) && len(f.run.Changes) > 0:
		// The log lists its changes, and was made without a refresh.
		return planjson.NoOp
	case i.Prior == nil && i.isImported() && i.triggered() == planjson.Replace:
		return planjson.Replace
	case i.Prior == nil:
		return planjson.Create
	case f.Planned(i.Node):
		return planjson.NoOp
	case i.Prior.Tainted || i.triggered() == planjson.Replace:
		return planjson.Replace
	case i.Before() == nil:
		return Undecided
	}
	action := i.triggered()
	for _, name := range i.ChangedArguments() {
		switch effect := i.effectOf(name); {
		case effect == planjson.Replace:
			return effect
		case action != Undecided:
			action = effect
		}
	}
	return action
}

// ReplacingArguments names those of ChangedArguments that replace the instance, or may.
func (i *Instance) ReplacingArguments() []string {
	return slices.DeleteFunc(i.ChangedArguments(), func(name string) bool { return i.effectOf(name) == planjson.Update })
}

// effectOf says what a changed argument does: Update, Replace only where that is sure, or Undecided.
func (i *Instance) effectOf(name string) planjson.Action {
	r := providers.For(i.Address.Resource)
	effect, _ := providers.Effect(i.Address.Resource.Type, name)
	switch {
	case effect == planjson.Replace && i.surelyChanges(name):
		return effect
	case effect != planjson.Update, r.ReplacedIf != "" && i.Before()[r.ReplacedIf] == true:
		return Undecided
	case r.Object != nil && slices.Contains(r.Reads, name):
		return effectOnObject(r.Object(i.Before()), r.Object(i.After(r.Reads)))
	default:
		return effect
	}
}

// surelyChanges reports whether a changed argument is known. A default that takes
// the place of one may also come from the environment.
func (i *Instance) surelyChanges(name string) bool {
	if v := i.argument(name); v != nil && !v.isNull() {
		return v.isWhole()
	}
	text, _ := providers.DefaultsOf(i.Address.Resource.Type)(name)
	return text == ""
}

// effectOnObject says what becomes of an object on a cluster, which cannot be renamed.
func effectOnObject(before, after kubernetes.Object) planjson.Action {
	effect := planjson.Update
	if before.Version != after.Version {
		effect = Undecided
	}
	for _, part := range [][2]string{{before.Kind, after.Kind}, {before.Namespace, after.Namespace}, {before.Name, after.Name}, {before.Group, after.Group}} {
		switch {
		case part[0] == part[1]:
		case part[0] == "" || part[1] == "":
			effect = Undecided
		default:
			return planjson.Replace
		}
	}
	return effect
}

// AssumedUnchanged reports whether the instance is forecast to stay as it is although
// its provider's defaults are not known. An argument that was removed would not be seen.
func (i *Instance) AssumedUnchanged() bool {
	return i.verdict() == nil && i.Prior != nil && i.IsConfigured() && i.Node.IsManaged() && !i.forecast.Planned(i.Node) &&
		i.Action() == planjson.NoOp && providers.Of(providers.Implied(i.Address.Resource.Type)).Defaults == nil
}

func (f *Forecast) forgets(address addrs.Instance) bool {
	for _, module := range f.config.Modules() {
		if !module.Path.Contains(address.Module.Module()) {
			continue
		}
		relative := address
		relative.Module = address.Module.Rebase(module.Path.Depth(), addrs.ModuleInstance{})
		if slices.ContainsFunc(module.Forgets, func(t addrs.Target) bool { return t.Matches(relative) }) {
			return true
		}
	}
	return false
}
