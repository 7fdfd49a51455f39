package funcs

// This file has the checks for functions whose result can be so much larger than
// their arguments that computing it would exhaust the memory. For all other functions
// it is enough that Call checks the result.

import (
	"errors"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
	"gopkg.in/yaml.v3"
)

// growthCheck predicts from the arguments of a call whether its result would exceed a
// limit. It leaves it to the function to reject arguments that are simply wrong.
type growthCheck func(args []cty.Value) error

// checkFirst returns a function that calls f only if its arguments pass the checks.
//
// The arguments themselves must also be within the limits. That alone protects a
// function which writes its argument out: the number 1e1000000000 takes little memory
// until it is printed, and so does a list that repeats one long string.
func checkFirst(f function.Function, checks ...growthCheck) function.Function {
	call := func(args []cty.Value) (cty.Value, error) {
		if _, err := measure(args...); err != nil {
			return cty.NilVal, err
		}

		for _, check := range checks {
			if err := check(args); err != nil {
				return cty.NilVal, err
			}
		}

		return f.Call(args)
	}

	return newFunction(call, f.Params(), f.VarParam())
}

func toFloat(number cty.Value) float64 {
	f, _ := number.AsBigFloat().Float64()

	return f
}

// checkRange reports the limit that range has anyway as ErrTooLarge.
func checkRange(args []cty.Value) error {
	var count float64

	switch len(args) {
	case 1:
		count = math.Abs(toFloat(args[0]))
	case 2:
		count = math.Abs(toFloat(args[1].Subtract(args[0])))
	case 3:
		if step := toFloat(args[2]); step != 0 {
			count = toFloat(args[1].Subtract(args[0])) / step
		}
	}

	if count > MaxRange {
		return tooLarge(MaxRange, "numbers in a range")
	}

	return nil
}

func checkSetProduct(args []cty.Value) error {
	rows := 1.0
	for _, arg := range args {
		if !isSequence(arg.Type()) || arg.LengthInt() == 0 {
			return nil
		}

		rows *= float64(arg.LengthInt())
	}

	// Each element of an argument is repeated in an equal share of the rows.
	product := size{elements: rows}
	for _, arg := range args {
		argSize, err := measure(arg)
		if err != nil {
			return err
		}

		repeats := rows / float64(arg.LengthInt())
		product.bytes += repeats * argSize.bytes
		product.elements += repeats * (argSize.elements - 1)
	}

	return product.check()
}

func checkIndent(args []cty.Value) error {
	spaces := toFloat(args[0])
	text := args[1].AsString()
	lines := strings.Count(text, "\n") + 1

	return checkBytes(float64(len(text)) + spaces*float64(lines))
}

func checkJoin(args []cty.Value) error {
	separator := args[0].AsString()

	lists, err := measure(args[1:]...)
	if err != nil {
		return err
	}

	return checkBytes(lists.bytes + lists.elements*float64(len(separator)))
}

func checkSplit(args []cty.Value) error {
	separator, text := args[0].AsString(), args[1].AsString()

	return checkElements(float64(strings.Count(text, separator)))
}

// checkDigits limits a string that is parsed as a number, which takes quadratic time.
func checkDigits(args []cty.Value) error {
	text := args[0]
	if text.Type() == cty.String && !text.IsNull() && len(text.AsString()) > MaxDigits {
		return tooLarge(MaxDigits, "digits")
	}

	return nil
}

func checkReplace(text, search, replacement string) error {
	matches := float64(strings.Count(text, search))

	return checkBytes(float64(len(text)) + matches*float64(len(replacement)-len(search)))
}

func checkReplacePattern(text string, pattern *regexp.Regexp, replacement string) error {
	// Over all matches together, each reference to a group repeats the text at most once.
	copiedBytes := float64(len(text)) * float64(1+strings.Count(replacement, "$"))

	return checkMatches(pattern, text, func(matches float64) error {
		return checkBytes(copiedBytes + matches*float64(len(replacement)))
	})
}

func checkRegexAll(args []cty.Value) error {
	pattern, err := regexp.Compile(args[0].AsString())
	if err != nil {
		return err
	}

	return checkMatches(pattern, args[1].AsString(), func(matches float64) error {
		return checkElements(matches * float64(pattern.NumSubexp()+1))
	})
}

// checkMatches calls check with the number of matches of a pattern. It only counts them
// if the highest possible number would fail the check.
func checkMatches(pattern *regexp.Regexp, text string, check func(matches float64) error) error {
	if check(float64(len(text)+1)) == nil {
		return nil
	}

	// Unlike FindAll, this does not keep a list of the matches.
	var matches float64
	pattern.ReplaceAllStringFunc(text, func(string) string {
		matches++
		return ""
	})

	return check(matches)
}

func checkFormat(args []cty.Value) error {
	return checkFormattedRows(args, 1)
}

func checkFormatList(args []cty.Value) error {
	rows := 1.0
	for _, arg := range args[1:] {
		if isIterated(arg) {
			rows = max(rows, float64(arg.LengthInt()))
		}
	}

	return checkFormattedRows(args, rows)
}

// isIterated reports whether formatlist takes one element of an argument for each row,
// instead of repeating the whole argument.
func isIterated(arg cty.Value) bool {
	return isSequence(arg.Type()) && !arg.IsNull()
}

// formatVerb matches a verb, and captures its width, precision and argument number.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?[a-zA-Z%]`)

// checkFormattedRows adds up the text that results from applying the format string in
// args[0] once for each row.
func checkFormattedRows(args []cty.Value, rows float64) error {
	format := args[0].AsString()
	if err := checkElements(float64(strings.Count(format, "%"))); err != nil {
		return err
	}

	// This is how much text one verb writes for each argument, over all rows.
	bytesPerUse := make([]float64, len(args))
	for n, arg := range args {
		argSize, err := measure(arg)
		if err != nil {
			return err
		}

		bytesPerUse[n] = argSize.bytes + argSize.elements
		if !isIterated(arg) {
			bytesPerUse[n] *= rows
		}
	}

	total := rows * float64(len(format))
	nextArg := 1

	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		if strings.HasSuffix(verb[0], "%") {
			continue
		}

		// An absent number parses as zero, and one that is too long as infinity.
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		total += rows * (width + precision)

		if explicitArg, err := strconv.Atoi(verb[3]); err == nil {
			nextArg = explicitArg
		}
		if nextArg < len(args) {
			total += bytesPerUse[nextArg]
			nextArg++
		}
	}

	return checkBytes(total)
}

// checkSeparators limits the elements that a parser would build from YAML or CSV text,
// in which each element ends with a comma or a line break.
func checkSeparators(args []cty.Value) error {
	text := args[0].AsString()

	return checkElements(float64(strings.Count(text, ",") + strings.Count(text, "\n")))
}

// checkJSON limits the nesting and the elements of JSON text, without parsing it.
func checkJSON(args []cty.Value) error {
	text := args[0].AsString()

	var depth, elements int
	inString := false

	for n := 0; n < len(text); n++ {
		switch char := text[n]; {
		case char == '"':
			inString = !inString
		case inString && char == '\\':
			// Skip the escaped character.
			n++
		case inString:
			// Brackets and commas in a string do not count.
		case char == '[' || char == '{':
			depth++
			elements++
		case char == ']' || char == '}':
			depth--
		case char == ',':
			elements++
		}

		if depth > MaxDepth {
			return tooLarge(MaxDepth, "levels of nesting")
		}
	}

	return checkElements(float64(elements))
}

// checkYAML measures the documents in YAML text as they will be once their aliases are
// expanded.
func checkYAML(args []cty.Value) error {
	decoder := yaml.NewDecoder(strings.NewReader(args[0].AsString()))

	var total size
	for {
		var document yaml.Node

		err := decoder.Decode(&document)
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil && strings.Contains(err.Error(), "exceeded max depth") {
			return tooLarge(MaxDepth, "levels of nesting")
		}
		if err != nil {
			return err
		}

		if err := total.addYAML(&document, 0); err != nil {
			return err
		}
	}
}

func (s *size) addYAML(node *yaml.Node, depth int) error {
	if depth > MaxDepth {
		return tooLarge(MaxDepth, "levels of nesting")
	}
	if node.Alias != nil {
		node = node.Alias
	}

	s.elements++
	s.bytes += float64(len(node.Value))

	for _, child := range node.Content {
		if err := s.addYAML(child, depth+1); err != nil {
			return err
		}
	}

	return s.check()
}
