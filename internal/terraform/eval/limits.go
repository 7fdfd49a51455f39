package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// These limits are far above real use. An expression that exceeds one evaluates to
// a doubt of the kind PastLimit.
const (
	// maxInstances limits the instances of one block or module call in one module
	// instance. maxTotalInstances limits those of the whole forecast.
	maxInstances      = 200_000
	maxTotalInstances = 500_000

	// maxSteps limits the work on one top-level expression, and maxTotalSteps the
	// work on all of them.
	maxSteps      = 1_000_000
	maxTotalSteps = 20_000_000

	// maxDepth limits the nesting of expressions, counted through references.
	maxDepth = 100_000

	// maxTemplateDepth limits how deeply templates can call templatefile.
	maxTemplateDepth = 32

	// maxWeight limits the size of the values that are passed to a function. Each
	// element weighs one, and a string one more for every bytesPerWeight bytes.
	maxWeight      = 4_000_000
	bytesPerWeight = 16

	// maxExponent limits the binary exponent of a number, because converting the
	// number to a string writes out all of its digits.
	maxExponent = 10_000
)

// tooLarge returns the value of an expression that exceeds a limit.
func tooLarge(at hcl.Range) *value {
	return doubtValue(Doubt{Reason: "it exceeds tfsplit's size limit", At: at, Kind: PastLimit})
}

// budget counts the work that the limits apply to.
type budget struct {
	// steps counts the work on the current top-level expression.
	steps      int
	totalSteps int

	// depth is the current nesting of expressions.
	depth int

	// instances counts the keys that count and for_each have produced.
	instances int
}

// spend charges steps to the current expression, and reports whether evaluation
// may continue.
func (b *budget) spend(steps int) bool {
	b.steps += steps
	b.totalSteps += steps

	return !b.isExhausted()
}

func (b *budget) isExhausted() bool {
	return b.steps > maxSteps || b.totalSteps > maxTotalSteps
}

// spendOnValues charges for passing values to cty, and reports whether evaluation
// may continue.
func (b *budget) spendOnValues(values ...*value) bool {
	// cty walks a value several times, but far faster than the interpreter takes a step.
	const weightPerStep = 4

	weight := 0
	for _, v := range values {
		weight += v.weight()
	}

	return weight <= maxWeight && b.spend(weight/weightPerStep)
}

// weight returns the size of a value. A part that occurs several times counts each
// time, because a function would also process it each time.
func (v *value) weight() int {
	if v.kind == kindKnown && v.size == 0 {
		v.size = weigh(v.cty, maxWeight+1)
	}

	v.summarize()

	return v.size
}

// weigh returns the weight of a cty value. It stops counting once it reaches limit.
func weigh(v cty.Value, limit int) int {
	switch {
	case v.IsNull():
		return 1

	case v.Type() == cty.String:
		return 1 + len(v.AsString())/bytesPerWeight

	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)
		if exponent > maxExponent || exponent < -maxExponent {
			return limit
		}
		return 1

	case v.Type().IsSetType() && v.Type().ElementType().IsPrimitiveType():
		// Iterating over a set would sort it first.
		return 1 + v.LengthInt()

	case !v.CanIterateElements():
		return 1
	}

	weight := 1
	for iterator := v.ElementIterator(); weight < limit && iterator.Next(); {
		_, element := iterator.Element()
		weight += weigh(element, limit-weight)
	}

	return weight
}

// reportSources converts origins into an answer for a caller. It remembers whether
// a limit affected that answer, so that Gaps can report it.
func (f *Forecast) reportSources(origins *originSet) Sources {
	f.noteLimit(origins)

	return origins.sources()
}

// noteLimit remembers the first limit that affects an answer for a caller.
func (f *Forecast) noteLimit(origins *originSet) {
	if f.firstLimit != nil || origins == nil || !origins.pastLimit {
		return
	}

	for _, doubt := range origins.sources().Doubts {
		if doubt.Kind == PastLimit {
			f.firstLimit = &doubt
			return
		}
	}
}
