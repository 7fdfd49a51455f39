package terraform

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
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
		suppliers := m.FileSuppliers(read.Node, read.Path, read.PathFrom)
		if !suppliers.IsEmpty() && isRetriedByApply(m, read, suppliers) {
			continue
		}

		findings = append(findings, model.Barrier{
			Consumer:  consumer,
			Suppliers: suppliers,
			Kind:      splitter.BarrierRead,
			Cause:     causeReadsUnwrittenFile,
			At:        model.Location(read.At),
			Explains:  m.ErrorsOf(consumer, planjson.MissingFile),
			NeedsFile: true,
		})
	}
	return findings
}

// isRetriedByApply reports whether one apply gets a read right although its file is missing during the plan. For
// example:
//
//	config_path = can(file(local_file.access.filename)) ? local_file.access.filename : null
//
// Terraform configures a provider again during the apply, and by then the file exists. That is enough if the result
// reaches only providers that need not connect during the plan. A resource would keep its planned value, or fail
// because it differs.
func isRetriedByApply(m *model.Model, read eval.FileRead, writers model.Suppliers) bool {
	if !isErrorCaught(read) || m.FileExists(m.AbsolutePath(read.Path)) {
		return false
	}
	for _, writer := range writers.Instances {
		if !m.DependsOn(read.Node, writer.Node) {
			return false
		}
	}

	isHarmless := true
	config.WalkDependents([]*config.Node{read.Node}, func(node *config.Node) bool {
		switch node.Kind {
		case config.Resource, config.Call:
			isHarmless = false
		case config.Provider:
			waiting := *m.Provider(node)
			waiting.WaitsOn = writers.Instances
			if waiting.LogsIn || len(connectingUsers(m, &waiting)) > 0 {
				isHarmless = false
			}
			return false
		}
		return isHarmless
	})
	return isHarmless
}

// isErrorCaught reports whether a read fails on a missing file, inside can or try. fileexists does not fail: it
// returns false, and Terraform then stops the apply because the result has changed.
func isErrorCaught(read eval.FileRead) bool {
	var enclosing hclsyntax.Node = read.Node.Body
	if read.Node.Argument != nil {
		enclosing = read.Node.Argument.Expr
	}

	var functions []string
	_ = hclsyntax.VisitAll(enclosing, func(syntax hclsyntax.Node) hcl.Diagnostics {
		call, isCall := syntax.(*hclsyntax.FunctionCallExpr)
		if isCall && call.Range().Filename == read.At.Filename && call.Range().ContainsPos(read.At.Start) {
			functions = append(functions, call.Name)
		}
		return nil
	})

	isCaught := slices.Contains(functions, "can") || slices.Contains(functions, "try")
	return isCaught && !slices.Contains(functions, "fileexists")
}
