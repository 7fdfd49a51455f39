package barrier

import (
	"fmt"

	"tfsplit/planjson"
	"tfsplit/splitter"
)

// missingNamespaces parts a namespace from what would be dry-run in it, or would race it.
var missingNamespaces = rule{up: awaitNamespaces, down: namespacesOutliveObjects}

func awaitNamespaces(f *facts, out *findings) {
	index := f.indexNamespaces()
	observed := map[*member]bool{}
	for failed, m := range f.failingMembers(planjson.MissingNamespace) {
		observed[m] = true
		s := f.namespaceSuppliers(index, m, failed.Class.Namespace, true)
		if len(s.suppliers) == 0 {
			name := failed.Class.Namespace
			if f.forecast.IsSecret(name) {
				name = "NAME"
			}
			out.note(failed, fmt.Sprintf("Nothing that is still to be applied creates the namespace of %s. Check its name. %s",
				m.Address, noSupplierHint(nil, []string{name})))
			continue
		}
		out.block(m.consumer(), s, dryRunReason(out.explain(failed)))
		// The name is a value, which the stage plan does not hold.
		out.warnGuess(m, s, "the namespace of "+m.Address.String(), nil, []string{"NAME"})
	}
	for _, m := range f.members {
		if observed[m] || m.WaitsByItself || !m.installs() || !isNew(m.Instance) && m.after.release == nil {
			continue
		}
		if m.mayDryRun() && m.after.objects[0].Namespace == "" {
			awaitNamespaceName(f, out, m)
		}
		awaitNamespace(f, out, m, inferred(f.unnamedMakersFor(index, m)...))
		// A release with nothing to wait for need not have its chart read.
		if len(index.makers)+len(index.bringers)+len(f.Hints.Supplies) > 0 || len(f.releases) > 1 || m.after.release == nil {
			for _, name := range f.namespacesNeeded(m) {
				awaitNamespace(f, out, m, f.namespaceSuppliers(index, m, name, false))
			}
		}
	}
}

func awaitNamespace(f *facts, out *findings, m *member, s found) {
	if len(s.suppliers) > 0 && m.mayDryRun() && mayBeSchemaless(f, m) {
		out.block(m.consumer(), s, dryRunReason(false))
		return
	}
	out.block(m.consumer(), f.unordered(m, s), splitter.Reason{
		Kind: splitter.BarrierOrder, Detail: "needs its namespace at apply, and nothing orders it after that", Awaits: splitter.Awaited{Namespace: true},
	})
}

// awaitNamespaceName blocks a dry run in a namespace whose very name is not
// known. The provider then sends it to no namespace, in words that say nothing.
func awaitNamespaceName(f *facts, out *findings, m *member) {
	sources := m.PathSources(m.Manifest, "metadata", "namespace")
	if len(sources.Origins) > 0 && neverSettles(sources) == "" && mayBeSchemaless(f, m) {
		out.block(m.consumer(), proven(sources.Instances()...), dryRunReason(out.explain(f.failuresOf(m.consumer(), planjson.Unrecognized)...)))
	}
}

func dryRunReason(observed bool) splitter.Reason {
	return splitter.Reason{
		Kind: splitter.BarrierNamespace, Observed: observed,
		Detail: "is dry-run at plan time in a namespace that is not there yet", Awaits: splitter.Awaited{Namespace: true},
	}
}

// mayBeSchemaless is true unless the CRD can be read and has a schema. A
// namespace that goes early without need costs less than a stage that fails.
func mayBeSchemaless(f *facts, m *member) bool {
	schemaless, known := f.isSchemaless(m)
	return schemaless || !known
}

func namespacesOutliveObjects(f *facts, out *findings) {
	index := f.indexNamespaces()
	for _, m := range f.members {
		for _, name := range m.after.namespaces() {
			// Helm leaves a namespace that it created, so only what is the namespace counts.
			out.outlive(f, f.unordered(m, f.oneOf(index.makers[name], m)), m.Instance, splitter.BarrierOrder, "is the namespace that it is in, and nothing orders the two")
		}
	}
}
