package barrier

import (
	"slices"

	"tfsplit/internal/kubernetes"
	"tfsplit/internal/kubernetes/kubeconfig"
	"tfsplit/internal/lists"
	"tfsplit/internal/project/settings"
	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// found is the suppliers of one need, from the best tier that has any.
type found struct {
	suppliers []*eval.Instance
	evidence  splitter.Evidence
	// anyOne is set where one of them will do. The likeliest is then the first.
	anyOne bool
}

func proven(suppliers ...*eval.Instance) found {
	return found{suppliers: lists.Distinct(suppliers), evidence: splitter.Proven}
}

func inferred(suppliers ...*eval.Instance) found {
	return found{suppliers: lists.Distinct(suppliers), evidence: splitter.Inferred}
}

// unless leaves out the suppliers that need no barrier.
func (s found) unless(inTime func(*eval.Instance) bool) found {
	if s.anyOne && slices.ContainsFunc(s.suppliers, inTime) {
		s.suppliers = nil
	}
	s.suppliers = slices.DeleteFunc(slices.Clone(s.suppliers), inTime)
	return s
}

// unordered keeps the suppliers that a member would race: those with no dependency either way.
func (f *facts) unordered(m *member, s found) found {
	return s.unless(func(i *eval.Instance) bool { return f.dependsOn(m.Node, i.Node) || f.dependsOn(i.Node, m.Node) })
}

// notAwaitedBy leaves out the suppliers that a data source is deferred for in
// any case: a read that waits for as long as they are pending is no trouble.
func (f *facts) notAwaitedBy(data *eval.Instance, s found) found {
	deferrers := data.DeferredBy().Instances()
	return s.unless(func(supplier *eval.Instance) bool {
		return slices.ContainsFunc(deferrers, func(d *eval.Instance) bool { return d == supplier || f.dependsOn(d.Node, supplier.Node) })
	})
}

// tier finds suppliers on one kind of evidence.
type tier func() found

func best(tiers ...tier) found {
	for _, find := range tiers {
		if s := find(); len(s.suppliers) > 0 {
			return s
		}
	}
	return found{}
}

// isSure reports whether there are suppliers, on better evidence than their place in the graph.
func (s found) isSure() bool {
	return s.evidence == splitter.Declared || s.evidence == splitter.Proven || s.evidence == splitter.Known
}

// declaredTier finds the pending changes that a hint names for a need.
func (f *facts) declaredTier(m *member, covers func(settings.Supply) bool) tier {
	return func() found {
		var refs []settings.Ref
		for _, supply := range f.Hints.Supplies {
			if covers(supply) {
				refs = append(refs, supply.By)
			}
		}
		return found{suppliers: f.pendingIn(refs...), evidence: splitter.Declared}.unless(func(i *eval.Instance) bool {
			return i == m.Instance || f.dependsOn(i.Node, m.Node) || f.isElsewhere(i, m)
		})
	}
}

// isElsewhere reports whether an instance is known to be on another cluster than a member.
func (f *facts) isElsewhere(instance *eval.Instance, m *member) bool {
	other := f.memberOf[instance]
	return other != nil && f.likeness(other.provider, m.provider) == kubeconfig.Different
}

// oneOf narrows members that each supply the whole need. One will do if it is sure
// to be on the consumer's cluster: best one that the consumer depends on, or else
// one that could be planned already. In doubt, all go first.
func (f *facts) oneOf(candidates []*member, m *member) found {
	candidates = slices.DeleteFunc(lists.Distinct(candidates), func(c *member) bool { return c == m || f.isElsewhere(c.Instance, m) })
	if upstream := slices.DeleteFunc(slices.Clone(candidates), func(c *member) bool { return f.dependsOn(c.Node, m.Node) }); len(upstream) > 0 {
		candidates = upstream
	}
	var all, referred, planned, others []*eval.Instance
	for _, c := range candidates {
		switch all = append(all, c.Instance); {
		case f.likeness(c.provider, m.provider) != kubeconfig.Same:
		case f.dependsOn(m.Node, c.Node):
			referred = append(referred, c.Instance)
		case c.Change != nil:
			planned = append(planned, c.Instance)
		default:
			others = append(others, c.Instance)
		}
	}
	if sure := slices.Concat(referred, planned, others); len(sure) > 0 {
		return found{sure, splitter.Proven, true}
	}
	return proven(all...)
}

// opaqueTiers find suppliers among what cannot be read, but for what is ruled out.
func (f *facts) opaqueTiers(m *member, ruledOut func(*eval.Instance) bool) []tier {
	eligible := func(instance *eval.Instance) bool {
		return instance.IsPending() && instance.IsConfigured() && instance != m.Instance && !f.dependsOn(instance.Node, m.Node) &&
			!f.isElsewhere(instance, m) && !ruledOut(instance)
	}
	nearest := func(installs func(*eval.Instance) bool) tier {
		return func() found {
			return inferred(f.nearestTo(m, func(i *eval.Instance) bool { return eligible(i) && installs(i) })...)
		}
	}
	anyOpaque := func() found {
		guess := found{evidence: splitter.Guessed}
		for instance := range f.allInstances {
			if instance.IsConfigured() && instance.IsPending() && f.isOpaque(instance) && eligible(instance) && !f.dependsOn(m.provider.node, instance.Node) {
				guess.suppliers = append(guess.suppliers, instance)
			}
		}
		return guess
	}
	return []tier{
		nearest(func(i *eval.Instance) bool { return f.isOpaque(i) || f.startsOperator(i) }),
		nearest(f.isWorkload),
		anyOpaque,
		// A managed cluster brings kinds of its own. It comes last, since all that is in it depends on it.
		func() found { return inferred(m.provider.configuredBy...) },
	}
}

// nearestTo returns the first instances that fit on each path of a member's dependencies, its provider aside.
func (f *facts) nearestTo(m *member, fits func(*eval.Instance) bool) (nearest []*eval.Instance) {
	if m.Node == nil {
		return nil
	}
	config.Upstream(m.Node.Dependencies, func(node *config.Node) bool {
		if !node.IsManaged() {
			return node.Kind != config.Provider
		}
		before := len(nearest)
		for _, instance := range f.forecast.Instances(node) {
			if fits(instance) {
				nearest = append(nearest, instance)
			}
		}
		return len(nearest) == before
	})
	return nearest
}

// isOpaque reports whether an instance may install anything, for all that can be read.
func (f *facts) isOpaque(instance *eval.Instance) bool {
	if instance.Node.Provisions() && instance.Action() != planjson.Update || providers.For(instance.Address.Resource).IsAddOn {
		return true
	}
	m := f.memberOf[instance]
	if m == nil {
		return false
	}
	if m.after.release != nil {
		return !f.chartOf(m).Readable
	}
	return slices.ContainsFunc(m.after.objects, func(object kubernetes.Object) bool { return object.Kind == "" })
}

// startsOperator reports whether an instance can be read, but sets code going
// that may register kinds: a release with a workload, or a custom resource for an operator.
func (f *facts) startsOperator(instance *eval.Instance) bool {
	m := f.memberOf[instance]
	return m != nil && (m.after.release != nil && f.chartOf(m).RunsCode ||
		slices.ContainsFunc(f.made(m), func(object kubernetes.Object) bool { return !kubernetes.BuiltIn(object.GroupKind) }))
}

// isWorkload reports whether an instance is code on its own, which is seldom an operator.
func (f *facts) isWorkload(instance *eval.Instance) bool {
	m := f.memberOf[instance]
	return m != nil && slices.ContainsFunc(m.after.objects, kubernetes.RunsCode)
}
