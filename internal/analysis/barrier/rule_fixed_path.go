package barrier

import (
	"slices"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/eval"
	"tfsplit/splitter"
)

// fixedPaths warns of a missing file that the engine reads while it validates, which no target avoids.
// Where the engine has run, its own error says so.
var fixedPaths = rule{up: func(f *facts, out *findings) {
	if f.Evidence.Run != nil {
		return
	}
	warned := map[hcl.Range]bool{}
	for _, read := range f.forecast.Reads(false) {
		if read.Missing && !warned[read.At] && isReadByValidation(read) {
			warned[read.At] = true
			out.warn(splitter.WarnInput, location(read.At), "", "%s reads a file that is not there. Its path is fixed, so every plan fails, "+
				"whatever its targets. Put the file there first, or take the path from an attribute of what writes it.", read.Node)
		}
	}
}}

// isReadByValidation reports whether a call is sure to be made while no variable and no resource has a value.
func isReadByValidation(read eval.Read) bool {
	var syntax hclsyntax.Node = read.Node.Body
	if read.Node.Argument != nil {
		syntax = read.Node.Argument.Expr
	}
	var fixed, conditional bool
	_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
		if !n.Range().Overlaps(read.At) {
			return nil
		}
		switch n := n.(type) {
		case *hclsyntax.FunctionCallExpr:
			fixed = fixed || n.Range() == read.At && !slices.ContainsFunc(n.Args, isUnknownToValidation)
		case *hclsyntax.ConditionalExpr, *hclsyntax.ForExpr, *hclsyntax.BinaryOpExpr:
			conditional = true
		case *hclsyntax.Block:
			conditional = conditional || n.Type == "dynamic"
		}
		return nil
	})
	return fixed && !conditional
}

// isUnknownToValidation takes an object that is written out as known, whatever it holds.
func isUnknownToValidation(argument hclsyntax.Expression) bool {
	_, isObject := argument.(*hclsyntax.ObjectConsExpr)
	return !isObject && slices.ContainsFunc(argument.Variables(), func(t hcl.Traversal) bool { return t.RootName() != "path" })
}
