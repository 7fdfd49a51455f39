package model

import (
	"slices"

	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// Matching returns the instances that an address in .tfsplit.yaml names. A key that is left out matches all keys.
func (m *Model) Matching(target addrs.Target) []*eval.Instance {
	return lists.Filter(m.Instances(), func(instance *eval.Instance) bool { return target.Matches(instance.Address) })
}

// PendingMatching returns the pending changes that some addresses in .tfsplit.yaml name, each once.
func (m *Model) PendingMatching(refs ...settings.Address) []*eval.Instance {
	var instances []*eval.Instance
	for _, ref := range refs {
		instances = append(instances, m.Matching(ref.Target)...)
	}
	return lists.Filter(lists.Distinct(instances), (*eval.Instance).IsPending)
}

// HasKey reports whether an address has an instance key, on the resource or on any module call.
func HasKey(target addrs.Target) bool {
	return !target.Key.IsZero() || target.Module != target.Module.Module().Unkeyed()
}

// IsWithin reports whether the error arises only in plans that include the target.
func (e *PlanError) IsWithin(target addrs.Target) bool {
	if !e.Address.IsZero() {
		return target.Matches(e.Address)
	}
	if HasKey(target) {
		return false
	}

	return slices.ContainsFunc(e.Nodes, func(node *config.Node) bool {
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

// OrderExcuses reports whether an error is in something that an order in .tfsplit.yaml still delays.
//
// An order delays its "then" while any of its "first" is pending. An order with a step also does so while any of its
// "then" is still to be created. Errors from prevent_destroy and from conditions protect an object, and are never
// excused.
func (m *Model) OrderExcuses(order settings.Order, planError *PlanError) bool {
	cause := planError.Class.Cause
	if cause == planjson.Protected || cause == planjson.FailedCondition {
		return false
	}
	if !m.orderCovers(order, planError) {
		return false
	}

	if len(m.PendingMatching(order.First...)) > 0 {
		return true
	}
	return order.Step != "" && slices.ContainsFunc(m.PendingMatching(order.Then...), IsNew)
}

// orderCovers reports whether a plan without an order's "then" avoids an error.
func (m *Model) orderCovers(order settings.Order, planError *PlanError) bool {
	for _, then := range order.Then {
		if planError.IsWithin(then.Target) {
			return true
		}
	}
	if len(planError.Nodes) != 1 || planError.Nodes[0].Kind != config.Provider {
		return false
	}

	// Terraform does not configure a provider in a plan that includes none of its users.
	users := m.UsersOf(planError.Nodes[0])
	for _, user := range users {
		if !orderDelays(order, user) {
			return false
		}
	}
	return len(users) > 0
}

// orderDelays reports whether an order keeps all of a block out of a plan, by name or through a dependency.
func orderDelays(order settings.Order, block *config.Node) bool {
	delays := false
	config.WalkDependencies([]*config.Node{block}, func(node *config.Node) bool {
		for _, then := range order.Then {
			if node.Kind == config.Resource && !HasKey(then.Target) && then.Target.Touches(node.Address()) {
				delays = true
			}
		}
		return !delays
	})
	return delays
}
