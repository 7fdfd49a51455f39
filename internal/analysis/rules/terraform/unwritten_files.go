package terraform

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// UnwrittenFiles warns of a missing file that no pending change writes, where no plan has got as far as the read. Most
// often it is an input that the user has not put in place yet, so no stage would help.
type UnwrittenFiles struct{}

// Name implements model.Rule.
func (UnwrittenFiles) Name() string { return "unwritten-files" }

// Check implements model.Rule.
func (UnwrittenFiles) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, read := range m.Forecast().FileReads(false) {
		// A plan reports the read that it reached, and FixedPaths the read that fails every plan.
		if !read.Missing || m.Forecast().Reached(read.Node) || isReadByValidation(read) {
			continue
		}
		if !m.FileSuppliers(read.Node, read.Path, read.PathFrom).IsEmpty() {
			continue
		}

		findings = append(findings, model.Warning{
			Kind:   splitter.WarnUnsure,
			At:     model.Location(read.At),
			Cause:  fmt.Sprintf("%s reads a file that is not there, and no change is known to write it.", read.Node),
			Remedy: "Put the file there first, or name what writes it in an order or a step in .tfsplit.yaml.",
		})
	}
	return findings
}
