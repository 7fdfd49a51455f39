package barrier

import (
	"slices"

	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/internal/settings"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// found is the suppliers of one need, from the best tier that has any.
type found struct {
	suppliers []*forecast.Instance
	evidence  splitter.Evidence
}

// isSure reports whether there are suppliers, on better evidence than their place in the graph.
func (f found) isSure() bool {
	return f.evidence == splitter.Declared || f.evidence == splitter.Proven || f.evidence == splitter.Known
}

// tier finds candidates on one kind of evidence.
type tier struct {
	evidence splitter.Evidence
	find     func() []*forecast.Instance
}

func best(tiers ...tier) found {
	for _, t := range tiers {
		if suppliers := t.find(); len(suppliers) > 0 {
			return found{distinct(suppliers), t.evidence}
		}
	}
	return found{}
}

// declaredTier finds the pending changes that a hint names for a need.
func (b *builder) declaredTier(m *member, covers func(settings.Supply) bool) tier {
	return tier{splitter.Declared, func() []*forecast.Instance {
		var refs []settings.Ref
		for _, supply := range b.Hints.Supplies {
			if covers(supply) {
				refs = append(refs, supply.By)
			}
		}
		return slices.DeleteFunc(b.pendingIn(refs...), func(i *forecast.Instance) bool {
			return i == m.Instance || b.dependsOn(i.Node, m.Node) || b.isElsewhere(i, m)
		})
	}}
}

// isElsewhere reports whether an instance is known to be on another cluster than a member.
func (b *builder) isElsewhere(instance *forecast.Instance, m *member) bool {
	other := b.memberOf[instance]
	return other != nil && b.likeness(other.provider, m.provider) == kube.Different
}

// oneOf narrows members that each supply the whole need. One will do if it is
// sure to be on the consumer's cluster: one that goes early anyway, one that the
// consumer depends on, or else one that could be planned already. In doubt, all go first.
func (b *builder) oneOf(candidates []*member, m *member) []*forecast.Instance {
	candidates = slices.DeleteFunc(slices.Clone(candidates), func(c *member) bool { return c == m || b.isElsewhere(c.Instance, m) })
	upstream := slices.DeleteFunc(slices.Clone(candidates), func(c *member) bool { return b.dependsOn(c.Node, m.Node) })
	if len(upstream) > 0 {
		candidates = upstream
	}
	var choice *member
	rank := func(c *member) (score int) {
		for _, merit := range []bool{b.supplying[c.Instance], b.dependsOn(m.Node, c.Node), c.Change != nil} {
			if score *= 2; merit {
				score++
			}
		}
		return score
	}
	all := make([]*forecast.Instance, len(candidates))
	for i, c := range candidates {
		if all[i] = c.Instance; b.likeness(c.provider, m.provider) == kube.Same && (choice == nil || rank(c) > rank(choice)) {
			choice = c
		}
	}
	if choice != nil {
		return []*forecast.Instance{choice.Instance}
	}
	return all
}

// opaqueTiers find suppliers among what cannot be read, but for what is ruled out.
func (b *builder) opaqueTiers(m *member, ruledOut func(*forecast.Instance) bool) []tier {
	eligible := func(instance *forecast.Instance) bool {
		return instance.IsPending() && instance.IsConfigured() && instance != m.Instance && !b.dependsOn(instance.Node, m.Node) &&
			!b.isElsewhere(instance, m) && !ruledOut(instance)
	}
	nearest := func(installs func(*forecast.Instance) bool) tier {
		return tier{splitter.Inferred, func() []*forecast.Instance {
			return b.nearestTo(m, func(i *forecast.Instance) bool { return eligible(i) && installs(i) })
		}}
	}
	anyOpaque := func() (installers []*forecast.Instance) {
		for instance := range b.allInstances {
			if instance.IsConfigured() && instance.IsPending() && b.isOpaque(instance) && eligible(instance) && !b.configuresProvider(instance, m.provider) {
				installers = append(installers, instance)
			}
		}
		return installers
	}
	return []tier{
		nearest(func(i *forecast.Instance) bool { return b.isOpaque(i) || b.startsOperator(i) }),
		nearest(b.isWorkload),
		{splitter.Guessed, anyOpaque},
		// A managed cluster brings kinds of its own. It comes last, since all that is in it depends on it.
		{splitter.Inferred, func() []*forecast.Instance { return m.provider.configuredBy }},
	}
}

// nearestTo returns the first instances that fit on each path of a member's dependencies, its provider aside.
func (b *builder) nearestTo(m *member, fits func(*forecast.Instance) bool) (nearest []*forecast.Instance) {
	if m.Node == nil {
		return nil
	}
	config.Upstream(m.Node.Dependencies, func(node *config.Node) bool {
		if !node.IsManaged() {
			return node.Kind != config.Provider
		}
		before := len(nearest)
		for _, instance := range b.forecast.Instances(node) {
			if fits(instance) {
				nearest = append(nearest, instance)
			}
		}
		return len(nearest) == before
	})
	return nearest
}

// configuresProvider reports whether an instance comes before the cluster itself is there.
func (b *builder) configuresProvider(instance *forecast.Instance, p *provider) bool {
	return b.dependsOn(p.node, instance.Node)
}

// isOpaque reports whether an instance may install anything, for all that can be read.
func (b *builder) isOpaque(instance *forecast.Instance) bool {
	if instance.Node.Provisions() && instance.Action() != planjson.Update || kube.IsAddOn(instance.Address.Resource.Type) {
		return true
	}
	m := b.memberOf[instance]
	if m == nil {
		return false
	}
	if m.after.release != nil {
		return !b.chartOf(m).Readable
	}
	return slices.ContainsFunc(m.after.objects, func(object kube.Object) bool { return object.Kind == "" })
}

// startsOperator reports whether an instance can be read, but sets code going
// that may register kinds: a release with a workload, or a custom resource for an operator.
func (b *builder) startsOperator(instance *forecast.Instance) bool {
	m := b.memberOf[instance]
	return m != nil && (m.after.release != nil && b.chartOf(m).RunsCode ||
		slices.ContainsFunc(b.made(m), func(object kube.Object) bool { return !kube.BuiltIn(object.GroupKind) }))
}

// isWorkload reports whether an instance is code on its own, which is seldom an operator.
func (b *builder) isWorkload(instance *forecast.Instance) bool {
	m := b.memberOf[instance]
	return m != nil && slices.ContainsFunc(m.after.objects, func(object kube.Object) bool {
		return slices.Contains([]string{"Deployment", "StatefulSet", "DaemonSet", "Job", "Pod"}, object.Kind)
	})
}

// warnGuess prints the hint that would settle a guess.
func (b *builder) warnGuess(m *member, f found, need string, kinds, namespaces []string) {
	if f.evidence == splitter.Guessed || f.evidence == splitter.Inferred && slices.Equal(f.suppliers, m.provider.configuredBy) {
		b.warn(splitter.WarnGuess, splitter.Location{}, settings.SupplyHint(hintAddress(f.suppliers[0]), kinds, namespaces),
			"Nothing that can be read supplies %s, so all that might goes first. Name the one that does in %s.", need, settings.FileName)
	}
}

// hintAddress names an instance in a form that stays valid once its keys are known.
func hintAddress(instance *forecast.Instance) string {
	if !instance.Address.Module.IsKnown() {
		return instance.Address.Block().String()
	}
	return instance.Address.Target().String()
}

// noSupplierHint is the end of a message on a need that nothing supplies.
func noSupplierHint(kinds, namespaces []string) string {
	return "If something in this configuration does, add this to " + settings.FileName + ":\n\n" + settings.SupplyHint("ADDRESS", kinds, namespaces)
}
