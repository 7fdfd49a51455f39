package barrier

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"tfsplit/internal/addrs"
	"tfsplit/internal/config"
	"tfsplit/internal/forecast"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const readsFile = "reads a file that is still to be written"

// failingReads blocks a function or data source that fails on what is not there yet.
func (b *builder) failingReads() {
	for _, read := range b.forecast.Reads() {
		c := consumer{node: read.Node}
		if read.Instance != nil {
			c = instanceConsumer(read.Instance)
		}
		if f := b.fileSuppliers(read.Path, read.PathFrom, read.Node); len(f.suppliers) > 0 {
			b.block(c, f.suppliers, splitter.Reason{
				Kind: splitter.BarrierRead, Evidence: f.evidence, Detail: readsFile, NeedsFile: true, ConsumerAt: location(read.At),
				Observed: explain(b.failuresOf(c, planjson.MissingFile)),
			})
		}
	}
	for _, node := range b.Config.Nodes {
		if node.Kind == config.Resource && node.Resource.Mode == addrs.Data && isLocalFile(node.Resource) && !b.forecast.Planned(node) {
			b.fileDataSources(node)
		}
	}
	for _, f := range b.failures {
		failedRead := f.Class.Cause == planjson.Unrecognized && !f.Address.IsZero() && f.Address.Resource.Mode != addrs.Managed
		if !f.explained && len(f.notes) == 0 && (failedRead || f.Class.Cause == planjson.MissingFile) {
			b.blame(f, func(node *config.Node) bool { return b.unforeseenRead(f, node) })
		}
	}
}

func isLocalFile(resource addrs.Resource) bool {
	return resource.Type == "local_file" || resource.Type == "local_sensitive_file"
}

// filenameOf returns the cleaned path of a local_file, or "" if it is not known.
func (b *builder) filenameOf(values planjson.Values) string {
	name, _ := values["filename"].(string)
	if name == "" || strings.Contains(name, forecast.Placeholder) {
		return ""
	}
	path, err := filepath.Abs(config.Resolve(b.Config.Dir, name))
	if err != nil {
		return ""
	}
	return path
}

// fileSuppliers finds what writes a file: a local_file of that name that the
// reader depends on, or else the pending changes that the path comes from.
func (b *builder) fileSuppliers(path string, pathFrom []*config.Node, reader *config.Node) found {
	wanted := b.filenameOf(planjson.Values{"filename": path})
	return best(
		tier{splitter.Proven, func() (writers []*forecast.Instance) {
			for _, node := range b.Config.Nodes {
				if !node.IsManaged() || !isLocalFile(node.Resource) || b.dependsOn(node, reader) || node == reader {
					continue
				}
				for _, instance := range b.forecast.Instances(node) {
					if instance.IsPending() && b.filenameOf(instance.After([]string{"filename"})) == wanted {
						writers = append(writers, instance)
					}
				}
			}
			return writers
		}},
		tier{splitter.Inferred, func() []*forecast.Instance { return b.forecast.NearestPending(pathFrom) }},
	)
}

func (b *builder) fileDataSources(node *config.Node) {
	for _, instance := range b.forecast.Instances(node) {
		path := b.filenameOf(instance.After([]string{"filename"}))
		if _, err := os.Stat(path); path == "" || err == nil || instance.DeferredBy().Defers() {
			continue
		}
		c := instanceConsumer(instance)
		if f := b.fileSuppliers(path, node.DirectReferences(), node); len(f.suppliers) > 0 {
			b.block(c, f.suppliers, splitter.Reason{
				Kind: splitter.BarrierRead, Evidence: f.evidence, Detail: readsFile, NeedsFile: true,
				Observed: explain(b.failuresOf(c, planjson.MissingFile, planjson.Unrecognized)),
			})
		}
	}
}

// unforeseenRead judges by structure a read that failed in the plan: it is
// mended by the pending changes that its arguments come from. A data source is
// read at once when those come through a local, a variable or an output.
func (b *builder) unforeseenRead(f *failure, node *config.Node) bool {
	reason := splitter.Reason{
		Kind: splitter.BarrierRead, Evidence: splitter.Inferred, Observed: true,
		Detail: "reads something that is not there yet", ConsumerAt: splitter.Location{File: f.Range.File, Line: f.Range.Line},
	}
	if f.Class.Cause == planjson.MissingFile {
		reason.Detail, reason.NeedsFile = readsFile, true
	}
	arguments := slices.DeleteFunc(slices.Clone(node.Dependencies), func(n *config.Node) bool { return n.Kind == config.Provider })
	if f.Address.IsZero() {
		arguments = node.ReferencesAt(f.Range.File, f.Range.Line)
	}
	suppliers := b.forecast.NearestPending(arguments)
	b.block(consumer{node: node}, suppliers, reason)
	return len(suppliers) > 0
}
