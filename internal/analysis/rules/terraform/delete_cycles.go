package terraform

import (
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// DeleteCycles opens a cycle that only the changes of one plan have, and the configuration has not.
//
// Suppose that a server leaves the configuration while its group is replaced. Terraform wants to delete the server
// before it creates the new group. With a new create_before_destroy among the server's users, it also wants to
// delete the server last. Only the first of the two is a mere preference. So the creates and updates in the cycle go in
// an earlier stage, and the deletes keep their order.
type DeleteCycles struct{}

// Name implements model.Rule.
func (DeleteCycles) Name() string { return "delete-cycles" }

// Check implements model.Rule.
func (DeleteCycles) Check(m *model.Model) []model.Finding {
	// A plan that succeeds has no cycle.
	if len(m.Errors()) == 0 || !slices.ContainsFunc(m.Instances(), model.MayDestroy) {
		return nil
	}

	return slices.Concat(reportedCycles(m), cyclesOfFormerUsers(m), cyclesOfActions(m))
}

// reportedCycles opens the cycles that the plan's errors name.
func reportedCycles(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, planError := range m.Errors() {
		written, deleted := changesInCycle(m, planError.Summary)

		for _, user := range deleted {
			if user.Action() != splitter.Delete {
				continue
			}

			findings = append(findings, model.Barrier{
				Consumer:  model.InstanceConsumer(user),
				Suppliers: model.Proven(written...),
				Kind:      splitter.BarrierOrder,
				Cause: "is deleted, which makes a cycle in a plan that also " +
					"creates or updates the resources around it",
				Explains:   []*model.PlanError{planError},
				NeedsValue: true,
			})
		}
	}
	return findings
}

// cyclesOfFormerUsers opens the shortest such cycle, even if it is not reported. Terraform looks for cycles only in
// a plan that has no other error, so this one would stop a later stage.
//
// Suppose that a server used a group, and is now replaced under create_before_destroy, which the group does not
// inherit. The group's delete waits for that of the old server, which waits for the new server, which waits for the
// group's delete. So the server is replaced in an earlier stage. Where it cannot be, a safety check refuses.
func cyclesOfFormerUsers(m *model.Model) []model.Finding {
	users := indexUsers(m)
	isReplacedLast := func(user *eval.Instance) bool {
		return model.MayReplace(user) && m.DeleteOrder(user) == model.DeletedLast
	}

	var findings []model.Finding
	for _, deleted := range groupDeletes(m, m.Instances()) {
		if m.DeleteOrder(deleted[0]) == model.DeletedLast {
			continue
		}

		formerUsers := lists.Filter(users.storedUsersOf(deleted), isReplacedLast)
		for _, use := range usesByModule(deleted, formerUsers) {
			findings = append(findings, model.Tie{Kind: splitter.TieCycle, Sources: use.used, Dependents: use.users})

			for _, used := range use.used {
				findings = append(findings, afterFormerUsers(m, used, use.users))
			}
		}
	}
	return findings
}

// cyclesOfActions finds a cycle that no stages open, so that a safety check can refuse before it stops one.
//
// Suppose that a resource in a module is replaced under create_before_destroy, and has an after_create action. The
// action waits for the delete of the old object, and the module is complete only after the action. What depends on the
// whole module waits for that, and yet the delete waits for its change.
func cyclesOfActions(m *model.Model) []model.Finding {
	isDeletedLast := func(instance *eval.Instance) bool {
		return model.MayDestroy(instance) && m.DeleteOrder(instance) != model.DeletedFirst
	}
	isWritten := func(instance *eval.Instance) bool {
		return instance.Action() == splitter.Update || model.IsNew(instance) || model.MayReplace(instance)
	}

	var findings []model.Finding
	for _, block := range m.ManagedBlocks() {
		if !block.HasActionAfterChange() {
			continue
		}
		deleted := lists.Filter(m.InstancesOf(block), isDeletedLast)

		for module := block.Module; module.Parent != nil && len(deleted) > 0; module = module.Parent {
			if waiting := lists.Filter(m.DependentInstances(module.Completion), isWritten); len(waiting) > 0 {
				findings = append(findings, model.Tie{Kind: splitter.TieCycle, Sources: deleted, Dependents: waiting})
			}
		}
	}
	return findings
}

func afterFormerUsers(m *model.Model, used *eval.Instance, formerUsers []*eval.Instance) model.Barrier {
	barrier := model.Barrier{
		Consumer:  model.InstanceConsumer(used),
		Suppliers: model.Proven(formerUsers...),
		Kind:      splitter.BarrierOrder,
		Cause:     "is deleted, which makes a cycle with replacing a dependent under create_before_destroy",
		Priority:  model.Preferred,
	}

	for _, planError := range m.Errors() {
		_, deleted := changesInCycle(m, planError.Summary)
		if model.MayReplace(used) && slices.Contains(deleted, used) {
			barrier.Explains = append(barrier.Explains, planError)
			barrier.Priority = model.Required
		}
	}

	return barrier
}

// cycleNode matches one node of a cycle: an address, whose keys may hold commas, and perhaps a note in parentheses.
var cycleNode = regexp.MustCompile(`((?:[^\s,"]|"(?:[^"\\]|\\.)*")+)(?: \(([^)]*)\))?`)

// changesInCycle returns the instances that a "Cycle:" error names for their create or update, and those that it
// names for their delete. Both are empty for any other error.
func changesInCycle(m *model.Model, summary string) (written, deleted []*eval.Instance) {
	nodes, isCycle := strings.CutPrefix(summary, "Cycle:")
	if !isCycle {
		return nil, nil
	}

	for _, match := range cycleNode.FindAllStringSubmatch(nodes, -1) {
		address, err := addrs.ParseInstance(match[1])
		if err != nil {
			continue
		}

		instance := m.Forecast().Instance(address)
		if instance == nil || instance.Change == nil || !instance.IsPending() {
			continue
		}

		switch note := match[2]; {
		case note == "":
			written = append(written, instance)
		case strings.HasPrefix(note, "destroy"):
			deleted = append(deleted, instance)
		}
	}
	return written, deleted
}
