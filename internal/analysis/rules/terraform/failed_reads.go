package terraform

import (
	"slices"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/lists"
	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
	"tfsplit/planjson"
	"tfsplit/splitter"
)

// FailedReads explains a read that failed in the plan, if no other rule does, by the pending changes that its
// arguments come from. Terraform does not defer a data source for changes that reach it through a local value, a
// variable or an output.
type FailedReads struct{}

// Name implements model.Rule.
func (FailedReads) Name() string { return "failed-reads" }

// Check implements model.Rule.
func (FailedReads) Check(m *model.Model) []model.Finding {
	var findings []model.Finding
	for _, planError := range m.Errors() {
		isOnRead := !planError.Address.IsZero() && planError.Address.Resource.Mode != addrs.Managed
		isFailedRead := isOnRead && planError.Class.Cause == planjson.Unrecognized
		if !isFailedRead && planError.Class.Cause != planjson.MissingFile {
			continue
		}

		findings = append(findings, fallbackBarriers(m, planError, func(node *config.Node) model.Barrier {
			return failedReadBarrier(m, planError, node)
		})...)
	}
	return findings
}

func failedReadBarrier(m *model.Model, planError *model.PlanError, node *config.Node) model.Barrier {
	inputs := inputsOfFailedRead(planError, node)
	barrier := model.Barrier{
		Consumer:  model.NodeConsumer(node),
		Suppliers: model.Inferred(m.Forecast().NearestPending(inputs)...),
		Kind:      splitter.BarrierRead,
		Cause:     model.CauseReadsMissingObject,
	}

	if planError.Class.Cause == planjson.MissingFile {
		barrier.Suppliers = model.Inferred(m.PossibleFileWriters(missingPath(m, planError, node), inputs)...)
		barrier.Cause = causeReadsUnwrittenFile
		barrier.NeedsFile = true
		return barrier
	}

	// A lookup of one subnet does not fail for lack of another.
	read := m.FailedInstance(planError)
	barrier.Suppliers = barrier.Suppliers.Without(func(supplier *eval.Instance) bool {
		return read != nil && supplier.Address.Resource.Type == node.Resource.Type && !mayName(read, supplier)
	})
	return barrier
}

// missingPath returns the absolute path of the one file that a node failed to read, or "" if that is not known.
func missingPath(m *model.Model, planError *model.PlanError, node *config.Node) string {
	if read := m.FailedInstance(planError); read != nil && read.Address.Resource.Mode == addrs.Data {
		return m.FileOf(read)
	}

	var paths []string
	for _, read := range m.Forecast().FileReads(false) {
		if read.Node == node && (read.Missing || read.Path == "") {
			paths = append(paths, m.AbsolutePath(read.Path))
		}
	}
	if paths = lists.Distinct(paths); len(paths) != 1 {
		return ""
	}
	return paths[0]
}

// inputsOfFailedRead returns what a data source refers to or, for a function call, what the line of the call and
// depends_on refer to.
func inputsOfFailedRead(planError *model.PlanError, node *config.Node) []*config.Node {
	if !planError.Address.IsZero() {
		return lists.Filter(node.Dependencies, func(dependency *config.Node) bool {
			return dependency.Kind != config.Provider
		})
	}

	onLine := node.ReferencesAt(planError.Range.File, planError.Range.Line)
	return slices.Concat(onLine, node.Module.References(node.Attribute("depends_on")))
}
