package funcs

import (
	"errors"
	"regexp"
	"strings"
	"time"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

var (
	startsWithFunc  = stringTest(strings.HasPrefix)
	endsWithFunc    = stringTest(strings.HasSuffix)
	strContainsFunc = stringTest(strings.Contains)
)

func stringTest(test func(text, part string) bool) function.Function {
	return define(func(args []cty.Value) (cty.Value, error) {
		return cty.BoolVal(test(args[0].AsString(), args[1].AsString())), nil
	}, param("string", cty.String), param("part", cty.String))
}

var replaceFunc = define(func(args []cty.Value) (cty.Value, error) {
	result, err := replace(args[0].AsString(), args[1].AsString(), args[2].AsString())
	return cty.StringVal(result), err
}, param("string", cty.String), param("search", cty.String), param("replacement", cty.String))

// replace takes a search between slashes as a regular expression.
func replace(text, search, replacement string) (string, error) {
	length, each := float64(len(text)), float64(len(replacement))
	if len(search) < 2 || search[0] != '/' || search[len(search)-1] != '/' {
		if err := checkBytes(length + float64(strings.Count(text, search))*(each-float64(len(search)))); err != nil {
			return "", err
		}
		return strings.ReplaceAll(text, search, replacement), nil
	}
	pattern, err := regexp.Compile(search[1 : len(search)-1])
	if err != nil {
		return "", err
	}
	// Over all matches, a reference to a group repeats the text at most once.
	kept := length * float64(1+strings.Count(replacement, "$"))
	if checkBytes(kept+(length+1)*each) != nil {
		if err := checkBytes(kept + countMatches(pattern, text)*each); err != nil {
			return "", err
		}
	}
	return pattern.ReplaceAllString(text, replacement), nil
}

var timeCmpFunc = define(func(args []cty.Value) (cty.Value, error) {
	a, errA := time.Parse(time.RFC3339, args[0].AsString())
	b, errB := time.Parse(time.RFC3339, args[1].AsString())
	if errA != nil || errB != nil {
		return cty.NilVal, errors.New("two RFC 3339 timestamps are required")
	}
	return cty.NumberIntVal(int64(a.Compare(b))), nil
}, param("a", cty.String), param("b", cty.String))
