package terraform

import (
	"fmt"

	"tfsplit/internal/analysis/model"
	"tfsplit/splitter"
)

// UnknownBlocks reports the blocks of a type that is newer than tfsplit, and so may hide any barrier. A plan that
// succeeded has answered that question.
type UnknownBlocks struct{}

// Name implements model.Rule.
func (UnknownBlocks) Name() string { return "unknown-blocks" }

// Check implements model.Rule.
func (UnknownBlocks) Check(m *model.Model) []model.Finding {
	if m.Plan() != nil && len(m.Errors()) == 0 {
		return nil
	}

	var findings []model.Finding
	for _, module := range m.Config().Modules() {
		for _, block := range module.UnknownBlocks() {
			gap := model.Gap{
				Kind:  splitter.GapExpression,
				At:    model.Location(block.DefRange()),
				Cause: fmt.Sprintf("tfsplit does not know blocks of the type %q.", block.Type),
			}
			if m.Plan() == nil {
				gap.Remedy = `If the name is spelled correctly, run "tfsplit plan" to see their effect.`
			}
			findings = append(findings, gap)
		}
	}
	return findings
}
