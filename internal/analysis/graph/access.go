package graph

import (
	"context"
	"slices"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/analysis/model"
	"tfsplit/internal/analysis/model/load"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// Accesses returns what the stages do to existing objects on clusters, for the safety checks. It includes the
// instances that the plan skipped.
func (r *Result) Accesses() ([]checks.Access, error) {
	m := r.planned

	// Barriers delay the users of a provider until its configuration is known, unless it never is.
	isUnknown := func(provider *model.Provider) bool { return model.NeverKnown(provider.Sources) != nil }

	var accesses []checks.Access
	for _, instance := range lists.Filter(m.Instances(), isExistingClusterObject) {
		access := accessOf(m, instance, isUnknown)
		if access.StateUID == "" && access.LiveUID != "" {
			access.StateUID = storedUID(m, instance)
		}
		accesses = append(accesses, access)
	}
	return accesses, r.loader.StateError()
}

// PlannedAccesses returns what a real plan, targeted or not, does to existing objects on clusters.
func PlannedAccesses(input Input) ([]checks.Access, error) {
	// No chart is rendered, so there is nothing to cancel.
	loader := load.New(context.Background(), input)
	m, err := loader.AsPlanned()
	if err != nil {
		return nil, err
	}

	// Only a source that is still configured leaves a provider unknown. One that the plan deletes still exists
	// during the plan, and one that is in neither the plan nor the state is gone, as it is halfway through a destroy.
	isUnknown := func(provider *model.Provider) bool {
		return slices.ContainsFunc(provider.Instances(), (*eval.Instance).IsConfigured)
	}

	var accesses []checks.Access
	for _, instance := range lists.Filter(m.Instances(), isExistingClusterObject) {
		if instance.Change != nil {
			accesses = append(accesses, accessOf(m, instance, isUnknown))
		}
	}
	return accesses, loader.StateError()
}

func isExistingClusterObject(instance *eval.Instance) bool {
	resource := instance.Address.Resource
	return resource.Mode == addrs.Managed && providers.TalksToCluster(resource) && instance.Exists()
}

func accessOf(m *model.Model, instance *eval.Instance, isUnknown func(*model.Provider) bool) checks.Access {
	access := checks.Access{
		Address:  instance.Address.String(),
		At:       model.InstanceLocation(instance),
		Provider: providers.ImpliedProvider(instance.Address.Resource.Type),
		Deletes:  instance.Action() == splitter.Delete || instance.Action() == splitter.Replace,
	}

	provider := m.ProviderBlockOf(instance)
	if provider != nil {
		access.HasProviderBlock = provider.Range.Filename != ""
		access.ProviderUnknown = isUnknown(m.Provider(provider))
	}

	readUIDs := providers.ForResource(instance.Address.Resource).UIDs
	if access.Deletes && readUIDs != nil {
		access.StateUID, access.LiveUID = readUIDs(instance.Before())
	}
	return access
}

// storedUID returns the UID that an object had before the refresh, for a resource type whose refresh overwrites it.
// It pulls the state.
func storedUID(m *model.Model, instance *eval.Instance) string {
	stored := m.StoredState()[instance.Address]
	if stored == nil {
		return ""
	}

	_, uid := providers.ForResource(instance.Address.Resource).UIDs(stored.Values)
	return uid
}
