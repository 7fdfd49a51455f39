package barrier

import (
	"os"
	"slices"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const readsFile = "reads a file that is still to be written"

// failingReads blocks a function or data source that would fail on what is not
// there yet, or would read a file that is about to change.
func (b *builder) failingReads() {
	for _, read := range b.forecast.Reads(len(b.writers()) > 0) {
		c := consumer{node: read.Node}
		if read.Instance != nil {
			c = instanceConsumer(read.Instance)
		}
		b.awaitFile(c, b.fileSuppliers(read.Path, read.PathFrom, read.Node), location(read.At), planjson.MissingFile)
	}
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Resource && node.Resource.Mode == addrs.Data {
			for _, instance := range b.forecast.Instances(node) {
				b.dataSourceReads(instance)
			}
		}
	}
	for _, f := range b.failures {
		failedRead := f.Class.Cause == planjson.Unrecognized && !f.Address.IsZero() && f.Address.Resource.Mode != addrs.Managed
		if !f.explained && len(f.notes) == 0 && (failedRead || f.Class.Cause == planjson.MissingFile) {
			b.blame(f, func(node *config.Node) bool { return b.unforeseenRead(f, node) })
		}
	}
}

func (b *builder) awaitFile(c consumer, f found, at splitter.Location, causes ...planjson.Cause) {
	if len(f.suppliers) > 0 {
		b.block(c, f.suppliers, splitter.Reason{
			Kind: splitter.BarrierRead, Evidence: f.evidence, Detail: readsFile, NeedsFile: true, ConsumerAt: at,
			Observed: explain(b.failuresOf(c, causes...)),
		})
	}
}

// notAwaitedBy leaves out the suppliers that a data source is deferred for in
// any case: a read that waits for as long as they are pending is no trouble.
func (b *builder) notAwaitedBy(data *forecast.Instance, suppliers []*forecast.Instance) []*forecast.Instance {
	deferrers := data.DeferredBy().Instances()
	return slices.DeleteFunc(slices.Clone(suppliers), func(supplier *forecast.Instance) bool {
		return slices.ContainsFunc(deferrers, func(d *forecast.Instance) bool { return d == supplier || b.dependsOn(d.Node, supplier.Node) })
	})
}

// dataSourceReads blocks a data source that names a file that is to be
// written, or that looks up the very kind of thing that it is named after.
func (b *builder) dataSourceReads(instance *forecast.Instance) {
	node, c := instance.Node, instanceConsumer(instance)
	var named []*forecast.Instance
	if len(b.writers()) > 0 {
		for _, text := range forecast.Strings(instance.After(node.Arguments())) {
			named = append(named, b.fileSuppliers(text, nil, node).suppliers...)
		}
		b.awaitFile(c, found{b.notAwaitedBy(instance, distinct(named)), splitter.Proven}, splitter.Location{}, planjson.MissingFile, planjson.Unrecognized)
	}
	if len(named) > 0 || b.forecast.Reached(node) && instance.Action() != planjson.Read {
		return
	}
	var missingFile bool
	if isLocalFile(node.Resource) {
		path := b.filenameOf(instance.After([]string{"filename"}))
		_, err := os.Stat(path)
		missingFile = path != "" && err != nil
	}
	sameType := func(s *forecast.Instance) bool { return s.Address.Resource.Type == node.Resource.Type }
	// One that waits for a resource of its type looks that one up, and not the others that its arguments pass by.
	looksUp := !isLocalFile(node.Resource) && !slices.ContainsFunc(instance.DeferredBy().Instances(), sameType)
	suppliers := slices.DeleteFunc(b.forecast.NearestPending(node.DirectReferences()), func(s *forecast.Instance) bool {
		return s.Action() != planjson.Create || !missingFile && (!looksUp || !sameType(s))
	})
	b.block(c, b.notAwaitedBy(instance, suppliers), splitter.Reason{
		Kind: splitter.BarrierRead, Evidence: splitter.Inferred, Detail: readsAbsent, NeedsFile: missingFile,
	})
}

const readsAbsent = "reads something that is not there yet"

// unforeseenRead judges by structure a read that failed in the plan: it is
// mended by the pending changes that its arguments come from. A data source is
// read at once when those come through a local, a variable or an output.
func (b *builder) unforeseenRead(f *failure, node *config.Node) bool {
	reason := splitter.Reason{
		Kind: splitter.BarrierRead, Evidence: splitter.Inferred, Observed: true,
		Detail: readsAbsent, ConsumerAt: splitter.Location{File: f.Range.File, Line: f.Range.Line},
	}
	if f.Class.Cause == planjson.MissingFile {
		reason.Detail, reason.NeedsFile = readsFile, true
	}
	arguments := slices.DeleteFunc(slices.Clone(node.Dependencies), func(n *config.Node) bool { return n.Kind == config.Provider })
	if f.Address.IsZero() {
		arguments = append(node.ReferencesAt(f.Range.File, f.Range.Line), node.Module.References(node.Attribute("depends_on"))...)
	}
	suppliers := b.forecast.NearestPending(arguments)
	b.block(consumer{node: node}, suppliers, reason)
	return len(suppliers) > 0
}
