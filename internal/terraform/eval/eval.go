package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/config"
)

// frame is where an expression is evaluated.
type frame struct {
	*scope
	// repeat gives count.index, each.key and each.value, if they are asked for.
	repeat func() repetition
	names  *binding
	// templates counts the template files that enclose the expression.
	templates int
}

// binding is a name from a for expression, a dynamic block or a template, or
// the current item of a splat.
type binding struct {
	name   string
	symbol *hclsyntax.AnonSymbolExpr
	value  *value
	outer  *binding
}

func (fr frame) with(name string, v *value) frame {
	if name != "" {
		fr.names = &binding{name: name, value: v, outer: fr.names}
	}
	return fr
}

// bound returns the value of a name that is bound, or nil.
func (fr frame) bound(name string) *value {
	for b := fr.names; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}
	return nil
}

func (fr frame) evalAll(exprs []hclsyntax.Expression) []*value {
	values := make([]*value, len(exprs))
	for i, expr := range exprs {
		values[i] = fr.eval(expr)
	}
	return values
}

func (fr frame) eval(expr hclsyntax.Expression) *value {
	f := fr.forecast
	if !f.spend(1) || f.depth > maxDepth {
		return tooLarge(expr.StartRange())
	}
	f.depth++
	v := fr.evalOnce(expr)
	f.depth--
	if v.marks != 0 {
		f.secrets.note(v)
	}
	return v
}

func (fr frame) evalNode(expr hclsyntax.Expression) *value {
	switch e := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return knownValue(e.Val)
	case *hclsyntax.ParenthesesExpr:
		return fr.eval(e.Expression)
	case *hclsyntax.ScopeTraversalExpr:
		return fr.reference(e.Traversal)
	case *hclsyntax.RelativeTraversalExpr:
		return traverse(fr.eval(e.Source), e.Traversal)
	case *hclsyntax.IndexExpr:
		return index(fr.eval(e.Collection), fr.eval(e.Key), e.BracketRange)
	case *hclsyntax.TupleConsExpr:
		return listValue(fr.evalAll(e.Exprs))
	case *hclsyntax.ObjectConsExpr:
		return fr.object(e)
	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(e.Wrapped); name != "" && !e.ForceNonLiteral {
			return stringValue(name)
		}
		return fr.eval(e.Wrapped)
	case *hclsyntax.TemplateWrapExpr:
		return fr.eval(e.Wrapped)
	case *hclsyntax.TemplateExpr:
		return fr.concatenate(fr.evalAll(e.Parts), e.SrcRange)
	case *hclsyntax.TemplateJoinExpr:
		parts := fr.eval(e.Tuple)
		if parts.unpack().kind != list {
			return fr.concatenate([]*value{parts}, e.Range())
		}
		return fr.concatenate(parts.elements(), e.Range()).marked(parts.marks)
	case *hclsyntax.ConditionalExpr:
		condition := fr.eval(e.Condition)
		return fr.conditional(e, condition).marked(condition.marks)
	case *hclsyntax.UnaryOpExpr:
		return fr.operate(e.Op, e.SrcRange, fr.eval(e.Val))
	case *hclsyntax.BinaryOpExpr:
		left, right := fr.eval(e.LHS), fr.eval(e.RHS)
		return fr.binary(e, left, right).marked(ownMarks(left, right))
	case *hclsyntax.FunctionCallExpr:
		return fr.call(e)
	case *hclsyntax.ForExpr:
		return fr.comprehension(e)
	case *hclsyntax.SplatExpr:
		source := fr.eval(e.Source)
		return fr.splat(e, source).marked(source.marks)
	case *hclsyntax.AnonSymbolExpr:
		for b := fr.names; b != nil; b = b.outer {
			if b.symbol == e {
				return b.value
			}
		}
	}
	return unsure(expr.Range(), "tfsplit does not know this kind of expression")
}

func (fr frame) reference(traversal hcl.Traversal) *value {
	root, at := traversal.RootName(), traversal.SourceRange()
	if v := fr.bound(root); v != nil {
		return traverse(v, traversal[1:])
	}
	if fr.templates > 0 {
		return failedValue(at, "the template uses a variable that it is not given")
	}
	if builtin := fr.builtin(root); builtin != nil {
		return traverse(builtin, traversal[1:])
	}
	node, rest := fr.module.Lookup(traversal)
	if node == nil {
		return unsure(at, "it refers to something that is not declared")
	}
	return traverse(fr.valueOf(node), rest)
}

func (fr frame) builtin(name string) *value {
	f := fr.forecast
	switch name {
	case "path":
		return objectValue(map[string]*value{"module": stringValue(fr.module.Dir), "root": stringValue("."), "cwd": stringValue(f.cwd)})
	case "terraform", "tofu":
		return objectValue(map[string]*value{"workspace": stringValue(f.evidence.Workspace), "applying": knownValue(cty.False)})
	case "count", "each":
		if fr.repeat == nil {
			return nil
		}
		r := fr.repeat()
		return &value{kind: object, keys: repetitionKeys, load: func(key string) *value {
			if key == "value" {
				return r.value
			}
			return r.key
		}}
	default:
		return nil
	}
}

var repetitionKeys = []string{"index", "key", "value"}

// settle evaluates the whole of one argument or named value, with a budget of
// its own. A failure ends here: the engine would fail on this node, and try
// cannot catch that from another.
func (s *scope) settle(node *config.Node, instance *Instance, evaluate func() *value) *value {
	f := s.forecast
	outerSteps, outerOpened := f.steps, f.opened
	f.steps, f.opened = 0, nil
	v := evaluate()
	for _, read := range f.opened {
		read.Node, read.Instance = node, instance
		f.reads = append(f.reads, read)
	}
	f.steps, f.opened = outerSteps, outerOpened
	if v.kind != failed {
		return v
	}
	if v.failure.read == nil {
		if s.address.IsKnown() && (instance == nil || !instance.Address.Key.IsUnknown()) {
			f.failures = append(f.failures, Failure{node, v.failure.Doubt})
		}
		return unsure(v.failure.At, v.failure.Why)
	}
	read := *v.failure.read
	read.Node, read.Instance = node, instance
	f.reads = append(f.reads, read)
	return unknownFrom(nil)
}
