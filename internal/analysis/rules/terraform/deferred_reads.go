package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// DeferredReads keeps the users of a data source in one stage with the deletes that defer its read.
//
// Under create_before_destroy, a stage can leave the delete of an instance for later. But Terraform defers the read for
// as long as that delete is pending, so the later stage would take the result for unknown, and change its users again.
type DeferredReads struct{}

// Name implements model.Rule.
func (DeferredReads) Name() string { return "deferred-reads" }

// Check implements model.Rule.
func (DeferredReads) Check(m *model.Model) []model.Finding {
	isRead := func(instance *eval.Instance) bool { return instance.Node != nil && instance.Action() == splitter.Read }
	mayBeLeft := func(instance *eval.Instance) bool {
		mayBeRemoved := instance.Action() == splitter.Delete || instance.IsKeyUndecided()
		return mayBeRemoved && m.DeleteOrder(instance) != model.DeletedFirst
	}
	waitsForLastDelete := func(read *eval.Instance) bool {
		return slices.ContainsFunc(read.DeferredBy().Instances(), mayBeLeft)
	}

	var findings []model.Finding
	for _, reads := range groupByBlock(m.Instances(), isRead) {
		if !slices.ContainsFunc(reads, waitsForLastDelete) {
			continue
		}

		for _, user := range lists.Filter(m.DependentInstances(reads[0].Node), (*eval.Instance).IsPending) {
			if awaited := lists.Filter(changesAwaitedBy(user), mayBeLeft); len(awaited) > 0 {
				tie := model.Tie{Kind: splitter.TieRead, Sources: []*eval.Instance{user}, Dependents: awaited}
				findings = append(findings, tie)
			}
		}
	}
	return findings
}

// changesAwaitedBy returns the changes that defer a read from which an instance takes an argument that plans compare.
func changesAwaitedBy(user *eval.Instance) []*eval.Instance {
	compared := lists.Filter(user.Node.Arguments(), func(name string) bool { return !user.Node.Ignores(name) })
	if len(compared) == 0 {
		return nil
	}

	var changes []*eval.Instance
	for _, origin := range user.ArgumentSources(compared...).Origins {
		if origin.Via != nil {
			changes = append(changes, origin.Instance)
		}
	}
	return slices.Compact(changes)
}
