package explain

import (
	"slices"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/splitter"
)

// supplied ends at the supplier itself: it makes something that no value leads to.
func (t *tracer) supplied(b barrier) finding {
	if b.Kind == splitter.BarrierProvider && b.consumer != nil && !b.NeedsFile {
		provider := providerOf(b.consumer)
		return finding{place: place{kind: splitter.CauseSupplier, subject: provider.String(), at: declaration(provider)}, word: wordServer}
	}
	found := finding{place: place{splitter.CauseSupplier, b.supplier.Address.Block().String(), declaration(b.supplier.Node), b.Kind}, word: t.wordSupplier}
	// What would fail only at apply is a barrier of the kind order, and has the same cause.
	switch {
	case b.Kind == splitter.BarrierSchema:
	case b.Awaits.Kind != "":
		found.supplies, found.names = splitter.BarrierCRD, []string{b.Awaits.Kind}
	case b.Awaits.Namespace:
		found.supplies = splitter.BarrierNamespace
	}
	return found
}

func wordServer(findings []finding) (detail, remedy string) {
	names := waitsFor(findings)
	return findings[0].subject + " cannot connect until " + list(names) + agreeing(names, " is", " are") + " applied",
		"move what uses that provider to a root module of its own."
}

// outlived is the cause on the way down, where the supplier is what is deleted first.
func outlived(b barrier) finding {
	if node := b.supplier.Node; b.Kind == splitter.BarrierProvider && node != nil && node.Provider != nil {
		server := addrs.BlockOf(b.Consumer)
		if b.consumer != nil && !b.consumer.Module.Path.IsRoot() {
			server = b.consumer.Module.Path.Ancestor(1).String()
		}
		at := place{kind: splitter.CauseSupplier, subject: node.Provider.String(), at: declaration(node.Provider)}
		return finding{place: at, names: []string{server}, word: wordServerOutlives}
	}
	return finding{place: place{kind: splitter.CauseSupplier, subject: addrs.BlockOf(b.Consumer), at: b.ConsumerAt}, word: wordOutlives}
}

func wordServerOutlives(findings []finding) (detail, remedy string) {
	return findings[0].subject + " is configured from " + list(collect(findings, namesOf)) + ", which must outlive what is deleted through it", ""
}

func wordOutlives(findings []finding) (detail, remedy string) {
	return findings[0].subject + " must outlive " + list(waitsFor(findings)), ""
}

func (t *tracer) wordSupplier(findings []finding) (detail, remedy string) {
	first, kinds := findings[0], collect(findings, namesOf)
	who, does := first.subject, "makes"
	if providers.For(first.supplier.Address.Resource).Release != nil {
		who, does = "the chart of "+who, "holds"
	}
	if !slices.ContainsFunc(findings, func(f finding) bool { return f.Evidence == splitter.Proven || f.Evidence == splitter.Declared }) {
		who, does = first.subject, "is taken to supply"
	}
	switch {
	case first.NeedsFile && first.consumer != nil && providers.For(first.consumer.Resource).Release != nil && first.Kind == splitter.BarrierRead:
		return first.subject + " writes a file that a release needs while it is planned", ""
	case first.NeedsFile && first.Kind == splitter.BarrierRead:
		return first.subject + " writes a file that is read while planning", "use the attribute that holds the content, and not the file."
	case first.NeedsFile:
		return first.subject + " writes a file that a provider is configured from", ""
	case first.supplies == splitter.BarrierCRD && len(kinds) > 0:
		return who + " " + does + agreeing(kinds, " the CRD of ", " the CRDs of ") + list(kinds), t.letTheEngineOrder(findings)
	case first.Kind == splitter.BarrierSchema:
		return who + " changes the schema of a CRD", "upgrade the CRD in one revision, and change its objects in the next."
	case first.supplies == splitter.BarrierNamespace:
		return first.subject + " creates a namespace", t.letTheEngineOrder(findings)
	case first.Kind == splitter.BarrierRead && !slices.ContainsFunc(findings, func(f finding) bool { return !isDataSource(f.consumer) }):
		return first.subject + " makes what a data source needs, and the read does not wait for it",
			"give the data source a depends_on that leads to " + first.subject + ", unless a count, a for_each or a provider needs what it reads."
	case first.Kind == splitter.BarrierRead:
		return first.subject + " makes what is looked up or imported while planning", ""
	case first.Kind == splitter.BarrierHandover:
		return first.subject + " deletes an object that another resource creates", "hand the object over with a moved block, or with removed and import blocks."
	default:
		return first.subject + " must be applied first", ""
	}
}

// letTheEngineOrder says how objects could share a stage with what they need on the cluster.
func (t *tracer) letTheEngineOrder(findings []finding) string {
	first := findings[0]
	if slices.ContainsFunc(findings, func(f finding) bool { return f.consumer == nil || f.consumer.Kind != config.Resource }) {
		return ""
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return providers.For(f.consumer.Resource).Manifest != "" }) {
		return "put these objects in a chart whose release depends on " + first.subject + ". A manifest is checked on the cluster while it is planned."
	}
	if slices.ContainsFunc(findings, func(f finding) bool { return f.Observed || t.dryRuns(f.consumer) }) {
		return ""
	}
	return "give what needs it a depends_on that leads to " + first.subject + "."
}

func isDataSource(node *config.Node) bool {
	return node != nil && node.Kind == config.Resource && node.Resource.Mode == addrs.Data
}

func (t *tracer) dryRuns(node *config.Node) bool {
	dryRuns := providers.For(node.Resource).DryRuns
	return dryRuns != nil && node.Resource.Mode == addrs.Managed && node.Provider != nil && dryRuns(t.Forecast.Provider(node.Provider).Settings)
}
