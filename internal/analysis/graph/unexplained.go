package graph

import (
	"maps"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
)

// maxHintAddresses limits the "first" list of a suggested order.
const maxHintAddresses = 10

// orderHint returns the "order" entry that is most likely to fix some errors, or "" if nothing could go first.
//
// It suggests the planned changes that the failing blocks depend on, and those whose effect cannot be read. If there
// are none of either, it suggests all planned changes.
func orderHint(m *model.Model, planErrors []*model.PlanError) string {
	failing := addressableNodes(planErrors)
	isDelayed := model.WithDependents(failing...)

	var planned, dependencies, unreadable []string
	for _, instance := range m.Instances() {
		if isDelayed[instance.Node] || !instance.IsPending() || !instance.IsConfigured() || instance.Change == nil {
			continue
		}

		block := instance.Node.String()
		planned = append(planned, block)
		if slices.ContainsFunc(failing, func(node *config.Node) bool { return m.DependsOn(node, instance.Node) }) {
			dependencies = append(dependencies, block)
		}
		if m.IsOpaque(instance) || m.StartsOperator(instance) {
			unreadable = append(unreadable, block)
		}
	}

	first := slices.Concat(dependencies, unreadable)
	if len(first) == 0 {
		first = planned
	}
	if len(first) == 0 || len(failing) == 0 {
		return ""
	}

	var then []string
	for _, node := range failing {
		then = append(then, node.String())
	}
	first, _ = lists.Head(lists.Distinct(first), maxHintAddresses)
	return settings.OrderHint(first, then)
}

// addressableNodes returns what a hint can name in order to keep some errors out of a plan. For an error in a local
// value, for example, those are the nearest resources and module calls that use it.
func addressableNodes(planErrors []*model.PlanError) []*config.Node {
	var addressable []*config.Node
	collect := func(node *config.Node) bool {
		if node.Kind != config.Resource && node.Kind != config.Call {
			return true
		}

		addressable = append(addressable, node)
		return false
	}

	for _, planError := range planErrors {
		for _, node := range planError.Nodes {
			config.WalkDependents([]*config.Node{node}, collect)
		}
	}
	return lists.Distinct(addressable)
}

// hiddenTriggerSources returns the changes that a replace_triggered_by names on a resource that was not planned,
// and all changes that depend on those. Holding one change back can hide another trigger, so it repeats until
// nothing is added.
func hiddenTriggerSources(m *model.Model) []string {
	triggers := m.Triggers()
	isHeld := map[*config.Node]bool{}

	for hasGrown := true; hasGrown; {
		hasGrown = false
		for _, trigger := range triggers {
			if trigger.Dependent.Change != nil && !isHeld[trigger.Dependent.Node] {
				continue
			}

			for _, source := range trigger.Sources {
				if source.Node != nil && !isHeld[source.Node] {
					maps.Copy(isHeld, model.WithDependents(source.Node))
					hasGrown = true
				}
			}
		}
	}

	var addresses []string
	for _, instance := range m.Instances() {
		if isHeld[instance.Node] && instance.IsPending() {
			addresses = append(addresses, instance.Address.String())
		}
	}
	return addresses
}
