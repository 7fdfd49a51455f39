package cloud

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Handovers deletes a remote object under its old address before another address creates the same object.
//
// Suppose that a policy attachment is renamed with no moved block. One apply creates and deletes it concurrently. If
// the delete comes last, the role has lost its policy, and the apply still succeeds. Objects on a Kubernetes cluster
// and local files have a rule of their own.
type Handovers struct{}

// Name implements model.Rule.
func (Handovers) Name() string { return "remote-handovers" }

// Check implements model.Rule.
func (Handovers) Check(m *model.Model) []model.Finding {
	deletedByType := map[string][]*eval.Instance{}
	for _, instance := range m.Instances() {
		resource := instance.Address.Resource
		isRemote := !providers.ForProvider(resource.ImpliedProvider()).IsStateOnly && m.ClusterResource(instance) == nil
		if isRemote && model.WillDestroy(instance) {
			deletedByType[resource.Type] = append(deletedByType[resource.Type], instance)
		}
	}

	var findings []model.Finding
	var creators []*eval.Instance
	deletersOf := map[*eval.Instance][]*eval.Instance{}

	for _, block := range m.ManagedBlocks() {
		deleted := deletedByType[block.Resource.Type]
		if len(deleted) == 0 {
			continue
		}

		index := &deletionIndex{block: block, deleted: deleted, byUnknown: map[string][]identityTable{}}
		for _, creator := range lists.Filter(m.InstancesOf(block), model.IsNew) {
			if !m.Plan().HasValues {
				findings = append(findings, warnOfUnidentifiedDelete(creator, deleted)...)
				continue
			}

			creators = append(creators, creator)
			deletersOf[creator] = racingDeleters(m, creator, index)
		}
	}

	if swapped := findSwap(creators, deletersOf); swapped != nil {
		return []model.Finding{diagnoseSwap(m, swapped)}
	}

	for _, creator := range creators {
		findings = append(findings, model.Barrier{
			Consumer:  model.InstanceConsumer(creator),
			Suppliers: model.Inferred(deletersOf[creator]...),
			Kind:      splitter.BarrierHandover,
			Cause:     "creates an object that another resource must delete first",
		})
	}
	return findings
}

// racingDeleters returns the other instances that delete the object of a creator, and that may do so after it.
func racingDeleters(m *model.Model, creator *eval.Instance, index *deletionIndex) []*eval.Instance {
	return lists.Filter(index.sameObjectAs(creator), func(deleter *eval.Instance) bool {
		// Terraform orders a replacement before its dependents, but not a plain delete.
		isOrdered := deleter.Action() != splitter.Delete && m.DependsOn(creator.Node, deleter.Node)

		return deleter != creator && !isOrdered && m.HaveSameAccount(creator.Node.Provider, m.ProviderBlockOf(deleter))
	})
}

// findSwap returns replacements that each create what the next one deletes, and the last what the first one deletes.
// That happens when the list behind a count is reordered. It returns nil if there are none.
func findSwap(creators []*eval.Instance, deletersOf map[*eval.Instance][]*eval.Instance) []*eval.Instance {
	isDone := map[*eval.Instance]bool{}

	var follow func(path []*eval.Instance, next []*eval.Instance) []*eval.Instance
	follow = func(path, next []*eval.Instance) []*eval.Instance {
		for _, instance := range next {
			if start := slices.Index(path, instance); start >= 0 {
				return path[start:]
			}
			if isDone[instance] {
				continue
			}

			isDone[instance] = true
			if swapped := follow(append(path, instance), deletersOf[instance]); swapped != nil {
				return swapped
			}
		}
		return nil
	}

	return follow(nil, creators)
}

func diagnoseSwap(m *model.Model, swapped []*eval.Instance) model.Diagnosis {
	const maxNamed = 5

	var addresses []string
	for _, instance := range swapped {
		addresses = append(addresses, instance.Address.String())
	}

	return model.Diagnosis{
		At: model.InstanceLocation(swapped[0]),
		Cause: fmt.Sprintf("These replacements swap their objects: %s. In any order, one of them may delete what "+
			"another has just created.", lists.Summarize(addresses, maxNamed)),
		Remedy:  model.SwapRemedy(m.Commands()),
		IsFinal: true,
	}
}

func warnOfUnidentifiedDelete(creator *eval.Instance, deleted []*eval.Instance) []model.Finding {
	for _, deleter := range deleted {
		if deleter.Action() != splitter.Delete || creator.Action() != splitter.Create {
			continue
		}

		return []model.Finding{model.Warning{
			Kind: splitter.WarnUnsure,
			At:   model.InstanceLocation(creator),
			Cause: fmt.Sprintf("A log does not say whether %s creates the object that %s deletes.",
				creator.Node, deleter.Address),
			Remedy: "If so, the delete must go first: add the plan's JSON with --from-plan to find out.",
		}}
	}
	return nil
}
