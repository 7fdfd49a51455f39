package session

import (
	"context"
	"slices"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/cli"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// canSkipRefresh reports whether a destroy plan that failed with these errors can safely be made without a refresh.
//
// Terraform refreshes before a destroy by planning the whole configuration. That plan meets the barriers of an
// apply, reads every data source, and configures providers from changes that will never be made. The destroy itself
// needs only the state.
func (s *Session) canSkipRefresh(ctx context.Context, errs []planjson.Diagnostic) (bool, error) {
	if len(errs) == 0 {
		return false, nil
	}
	if planjson.Only(errs, isSourceGone) {
		return true, nil
	}

	// If the configuration does not load, the plan's own errors say so.
	cfg, _ := s.request.Config()
	if cfg == nil {
		return false, nil
	}

	state, err := s.engine.State(ctx)
	if err != nil {
		return false, err
	}
	existing := inventory{config: cfg, state: state}

	// What is left may be a provider that cannot log in, because its login is about to change.
	var failedProviders []*config.Node
	for _, d := range errs {
		if isSourceGone(d) || existing.isFailedLookup(d) || existing.concernsNothing(d) {
			continue
		}

		provider := existing.providerOf(d)
		if provider == nil || planjson.Gone.Include(d) || d.Class.Cause == planjson.Protected {
			return false, nil
		}
		if !slices.Contains(failedProviders, provider) {
			failedProviders = append(failedProviders, provider)
		}
	}

	for _, provider := range failedProviders {
		changing, err := s.areAboutToChange(ctx, existing.sourcesOf(provider))
		if !changing || err != nil {
			return false, err
		}
	}

	return true, nil
}

// isSourceGone reports whether an error is about a for_each, a count or a file whose source no longer exists.
func isSourceGone(d planjson.Diagnostic) bool {
	return planjson.Causes{planjson.UnknownValue, planjson.MissingFile}.Include(d)
}

// areAboutToChange reports whether an ordinary plan would update or replace one of these instances, while all of
// them still exist. Only then is it likely that the values in the state work although the refresh failed.
func (s *Session) areAboutToChange(ctx context.Context, instances []string) (bool, error) {
	if len(instances) == 0 {
		return false, nil
	}

	plan, err := s.engine.Plan(ctx, cli.Request{
		Targets: instances,
		Title:   "Planning the resources that providers are configured from",
	})
	if err != nil {
		return false, err
	}
	plan.Discard()

	if plan.Failed() || len(plan.Run.Vanished) > 0 {
		return false, nil
	}

	return slices.ContainsFunc(plan.Run.Changes, func(change planjson.Change) bool {
		changes := change.Action == splitter.Replace || change.Action == splitter.Update
		return changes && slices.Contains(instances, change.Address.String())
	}), nil
}

// inventory is a state, and the configuration that it belongs to.
type inventory struct {
	config *config.Config
	state  []planjson.Object
}

func (i inventory) holds(address addrs.Instance) bool {
	return slices.ContainsFunc(i.state, func(object planjson.Object) bool { return object.Address == address })
}

// providerOf returns the provider configuration that may have caused an error, or nil.
func (i inventory) providerOf(d planjson.Diagnostic) *config.Node {
	if node := i.config.ResourceNode(d.Address.Block()); node != nil {
		return node.Provider
	}

	if d.Provider.Type == "" {
		return nil
	}

	return i.config.Provider(d.Provider.Module, d.Provider.Type, d.Provider.Alias)
}

// hasObjects reports whether the state holds anything that a provider configuration would delete.
func (i inventory) hasObjects(provider *config.Node) bool {
	return slices.ContainsFunc(i.state, func(object planjson.Object) bool {
		own := i.config.Provider(object.Provider.Module, object.Provider.Type, object.Provider.Alias)
		return object.Address.Resource.Mode == addrs.Managed && own == provider
	})
}

// concernsNothing reports whether an error is only about what does not exist.
//
// An error that may come from a provider concerns all of that provider's objects. With no refresh to stop it, an
// unconfigured provider would delete them wherever its defaults lead.
func (i inventory) concernsNothing(d planjson.Diagnostic) bool {
	if d.Class.Cause == planjson.MissingKind || d.Class.Cause == planjson.MissingNamespace {
		return !d.Address.IsZero() && !i.holds(d.Address)
	}

	provider := i.providerOf(d)

	return provider != nil && !i.hasObjects(provider)
}

// isFailedLookup reports whether an error is that of a data source which a destroy can do without.
func (i inventory) isFailedLookup(d planjson.Diagnostic) bool {
	node := i.config.ResourceNode(d.Address.Block())
	if node == nil || d.Address.Resource.Mode != addrs.Data {
		return false
	}

	// These errors are the provider's, so its deletes would fail too, or go to the wrong place.
	if d.Class.Cause == planjson.ProviderUnconfigured || d.Class.Cause == planjson.Mistake || d.Class.Unreachable {
		return false
	}

	// Without a refresh, a data source has the value that is in the state. A provider must not be left without one.
	configuresProvider := false
	config.WalkDependents([]*config.Node{node}, func(dependent *config.Node) bool {
		if dependent.Kind == config.Provider && i.hasObjects(dependent) {
			configuresProvider = true
		}
		return !dependent.IsManaged()
	})

	return i.holds(d.Address) || !configuresProvider
}

// sourcesOf returns the addresses of the managed instances that a provider is configured from. It returns nothing if
// the state lacks one of the resources that it is configured from, because the provider would then be unconfigured.
func (i inventory) sourcesOf(provider *config.Node) []string {
	var addresses []string
	complete := true

	config.WalkDependencies(provider.Dependencies, func(node *config.Node) bool {
		if node.Kind != config.Resource || node.Resource.Mode == addrs.Ephemeral {
			return true
		}

		found := false
		for _, object := range i.state {
			if object.Address.Block() != node.Address() {
				continue
			}

			found = true
			if node.IsManaged() {
				addresses = append(addresses, object.Address.String())
			}
		}

		complete = complete && found

		return !node.IsManaged()
	})

	if !complete {
		return nil
	}

	return addresses
}
