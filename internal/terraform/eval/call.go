package eval

import (
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"

	"tfsplit/internal/terraform/funcs"
)

func (fr frame) call(e *hclsyntax.FunctionCallExpr) *value {
	name, at := strings.TrimPrefix(e.Name, "core::"), e.Range()
	switch name {
	case "try":
		return fr.try(e.Args, at)
	case "can":
		return fr.can(e.Args, at)
	case "convert":
		return fr.convert(e.Args, at)
	}
	args := fr.evalAll(e.Args)
	if f := firstFailure(args); f != nil {
		return f
	}
	if e.ExpandFinal && len(args) > 0 {
		final := args[len(args)-1]
		switch args = args[:len(args)-1]; final.enumerable().kind {
		case list:
			for _, item := range final.elements() {
				args = append(args, item.marked(final.marks))
			}
		case unknown:
			return expandUnknown(name, args, final.enumerable()).marked(ownMarks(args...) | final.marks)
		default:
			return failedValue(at, "it expands an argument that is not a list")
		}
	}
	result := fr.dispatch(name, args, at)
	if len(args) == 0 || len(e.Args) == 0 || !readsFile(name) {
		return result
	}
	if path, ok := args[0].text(); ok {
		fr.forecast.opened = append(fr.forecast.opened, Read{Path: path, At: at})
	}
	if result.kind == failed && result.failure.read != nil && result.failure.read.PathFrom == nil {
		result.failure.read.PathFrom = fr.module.References(e.Args[0])
	}
	return result
}

// expandUnknown is f(args..., last...) where the length of last is not known.
func expandUnknown(name string, args []*value, last *value) *value {
	if name != "merge" && name != "concat" {
		return unknownFrom(deepOf(args...).and(last.deep()))
	}
	return structural[name](append(args, pending(last.shape(), last.elements(), nil)), hcl.Range{})
}

func (fr frame) dispatch(name string, args []*value, at hcl.Range) *value {
	if fn := onMarks[name]; fn != nil && len(args) == 1 {
		return fn(args[0])
	}
	switch name {
	case "timestamp", "uuid", "bcrypt":
		return scalarFrom(&trail{impure: name, defers: true})
	case "plantimestamp":
		return scalarFrom(&trail{drifting: name})
	case "sort":
		if len(args) == 1 && fr.forecast.refines && !args[0].isWhole() {
			return sorted(args[0]).marked(allMarks(args...))
		}
	case "templatefile", "templatestring":
		if len(args) == 2 {
			return fr.template(name, args[0], args[1], at).marked(ownMarks(args...))
		}
	}
	if partial := structural[name]; partial != nil && isStructural(name, args) {
		if result := partial(args, at); result != nil {
			return result.marked(resultMarks(name, args))
		}
	}
	fn, ok := fr.forecast.functions[name]
	if !ok {
		return unknownFrom(deepOf(args...).and(unsure(at, "tfsplit does not have the function "+name).from))
	}
	return fr.apply(name, fn, args, at)
}

// apply calls a function that needs all of its arguments known.
func (fr frame) apply(name string, fn function.Function, args []*value, at hcl.Range) *value {
	if f := firstFailure(args); f != nil {
		return f
	}
	return fr.invoke(name, fn, args, at).marked(allMarks(args...))
}

func (fr frame) invoke(name string, fn function.Function, args []*value, at hcl.Range) *value {
	if slices.ContainsFunc(args, func(arg *value) bool { return !arg.isWhole() }) {
		result := unknownFrom(deepOf(args...))
		if !result.from.isDeferred() && (name == "formatdate" || name == "substr") && result.from.sources().Drifting != "" {
			// A part of the plan's time, such as the year, may well stay the same.
			result.from = nil
		}
		result.scalar = slices.Contains(scalarFunctions, name)
		result.draft = func() cty.Value { return fr.apply(name, fn, sketches(args), at).sketch() }
		return result
	}
	if !fr.forecast.affordable(args...) {
		return tooLarge(at)
	}
	given := make([]cty.Value, len(args))
	for i, arg := range args {
		given[i] = arg.cty
	}
	result, err := funcs.Call(fn, given)
	var missing *funcs.MissingFileError
	switch {
	case errors.As(err, &missing):
		return missingFile(missing.Path, at)
	case errors.Is(err, funcs.ErrTooLarge):
		return tooLarge(at)
	case err != nil:
		// The error's own text may quote a value.
		return failedValue(at, name+" fails on its arguments")
	case !result.IsWhollyKnown():
		return unknownFrom(nil)
	}
	v := knownValue(result)
	if !fr.forecast.affordable(v) {
		return tooLarge(at)
	}
	return v
}

var scalarFunctions = []string{"format", "join", "tostring", "lower", "upper", "substr", "replace", "trimspace", "jsonencode", "base64encode", "base64decode", "md5", "sha1", "sha256"}

func missingFile(path string, at hcl.Range) *value {
	v := failedValue(at, "it reads a file that is not there")
	v.failure.read = &Read{Path: path, At: at, Missing: true}
	return v
}
