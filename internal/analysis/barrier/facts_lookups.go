package barrier

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/lists"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// lookup is a data source, an ephemeral resource or an import, which the engine reads while it plans.
type lookup struct {
	*eval.Instance
	// answered is set where the plan read it without an error, and empty where that found nothing.
	answered, empty bool
}

// lookups yields all but those that have found what they look for.
func (f *facts) lookups(yield func(lookup) bool) {
	for instance := range f.allInstances {
		known := providers.For(instance.Address.Resource)
		if !instance.IsConfigured() || known.Offline || known.File != "" {
			continue
		}
		l := lookup{Instance: instance, answered: f.forecast.Planned(instance.Node) && instance.Action() != planjson.Read}
		if instance.Node.IsManaged() && (len(instance.Node.Imports) == 0 || (l.answered || instance.Exists()) && len(f.failuresOf(instanceConsumer(instance), planjson.FailedImport)) == 0) {
			continue
		}
		if l.empty = l.answered && isEmpty(instance, known); (l.empty || !l.answered) && !yield(l) {
			return
		}
	}
}

// isEmpty reports whether a read gave nulls or an empty list, where others give an error.
func isEmpty(data *eval.Instance, known providers.Resource) bool {
	values := data.Before()
	if known.UIDs != nil {
		_, live := known.UIDs(values)
		return live == "" && data.Address.Resource.Mode == addrs.Data
	}
	for name, value := range values {
		if len(kubernetes.Items(value)) > 0 && !slices.Contains(data.Node.Arguments(), name) {
			return false
		}
	}
	return values != nil && len(providers.Listed(data.Address.Resource.Type)) > 0
}

// awaitRead blocks a read until its suppliers are applied, as far as the engine does not see to that.
func (out *findings) awaitRead(f *facts, read *eval.Instance, s found, reason splitter.Reason) {
	c := instanceConsumer(read)
	s = f.notAwaitedBy(read, s.unless(func(i *eval.Instance) bool { return i == read || f.dependsOn(i.Node, read.Node) }))
	if len(s.suppliers) == 0 {
		return
	}
	if reason.Observed = out.explain(f.failuresOf(c, planjson.Unrecognized, planjson.FailedImport)...) || reason.Observed; reason.Observed {
		out.block(c, s, reason)
		return
	}
	// One apply leaves a deferred read until all that it depends on is there. That ends once what defers it goes early.
	deferrers := read.DeferredBy().Instances()
	inTime := func(i *eval.Instance) bool { return len(deferrers) > 0 && f.dependsOn(read.Node, i.Node) }
	out.prefer(c, s.unless(inTime), reason)
	out.prefer(c, s.unless(func(i *eval.Instance) bool { return !inTime(i) }), reason, deferrers...)
}

// creation is a resource that is still to be created, as its arguments name it.
type creation struct {
	*eval.Instance
	providers.Identity
}

// creations are those of one type.
type creations struct {
	all   []creation
	byKey map[string][]creation
}

func (f *facts) creationsOf(resourceType string) *creations {
	if f.creations[resourceType] != nil {
		return f.creations[resourceType]
	}
	found := &creations{byKey: map[string][]creation{}}
	for _, node := range f.Config.Nodes {
		if !node.IsManaged() || node.Resource.Type != resourceType || len(node.Imports) > 0 {
			continue
		}
		for _, instance := range f.forecast.Instances(node) {
			if instance.Action() != planjson.Create || instance.Exists() {
				continue
			}
			c := creation{instance, identityArguments(instance)}
			keys, _ := c.Keys()
			for _, key := range lists.Distinct(keys) {
				found.byKey[key] = append(found.byKey[key], c)
			}
			found.all = append(found.all, c)
		}
	}
	f.creations[resourceType] = found
	return found
}

// askedFor returns those that a lookup asks for by name or by tags.
func (c *creations) askedFor(lookup providers.Identity) []creation {
	candidates := c.all
	if keys, exact := lookup.Keys(); exact && len(lookup.Names) <= 1 {
		// The name, or else any tag, must be the resource's too.
		slices.Sort(keys[len(lookup.Names):])
		candidates = c.byKey[append(keys, "")[0]]
	}
	return slices.DeleteFunc(slices.Clone(candidates), func(other creation) bool { return !lookup.Asks(other.Identity) })
}

func identityArguments(instance *eval.Instance) providers.Identity {
	return providers.IdentityOf(instance.Address.Resource.Type, instance.After(providers.IdentityArguments(instance.Node.Arguments())))
}

// newBehind returns the new things that some nodes are or lead to, with no other change in between.
func (f *facts) newBehind(nodes []*config.Node) []*eval.Instance {
	return slices.DeleteFunc(f.forecast.NearestPending(nodes), func(i *eval.Instance) bool { return !isNew(i) })
}
