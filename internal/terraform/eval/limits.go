package eval

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// Limits on the forecast, far above real use. Past one, the answer is "could not tell".
const (
	// maxInstances bounds the instances of one block or call in one module
	// instance, and maxTotalInstances those of the whole forecast.
	maxInstances      = 200_000
	maxTotalInstances = 500_000
	// maxSteps bounds the work on one expression, and maxTotalSteps on all.
	maxSteps      = 1_000_000
	maxTotalSteps = 20_000_000
	// maxDepth bounds the nesting of expressions, counted through references.
	maxDepth = 100_000
	// maxWeight bounds a value that is handed to a function, in elements. Text
	// weighs one for every bytesPerWeight.
	maxWeight      = 4_000_000
	bytesPerWeight = 16
	// maxExponent bounds the binary exponent of a number, which text must spell out.
	maxExponent = 10_000
)

// tooLarge is the answer past a limit.
func tooLarge(at hcl.Range) *value {
	return doubtful(Doubt{Why: "it is larger than tfsplit evaluates", At: at, Kind: PastLimit})
}

// weight measures a value as if nothing in it were shared, which is what a function pays for.
func (v *value) weight() int {
	if v.kind == known && v.size == 0 {
		v.size = weigh(v.cty, maxWeight+1)
	}
	v.resolve()
	return v.size
}

// weigh stops counting at limit.
func weigh(v cty.Value, limit int) int {
	switch {
	case v.IsNull():
		return 1
	case v.Type() == cty.String:
		return 1 + len(v.AsString())/bytesPerWeight
	case v.Type() == cty.Number:
		if exponent := v.AsBigFloat().MantExp(nil); exponent > maxExponent || exponent < -maxExponent {
			return limit
		}
		return 1
	case v.Type().IsSetType() && v.Type().ElementType().IsPrimitiveType():
		// Iterating over a set sorts it.
		return 1 + v.LengthInt()
	case !v.CanIterateElements():
		return 1
	}
	weight := 1
	for it := v.ElementIterator(); weight < limit && it.Next(); {
		_, element := it.Element()
		weight += weigh(element, limit-weight)
	}
	return weight
}

// spend charges work to the expression at hand, and reports whether it may go on.
func (f *Forecast) spend(steps int) bool {
	f.steps, f.totalSteps = f.steps+steps, f.totalSteps+steps
	return f.steps <= maxSteps && f.totalSteps <= maxTotalSteps
}

// affordable charges for handing values to cty, which walks them several times
// but far faster than the interpreter takes a step.
func (f *Forecast) affordable(values ...*value) bool {
	const weightPerStep = 4
	weight := 0
	for _, v := range values {
		weight += v.weight()
	}
	return weight <= maxWeight && f.spend(weight/weightPerStep)
}
