// Package funcs implements the functions of the Terraform and OpenTofu languages, for
// arguments that are wholly known and have no marks.
//
// Start with [Library], which is the table of all functions, and [Call]. A function
// comes from go-cty or go-cty-funcs wherever that gives Terraform's result. The tests
// compare every function with answers recorded from Terraform and OpenTofu.
//
// No call may exhaust the memory. Call checks the size of each result, and growth.go
// checks the arguments beforehand where the result could be enormous.
//
// The package eval implements the remaining functions itself: those that need an
// evaluator (try, can, convert, templatefile, templatestring), those that work on marks
// (such as sensitive), and those that return a different result on each call
// (timestamp, plantimestamp, uuid, bcrypt).
package funcs

import (
	"errors"
	"maps"
	"net/url"
	"strings"

	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Library returns all functions by name. Call them through Call.
func Library(files Files) map[string]function.Function {
	library := pureFunctions()
	maps.Copy(library, files.functions())
	maps.Copy(library, hashFunctions(files))
	maps.Copy(library, providerFunctions())

	return library
}

// Call converts the arguments to the types of a function's parameters, as HCL would,
// and calls the function. It fails with ErrTooLarge if the result exceeds a limit.
func Call(f function.Function, args []cty.Value) (cty.Value, error) {
	params := f.Params()

	convertedArgs := make([]cty.Value, len(args))
	for n, arg := range args {
		parameter := f.VarParam()
		if n < len(params) {
			parameter = &params[n]
		}
		if parameter == nil {
			return cty.NilVal, errors.New("too many arguments")
		}

		converted, err := Convert(arg, parameter.Type)
		if err != nil {
			return cty.NilVal, err
		}
		convertedArgs[n] = converted
	}

	result, err := f.Call(convertedArgs)
	if err != nil {
		return cty.NilVal, err
	}
	if err := checkResult(result); err != nil {
		return cty.NilVal, err
	}

	return result, nil
}

// pureFunctions returns the built-in functions, except those for files and hashes.
func pureFunctions() map[string]function.Function {
	return map[string]function.Function{
		"abs":              stdlib.AbsoluteFunc,
		"alltrue":          allTrueFunc,
		"anytrue":          anyTrueFunc,
		"base64decode":     stringFunc(base64Decode),
		"base64encode":     encoding.Base64EncodeFunc,
		"base64gunzip":     stringFunc(base64Gunzip),
		"base64gzip":       stringFunc(base64Gzip),
		"basename":         filesystem.BasenameFunc,
		"ceil":             checkFirst(stdlib.CeilFunc),
		"chomp":            stdlib.ChompFunc,
		"chunklist":        stdlib.ChunklistFunc,
		"cidrcontains":     cidrContainsFunc,
		"cidrhost":         checkFirst(cidrHostFunc),
		"cidrnetmask":      stringFunc(cidrNetmask),
		"cidrsubnet":       checkFirst(cidrSubnetFunc),
		"cidrsubnets":      cidrSubnetsFunc,
		"coalesce":         coalesceFunc,
		"coalescelist":     stdlib.CoalesceListFunc,
		"compact":          stdlib.CompactFunc,
		"concat":           stdlib.ConcatFunc,
		"contains":         containsFunc,
		"csvdecode":        checkFirst(stdlib.CSVDecodeFunc, checkSeparators),
		"dirname":          filesystem.DirnameFunc,
		"distinct":         distinctFunc,
		"element":          stdlib.ElementFunc,
		"endswith":         substringFunc(strings.HasSuffix),
		"flatten":          stdlib.FlattenFunc,
		"floor":            checkFirst(stdlib.FloorFunc),
		"format":           checkFirst(stdlib.FormatFunc, checkFormat),
		"formatdate":       stdlib.FormatDateFunc,
		"formatlist":       checkFirst(stdlib.FormatListFunc, checkFormatList),
		"indent":           checkFirst(stdlib.IndentFunc, checkIndent),
		"index":            indexFunc,
		"join":             checkFirst(stdlib.JoinFunc, checkJoin),
		"jsondecode":       checkFirst(stdlib.JSONDecodeFunc, checkJSON),
		"jsonencode":       checkFirst(jsonEncodeFunc),
		"keys":             stdlib.KeysFunc,
		"length":           lengthFunc,
		"log":              stdlib.LogFunc,
		"lookup":           lookupFunc,
		"lower":            stdlib.LowerFunc,
		"matchkeys":        matchKeysFunc,
		"max":              stdlib.MaxFunc,
		"merge":            stdlib.MergeFunc,
		"min":              stdlib.MinFunc,
		"one":              oneFunc,
		"parseint":         checkFirst(stdlib.ParseIntFunc, checkDigits),
		"pow":              stdlib.PowFunc,
		"range":            checkFirst(stdlib.RangeFunc, checkRange),
		"regex":            stdlib.RegexFunc,
		"regexall":         checkFirst(stdlib.RegexAllFunc, checkRegexAll),
		"replace":          replaceFunc,
		"reverse":          stdlib.ReverseListFunc,
		"rsadecrypt":       crypto.RsaDecryptFunc,
		"setintersection":  stdlib.SetIntersectionFunc,
		"setproduct":       checkFirst(stdlib.SetProductFunc, checkSetProduct),
		"setsubtract":      stdlib.SetSubtractFunc,
		"setunion":         stdlib.SetUnionFunc,
		"signum":           stdlib.SignumFunc,
		"slice":            stdlib.SliceFunc,
		"sort":             stdlib.SortFunc,
		"split":            checkFirst(stdlib.SplitFunc, checkSplit),
		"startswith":       substringFunc(strings.HasPrefix),
		"strcontains":      substringFunc(strings.Contains),
		"strrev":           stdlib.ReverseFunc,
		"substr":           stdlib.SubstrFunc,
		"sum":              checkFirst(sumFunc),
		"textdecodebase64": charsetFunc(textDecodeBase64),
		"textencodebase64": charsetFunc(textEncodeBase64),
		"timeadd":          stdlib.TimeAddFunc,
		"timecmp":          timeCmpFunc,
		"title":            stdlib.TitleFunc,
		"tobool":           conversionFunc(cty.Bool),
		"tolist":           conversionFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":            conversionFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber":         checkFirst(conversionFunc(cty.Number), checkDigits),
		"toset":            conversionFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         checkFirst(conversionFunc(cty.String)),
		"transpose":        transposeFunc,
		"trim":             stdlib.TrimFunc,
		"trimprefix":       stdlib.TrimPrefixFunc,
		"trimspace":        stdlib.TrimSpaceFunc,
		"trimsuffix":       stdlib.TrimSuffixFunc,
		"upper":            stdlib.UpperFunc,
		"urldecode":        stringFunc(url.QueryUnescape),
		"urlencode":        encoding.URLEncodeFunc,
		"uuidv5":           uuid.V5Func,
		"values":           stdlib.ValuesFunc,
		"yamldecode":       checkFirst(ctyyaml.YAMLDecodeFunc, checkSeparators, checkYAML),
		"yamlencode":       checkFirst(ctyyaml.YAMLEncodeFunc),
		"zipmap":           stdlib.ZipmapFunc,
	}
}

// implementation computes the result of a function. Its arguments already have the types
// of the parameters.
type implementation func(args []cty.Value) (cty.Value, error)

// define returns a function with a fixed list of parameters.
func define(call implementation, params ...function.Parameter) function.Function {
	return newFunction(call, params, nil)
}

// defineVariadic returns a function that takes params, and then variadic any number of times.
func defineVariadic(call implementation, variadic function.Parameter, params ...function.Parameter) function.Function {
	return newFunction(call, params, &variadic)
}

// newFunction declares no result type. cty only needs one to describe the result for
// unknown arguments.
func newFunction(call implementation, params []function.Parameter, variadic *function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:   params,
		VarParam: variadic,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl: func(args []cty.Value, _ cty.Type) (cty.Value, error) {
			return call(args)
		},
	})
}

// param returns a parameter that rejects null. No argument has marks, but AllowMarked
// saves cty from walking the whole argument in search of them.
func param(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty, AllowDynamicType: true, AllowMarked: true}
}

// anyParam returns a parameter that accepts any value, including null.
func anyParam(name string) function.Parameter {
	parameter := param(name, cty.DynamicPseudoType)
	parameter.AllowNull = true

	return parameter
}

// stringFunc defines a function from one string to another.
func stringFunc(transform func(string) (string, error)) function.Function {
	call := func(args []cty.Value) (cty.Value, error) {
		result, err := transform(args[0].AsString())

		return cty.StringVal(result), err
	}

	return define(call, param("string", cty.String))
}
