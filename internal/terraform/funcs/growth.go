package funcs

import (
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/zclconf/go-cty/cty"
)

// The checks here are for functions whose result can far outgrow their arguments.

func float(v cty.Value) float64 {
	f, _ := v.AsBigFloat().Float64()
	return f
}

func checkRange(args []cty.Value) error {
	var count float64
	switch len(args) {
	case 1:
		count = math.Abs(float(args[0]))
	case 2:
		count = math.Abs(float(args[1].Subtract(args[0])))
	case 3:
		if step := float(args[2]); step != 0 {
			count = float(args[1].Subtract(args[0])) / step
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
	result := size{elements: rows}
	for _, arg := range args {
		s, err := measure(arg)
		if err != nil {
			return err
		}
		repeats := rows / float64(arg.LengthInt())
		result.bytes += repeats * s.bytes
		result.elements += repeats * (s.elements - 1)
	}
	return result.check()
}

func checkIndent(args []cty.Value) error {
	text := args[1].AsString()
	return checkBytes(float64(len(text)) + float(args[0])*float64(strings.Count(text, "\n")+1))
}

func checkJoin(args []cty.Value) error {
	s, err := measure(args[1:]...)
	if err != nil {
		return err
	}
	return checkBytes(s.bytes + s.elements*float64(len(args[0].AsString())))
}

func checkSplit(args []cty.Value) error {
	return checkElements(float64(strings.Count(args[1].AsString(), args[0].AsString())))
}

func checkDigits(args []cty.Value) error {
	if v := args[0]; v.Type() == cty.String && !v.IsNull() && len(v.AsString()) > MaxDigits {
		return tooLarge(MaxDigits, "digits")
	}
	return nil
}

func checkRegexAll(args []cty.Value) error {
	pattern, err := regexp.Compile(args[0].AsString())
	if err != nil {
		return err
	}
	text, groups := args[1].AsString(), float64(pattern.NumSubexp()+1)
	if checkElements(groups*float64(len(text)+1)) == nil {
		return nil
	}
	return checkElements(groups * countMatches(pattern, text))
}

// countMatches counts without keeping a list of the matches.
func countMatches(pattern *regexp.Regexp, text string) float64 {
	var count float64
	pattern.ReplaceAllStringFunc(text, func(string) string {
		count++
		return ""
	})
	return count
}

// formatVerb captures a verb's width, precision and argument number.
var formatVerb = regexp.MustCompile(`%[-+# 0]*(\d*)(?:\.(\d*))?(?:\[(\d+)\])?[a-zA-Z%]`)

func checkFormat(args []cty.Value) error {
	return checkFormatted(args, 1, func(cty.Value) float64 { return 1 })
}

func checkFormatList(args []cty.Value) error {
	iterated := func(v cty.Value) bool { return isSequence(v.Type()) && !v.IsNull() }
	rows := 1.0
	for _, arg := range args[1:] {
		if iterated(arg) {
			rows = max(rows, float64(arg.LengthInt()))
		}
	}
	return checkFormatted(args, rows, func(v cty.Value) float64 {
		if iterated(v) {
			return 1
		}
		return rows
	})
}

// checkFormatted adds up the text of rows uses of a format, in which each verb
// writes the whole of its argument as often as repeats says.
func checkFormatted(args []cty.Value, rows float64, repeats func(cty.Value) float64) error {
	format := args[0].AsString()
	if err := checkElements(float64(strings.Count(format, "%"))); err != nil {
		return err
	}
	written := make([]float64, len(args))
	for i, arg := range args {
		s, err := measure(arg)
		if err != nil {
			return err
		}
		written[i] = (s.bytes + s.elements) * repeats(arg)
	}
	total, next := rows*float64(len(format)), 1
	for _, verb := range formatVerb.FindAllStringSubmatch(format, -1) {
		if strings.HasSuffix(verb[0], "%") {
			continue
		}
		// An absent number counts as zero, and an overlong one as infinite.
		width, _ := strconv.ParseFloat(verb[1], 64)
		precision, _ := strconv.ParseFloat(verb[2], 64)
		total += rows * (width + precision)
		if index, err := strconv.Atoi(verb[3]); err == nil {
			next = index
		}
		if next < len(written) {
			total += written[next]
			next++
		}
	}
	return checkBytes(total)
}
