package terraform

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Deletes keeps the changing dependents of a delete or replacement in its stage, where Terraform changes them first.
// Otherwise a subnet could be deleted before the server in it.
type Deletes struct{}

// Name implements model.Rule.
func (Deletes) Name() string { return "deletes" }

// Check implements model.Rule.
func (Deletes) Check(m *model.Model) []model.Finding {
	users := indexUsers(m)
	deletedBlocks := groupDeletes(m, m.Instances())

	var findings []model.Finding
	if len(users.withoutState) > 0 && len(deletedBlocks) > 1 {
		findings = append(findings, model.Warning{
			Kind: splitter.WarnInput,
			Cause: fmt.Sprintf("A log does not say what %s depended on, so it is deleted in the first stage that "+
				"deletes anything.", users.withoutState[0].Address),
			Remedy: "Add the plan's JSON with --from-plan for the exact stages.",
		})
	}

	for _, deleted := range deletedBlocks {
		dependents := slices.Concat(users.usersOf(deleted), createdBeforeDelete(m, deleted), users.withoutState)
		findings = append(findings, tiesByModule(splitter.TieDelete, deleted, lists.Distinct(dependents))...)
	}
	return findings
}

// createdBeforeDelete returns the new dependents of a block under create_before_destroy, which Terraform creates
// before it deletes the old objects. Otherwise an old server could be deleted before anything points to the new one.
func createdBeforeDelete(m *model.Model, deleted []*eval.Instance) []*eval.Instance {
	if deleted[0].Node == nil || m.DeleteOrder(deleted[0]) == model.DeletedFirst {
		return nil
	}

	return lists.Filter(m.DependentInstances(deleted[0].Node), func(dependent *eval.Instance) bool {
		return dependent.Action() == splitter.Create || dependent.IsLost()
	})
}
