package barrier

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/providers"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const (
	readsFile   = "reads a file that is still to be written"
	readsAbsent = "reads something that is not there yet"
)

// failingReads blocks a function or data source that would fail on what is not there yet, or would read
// a file that is about to change. It has no way down: it runs along dependencies, which the engine reverses.
var failingReads = rule{up: func(f *facts, out *findings) {
	for _, read := range f.forecast.Reads(len(f.writers())+len(f.provisioners()) > 0) {
		awaitFile(f, out, consumer{read.Node, read.Instance}, f.fileSuppliers(read.Path, read.PathFrom, read.Node), location(read.At), planjson.MissingFile)
	}
	for instance := range f.allInstances {
		if instance.Node != nil && instance.Address.Resource.Mode == addrs.Data {
			dataSourceReads(f, out, instance)
		}
	}
	for _, m := range f.releases {
		if m.Change == nil {
			unwrittenChart(f, out, m)
		}
	}
	for _, failed := range f.failures {
		failedRead := failed.Class.Cause == planjson.Unrecognized && !failed.Address.IsZero() && failed.Address.Resource.Mode != addrs.Managed
		if failedRead || failed.Class.Cause == planjson.MissingFile {
			f.blame(failed, func(node *config.Node) bool { return unforeseenRead(f, out.fallback(failed), failed, node) })
		}
	}
}}

func awaitFile(f *facts, out *findings, c consumer, s found, at splitter.Location, causes ...planjson.Cause) {
	if len(s.suppliers) > 0 {
		out.block(c, s, splitter.Reason{
			Kind: splitter.BarrierRead, Detail: readsFile, NeedsFile: true, ConsumerAt: at, Observed: out.explain(f.failuresOf(c, causes...)...),
		})
	}
}

// unwrittenChart blocks a release whose local chart, or a dependency of it, is not there, until what writes it has been applied.
func unwrittenChart(f *facts, out *findings, m *member) {
	release := m.after.release
	path := f.cleanPath(release.Chart)
	if path == "" || release.Repository != "" {
		return
	}
	if _, err := os.Stat(path); err == nil {
		if release.UpdatesDependencies || !m.installs() || !f.chartOf(m).LacksDependency {
			return
		}
		path = filepath.Join(path, "charts")
	}
	var writers []*eval.Instance
	for _, file := range slices.Sorted(maps.Keys(f.writers())) {
		if file == path || strings.HasPrefix(file, path+string(filepath.Separator)) {
			writers = append(writers, f.writers()[file]...)
		}
	}
	s := proven(writers...).unless(func(i *eval.Instance) bool { return f.dependsOn(i.Node, m.Node) })
	if len(writers) == 0 && (filepath.IsAbs(release.Chart) || strings.HasPrefix(release.Chart, ".")) {
		// One that configures the cluster is behind every release.
		s = inferred(f.provisionersBehind(m.Node)...).unless(func(i *eval.Instance) bool { return f.dependsOn(m.provider.node, i.Node) })
	}
	if len(s.suppliers) > 0 {
		out.block(m.consumer(), s, splitter.Reason{
			Kind: splitter.BarrierRead, Detail: "has a chart that is still to be written", NeedsFile: true,
			Observed: out.explain(f.failuresOf(m.consumer(), planjson.Unrecognized)...),
		})
	}
}

// dataSourceReads blocks a data source that names a file that is to be
// written, or that looks up the very kind of thing that it is named after.
func dataSourceReads(f *facts, out *findings, instance *eval.Instance) {
	node, c := instance.Node, instanceConsumer(instance)
	var named []*eval.Instance
	if len(f.writers()) > 0 {
		for _, text := range eval.Strings(instance.After(node.Arguments())) {
			named = append(named, f.fileSuppliers(text, nil, node).suppliers...)
		}
		awaitFile(f, out, c, f.notAwaitedBy(instance, proven(named...)), splitter.Location{}, planjson.MissingFile, planjson.Unrecognized)
	}
	if len(named) > 0 || f.forecast.Reached(node) && instance.Action() != planjson.Read {
		return
	}
	path := f.fileOf(instance)
	_, err := os.Stat(path)
	missingFile := path != "" && err != nil
	sameType := func(s *eval.Instance) bool { return s.Address.Resource.Type == node.Resource.Type }
	// One that waits for a resource of its type looks that one up, and not the others that its arguments pass by.
	looksUp := providers.For(node.Resource).File == "" && !slices.ContainsFunc(instance.DeferredBy().Instances(), sameType)
	suppliers := inferred(f.forecast.NearestPending(node.DirectReferences())...).unless(func(s *eval.Instance) bool {
		return s.Action() != planjson.Create || !missingFile && (!looksUp || !sameType(s))
	})
	out.awaitRead(f, instance, suppliers, splitter.Reason{Kind: splitter.BarrierRead, Detail: readsAbsent, NeedsFile: missingFile})
}

// unforeseenRead judges by structure a read that failed in the plan: it is
// mended by the pending changes that its arguments come from. A data source is
// read at once when those come through a local, a variable or an output.
func unforeseenRead(f *facts, out *findings, failed *failure, node *config.Node) bool {
	reason := splitter.Reason{Kind: splitter.BarrierRead, Observed: true, Detail: readsAbsent, ConsumerAt: failed.location()}
	if failed.Class.Cause == planjson.MissingFile {
		reason.Detail, reason.NeedsFile = readsFile, true
	}
	arguments := slices.DeleteFunc(slices.Clone(node.Dependencies), func(n *config.Node) bool { return n.Kind == config.Provider })
	if failed.Address.IsZero() {
		arguments = append(node.ReferencesAt(failed.Range.File, failed.Range.Line), node.Module.References(node.Attribute("depends_on"))...)
	}
	suppliers := f.forecast.NearestPending(arguments)
	out.block(consumer{node: node}, inferred(suppliers...), reason)
	return len(suppliers) > 0 && out.explain(failed)
}
