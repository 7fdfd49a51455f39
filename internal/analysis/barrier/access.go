package barrier

import (
	"context"
	"slices"

	"tfsplit/internal/analysis/checks"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
)

// Accesses returns what the stages do to existing objects on clusters, for the guards.
// Barriers keep a provider's users back until it is configured, if it ever is.
func (r *Result) Accesses() ([]checks.Access, error) {
	accesses := r.guarded.accesses(func(p *provider) bool { return neverSettles(p.Sources) != "" }, true)
	return accesses, r.guarded.stored.err
}

// PlannedAccesses returns what a real plan, targeted or not, does to existing objects on clusters.
func PlannedAccesses(in Input) ([]checks.Access, error) {
	// No chart is read, so there is nothing to cancel.
	f, err := newFacts(context.Background(), in, &storedState{})
	if err != nil {
		return nil, err
	}
	// What the plan deletes is still there while it is planned. What is in
	// neither the plan nor the state is gone, as after half a destroy.
	accesses := f.accesses(func(p *provider) bool {
		return slices.ContainsFunc(p.Instances(), (*eval.Instance).IsConfigured)
	}, false)
	return accesses, f.stored.err
}

func (f *facts) accesses(unknown func(*provider) bool, withForecast bool) []checks.Access {
	var accesses []checks.Access
	for instance := range f.allInstances {
		resource := instance.Address.Resource
		if resource.Mode != addrs.Managed || !providers.TalksToCluster(resource) || !instance.Exists() || instance.Change == nil && !withForecast {
			continue
		}
		node := f.providerOf(instance)
		access := checks.Access{
			Address: instance.Address.String(), At: locate(instance), Provider: providers.Implied(resource.Type),
			Deletes:          instance.Action() == planjson.Delete || instance.Action() == planjson.Replace,
			HasProviderBlock: node != nil && node.Range.Filename != "",
			ProviderUnknown:  node != nil && unknown(f.provider(node)),
		}
		if access.Deletes {
			access.StateUID, access.LiveUID = f.uids(instance, withForecast)
		}
		accesses = append(accesses, access)
	}
	return accesses
}

// uids returns the UID that the state holds for an object, and the one that the refresh found.
func (f *facts) uids(instance *eval.Instance, askState bool) (stored, live string) {
	read := providers.For(instance.Address.Resource).UIDs
	if read == nil {
		return "", ""
	}
	if stored, live = read(instance.Before()); stored == "" && live != "" && askState && f.state()[instance.Address] != nil {
		_, stored = read(f.state()[instance.Address].Values)
	}
	return stored, live
}
