package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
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

func isUpdate(instance *eval.Instance) bool { return instance.Action() == planjson.Update }

func isDeletedFirst(instance *eval.Instance) bool {
	return model.MayDestroy(instance) && !isPlannedToDeleteLast(instance)
}

// deletedUsersOfUpdates deletes a dependent before what it used is updated. Otherwise a role could lose a permission
// that the delete needs.
func deletedUsersOfUpdates(m *model.Model, users userIndex) []model.Finding {
	var findings []model.Finding
	for _, updated := range groupByBlock(m.Instances(), isUpdate) {
		deleted := lists.Filter(slices.Concat(users.usersOf(updated), users.withoutState), isDeletedFirst)
		findings = append(findings, tiesByModule(splitter.TieUpdate, updated, deleted)...)

		// Under create_before_destroy the delete comes after the update instead. If the dependent still refers to
		// what it used, targeting it includes the update anyway.
		for _, formerUsers := range groupByBlock(users.storedUsersOf(updated), model.MayDestroy) {
			if !m.DependsOn(formerUsers[0].Node, updated[0].Node) && areDeletedLast(formerUsers) {
				findings = append(findings, tiesByModule(splitter.TieUpdate, formerUsers, updated)...)
			}
		}
	}
	return findings
}

// changingUsersOfDeletes deletes an object before its former user changes. If the user still refers to the object,
// targeting the user includes the delete anyway.
func changingUsersOfDeletes(m *model.Model, users userIndex) []model.Finding {
	var findings []model.Finding
	for _, deleted := range groupByBlock(m.Instances(), isDeletedFirst) {
		isChangingFormerUser := func(user *eval.Instance) bool {
			return (isUpdate(user) || model.MayReplace(user)) && !m.DependsOn(user.Node, deleted[0].Node)
		}

		for _, formerUsers := range groupByBlock(users.storedUsersOf(deleted), isChangingFormerUser) {
			findings = append(findings, tiesByModule(splitter.TieUpdate, formerUsers, deleted)...)
		}
	}
	return findings
}
