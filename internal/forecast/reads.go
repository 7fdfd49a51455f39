package forecast

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/config"
)

// Read is a function call that reads a file.
type Read struct {
	Node *config.Node
	// Instance is nil unless the call is in the arguments of a resource.
	Instance *Instance
	At       hcl.Range
	// Path is a value, which must not be shown.
	Path string
	// PathFrom is what the path refers to, where the call fails since the file is not there.
	PathFrom []*config.Node
}

func readsFile(function string) bool {
	return strings.HasPrefix(function, "file") && function != "fileset" || function == "templatefile"
}

// Reads returns the reads in all that the engine did not get through, or with everywhere set, in all.
func (f *Forecast) Reads(everywhere bool) []Read {
	readsFiles := map[hclsyntax.Node]bool{}
	for _, node := range f.config.Nodes {
		if f.Planned(node) && !everywhere || node.Kind == config.Done || node.Kind == config.Call {
			continue
		}
		var syntax hclsyntax.Node = node.Body
		if node.Argument != nil {
			syntax = node.Argument.Expr
		}
		reads, ok := readsFiles[syntax]
		if !ok {
			reads = calls(syntax, readsFile)
			readsFiles[syntax] = reads
		}
		switch {
		case !reads:
		case node.Kind == config.Resource:
			for _, instance := range f.Instances(node) {
				instance.argumentTrail(instance.argumentNames())
			}
		case node.Kind == config.Provider:
			f.Provider(node)
		default:
			for _, s := range f.scopesOf(node.Module) {
				s.valueOf(node)
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(f.reads), func(read Read) bool { return f.Planned(read.Node) && !everywhere })
}

// calls reports whether syntax calls a function whose name matches.
func calls(syntax hclsyntax.Node, matches func(name string) bool) bool {
	found := false
	_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
		if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && matches(call.Name) {
			found = true
		}
		return nil
	})
	return found
}
