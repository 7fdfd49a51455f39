package preview

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
)

// rewriteBody makes references to stand-ins unknown, and paths those of the original.
func (w *rewriter) rewriteBody(node *config.Node, body *hclsyntax.Body) {
	for name, attr := range body.Attributes {
		switch {
		case name == "replace_triggered_by", name == "source" && node.Kind == config.Call:
		case name == "depends_on":
			each([]hclsyntax.Node{attr}, func(e *hclsyntax.ScopeTraversalExpr) {
				if named, _ := node.Module.Lookup(e.Traversal); named != nil && w.isAbsent(named) {
					w.replace(e.Range(), w.nothing(node.Module))
				}
			})
		default:
			_ = hclsyntax.Walk(attr.Expr, &expressionRewriter{rewriter: w, module: node.Module})
		}
	}
	for _, block := range body.Blocks {
		w.rewriteBody(node, block.Body)
	}
}

type expressionRewriter struct {
	*rewriter
	module *config.Module
	// tries counts the calls of try and can around the syntax at hand.
	tries int
	// index is the last expression of the form collection[key] that was entered.
	index *hclsyntax.IndexExpr
}

func catchesErrors(syntax hclsyntax.Node) bool {
	call, ok := syntax.(*hclsyntax.FunctionCallExpr)
	return ok && (functionName(call) == "try" || functionName(call) == "can")
}

func (w *expressionRewriter) Enter(syntax hclsyntax.Node) hcl.Diagnostics {
	if catchesErrors(syntax) {
		w.tries++
	}
	switch e := syntax.(type) {
	case *hclsyntax.IndexExpr:
		w.index = e
	case *hclsyntax.FunctionCallExpr:
		w.rewriteCall(e)
	case *hclsyntax.ScopeTraversalExpr:
		w.rewriteReference(e)
	}
	return nil
}

func (w *expressionRewriter) Exit(syntax hclsyntax.Node) hcl.Diagnostics {
	if catchesErrors(syntax) {
		w.tries--
	}
	return nil
}

func (w *expressionRewriter) rewriteCall(call *hclsyntax.FunctionCallExpr) {
	switch {
	case len(call.Args) == 0 || call.ExpandFinal:
	case w.unknown[call]:
		w.wrap(call.Range(), "([try(", ", null), "+unknown+"][1])")
	case takesPath(call):
		w.anchor(call.Args[0], "[^/~]", w.root)
	case functionName(call) == "abspath":
		w.anchor(call.Args[0], "[^/]|$", w.cwd)
	}
}

// anchor puts a folder before a path that starts as a relative one does.
func (w *rewriter) anchor(path hclsyntax.Expression, start, folder string) {
	w.wrap(path.Range(), "replace(", ", "+quote("/^("+start+")/")+", "+quote(strings.ReplaceAll(folder, "$", "$$")+"/$1")+")")
}

func (w *expressionRewriter) rewriteReference(e *hclsyntax.ScopeTraversalExpr) {
	if parts := config.Parts(e); len(parts) == 2 && parts[0].Name == "path" {
		switch parts[1].Name {
		case "cwd":
			w.replace(e.Range(), "("+quote(w.cwd)+")")
		case "module":
			// It is relative, and so the same, unless the module is installed at an absolute path.
			w.wrap(e.Range(), "trimprefix(", ", "+quote(w.tree)+")")
		}
		return
	}
	named, rest := w.module.Lookup(e.Traversal)
	switch {
	case named == nil:
	case w.isAbsent(named):
		w.replace(e.Range(), unknown)
	case w.understated[named.Declaration]:
		w.wrap(e.Range(), "(true ? "+unknown+" : ", ")")
	case w.pinned[named.Declaration]:
		// One instance is as the copy plans it, for where its key goes the original fails. Only try could turn that into a value.
		if picked, ok := w.pickedInstance(e, rest); ok && w.tries == 0 {
			w.wrap(picked, "try(", ", "+unknown+")")
		} else {
			w.wrap(e.Range(), "(local."+w.nameFor(named)+"_open ? "+unknown+" : ", ")")
		}
	}
}

// pickedInstance returns the expression around a reference that picks one instance by its key, if there is one.
func (w *expressionRewriter) pickedInstance(e *hclsyntax.ScopeTraversalExpr, rest hcl.Traversal) (hcl.Range, bool) {
	if len(rest) > 0 {
		_, isKey := rest[0].(hcl.TraverseIndex)
		return e.Range(), isKey
	}
	if w.index != nil && w.index.Collection == e {
		return w.index.Range(), true
	}
	return hcl.Range{}, false
}
