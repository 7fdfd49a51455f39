package kubernetes

import (
	"fmt"
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// declaredSuppliers returns the pending changes that the matching "supplies" entries of .tfsplit.yaml name.
func declaredSuppliers(
	m *model.Model, consumer *model.ClusterResource, matches func(settings.Supply) bool,
) model.Suppliers {
	var refs []settings.Address
	for _, supply := range m.Hints().Supplies {
		if matches(supply) {
			refs = append(refs, supply.By)
		}
	}

	declared := model.Suppliers{Instances: m.PendingMatching(refs...), Evidence: splitter.Declared}
	return declared.Without(func(supplier *eval.Instance) bool { return !canSupply(m, supplier, consumer) })
}

// canSupply reports whether an instance can be applied before a consumer, and may be on the same cluster.
func canSupply(m *model.Model, supplier *eval.Instance, consumer *model.ClusterResource) bool {
	return supplier != consumer.Instance && !m.DependsOn(supplier.Node, consumer.Node) &&
		!m.OnOtherCluster(supplier, consumer)
}

// anyOneOf chooses among candidates that each supply all that a consumer needs.
//
// One is enough if it is certain to be on the consumer's cluster. The best is one that the consumer depends on, and
// the next best is one that Terraform could plan already. If the cluster is in doubt, all candidates go first.
func anyOneOf(m *model.Model, candidates []*model.ClusterResource, consumer *model.ClusterResource) model.Suppliers {
	candidates = lists.Filter(lists.Distinct(candidates), func(candidate *model.ClusterResource) bool {
		return candidate != consumer && !m.OnOtherCluster(candidate.Instance, consumer)
	})
	independent := lists.Filter(candidates, func(candidate *model.ClusterResource) bool {
		return !m.DependsOn(candidate.Node, consumer.Node)
	})
	if len(independent) > 0 {
		candidates = independent
	}

	var dependencies, planned, others []*eval.Instance
	for _, candidate := range candidates {
		switch {
		case m.CompareClusters(candidate.Provider, consumer.Provider) != kubeconfig.Same:
			continue
		case m.DependsOn(consumer.Node, candidate.Node):
			dependencies = append(dependencies, candidate.Instance)
		case candidate.Change != nil:
			planned = append(planned, candidate.Instance)
		default:
			others = append(others, candidate.Instance)
		}
	}

	onSameCluster := slices.Concat(dependencies, planned, others)
	if len(onSameCluster) == 0 {
		return model.Proven(instancesOf(candidates)...)
	}
	return model.Suppliers{Instances: onSameCluster, Evidence: splitter.Proven, AnyOne: true}
}

func instancesOf(resources []*model.ClusterResource) []*eval.Instance {
	instances := make([]*eval.Instance, len(resources))
	for i, resource := range resources {
		instances[i] = resource.Instance
	}
	return instances
}

// unreadableSuppliers looks for a supplier among the changes whose effect cannot be read, such as operators and
// provisioners. It is for a need that nothing readable supplies.
func unreadableSuppliers(
	m *model.Model, consumer *model.ClusterResource, isRuledOut func(*eval.Instance) bool,
) model.Suppliers {
	isEligible := func(instance *eval.Instance) bool {
		return instance.IsPending() && instance.IsConfigured() &&
			canSupply(m, instance, consumer) && !isRuledOut(instance)
	}

	operators := nearestDependencies(m, consumer, func(instance *eval.Instance) bool {
		return isEligible(instance) && (m.IsOpaque(instance) || m.StartsOperator(instance))
	})
	if len(operators) > 0 {
		return model.Inferred(likeliestOperators(m, consumer, operators)...)
	}

	// A workload on its own is seldom an operator, so it ranks lower.
	workloads := nearestDependencies(m, consumer, func(instance *eval.Instance) bool {
		resource := m.ClusterResource(instance)
		return isEligible(instance) && resource != nil &&
			slices.ContainsFunc(resource.Desired.Objects, kubernetes.RunsCode)
	})
	if len(workloads) > 0 {
		return model.Inferred(workloads...)
	}

	anyOpaque := lists.Filter(m.Instances(), func(instance *eval.Instance) bool {
		return instance.IsConfigured() && instance.IsPending() && m.IsOpaque(instance) && isEligible(instance) &&
			!m.DependsOn(consumer.Provider.Node, instance.Node)
	})
	if len(anyOpaque) > 0 {
		return model.Suppliers{Instances: anyOpaque, Evidence: splitter.Guessed}
	}

	// A managed cluster has kinds of its own. It ranks last, because everything on it depends on it.
	return model.Inferred(consumer.Provider.ConfiguredBy...)
}

// likeliestOperators narrows down the operators and installers that a consumer depends on.
//
// Suppose that a manifest depends on its operator's release, and its module depends on another module. The release
// waits for that module too, so there is no reason to name anything in it. A custom resource is left out as well,
// unless all the other candidates are only what it needs itself, as a Crossplane Provider needs Crossplane.
func likeliestOperators(m *model.Model, consumer *model.ClusterResource, candidates []*eval.Instance) []*eval.Instance {
	moduleCall := consumer.Node.Module.Call
	nearest := lists.Filter(candidates, func(candidate *eval.Instance) bool {
		waitsForIt := func(other *eval.Instance) bool { return m.DependsOn(other.Node, candidate.Node) }
		return !m.DependsOn(moduleCall, candidate.Node) || !slices.ContainsFunc(candidates, waitsForIt)
	})

	isCustomResource := func(instance *eval.Instance) bool {
		resource := m.ClusterResource(instance)
		return resource != nil && !resource.IsRelease() && !m.IsOpaque(instance)
	}
	return lists.Filter(nearest, func(candidate *eval.Instance) bool {
		isLikelier := func(other *eval.Instance) bool {
			return !isCustomResource(other) && !m.DependsOn(candidate.Node, other.Node) &&
				!m.DependsOn(moduleCall, other.Node)
		}
		return !isCustomResource(candidate) || !slices.ContainsFunc(nearest, isLikelier)
	})
}

// unordered returns the suppliers that one apply may not apply in time for a resource that needs them only during
// the apply.
func unordered(m *model.Model, resource *model.ClusterResource, suppliers model.Suppliers) model.Suppliers {
	racing := m.Racing(resource.Instance, suppliers)
	if !resource.Type.RetriesBriefly {
		return racing
	}

	// The retries are enough for a single object that waits for nothing that the resource does not wait for.
	return racing.Without(func(supplier *eval.Instance) bool {
		object := m.ClusterResource(supplier)
		if object == nil || object.IsRelease() {
			return false
		}

		awaited := m.Forecast().NearestPending(supplier.Node.Dependencies)
		return !slices.ContainsFunc(awaited, func(change *eval.Instance) bool {
			return !m.DependsOn(resource.Node, change.Node)
		})
	})
}

// nearestDependencies returns the first matching instances on each path through a resource's dependencies. It does
// not follow the provider.
func nearestDependencies(
	m *model.Model, resource *model.ClusterResource, matches func(*eval.Instance) bool,
) []*eval.Instance {
	if resource.Node == nil {
		return nil
	}

	var nearest []*eval.Instance
	config.WalkDependencies(resource.Node.Dependencies, func(node *config.Node) bool {
		if !node.IsManaged() {
			return node.Kind != config.Provider
		}

		matching := lists.Filter(m.InstancesOf(node), matches)
		nearest = append(nearest, matching...)
		return len(matching) == 0
	})
	return nearest
}

// mayShareCluster reports whether any of some providers may connect to a resource's cluster.
func mayShareCluster(m *model.Model, resource *model.ClusterResource, others []*model.Provider) bool {
	return slices.ContainsFunc(others, func(other *model.Provider) bool {
		return m.CompareClusters(other, resource.Provider) != kubeconfig.Different
	})
}

// supply is a need as a "supplies" entry of .tfsplit.yaml writes it.
type supply struct {
	kinds      []string
	namespaces []string
}

// hint returns the entry that names the supplier at an address.
func (s supply) hint(address string) string {
	return settings.SupplyHint(address, s.kinds, s.namespaces)
}

// remedy follows a sentence that says that nothing is known to supply the need.
func (s supply) remedy() string {
	return "If something in this configuration does create it, add this to " + settings.FileName + ":\n\n" +
		s.hint("ADDRESS")
}

// warnOfGuess shows the hint that would settle a barrier's suppliers, if they are a guess. The cluster itself, as
// the last resort, counts as a guess too. description names the need, as in "the kind Widget.example.com".
func warnOfGuess(
	consumer *model.ClusterResource, suppliers model.Suppliers, description string, need supply,
) []model.Finding {
	isCluster := suppliers.Evidence == splitter.Inferred &&
		slices.Equal(suppliers.Instances, consumer.Provider.ConfiguredBy)
	if suppliers.Evidence != splitter.Guessed && !isCluster {
		return nil
	}

	return []model.Finding{model.Warning{
		Kind:   splitter.WarnGuess,
		Cause:  fmt.Sprintf("Could not tell what supplies %s, so tfsplit guessed.", description),
		Remedy: fmt.Sprintf("Name the right resource in %s.", settings.FileName),
		Hint:   need.hint(hintAddress(suppliers.Instances[0])),
	}}
}

// hintAddress names an instance in a form that stays valid once its keys are known.
func hintAddress(instance *eval.Instance) string {
	if !instance.Address.Module.IsKnown() {
		return instance.Address.Block().String()
	}
	return instance.Address.Target().String()
}
