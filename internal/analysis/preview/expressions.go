package preview

import (
	"fmt"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/eval"
)

// rewriteBody makes the references to placeholders unknown, and makes paths name the original files.
func (w *rewriter) rewriteBody(node *config.Node, body *hclsyntax.Body) {
	for name, attr := range body.Attributes {
		switch {
		case name == "replace_triggered_by", name == "source" && node.Kind == config.Call:
			// Terraform allows no function call in these.
		case name == "depends_on":
			w.rewriteDependsOn(node.Module, attr)
		default:
			_ = hclsyntax.Walk(attr.Expr, &expressionRewriter{rewriter: w, module: node.Module})
		}
	}

	for _, block := range body.Blocks {
		w.rewriteBody(node, block.Body)
	}
}

func (w *rewriter) rewriteDependsOn(module *config.Module, attr *hclsyntax.Attribute) {
	for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](attr) {
		named, _ := module.Lookup(reference.Traversal)
		if named != nil && w.isAbsent(named) {
			w.edits.replace(reference.Range(), w.emptyResource(module))
		}
	}
}

// expressionRewriter is the [hclsyntax.Walker] that rewrites one expression.
type expressionRewriter struct {
	*rewriter
	module *config.Module

	// tryDepth counts the calls of try and can around the current syntax.
	tryDepth int
	// lastIndex is the last expression of the form collection[key] that was entered.
	lastIndex *hclsyntax.IndexExpr
}

func (w *expressionRewriter) Enter(syntax hclsyntax.Node) hcl.Diagnostics {
	if catchesErrors(syntax) {
		w.tryDepth++
	}

	switch expr := syntax.(type) {
	case *hclsyntax.IndexExpr:
		w.lastIndex = expr
	case *hclsyntax.FunctionCallExpr:
		w.rewriteCall(expr)
	case *hclsyntax.ScopeTraversalExpr:
		w.rewriteReference(expr)
	}

	return nil
}

func (w *expressionRewriter) Exit(syntax hclsyntax.Node) hcl.Diagnostics {
	if catchesErrors(syntax) {
		w.tryDepth--
	}

	return nil
}

func catchesErrors(syntax hclsyntax.Node) bool {
	call, ok := syntax.(*hclsyntax.FunctionCallExpr)

	return ok && (eval.FunctionName(call) == "try" || eval.FunctionName(call) == "can")
}

func (w *expressionRewriter) rewriteCall(call *hclsyntax.FunctionCallExpr) {
	if len(call.Args) == 0 || call.ExpandFinal {
		return
	}

	switch {
	case w.unknownSyntax[call]:
		// The call stays, so that the expression keeps its dependencies.
		w.edits.wrap(call.Range(), "([try(", ", null), "+unknownExpr+"][1])")
	case isFileFunction(call):
		w.prefixRelativePath(call.Args[0], "[^/~]", w.dirs.root)
	case eval.FunctionName(call) == "abspath":
		w.prefixRelativePath(call.Args[0], "[^/]|$", w.dirs.cwd)
	}
}

// prefixRelativePath makes Terraform put dir before a path whose start matches the pattern relativeStart.
func (w *rewriter) prefixRelativePath(path hclsyntax.Expression, relativeStart, dir string) {
	pattern := "/^(" + relativeStart + ")/"
	replacement := strings.ReplaceAll(dir, "$", "$$") + "/$1"

	w.edits.wrap(path.Range(), "replace(", fmt.Sprintf(", %s, %s)", quote(pattern), quote(replacement)))
}

func (w *expressionRewriter) rewriteReference(reference *hclsyntax.ScopeTraversalExpr) {
	if parts := config.AddressParts(reference); len(parts) == 2 && parts[0].Name == "path" {
		w.rewritePath(reference, parts[1].Name)
		return
	}

	named, rest := w.module.Lookup(reference.Traversal)
	if named == nil {
		return
	}

	switch {
	case w.isAbsent(named):
		w.edits.replace(reference.Range(), unknownExpr)
	case w.understated[named.Declaration]:
		w.edits.wrap(reference.Range(), "(true ? "+unknownExpr+" : ", ")")
	case w.pinned[named.Declaration]:
		w.rewriteReferenceToPinned(reference, named, rest)
	}
}

// rewritePath rewrites a reference such as path.cwd. name is its second part.
func (w *expressionRewriter) rewritePath(reference *hclsyntax.ScopeTraversalExpr, name string) {
	switch name {
	case "cwd":
		w.edits.replace(reference.Range(), "("+quote(w.dirs.cwd)+")")
	case "module":
		// This is relative, and so needs no change, unless the module is installed at an absolute path.
		w.edits.wrap(reference.Range(), "trimprefix(", ", "+quote(w.dirs.mirror)+")")
	}
}

// rewriteReferenceToPinned makes a reference unknown wherever the keys of the block are only assumed.
//
// A reference to one instance, such as x["a"], keeps the value that the copy plans: if the original
// turns out to lack that key, it fails, and does not get another value. Inside try or can it could get
// one, so there the reference is unknown too.
func (w *expressionRewriter) rewriteReferenceToPinned(
	reference *hclsyntax.ScopeTraversalExpr, block *config.Node, rest hcl.Traversal,
) {
	instance, picksInstance := w.instanceExpression(reference, rest)
	if picksInstance && w.tryDepth == 0 {
		w.edits.wrap(instance, "try(", ", "+unknownExpr+")")
		return
	}

	w.edits.wrap(reference.Range(), fmt.Sprintf("(local.%s_open ? %s : ", w.prefixFor(block), unknownExpr), ")")
}

// instanceExpression returns the range of the expression around a reference that picks one instance
// by its key, if there is one. rest is what follows the block in the reference.
func (w *expressionRewriter) instanceExpression(
	reference *hclsyntax.ScopeTraversalExpr, rest hcl.Traversal,
) (hcl.Range, bool) {
	// A constant key is part of the reference.
	if len(rest) > 0 {
		_, isKey := rest[0].(hcl.TraverseIndex)
		return reference.Range(), isKey
	}

	if w.lastIndex != nil && w.lastIndex.Collection == reference {
		return w.lastIndex.Range(), true
	}

	return hcl.Range{}, false
}
