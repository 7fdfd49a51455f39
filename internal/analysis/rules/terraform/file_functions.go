package terraform

import (
	"tfsplit/internal/analysis/model"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

const causeReadsUnwrittenFile = "reads a file that is still to be written"

// FileFunctions delays a call such as file() or filesha256() whose file is missing or about to change.
//
// Like the other rules about reads, it has no counterpart for destroy: these barriers follow dependencies, which
// Terraform reverses itself.
type FileFunctions struct{}

// Name implements model.Rule.
func (FileFunctions) Name() string { return "file-functions" }

// Check implements model.Rule.
func (FileFunctions) Check(m *model.Model) []model.Finding {
	// A call that succeeded in the plan matters only if something may rewrite its file.
	mayWriteFiles := len(m.FileWriters()) > 0 || len(m.Provisioners()) > 0

	var findings []model.Finding
	for _, read := range m.Forecast().FileReads(mayWriteFiles) {
		consumer := model.Consumer{Node: read.Node, Instance: read.Instance}

		findings = append(findings, model.Barrier{
			Consumer:  consumer,
			Suppliers: m.FileSuppliers(read.Node, read.Path, read.PathFrom),
			Kind:      splitter.BarrierRead,
			Cause:     causeReadsUnwrittenFile,
			At:        model.Location(read.At),
			Explains:  m.ErrorsOf(consumer, planjson.MissingFile),
			NeedsFile: true,
		})
	}
	return findings
}
