package terraform

import (
	"fmt"
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/analysis/model"
	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// FixedPaths warns of a missing file that Terraform reads while it validates the configuration, which no target
// avoids. It is only for "tfsplit check": a real plan reports the error itself.
type FixedPaths struct{}

// Name implements model.Rule.
func (FixedPaths) Name() string { return "fixed-paths" }

// Check implements model.Rule.
func (FixedPaths) Check(m *model.Model) []model.Finding {
	if m.Plan() != nil {
		return nil
	}

	var findings []model.Finding
	warned := map[hcl.Range]bool{}
	for _, read := range m.Forecast().FileReads(false) {
		if !read.Missing || warned[read.At] || !isReadByValidation(read) {
			continue
		}

		warned[read.At] = true
		findings = append(findings, model.Warning{
			Kind: splitter.WarnUnsure,
			At:   model.Location(read.At),
			Cause: fmt.Sprintf("%s reads a file that is not there. Its path is fixed, so every plan fails, "+
				"whatever its targets.", read.Node),
			Remedy: "Put the file there first, or take the path from an attribute of the resource that writes it.",
		})
	}
	return findings
}

// isReadByValidation reports whether a call is certain to be made while no variable and no resource has a value.
func isReadByValidation(read eval.FileRead) bool {
	var enclosing hclsyntax.Node = read.Node.Body
	if read.Node.Argument != nil {
		enclosing = read.Node.Argument.Expr
	}

	hasFixedArguments := false
	isConditional := false
	_ = hclsyntax.VisitAll(enclosing, func(syntax hclsyntax.Node) hcl.Diagnostics {
		if !syntax.Range().Overlaps(read.At) {
			return nil
		}

		switch syntax := syntax.(type) {
		case *hclsyntax.FunctionCallExpr:
			if syntax.Range() == read.At && !slices.ContainsFunc(syntax.Args, isUnknownToValidation) {
				hasFixedArguments = true
			}
		case *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr:
			isConditional = true
		case *hclsyntax.Block:
			if syntax.Type == "dynamic" {
				isConditional = true
			}
		}
		return nil
	})
	return hasFixedArguments && !isConditional
}

// isUnknownToValidation treats an object that is written out as known, whatever it holds.
func isUnknownToValidation(argument hclsyntax.Expression) bool {
	_, isObject := argument.(*hclsyntax.ObjectConsExpr)
	if isObject {
		return false
	}

	return slices.ContainsFunc(argument.Variables(), func(reference hcl.Traversal) bool {
		return reference.RootName() != "path"
	})
}
