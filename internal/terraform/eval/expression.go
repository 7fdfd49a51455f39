package eval

import (
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

// evaluator evaluates expressions at one place in the configuration. It is passed
// by value, so a copy can bind more names without affecting the original.
type evaluator struct {
	// scope is the module instance in which references are resolved.
	*scope

	// repetition supplies count.index, each.key and each.value. It is nil where
	// those are not available. It is a function so that count or for_each is only
	// evaluated if an expression uses them.
	repetition func() repetitionData

	// bindings is the innermost local name, or nil.
	bindings *binding

	// templateDepth counts the calls of templatefile and templatestring around the
	// expression.
	templateDepth int
}

// binding is an entry in a linked list of local names. A name comes from a for
// expression, a dynamic block or the variables of a template. The current item of
// a splat has no name, and is identified by splatItem instead.
type binding struct {
	name      string
	splatItem *hclsyntax.AnonSymbolExpr
	value     *value
	outer     *binding
}

// bind returns an evaluator with one more local name. It ignores an empty name,
// such as the key variable of a for expression that has none.
func (ev evaluator) bind(name string, v *value) evaluator {
	if name != "" {
		ev.bindings = &binding{name: name, value: v, outer: ev.bindings}
	}

	return ev
}

// localValue returns the value of a local name, or nil if it is not bound.
func (ev evaluator) localValue(name string) *value {
	for b := ev.bindings; b != nil; b = b.outer {
		if b.name == name {
			return b.value
		}
	}

	return nil
}

// evalTopLevel evaluates one whole argument or named value, with its own budget of
// steps. It attributes the files that are read, and any failure, to node. The
// instance is nil unless the expression belongs to one instance of a resource.
//
// The result is never a failure. Terraform would report the error on this node, so
// a try in another node must not be able to catch it.
func (s *scope) evalTopLevel(node *config.Node, instance *Instance, evaluate func() *value) *value {
	f := s.forecast

	outerSteps := f.budget.steps
	outerReads := f.currentReads
	f.budget.steps = 0
	f.currentReads = nil

	result := evaluate()
	for _, read := range f.currentReads {
		f.recordRead(read, node, instance)
	}

	f.budget.steps = outerSteps
	f.currentReads = outerReads

	if result.kind != kindFailed {
		return result
	}

	// An earlier stage may write the file, and then Terraform will know its content.
	if missing := result.failure.missingFile; missing != nil {
		f.recordRead(*missing, node, instance)
		return unknownValue(nil)
	}

	// An instance with an unknown key may turn out not to exist, so only a Sample reports its failure.
	isSureToExist := s.address.IsKnown() && (instance == nil || !instance.Address.Key.IsUnknown())
	if isSureToExist || f.outlook == sampling {
		f.failures = append(f.failures, Failure{Node: node, Doubt: result.failure.Doubt})
	}

	return cannotTell(result.failure.At, result.failure.Reason)
}

// eval returns the value of an expression. Every subexpression passes through
// here, so this is where the limits are checked and secrets are collected.
func (ev evaluator) eval(expr hclsyntax.Expression) *value {
	f := ev.forecast
	if !f.budget.spend(1) || f.budget.depth > maxDepth {
		return tooLarge(expr.StartRange())
	}

	f.budget.depth++
	result := ev.evalCached(expr)
	f.budget.depth--

	if result.marks != 0 {
		f.secrets.addValue(result)
	}

	return result
}

func (ev evaluator) evalAll(exprs []hclsyntax.Expression) []*value {
	values := make([]*value, len(exprs))
	for n, expr := range exprs {
		values[n] = ev.eval(expr)
	}

	return values
}

// evalCached reuses the result of an expression that is the same for every instance
// of a block and every iteration of a loop. Without this, the splat in
// element(a[*].id, count.index) would take quadratic time.
func (ev evaluator) evalCached(expr hclsyntax.Expression) *value {
	if !ev.isWorthCaching(expr) {
		return ev.evalUncached(expr)
	}
	if cached := ev.invariantValues[expr]; cached != nil {
		return cached
	}

	f := ev.forecast
	readsBefore := len(f.currentReads)
	result := ev.evalUncached(expr)

	// Each instance must record its own file reads and failures, and has its own
	// budget, so a result that involves one of those is not reused.
	if result.kind == kindFailed || len(f.currentReads) != readsBefore || f.budget.isExhausted() {
		return result
	}

	if ev.invariantValues == nil {
		ev.invariantValues = map[hclsyntax.Expression]*value{}
	}
	ev.invariantValues[expr] = result

	return result
}

// isWorthCaching reports whether an expression may be costly, is evaluated
// repeatedly, and refers to nothing that differs from one evaluation to the next.
func (ev evaluator) isWorthCaching(expr hclsyntax.Expression) bool {
	switch expr.(type) {
	case *hclsyntax.SplatExpr, *hclsyntax.ForExpr, *hclsyntax.FunctionCallExpr:
	default:
		return false
	}

	if ev.repetition == nil && ev.bindings == nil {
		return false
	}

	// The check below would be wrong in two places. Variables does not list the item
	// of a splat, and a template can be called with different variables each time.
	inSplat := ev.bindings != nil && ev.bindings.splatItem != nil
	if inSplat || ev.templateDepth > 0 {
		return false
	}

	cache := ev.forecast.cache.isInvariant

	isInvariant, ok := cache[expr]
	if !ok {
		isInvariant = !ev.usesIterationValue(expr)
		cache[expr] = isInvariant
	}

	return isInvariant
}

// usesIterationValue reports whether an expression refers to count, each or a
// local name.
func (ev evaluator) usesIterationValue(expr hclsyntax.Expression) bool {
	for _, traversal := range expr.Variables() {
		name := traversal.RootName()
		if name == "count" || name == "each" || ev.localValue(name) != nil {
			return true
		}
	}

	return false
}

// evalUncached has one case for each kind of expression.
func (ev evaluator) evalUncached(expr hclsyntax.Expression) *value {
	switch expr := expr.(type) {
	case *hclsyntax.LiteralValueExpr:
		return knownValue(expr.Val)

	case *hclsyntax.ParenthesesExpr:
		return ev.eval(expr.Expression)

	case *hclsyntax.ScopeTraversalExpr:
		return ev.evalReference(expr.Traversal)

	case *hclsyntax.RelativeTraversalExpr:
		return traverse(ev.eval(expr.Source), expr.Traversal)

	case *hclsyntax.IndexExpr:
		return index(ev.eval(expr.Collection), ev.eval(expr.Key), expr.BracketRange)

	case *hclsyntax.TupleConsExpr:
		return listValue(ev.evalAll(expr.Exprs))

	case *hclsyntax.ObjectConsExpr:
		return ev.evalObject(expr)

	case *hclsyntax.ObjectConsKeyExpr:
		if name := hcl.ExprAsKeyword(expr.Wrapped); name != "" && !expr.ForceNonLiteral {
			return stringValue(name)
		}
		return ev.eval(expr.Wrapped)

	case *hclsyntax.TemplateWrapExpr:
		return ev.eval(expr.Wrapped)

	case *hclsyntax.TemplateExpr:
		return ev.concatenate(ev.evalAll(expr.Parts), expr.SrcRange)

	case *hclsyntax.TemplateJoinExpr:
		return ev.evalTemplateJoin(expr)

	case *hclsyntax.ConditionalExpr:
		condition := ev.eval(expr.Condition)
		return ev.evalConditional(expr, condition).addMarks(condition.marks)

	case *hclsyntax.UnaryOpExpr:
		return ev.applyOperator(expr.Op, expr.SrcRange, ev.eval(expr.Val))

	case *hclsyntax.BinaryOpExpr:
		left, right := ev.eval(expr.LHS), ev.eval(expr.RHS)
		return ev.evalBinary(expr, left, right).addMarks(ownMarksOf(left, right))

	case *hclsyntax.FunctionCallExpr:
		return ev.evalCall(expr)

	case *hclsyntax.ForExpr:
		return ev.evalFor(expr)

	case *hclsyntax.SplatExpr:
		source := ev.eval(expr.Source)
		return ev.evalSplat(expr, source).addMarks(source.marks)

	case *hclsyntax.AnonSymbolExpr:
		for b := ev.bindings; b != nil; b = b.outer {
			if b.splatItem == expr {
				return b.value
			}
		}
	}

	return cannotTell(expr.Range(), "tfsplit does not know this kind of expression")
}

// evalReference evaluates a reference such as var.name or aws_vpc.main.id.
func (ev evaluator) evalReference(traversal hcl.Traversal) *value {
	name := traversal.RootName()
	at := traversal.SourceRange()

	if local := ev.localValue(name); local != nil {
		return traverse(local, traversal[1:])
	}
	if ev.templateDepth > 0 {
		return failedValue(at, "the template uses a variable that it is not given")
	}
	if builtin := ev.builtinObject(name); builtin != nil {
		return traverse(builtin, traversal[1:])
	}

	node, remaining := ev.module.Lookup(traversal)
	if node == nil {
		return cannotTell(at, "it refers to something that is not declared")
	}

	return traverse(ev.valueOf(node), remaining)
}

// repetitionKeys are the attributes of count and each, which share one object here.
var repetitionKeys = []string{"index", "key", "value"}

// builtinObject returns an object that the language provides, such as path, or nil
// if there is none by that name.
func (ev evaluator) builtinObject(name string) *value {
	switch name {
	case "path":
		return objectValue(map[string]*value{
			"module": stringValue(ev.module.Dir),
			"root":   stringValue("."),
			"cwd":    stringValue(ev.forecast.workingDir),
		})

	case "terraform", "tofu":
		return objectValue(map[string]*value{
			"workspace": stringValue(ev.forecast.evidence.Workspace),
			"applying":  boolValue(false),
		})

	case "count", "each":
		if ev.repetition == nil {
			return nil
		}

		data := ev.repetition()
		return lazyObject(repetitionKeys, func(key string) *value {
			if key == "value" {
				return data.value
			}
			return data.key
		})

	default:
		return nil
	}
}

func (ev evaluator) evalConditional(expr *hclsyntax.ConditionalExpr, condition *value) *value {
	if condition.kind == kindFailed {
		return condition
	}
	if condition.kind == kindUnknown {
		return unknownChoice(condition.allOrigins(), ev.eval(expr.TrueResult), ev.eval(expr.FalseResult))
	}

	isTrue, ok := condition.asBool()
	if !ok {
		return failedValue(expr.Condition.Range(), "a condition is not true or false")
	}

	taken, notTaken := expr.TrueResult, expr.FalseResult
	if !isTrue {
		taken, notTaken = notTaken, taken
	}

	result := ev.eval(taken)

	// The other branch also decides the type: true ? 1 : "a" is the string "1".
	isNumberOrBool := result.kind == kindKnown && result.cty.Type().IsPrimitiveType() && !result.isKnownString()
	if !isNumberOrBool || !ev.eval(notTaken).isKnownString() {
		return result
	}

	converted, err := convert.Convert(result.cty, cty.String)
	if err != nil {
		return result
	}

	return knownValue(converted).addMarks(result.marks)
}

func (ev evaluator) evalBinary(expr *hclsyntax.BinaryOpExpr, left, right *value) *value {
	f := ev.forecast

	if result := compareWithinBounds(expr.Op, left, right); result != nil {
		return result
	}

	switch expr.Op {
	case hclsyntax.OpLogicalAnd, hclsyntax.OpLogicalOr:
		// One true operand decides ||, and one false operand decides &&.
		decisive := expr.Op == hclsyntax.OpLogicalOr
		for _, operand := range []*value{left, right} {
			if isTrue, ok := operand.asBool(); ok && isTrue == decisive && f.shortCircuitsLogic {
				return boolValue(decisive)
			}
		}

	case hclsyntax.OpEqual, hclsyntax.OpNotEqual:
		wantEqual := expr.Op == hclsyntax.OpEqual
		if f.cannotEqual(left, right) || f.cannotEqual(right, left) {
			return boolValue(!wantEqual)
		}
		if left.isWhollyKnown() && right.isWhollyKnown() && f.budget.spendOnValues(left, right) {
			isEqual := funcs.Equal(left.cty, right.cty)
			return boolValue(isEqual == wantEqual).addMarks(allMarksOf(left, right))
		}
	}

	return ev.applyOperator(expr.Op, expr.SrcRange, left, right)
}

// cannotEqual reports whether Terraform can tell that a value which may be partly
// unknown differs from a known one. For example, "app-${unknown}" is neither null
// nor "db".
func (f *Forecast) cannotEqual(partial, other *value) bool {
	if partial.kind == kindList || partial.kind == kindObject {
		return other.isNull()
	}
	if partial.kind != kindUnknown || !f.refinesUnknowns {
		return false
	}
	if other.isNull() {
		return partial.notNull
	}

	return other.isKnownString() && !strings.HasPrefix(other.cty.AsString(), partial.prefix)
}

func (ev evaluator) applyOperator(operation *hclsyntax.Operation, at hcl.Range, operands ...*value) *value {
	result := ev.callLibrary("an operator", operation.Impl, operands, at)
	if result.kind == kindUnknown {
		result.notSequence = true
	}

	return result
}
