package barrier

import (
	"fmt"
	"slices"

	"tfsplit/internal/kube"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// namespacesNeeded returns those that must be there before a member is applied.
func (b *builder) namespacesNeeded(m *member) []string {
	if m.after.release == nil {
		return m.after.namespaces()
	}
	made := b.made(m)
	own := namespacesAmong(made)
	if m.after.release.CreateNamespace {
		own = append(own, m.after.release.Namespace)
	}
	return slices.DeleteFunc(side{made, m.after.release}.namespaces(), func(name string) bool { return slices.Contains(own, name) })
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
		if observed[m] || !m.installs() || !isNew(m.Instance) && m.after.release == nil {
			continue
		}
		if m.mayDryRun() && m.after.objects[0].Namespace == "" {
			b.awaitNamespaceName(m)
		}
		b.awaitNamespace(m, found{b.unnamedMakersFor(index, m), splitter.Inferred})
		// A release with nothing to wait for need not have its chart read.
		if len(index.makers)+len(index.bringers)+len(b.Hints.Supplies) > 0 || len(b.releases) > 1 || m.after.release == nil {
			for _, name := range b.namespacesNeeded(m) {
				b.awaitNamespace(m, b.namespaceSuppliers(index, m, name, false))
			}
		}
	}
}

func (b *builder) awaitNamespace(m *member, f found) {
	if len(f.suppliers) > 0 && m.mayDryRun() && b.mayBeSchemaless(m) {
		b.block(instanceConsumer(m.Instance), f.suppliers, namespaceReason(splitter.BarrierNamespace, f))
	} else {
		b.block(instanceConsumer(m.Instance), b.unordered(m, f.suppliers), namespaceReason(splitter.BarrierOrder, f))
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
