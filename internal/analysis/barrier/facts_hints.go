package barrier

import (
	"errors"
	"fmt"
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// checkHints refuses an address that matches nothing: a hint that is silently
// void would give a wrong stage.
func (f *facts) checkHints() error {
	var errs []error
	for _, ref := range f.Hints.Refs() {
		if !f.exists(ref.Target) {
			errs = append(errs, fmt.Errorf("%s:%d: %s matches nothing in the configuration or the state: correct the address, or remove the entry",
				settings.FileName, ref.Line, ref.Target))
		}
	}
	return errors.Join(errs...)
}

// exists accepts a block that has no instances here: one file serves all environments.
func (f *facts) exists(target addrs.Target) bool {
	for _, module := range f.Config.Modules() {
		if module.Missing && module.Path.Contains(target.Module.Module()) {
			return true
		}
	}
	declared := f.Config.Block(addrs.Instance(target).Block()) != nil || target.IsModule() && f.Config.Module(target.Module.Module()) != nil
	return declared && !isKeyed(target) || len(f.matching(target)) > 0
}

func isKeyed(target addrs.Target) bool {
	return !target.Key.IsZero() || target.Module != target.Module.Module().Unkeyed()
}

func (f *facts) matching(target addrs.Target) []*eval.Instance {
	var instances []*eval.Instance
	for instance := range f.allInstances {
		if target.Matches(instance.Address) {
			instances = append(instances, instance)
		}
	}
	return instances
}

func (f *facts) pendingIn(refs ...settings.Ref) []*eval.Instance {
	var instances []*eval.Instance
	for _, ref := range refs {
		instances = append(instances, f.matching(ref.Target)...)
	}
	return slices.DeleteFunc(lists.Distinct(instances), func(i *eval.Instance) bool { return !i.IsPending() })
}

// concerns reports whether an error arises only where the target is planned.
func concerns(target addrs.Target, failed *failure) bool {
	if !failed.Address.IsZero() {
		return target.Matches(failed.Address)
	}
	return !isKeyed(target) && slices.ContainsFunc(failed.nodes, func(node *config.Node) bool {
		switch node.Kind {
		case config.Resource:
			return target.Touches(node.Address())
		case config.Call:
			return target.IsModule() && target.Module.Module().Contains(node.Child.Path)
		default:
			return target.IsModule() && target.Module.Module().Contains(node.Module.Path)
		}
	})
}

// excuses reports whether an error is in something that an order still holds back. One with a step
// does so for as long as any of that is still to be created. Errors that guard an object are never excused.
func (f *facts) excuses(order settings.Order, failed *failure) bool {
	if cause := failed.Class.Cause; cause == planjson.Protected || cause == planjson.FailedCondition {
		return false
	}
	heldBack := slices.ContainsFunc(order.Then, func(then settings.Ref) bool { return concerns(then.Target, failed) })
	if len(failed.nodes) == 1 && failed.nodes[0].Kind == config.Provider {
		// A provider is not configured in a plan that holds none of its users.
		users := f.usersOf(failed.nodes[0])
		heldBack = heldBack || len(users) > 0 && !slices.ContainsFunc(users, func(user *config.Node) bool { return !f.holdsBack(order, user) })
	}
	return heldBack && (len(f.pendingIn(order.First...)) > 0 || order.Step != "" && slices.ContainsFunc(f.pendingIn(order.Then...), isNew))
}

// holdsBack reports whether an order keeps all of a block out of a plan, by name or through what it depends on.
func (f *facts) holdsBack(order settings.Order, block *config.Node) (held bool) {
	config.Upstream([]*config.Node{block}, func(n *config.Node) bool {
		held = held || n.Kind == config.Resource &&
			slices.ContainsFunc(order.Then, func(then settings.Ref) bool { return !isKeyed(then.Target) && then.Target.Touches(n.Address()) })
		return !held
	})
	return held
}
