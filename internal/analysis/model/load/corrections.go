package load

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// addressErrors finds the instance behind each error that has neither an address nor a line. Without that, the
// instance that failed, and all that depends on it, would look unchanged. An error with several suspects is repeated
// for each.
func addressErrors(m *model.Model, input *model.Input) bool {
	hasNoNode := func(planError *model.PlanError) bool { return len(planError.Nodes) == 0 }
	if !slices.ContainsFunc(m.Errors(), hasNoNode) {
		return false
	}

	changed := false
	plan := *m.Plan()
	plan.Diagnostics = nil

	for _, diagnostic := range m.Plan().Diagnostics {
		suspects := suspectsOf(m, diagnostic)
		if len(suspects) == 0 {
			plan.Diagnostics = append(plan.Diagnostics, diagnostic)
			continue
		}

		changed = true
		for _, suspect := range suspects {
			diagnostic.Address = suspect
			plan.Diagnostics = append(plan.Diagnostics, diagnostic)
		}
	}

	input.Evidence.Run = &plan
	return changed
}

func suspectsOf(m *model.Model, diagnostic planjson.Diagnostic) []addrs.Instance {
	hasPlace := !diagnostic.Address.IsZero() || diagnostic.Range.File != "" || diagnostic.Provider.Type != ""
	if diagnostic.Warning || hasPlace {
		return nil
	}

	refreshes := failedRefreshes(m, diagnostic.Class)
	named := instanceNamedIn(m.Config(), diagnostic.Detail)
	if len(refreshes) > 0 || len(named) > 0 {
		return lists.Distinct(slices.Concat(refreshes, named))
	}
	return failedWithoutBlock(m, diagnostic.Class)
}

// failedWithoutBlock returns the instances that a provider may have failed on, although its error names none.
// Terraform takes the address from the resource block, and uses none to import an object or to refresh an orphan.
//
// The suspects are the imports and orphans that are missing from the plan. Of several, it returns those whose provider
// is configured from a pending change.
func failedWithoutBlock(m *model.Model, class planjson.Class) []addrs.Instance {
	isFromProvider := class.Cause == planjson.Unrecognized || class.Cause == planjson.ProviderUnconfigured
	if !isFromProvider || !m.Plan().HasValues {
		return nil
	}

	var missing, waiting []addrs.Instance
	add := func(address addrs.Instance, provider *config.Node) {
		if provider == nil || !m.Forecast().Planned(provider) {
			return
		}

		missing = append(missing, address)
		if len(m.Provider(provider).ConfiguredBy) > 0 {
			waiting = append(waiting, address)
		}
	}

	for _, block := range m.ManagedBlocks() {
		for _, address := range m.Forecast().MissingImports(block) {
			add(address, block.Provider)
		}
	}
	for _, orphan := range slices.Concat(m.Forecast().Orphans()...) {
		if orphan.Change == nil {
			add(orphan.Address, m.ProviderBlockOf(orphan))
		}
	}

	if len(missing) == 1 {
		return missing
	}
	return waiting
}

// failedRefreshes returns the manifests whose refresh may have failed with an error of this class. Those are the
// ones that are missing from the plan, and that depend on no other missing one.
func failedRefreshes(m *model.Model, class planjson.Class) []addrs.Instance {
	if class.Cause != planjson.MissingKind && !class.DroppedVersion {
		return nil
	}

	missing := lists.Filter(m.ClusterResources(), func(resource *model.ClusterResource) bool {
		wasRefreshed := !m.Plan().HasValues && resource.Prior != nil
		if resource.Type.ImportID == nil || resource.Change != nil || wasRefreshed {
			return false
		}
		return resource.Node == nil || m.Forecast().Planned(resource.Node)
	})
	hasFailedKind := func(object kubernetes.Object) bool {
		return class.Kind == "" || class.Kind == object.Kind && class.Group == object.Group
	}

	var suspects []addrs.Instance
	for _, resource := range missing {
		if !slices.ContainsFunc(slices.Concat(resource.Stored.Objects, resource.Desired.Objects), hasFailedKind) {
			continue
		}

		isDependency := func(other *model.ClusterResource) bool { return m.DependsOn(resource.Node, other.Node) }
		if !slices.ContainsFunc(missing, isDependency) {
			suspects = append(suspects, resource.Address)
		}
	}
	return suspects
}

// attributePath matches what may be an address followed by the path of an attribute.
var attributePath = regexp.MustCompile(`(?:[\w-]+(?:\[[^\]]+\])?\.){2,}`)

// instanceNamedIn returns the first instance of the configuration whose attribute a text mentions, if there is one.
func instanceNamedIn(configuration *config.Config, text string) []addrs.Instance {
	for _, path := range attributePath.FindAllString(text, -1) {
		for end := len(path) - 1; end > 0; end = strings.LastIndex(path[:end], ".") {
			address, err := addrs.ParseInstance(path[:end])
			if err == nil && configuration.ResourceNode(address.Block()) != nil {
				return []addrs.Instance{address}
			}
		}
	}
	return nil
}

// discardStaleChanges removes planned changes that are wrong although Terraform reported no error. There are two
// cases:
//
//   - While its configuration is not known, the helm provider cannot read a release. It drops the release from the
//     state, and plans to create it.
//   - A provider read an object from a cluster that is about to be replaced. The new cluster will not have it.
//
// All that was planned from such a result is removed too, and is predicted as if the provider had failed.
func discardStaleChanges(m *model.Model, input *model.Input) bool {
	plan := *m.Plan()
	lost := eval.Losses{}
	var discarded []model.Discarded

	for _, object := range plan.Vanished {
		block := m.Config().ResourceNode(object.Address.Block())
		if block == nil {
			continue
		}
		provider := m.Provider(block.Provider)
		if !provider.Type.DropsUnreadable || len(provider.WaitsOn) == 0 {
			continue
		}

		plan.Prior = append(slices.Clip(plan.Prior), object)
		discarded = append(discarded, model.Discarded{
			Address: object.Address,
			Why:     "The helm provider could not read a release, and dropped it from the state",
		})
		lost.Add(object.Address, provider.NewClusters...)
	}

	for _, resource := range m.ClusterResources() {
		isManaged := resource.Address.Resource.Mode == addrs.Managed
		if len(resource.Provider.NewClusters) == 0 || !isManaged || !resource.Exists() {
			continue
		}

		lost.Add(resource.Address, resource.Provider.NewClusters...)
		if resource.Change != nil && resource.IsConfigured() {
			discarded = append(discarded, model.Discarded{
				Address: resource.Address,
				Why:     "The object was read from a cluster that is being replaced",
			})
		}
	}
	if len(discarded) == 0 && len(lost) == 0 {
		return false
	}

	plan.Changes = withoutDiscarded(m.Config(), plan.Changes, discarded)
	input.Evidence.Run = &plan
	input.Evidence.Lost = lost
	input.Discarded = discarded
	return true
}

// withoutDiscarded leaves out the changes in the blocks of discarded instances, and in all that depends on those.
func withoutDiscarded(
	configuration *config.Config, changes []planjson.Change, discarded []model.Discarded,
) []planjson.Change {
	var blocks []*config.Node
	for _, instance := range discarded {
		blocks = append(blocks, configuration.ResourceNode(instance.Address.Block()))
	}

	stale := model.WithDependents(blocks...)
	return lists.Filter(changes, func(change planjson.Change) bool {
		return !stale[configuration.ResourceNode(change.Address.Block())]
	})
}

// markLostWithServer marks what a provider manages on a server that is replaced, such as the roles of a database.
func markLostWithServer(m *model.Model, input *model.Input) bool {
	lost := eval.Losses{}
	for _, provider := range m.Nodes(config.Provider) {
		servers := m.Provider(provider).ReplacedServers
		if len(servers) == 0 {
			continue
		}

		for _, block := range lists.Filter(m.UsersOf(provider), (*config.Node).IsManaged) {
			for _, instance := range lists.Filter(m.InstancesOf(block), (*eval.Instance).Exists) {
				lost.Add(instance.Address, servers...)
			}
		}
	}
	return markLost(input, lost)
}

// markLostWithReinstall marks the objects that Kubernetes deletes along with their CRD or their namespace. It leaves
// out those that Terraform replaces in any case.
func markLostWithReinstall(m *model.Model, input *model.Input) bool {
	lost := eval.Losses{}
	for _, reinstall := range m.Reinstalls() {
		for _, resource := range m.Bystanders(reinstall) {
			if resource.Action() != splitter.Replace && reinstall.Holds(resource.OnCluster()) {
				lost.Add(resource.Address, reinstall.Remover.Instance)
			}
		}
	}
	return markLost(input, lost)
}

// markGoneWithCRDs marks the custom resources that their cluster no longer has, for example after an earlier run
// replaced it. The sign is a manifest in the state whose kind the cluster does not know. The other kinds of that API
// group come from the same operator, so those that the plan did not reach are taken to be gone too.
func markGoneWithCRDs(m *model.Model, input *model.Input) bool {
	gone := map[addrs.Instance]bool{}

	for _, planError := range m.Errors() {
		missing := kubernetes.GroupKind{Group: planError.Class.Group, Kind: planError.Class.Kind}
		if planError.Class.Cause != planjson.MissingKind || missing.Kind == "" {
			continue
		}

		hasKind := func(object kubernetes.Object) bool { return object.GroupKind == missing }
		hasGroup := func(object kubernetes.Object) bool { return object.Group == missing.Group }

		unplanned := lists.Filter(m.ClusterResources(), func(resource *model.ClusterResource) bool {
			return resource.Type.ManifestArgument != "" && resource.Change == nil
		})
		failed := slices.IndexFunc(unplanned, func(resource *model.ClusterResource) bool {
			return resource.Address == planError.Address && slices.ContainsFunc(resource.Stored.Objects, hasKind)
		})
		if failed < 0 {
			continue
		}

		for _, resource := range unplanned {
			isOnSameCluster := resource.Provider == unplanned[failed].Provider
			if isOnSameCluster && slices.ContainsFunc(resource.Stored.Objects, hasGroup) {
				gone[resource.Address] = true
			}
		}
	}

	input.Evidence.Gone = gone
	return len(gone) > 0
}

// markLost adds to the lost instances of an input, and reports whether there are any to add. An instance that is
// already lost keeps its cause, because a cluster takes its namespaces along too.
func markLost(input *model.Input, lost eval.Losses) bool {
	if len(lost) == 0 {
		return false
	}

	maps.Copy(lost, input.Evidence.Lost)
	input.Evidence.Lost = lost
	return true
}
