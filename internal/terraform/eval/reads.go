package eval

import (
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// Read is a function call that reads a file.
type Read struct {
	Node *config.Node
	// Instance is nil unless the call is in the arguments of a resource.
	Instance *Instance
	At       hcl.Range
	// Path is a value, which must not be shown.
	Path string
	// Missing is set where the call fails since the file is not there.
	Missing bool
	// PathFrom is what the path refers to, if the file is missing.
	PathFrom []*config.Node
}

func readsFile(function string) bool {
	return strings.HasPrefix(function, "file") && function != "fileset" || function == "templatefile"
}

// Reads returns the reads in all that the engine did not get through, or with everywhere set, in all.
func (f *Forecast) Reads(everywhere bool) []Read {
	readsFiles := callsAny(readsFile)
	for _, node := range f.config.Nodes {
		if f.Planned(node) && !everywhere || node.Kind == config.Done || node.Kind == config.Call {
			continue
		}
		switch {
		case !readsFiles(node):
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

// callsAny returns a test for the nodes that call a function whose name matches.
func callsAny(matches func(name string) bool) func(*config.Node) bool {
	// The calls of one module share their syntax.
	found := map[hclsyntax.Node]bool{}
	return func(node *config.Node) bool {
		var syntax hclsyntax.Node = node.Body
		if node.Argument != nil {
			syntax = node.Argument.Expr
		}
		if _, ok := found[syntax]; !ok {
			found[syntax] = false
			_ = hclsyntax.VisitAll(syntax, func(n hclsyntax.Node) hcl.Diagnostics {
				if call, ok := n.(*hclsyntax.FunctionCallExpr); ok && matches(strings.TrimPrefix(call.Name, "core::")) {
					found[syntax] = true
				}
				return nil
			})
		}
		return found[syntax]
	}
}
