package helm

import (
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/Masterminds/sprig/v3"
)

// copyingFunctions write out, copy or join the whole of their arguments.
var copyingFunctions = strings.Fields(`cat concat deepCopy html js mustDeepCopy mustToJson mustToPrettyJson
	mustToRawJson print println quote squote toJson toPrettyJson toRawJson toString toStrings toToml toYaml
	toYamlPretty urlquery`)

// pickingFunctions make nothing: they give a truth, a count, or what they were given or a part of it.
var pickingFunctions = strings.Fields(`and coalesce default dig empty first get hasKey index kindIs kindOf last
	len not or required ternary typeIs typeOf`)

// shallowFunctions never look into their arguments. Charts hand them their whole
// context, which is costly to weigh and may well hold itself.
var shallowFunctions = append(strings.Fields(`append include keys list omit pick pluck prepend set tpl tuple unset values`), pickingFunctions...)

// amplifiers are the template functions whose result can far outgrow their
// arguments, each with an upper estimate of it in bytes.
var amplifiers = map[string]func(args arguments) float64{
	"until":     func(a arguments) float64 { return math.Abs(a.number(0)) * elementBytes },
	"untilStep": func(a arguments) float64 { return sequenceCost(a.number(0), a.number(1), a.number(2)) },
	"seq":       seqCost,
	"repeat":    func(a arguments) float64 { return a.number(0) * weigh(a[1]) },
	"indent":    indentCost,
	"nindent":   indentCost,
	"printf":    printfCost,
	"join":      func(a arguments) float64 { return weigh(a[1]) + a.length(1)*weigh(a[0]) },
	"wrapWith":  func(a arguments) float64 { return weigh(a[2]) * (1 + weigh(a[1])/max(a.number(0)/2, 1)) },
	"replace":   func(a arguments) float64 { return weigh(a[2]) + a.count(2, a.text(0))*weigh(a[1]) },
	"splitn":    func(a arguments) float64 { return a.count(2, a.text(0)) * elementBytes },
	"split":     splitCost,
	"splitList": splitCost,
	"uniq":      uniqCost,
	"mustUniq":  uniqCost,

	"randAlpha":    randomCost,
	"randAlphaNum": randomCost,
	"randAscii":    randomCost,
	"randBytes":    randomCost,
	"randNumeric":  randomCost,

	"regexFindAll":               regexListCost,
	"regexSplit":                 regexListCost,
	"mustRegexFindAll":           regexListCost,
	"mustRegexSplit":             regexListCost,
	"regexReplaceAll":            regexReplaceCost,
	"regexReplaceAllLiteral":     regexReplaceCost,
	"mustRegexReplaceAll":        regexReplaceCost,
	"mustRegexReplaceAllLiteral": regexReplaceCost,
}

// amplifierFunctions are the same functions that Helm's engine would call.
var amplifierFunctions = sync.OnceValue(func() map[string]any {
	functions := sprig.GenericFuncMap()
	functions["printf"] = fmt.Sprintf
	return functions
})

// arguments reads one of the wrong type as zero, and leaves it to the call to fail.
type arguments []any

func (a arguments) number(i int) float64 {
	n, _ := a[i].(int)
	return float64(n)
}

func (a arguments) text(i int) string {
	s, _ := a[i].(string)
	return s
}

func (a arguments) count(i int, part string) float64 { return float64(strings.Count(a.text(i), part)) }

func (a arguments) length(i int) float64 {
	if value := reflect.ValueOf(a[i]); value.Kind() == reflect.Slice {
		return float64(value.Len())
	}
	return 1
}

func sequenceCost(start, stop, step float64) float64 {
	if math.Abs(stop)+math.Abs(step) >= math.MaxInt64 {
		// The counter would wrap around, and never reach the end.
		return math.Inf(1)
	}
	return math.Abs(stop-start) / max(math.Abs(step), 1) * elementBytes
}

func seqCost(a arguments) float64 {
	switch len(a) {
	case 1:
		return sequenceCost(1, a.number(0), 1)
	case 2:
		return sequenceCost(a.number(0), a.number(1), 1)
	case 3:
		return sequenceCost(a.number(0), a.number(2), a.number(1))
	}
	return 0
}

func indentCost(a arguments) float64 { return a.number(0) * (a.count(1, "\n") + 1) }
func splitCost(a arguments) float64  { return a.count(1, a.text(0)) * elementBytes }
func randomCost(a arguments) float64 { return a.number(0) * elementBytes }

// uniqCost stands for time: the function compares all pairs.
func uniqCost(a arguments) float64 { return weigh(a[0]) + a.length(0)*a.length(0) }

func regexListCost(a arguments) float64 { return a.matches() * elementBytes }

func regexReplaceCost(a arguments) float64 {
	return weigh(a[1])*a.count(2, "$") + a.matches()*weigh(a[2])
}

// matches counts those of the first argument, a pattern, in the second.
func (a arguments) matches() float64 {
	matches := 0.0
	if pattern, err := regexp.Compile(a.text(0)); err == nil {
		pattern.ReplaceAllStringFunc(a.text(1), func(string) string {
			matches++
			return ""
		})
	}
	return matches
}

// printfWidth finds each width and precision, written out or as a star.
var printfWidth = regexp.MustCompile(`%[-+# 0]*(?:\[\d+\])?(\d+|\*)?(?:\.(?:\[\d+\])?(\d+|\*))?`)

func printfCost(a arguments) float64 {
	var total, widest float64
	for i := range a {
		total += weigh(a[i])
		widest = max(widest, math.Abs(a.number(i)))
	}
	// A verb with an index can write any argument again.
	total *= 1 + a.count(0, "[")
	for _, verb := range printfWidth.FindAllStringSubmatch(a.text(0), -1) {
		for _, width := range verb[1:] {
			if n, err := strconv.ParseFloat(width, 64); err == nil {
				total += n
			} else if width == "*" {
				total += widest
			}
		}
	}
	return total
}
