package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/ext/typeexpr"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfsplit/internal/terraform/config"
	"tfsplit/internal/terraform/funcs"
)

// evalCall evaluates a function call. There are three sorts of function:
//
//   - try, can and convert take expressions rather than values. They are below.
//   - Some can give a useful result for arguments that are only partly known. Those
//     are in functions.go, marks.go and template.go.
//   - All others come from the package funcs, and need wholly known arguments.
func (ev evaluator) evalCall(expr *hclsyntax.FunctionCallExpr) *value {
	name := FunctionName(expr)
	at := expr.Range()

	switch name {
	case "try":
		return ev.evalTry(expr.Args, at)
	case "can":
		return ev.evalCan(expr.Args, at)
	case "convert":
		return ev.evalConvert(expr.Args, at)
	}

	args := ev.evalAll(expr.Args)
	if failed := firstFailure(args); failed != nil {
		return failed
	}

	if expr.ExpandFinal && len(args) > 0 {
		final := args[len(args)-1]
		args = args[:len(args)-1]

		expanded := final.enumerable()
		if expanded.kind == kindUnknown {
			return callWithUnknownExpansion(name, args, expanded).addMarks(ownMarksOf(args...) | final.marks)
		}
		if expanded.kind != kindList {
			return failedValue(at, "it expands an argument that is not a list")
		}

		for _, item := range expanded.items {
			args = append(args, item.addMarks(final.marks))
		}
	}

	result := ev.callFunction(name, args, at)
	if ev.forecast.outlook == sampling && passesOnSensitivity(name, args) {
		result = result.addMarks(markSensitive)
	}

	// A function that returns one of its arguments, as tolist may, returns the sure part with it.
	if result.sure == nil {
		result = result.withSurePart(func() *value { return sureResultOfFunction(name, args) })
	}
	if len(args) > 0 && readsFile(name) {
		ev.noteFileRead(expr, args[0], result)
	}

	return result
}

// FunctionName returns the name of the called function without the optional
// namespace of the built-in functions.
func FunctionName(call *hclsyntax.FunctionCallExpr) string {
	return strings.TrimPrefix(call.Name, "core::")
}

// callWithUnknownExpansion evaluates name(args, final...) when the length of final
// is unknown.
func callWithUnknownExpansion(name string, args []*value, final *value) *value {
	if name != "merge" && name != "concat" {
		return unknownValue(allOriginsOf(args...).union(final.allOrigins()))
	}

	// For these two, one unknown argument can represent any number of them.
	args = append(args, unknownChoice(final.shapeOrigins(), final.elements()...))

	return structuralFunctions[name](args, hcl.Range{})
}

// callFunction chooses the implementation of a function and calls it.
func (ev evaluator) callFunction(name string, args []*value, at hcl.Range) *value {
	if markFunction := markFunctions[name]; markFunction != nil && len(args) == 1 {
		return markFunction(args[0])
	}

	if assumed := ev.evalAssumption(name, args, at); assumed != nil {
		return assumed
	}

	switch name {
	case "timestamp", "uuid", "bcrypt":
		return unknownScalar(&originSet{impureFunction: name, defers: true})

	case "plantimestamp":
		return unknownScalar(&originSet{driftingFunction: name})

	case "sort":
		if len(args) == 1 && ev.forecast.refinesUnknowns && !args[0].isWhollyKnown() {
			return sortWithKnownLength(args[0]).addMarks(allMarksOf(args...))
		}

	case "startswith":
		if len(args) == 2 && ev.forecast.refinesUnknowns {
			if result := startsWithKnownPrefix(args[0], args[1]); result != nil {
				return result.addMarks(allMarksOf(args...))
			}
		}

	case "templatefile", "templatestring":
		if len(args) == 2 {
			return ev.renderTemplate(name, args[0], args[1], at).addMarks(ownMarksOf(args...))
		}
	}

	if structural := structuralFunctions[name]; structural != nil && needsStructuralFunction(name, args) {
		if result := structural(args, at); result != nil {
			return result.addMarks(resultMarks(name, args))
		}
	}

	implementation, ok := ev.forecast.functions[name]
	if !ok {
		return callUnknownFunction(name, args, at)
	}

	return ev.callLibrary(name, implementation, args, at)
}

// callUnknownFunction returns the result of a function that tfsplit does not have.
//
// Terraform does not call a provider's function until its arguments are known. A new built-in function may well have
// a known result for an unknown argument, as length and assumeequal do.
func callUnknownFunction(name string, args []*value, at hcl.Range) *value {
	origins := allOriginsOf(args...)

	doubt := Doubt{Reason: "tfsplit does not have the function " + name, At: at}
	if origins.isDeferred() && !strings.HasPrefix(name, "provider::") {
		doubt.Kind = MayBeKnown
	}

	return unknownValue(origins.union(doubtValue(doubt).origins))
}

// callLibrary calls a cty function. If any part of an argument is unknown, so is
// the result. The result has the marks of all parts of all arguments.
func (ev evaluator) callLibrary(name string, implementation function.Function, args []*value, at hcl.Range) *value {
	if failed := firstFailure(args); failed != nil {
		return failed
	}

	for _, arg := range args {
		if arg.isWhollyKnown() {
			continue
		}

		result := unknownResult(name, args)
		result.fillPlaceholders = func() cty.Value {
			return ev.callLibrary(name, implementation, allWithPlaceholders(args), at).withPlaceholders()
		}

		return result.addMarks(allMarksOf(args...))
	}

	return ev.callWithKnownArguments(name, implementation, args, at).addMarks(allMarksOf(args...))
}

// scalarFunctions are common functions whose result is never a list.
var scalarFunctions = []string{
	"base64decode", "base64encode", "format", "join", "jsonencode", "lower", "md5",
	"replace", "sha1", "sha256", "substr", "tostring", "trimspace", "upper",
}

// unknownResult returns the result of a function whose arguments are not wholly known.
func unknownResult(name string, args []*value) *value {
	origins := allOriginsOf(args...)

	// A part of plantimestamp(), such as the year, may well be the same in every plan.
	takesPart := name == "formatdate" || name == "substr"
	if takesPart && !origins.isDeferred() {
		if sources := origins.sources(); sources.PerPlanFunction != "" && len(sources.Ephemerals) == 0 {
			origins = partOfPlanTime
		}
	}

	if slices.Contains(scalarFunctions, name) {
		return unknownScalar(origins)
	}

	return unknownValue(origins)
}

func (ev evaluator) callWithKnownArguments(
	name string, implementation function.Function, args []*value, at hcl.Range,
) *value {
	budget := &ev.forecast.budget
	if !budget.spendOnValues(args...) {
		return tooLarge(at)
	}

	ctyArgs := make([]cty.Value, len(args))
	for n, arg := range args {
		ctyArgs[n] = arg.cty
	}

	ctyResult, err := funcs.Call(implementation, ctyArgs)
	if missing, ok := errors.AsType[*funcs.MissingFileError](err); ok {
		return missingFileValue(missing.Path, at)
	}
	if errors.Is(err, funcs.ErrTooLarge) {
		return tooLarge(at)
	}
	if err != nil {
		// The error's own text may quote a secret value.
		return invalidArguments(name, at)
	}
	if !ctyResult.IsWhollyKnown() {
		return unknownValue(nil)
	}

	result := knownValue(ctyResult)
	if !budget.spendOnValues(result) {
		return tooLarge(at)
	}

	return result
}

func invalidArguments(name string, at hcl.Range) *value {
	return failedValue(at, name+" fails on its arguments")
}

// evalTry returns the first argument that does not fail.
//
// As in Terraform, the whole result is unknown if any part of that argument is
// unknown, because that part might still fail. The later arguments then count as
// candidates too, unless the argument is a plain value that is certain to exist.
func (ev evaluator) evalTry(exprs []hclsyntax.Expression, at hcl.Range) *value {
	for n, expr := range exprs {
		v := ev.eval(expr)
		if v.kind == kindFailed {
			continue
		}
		if v.isWhollyKnown() {
			return v
		}

		candidates := []*value{v}

		mayStillFail := (v.kind == kindUnknown && v.maybeSequence()) || v.allOrigins().isFallible()
		if fallbacks := exprs[n+1:]; mayStillFail && len(fallbacks) > 0 {
			candidates = append(candidates, ev.evalTry(fallbacks, at))
		}

		// Terraform forgets the type of the result, so flatten must assume that it can
		// be a list.
		result := unknownChoice(v.allOrigins(), candidates...)
		result.notSequence = false

		return result
	}

	return failedValue(at, "no argument of try succeeds")
}

func (ev evaluator) evalCan(exprs []hclsyntax.Expression, at hcl.Range) *value {
	if len(exprs) != 1 {
		return failedValue(at, "can takes one argument")
	}

	v := ev.eval(exprs[0])
	if v.kind == kindFailed {
		return boolValue(false)
	}
	if !v.isWhollyKnown() {
		return unknownScalar(v.allOrigins())
	}

	return boolValue(true)
}

// evalConvert evaluates convert(value, type). Its second argument is a type
// constraint, which has no value.
func (ev evaluator) evalConvert(exprs []hclsyntax.Expression, at hcl.Range) *value {
	if len(exprs) != 2 {
		return invalidArguments("convert", at)
	}

	constraint, defaults, diagnostics := typeexpr.TypeConstraintWithDefaults(exprs[1])
	if diagnostics.HasErrors() {
		return invalidArguments("convert", at)
	}

	return ev.forecast.convert(ev.eval(exprs[0]), declaredType{constraint: constraint, defaults: defaults}, at)
}

// callFinder finds the nodes that call certain functions, without evaluating them.
type callFinder struct {
	matches func(name string) bool

	// results is keyed by syntax, which all calls of one module share.
	results map[hclsyntax.Node]bool
}

func newCallFinder(matches func(name string) bool) callFinder {
	return callFinder{matches: matches, results: map[hclsyntax.Node]bool{}}
}

// foundIn reports whether the node's own expressions call a matching function.
func (c callFinder) foundIn(node *config.Node) bool {
	var syntax hclsyntax.Node = node.Body
	if node.Argument != nil {
		syntax = node.Argument.Expr
	}

	if found, ok := c.results[syntax]; ok {
		return found
	}

	found := false
	_ = hclsyntax.VisitAll(syntax, func(visited hclsyntax.Node) hcl.Diagnostics {
		if call, ok := visited.(*hclsyntax.FunctionCallExpr); ok && c.matches(FunctionName(call)) {
			found = true
		}
		return nil
	})
	c.results[syntax] = found

	return found
}
