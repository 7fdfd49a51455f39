package barrier

import (
	"context"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/guard"
	"tfsplit/internal/kube"
	"tfsplit/planjson"
)

// Accesses returns what the stages do to existing objects on clusters, for the guards.
// Barriers keep a provider's users back until it is configured, if it ever is.
func (r *Result) Accesses() ([]guard.Access, error) {
	accesses := r.guarded.accesses(func(p *provider) bool { return neverSettles(p.Sources) != "" }, true)
	return accesses, r.guarded.err
}

// PlannedAccesses returns what a real plan, targeted or not, does to existing objects on clusters.
func PlannedAccesses(in Input) ([]guard.Access, error) {
	// No chart is read, so there is nothing to cancel.
	b, err := newBuilder(context.Background(), in)
	if err != nil {
		return nil, err
	}
	// What the plan deletes is still there while it is planned. What is in
	// neither the plan nor the state is gone, as after half a destroy.
	accesses := b.accesses(func(p *provider) bool {
		return slices.ContainsFunc(p.Instances(), (*forecast.Instance).IsConfigured)
	}, false)
	return accesses, b.err
}

func (b *builder) accesses(unknown func(*provider) bool, withForecast bool) []guard.Access {
	var accesses []guard.Access
	for instance := range b.allInstances {
		resource := instance.Address.Resource
		if resource.Mode != addrs.Managed || !kube.TalksToCluster(resource) || !instance.Exists() || instance.Change == nil && !withForecast {
			continue
		}
		node := b.providerOf(instance)
		access := guard.Access{
			Address: instance.Address.String(), At: locate(instance), Provider: config.ImpliedProvider(resource.Type),
			Deletes:          instance.Action() == planjson.Delete || instance.Action() == planjson.Replace,
			HasProviderBlock: node != nil && node.Range.Filename != "",
			ProviderUnknown:  node != nil && unknown(b.provider(node)),
		}
		if access.Deletes {
			access.StateUID, access.LiveUID = b.uids(instance, withForecast)
		}
		accesses = append(accesses, access)
	}
	return accesses
}

// uids returns the UID that the state holds for an object, and the one that the refresh found.
func (b *builder) uids(instance *forecast.Instance, askState bool) (stored, live string) {
	before := instance.Before()
	if live, ok := before["live_uid"].(string); ok {
		stored, _ = before["uid"].(string)
		return stored, live
	}
	if live = metadataUID(before); live != "" && askState {
		if object := b.state()[instance.Address]; object != nil {
			stored = metadataUID(object.Values)
		}
	}
	return stored, live
}

func metadataUID(values planjson.Values) string {
	if blocks, _ := values["metadata"].([]any); len(blocks) == 1 {
		metadata, _ := blocks[0].(planjson.Values)
		uid, _ := metadata["uid"].(string)
		return uid
	}
	return ""
}
