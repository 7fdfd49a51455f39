package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// InheritedCreateBeforeDestroy keeps a replacement from losing a create_before_destroy that it inherits from a
// dependent. A targeted plan without that dependent would destroy the old object first.
//
// The state also records the setting for the deletes that lie between the two. Terraform reports a cycle in a plan
// that includes such a delete together with a replacement that has lost the setting.
type InheritedCreateBeforeDestroy struct{}

// Name implements model.Rule.
func (InheritedCreateBeforeDestroy) Name() string { return "inherited-create-before-destroy" }

// Check implements model.Rule.
func (InheritedCreateBeforeDestroy) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, block := range m.ManagedBlocks() {
		replaced := lists.Filter(m.InstancesOf(block), model.MayReplace)
		if len(replaced) == 0 || block.CreateBeforeDestroy() {
			continue
		}
		from := model.CreateBeforeDestroyDependents(block)
		if len(from) == 0 {
			continue
		}

		deletedBetween := lists.Filter(changingDependents(m, block), func(dependent *eval.Instance) bool {
			isDeleted := dependent.Action() == splitter.Delete || !dependent.IsConfigured()
			comesAfter := func(other *config.Node) bool { return m.DependsOn(other, dependent.Node) }
			return isDeleted && slices.ContainsFunc(from, comesAfter)
		})
		findings = append(findings, model.Inheritance{Replaced: replaced, From: from, DeletedBetween: deletedBetween})
	}
	return findings
}
