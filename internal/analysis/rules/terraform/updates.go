package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Updates keeps a delete and an update in one stage if one of the two objects used the other, so that Terraform
// orders them as it does in one apply.
type Updates struct{}

// Name implements model.Rule.
func (Updates) Name() string { return "updates" }

// Check implements model.Rule.
func (Updates) Check(m *model.Model) []model.Finding {
	if !slices.ContainsFunc(m.Instances(), model.MayDestroy) {
		return nil
	}

	users := indexUsers(m)
	return slices.Concat(deletedUsersOfUpdates(m, users), changingUsersOfDeletes(m, users))
}

func isUpdate(instance *eval.Instance) bool { return instance.Action() == splitter.Update }

// mayBeDeletedFirst returns those instances that may be destroyed without create_before_destroy.
func mayBeDeletedFirst(m *model.Model, instances []*eval.Instance) []*eval.Instance {
	return lists.Filter(instances, func(instance *eval.Instance) bool {
		return model.MayDestroy(instance) && m.DeleteOrder(instance) != model.DeletedLast
	})
}

// deletedUsersOfUpdates deletes a dependent before what it used is updated. Otherwise a role could lose a permission
// that the delete needs. Terraform treats the create that starts a replacement under create_before_destroy like an
// update, so that counts too.
func deletedUsersOfUpdates(m *model.Model, users userIndex) []model.Finding {
	var findings []model.Finding
	isWrittenAfterUsers := func(instance *eval.Instance) bool {
		action := instance.Action()
		return action == splitter.Update || action == splitter.Undecided ||
			(action == splitter.Replace && m.DeleteOrder(instance) != model.DeletedFirst)
	}

	for _, updated := range groupByBlock(m.Instances(), isWrittenAfterUsers) {
		deleted := mayBeDeletedFirst(m, slices.Concat(users.usersOf(updated), users.withoutState))
		findings = append(findings, tiesByModule(splitter.TieUpdate, updated, deleted)...)

		// Under create_before_destroy the delete comes after the update instead. If the dependent still refers to
		// what it used, targeting it includes the update anyway.
		for _, formerUsers := range groupDeletes(m, users.storedUsersOf(updated)) {
			mayBeLast := m.DeleteOrder(formerUsers[0]) != model.DeletedFirst
			if mayBeLast && !m.DependsOn(formerUsers[0].Node, updated[0].Node) {
				findings = append(findings, tiesByModule(splitter.TieDelete, formerUsers, updated)...)
			}
		}
	}
	return findings
}

// changingUsersOfDeletes deletes an object before its former user changes. If the user still refers to the object,
// targeting the user includes the delete anyway.
func changingUsersOfDeletes(m *model.Model, users userIndex) []model.Finding {
	var findings []model.Finding
	for _, deleted := range groupDeletes(m, mayBeDeletedFirst(m, m.Instances())) {
		isChangingFormerUser := func(user *eval.Instance) bool {
			// A user that is replaced under create_before_destroy has no such order: it makes a cycle in one apply.
			isReplaced := model.MayReplace(user) && m.DeleteOrder(user) != model.DeletedLast
			return (isUpdate(user) || isReplaced) && !m.DependsOn(user.Node, deleted[0].Node)
		}

		for _, formerUsers := range groupByBlock(users.storedUsersOf(deleted), isChangingFormerUser) {
			findings = append(findings, tiesByModule(splitter.TieFormerUse, formerUsers, deleted)...)
		}
	}
	return findings
}
