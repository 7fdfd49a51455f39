package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/forecast"
	"tfsplit/internal/kube"
	"tfsplit/internal/settings"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// namespaces is what the inventory says of namespaces, by name.
type namespaces struct {
	// makers are pending changes that are the namespace, and bringers are
	// releases that create it on the side.
	makers, bringers map[string][]*member
	// inUse holds the providers on whose cluster the state has it, or something in it.
	inUse map[string][]*provider
}

func (b *builder) indexNamespaces() *namespaces {
	index := &namespaces{map[string][]*member{}, map[string][]*member{}, map[string][]*provider{}}
	for _, m := range b.members {
		if m.Exists() && !isNew(m.Instance) {
			for _, name := range distinct(append(m.before.namespaces(), namespacesAmong(m.before.objects)...)) {
				if !slices.Contains(index.inUse[name], m.provider) {
					index.inUse[name] = append(index.inUse[name], m.provider)
				}
			}
		}
		if !m.installs() || !isNew(m.Instance) {
			continue
		}
		for _, name := range namespacesAmong(m.after.objects) {
			index.makers[name] = append(index.makers[name], m)
		}
		if release := m.after.release; release != nil && release.CreateNamespace {
			index.bringers[release.Namespace] = append(index.bringers[release.Namespace], m)
		}
	}
	return index
}

// namespacesAmong returns the names of the objects that are namespaces.
func namespacesAmong(objects []kube.Object) []string {
	var names []string
	for _, object := range objects {
		if object.GroupKind == namespaceKind && object.Name != "" {
			names = append(names, object.Name)
		}
	}
	return names
}

// namespaces returns those that the release or the objects are in.
func (s side) namespaces() []string {
	var names []string
	if s.release != nil {
		names = append(names, s.release.Namespace)
	}
	for _, object := range s.objects {
		names = append(names, object.Namespace)
	}
	return slices.DeleteFunc(distinct(names), func(name string) bool { return name == "" || kube.SystemNamespace(name) })
}

// namespacesNeeded returns those that must be there before a member is applied.
func (m *member) namespacesNeeded() []string {
	if m.after.release != nil && m.after.release.CreateNamespace {
		return nil
	}
	return m.after.namespaces()
}

// missingNamespaces blocks what would be dry-run in, or would race, a namespace that is still to be made.
func (b *builder) missingNamespaces() {
	index := b.indexNamespaces()
	observed := map[*member]bool{}
	for _, f := range b.failures {
		if f.Class.Cause != planjson.MissingNamespace {
			continue
		}
		if m := b.failingMember(f); m != nil {
			observed[m] = true
			b.awaitObservedNamespace(index, m, f)
		}
	}
	for _, m := range b.members {
		if observed[m] || !m.installs() || !isNew(m.Instance) {
			continue
		}
		if m.mayDryRun() && m.after.objects[0].Namespace == "" {
			b.awaitNamespaceName(m)
		}
		for _, name := range m.namespacesNeeded() {
			f := b.namespaceSuppliers(index, m, name, false)
			if m.mayDryRun() && len(f.suppliers) > 0 && b.mayBeSchemaless(m) {
				b.block(instanceConsumer(m.Instance), f.suppliers, namespaceReason(splitter.BarrierNamespace, f))
			} else {
				b.block(instanceConsumer(m.Instance), b.unordered(m, f.suppliers), namespaceReason(splitter.BarrierOrder, f))
			}
		}
	}
}

// awaitNamespaceName blocks a dry run in a namespace whose very name is not
// known. The provider then sends it to no namespace, in words that say nothing.
func (b *builder) awaitNamespaceName(m *member) {
	failures := b.failuresOf(instanceConsumer(m.Instance), planjson.Unrecognized)
	sources := m.PathSources("manifest", "metadata", "namespace")
	if len(sources.Origins) > 0 && neverSettles(sources) == "" && b.mayBeSchemaless(m) {
		reason := namespaceReason(splitter.BarrierNamespace, found{evidence: splitter.Proven})
		reason.Observed = explain(failures)
		b.block(instanceConsumer(m.Instance), sources.Instances(), reason)
	}
}

func namespaceReason(kind splitter.BarrierKind, f found) splitter.Reason {
	detail := "is dry-run at plan time in a namespace that is not there yet"
	if kind == splitter.BarrierOrder {
		detail = "needs its namespace at apply, and nothing orders it after that"
	}
	return splitter.Reason{Kind: kind, Evidence: f.evidence, Detail: detail, Awaits: splitter.Awaited{Namespace: true}}
}

func (b *builder) awaitObservedNamespace(index *namespaces, m *member, failed *failure) {
	name := failed.Class.Namespace
	f := b.namespaceSuppliers(index, m, name, true)
	if len(f.suppliers) == 0 {
		failed.notes = append(failed.notes, fmt.Sprintf("Nothing that is still to be applied creates the namespace of %s. Check its name. %s",
			m.Address, noSupplierHint(nil, []string{name})))
		return
	}
	reason := namespaceReason(splitter.BarrierNamespace, f)
	reason.Observed, failed.explained = true, true
	b.block(instanceConsumer(m.Instance), f.suppliers, reason)
	// The name is a value, which the stage plan does not hold.
	b.warnGuess(m, f, "the namespace of "+m.Address.String(), nil, []string{"NAME"})
}

// mayDryRun reports whether the member is a custom resource that the plan has yet to accept.
func (m *member) mayDryRun() bool {
	return m.Address.Resource.Type == manifestType && !m.plannedWell() && len(m.after.objects) == 1 &&
		m.after.objects[0].Kind != "" && !kube.BuiltIn(m.after.objects[0].GroupKind)
}

// mayBeSchemaless is true unless the CRD can be read and has a schema. A
// namespace that goes early without need costs less than a stage that fails.
func (b *builder) mayBeSchemaless(m *member) bool {
	object := m.after.objects[0]
	for _, d := range b.definersOf(object.GroupKind) {
		if !b.isElsewhere(d.Instance, m) {
			return slices.Contains(d.definition.Schemaless, object.Version)
		}
	}
	for _, p := range b.presenceOf(m.provider, object.GroupKind, object.Version) {
		if p.definition != nil {
			return slices.Contains(p.definition.Schemaless, object.Version)
		}
	}
	return true
}

// namespaceSuppliers ranks what may create a namespace. Unless it is known to
// be missing, it stops at what is proven, and trusts the state.
func (b *builder) namespaceSuppliers(index *namespaces, m *member, name string, missing bool) found {
	inUse := !missing && slices.ContainsFunc(index.inUse[name], func(p *provider) bool { return b.likeness(p, m.provider) != kube.Different })
	made := tier{splitter.Proven, func() []*forecast.Instance { return b.oneOf(index.makers[name], m) }}
	if inUse {
		// Only a namespace that is replaced goes away for a while.
		return best(tier{splitter.Proven, func() []*forecast.Instance {
			return slices.DeleteFunc(made.find(), func(i *forecast.Instance) bool { return !i.Exists() })
		}})
	}
	tiers := []tier{
		b.declaredTier(m, func(supply settings.Supply) bool { return slices.Contains(supply.Namespaces, name) }),
		made,
		{splitter.Proven, func() []*forecast.Instance {
			return b.oneOf(append(b.renderersOf(name, m), index.bringers[name]...), m)
		}},
	}
	if missing {
		tiers = append(tiers, b.opaqueTiers(m, func(*member) bool { return false })...)
	}
	return best(tiers...)
}

// renderersOf returns the other pending releases whose chart renders a namespace.
func (b *builder) renderersOf(name string, consumer *member) []*member {
	var releases []*member
	for _, m := range b.releases {
		if m != consumer && m.installs() && slices.Contains(namespacesAmong(b.made(m)), name) {
			releases = append(releases, m)
		}
	}
	return releases
}
