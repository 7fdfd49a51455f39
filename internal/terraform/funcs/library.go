// Package funcs is the function library of the Terraform and OpenTofu
// languages, for arguments that are wholly known and unmarked.
//
// It leaves out what needs an evaluator (try, can, convert, templatefile,
// templatestring), what works on marks (sensitive and its kin) and what gives
// another result on each call (timestamp, plantimestamp, uuid, bcrypt).
package funcs

import (
	"maps"

	"github.com/hashicorp/go-cty-funcs/crypto"
	"github.com/hashicorp/go-cty-funcs/encoding"
	"github.com/hashicorp/go-cty-funcs/filesystem"
	"github.com/hashicorp/go-cty-funcs/uuid"
	ctyyaml "github.com/zclconf/go-cty-yaml"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Library returns the functions by name. Use Call to call one.
func Library(files Files) map[string]function.Function {
	library := pureFunctions()
	maps.Copy(library, files.functions())
	maps.Copy(library, hashFunctions(files))
	maps.Copy(library, providerFunctions())
	return library
}

func pureFunctions() map[string]function.Function {
	return map[string]function.Function{
		"abs":              stdlib.AbsoluteFunc,
		"alltrue":          allTrueFunc,
		"anytrue":          anyTrueFunc,
		"base64decode":     stringFunc(base64Decode),
		"base64encode":     limited(encoding.Base64EncodeFunc),
		"base64gunzip":     stringFunc(base64Gunzip),
		"base64gzip":       stringFunc(base64Gzip),
		"basename":         filesystem.BasenameFunc,
		"ceil":             limited(stdlib.CeilFunc),
		"chomp":            stdlib.ChompFunc,
		"chunklist":        stdlib.ChunklistFunc,
		"cidrcontains":     cidrContainsFunc,
		"cidrhost":         limited(cidrHostFunc),
		"cidrnetmask":      stringFunc(cidrNetmask),
		"cidrsubnet":       limited(cidrSubnetFunc),
		"cidrsubnets":      cidrSubnetsFunc,
		"coalesce":         coalesceFunc,
		"coalescelist":     stdlib.CoalesceListFunc,
		"compact":          stdlib.CompactFunc,
		"concat":           limited(stdlib.ConcatFunc),
		"contains":         containsFunc,
		"csvdecode":        limited(stdlib.CSVDecodeFunc, checkSeparators),
		"dirname":          filesystem.DirnameFunc,
		"distinct":         distinctFunc,
		"element":          stdlib.ElementFunc,
		"endswith":         endsWithFunc,
		"flatten":          limited(stdlib.FlattenFunc),
		"floor":            limited(stdlib.FloorFunc),
		"format":           limited(stdlib.FormatFunc, checkFormat),
		"formatdate":       stdlib.FormatDateFunc,
		"formatlist":       limited(stdlib.FormatListFunc, checkFormatList),
		"indent":           limited(stdlib.IndentFunc, checkIndent),
		"index":            indexFunc,
		"join":             limited(stdlib.JoinFunc, checkJoin),
		"jsondecode":       limited(stdlib.JSONDecodeFunc, checkJSON),
		"jsonencode":       limited(jsonEncodeFunc),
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
		"parseint":         limited(stdlib.ParseIntFunc, checkDigits),
		"pow":              stdlib.PowFunc,
		"range":            limited(stdlib.RangeFunc, checkRange),
		"regex":            stdlib.RegexFunc,
		"regexall":         limited(stdlib.RegexAllFunc, checkRegexAll),
		"replace":          replaceFunc,
		"reverse":          stdlib.ReverseListFunc,
		"rsadecrypt":       crypto.RsaDecryptFunc,
		"setintersection":  stdlib.SetIntersectionFunc,
		"setproduct":       limited(stdlib.SetProductFunc, checkSetProduct),
		"setsubtract":      stdlib.SetSubtractFunc,
		"setunion":         limited(stdlib.SetUnionFunc),
		"signum":           stdlib.SignumFunc,
		"slice":            stdlib.SliceFunc,
		"sort":             stdlib.SortFunc,
		"split":            limited(stdlib.SplitFunc, checkSplit),
		"startswith":       startsWithFunc,
		"strcontains":      strContainsFunc,
		"strrev":           stdlib.ReverseFunc,
		"substr":           stdlib.SubstrFunc,
		"sum":              limited(sumFunc),
		"textdecodebase64": textDecodeFunc,
		"textencodebase64": limited(textEncodeFunc),
		"timeadd":          stdlib.TimeAddFunc,
		"timecmp":          timeCmpFunc,
		"title":            stdlib.TitleFunc,
		"tobool":           toFunc(cty.Bool),
		"tolist":           toFunc(cty.List(cty.DynamicPseudoType)),
		"tomap":            toFunc(cty.Map(cty.DynamicPseudoType)),
		"tonumber":         limited(toFunc(cty.Number), checkDigits),
		"toset":            toFunc(cty.Set(cty.DynamicPseudoType)),
		"tostring":         limited(toFunc(cty.String)),
		"transpose":        transposeFunc,
		"trim":             stdlib.TrimFunc,
		"trimprefix":       stdlib.TrimPrefixFunc,
		"trimspace":        stdlib.TrimSpaceFunc,
		"trimsuffix":       stdlib.TrimSuffixFunc,
		"upper":            stdlib.UpperFunc,
		"urldecode":        urlDecodeFunc,
		"urlencode":        limited(encoding.URLEncodeFunc),
		"uuidv5":           uuid.V5Func,
		"values":           stdlib.ValuesFunc,
		"yamldecode":       limited(ctyyaml.YAMLDecodeFunc, checkSeparators, checkYAML),
		"yamlencode":       limited(ctyyaml.YAMLEncodeFunc),
		"zipmap":           stdlib.ZipmapFunc,
	}
}

// define makes a function with a fixed list of parameters. With known
// arguments the result carries its own type, so none is declared.
func define(impl func(args []cty.Value) (cty.Value, error), params ...function.Parameter) function.Function {
	return defineVariadic(impl, nil, params...)
}

func defineVariadic(impl func(args []cty.Value) (cty.Value, error), rest *function.Parameter, params ...function.Parameter) function.Function {
	return function.New(&function.Spec{
		Params:   params,
		VarParam: rest,
		Type:     function.StaticReturnType(cty.DynamicPseudoType),
		Impl:     func(args []cty.Value, _ cty.Type) (cty.Value, error) { return impl(args) },
	})
}

// param is a parameter that refuses null. AllowMarked spares cty a walk over
// the whole argument in search of marks.
func param(name string, ty cty.Type) function.Parameter {
	return function.Parameter{Name: name, Type: ty, AllowDynamicType: true, AllowMarked: true}
}

// nullable is a parameter that takes any value.
func nullable(name string) *function.Parameter {
	p := param(name, cty.DynamicPseudoType)
	p.AllowNull = true
	return &p
}

// stringFunc makes a function from one string to another.
func stringFunc(impl func(string) (string, error)) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		result, err := impl(args[0].AsString())
		return cty.StringVal(result), err
	}, param("string", cty.String))
}
