package eval

// This file creates unknown values, and finds out which parts of a value are unknown
// and why.

import (
	"github.com/hashicorp/hcl/v2"
	"github.com/zclconf/go-cty/cty"
)

// unknownValue returns a value that is unknown until origins are applied. With no
// origins, it is a value that Terraform will know although the forecast does not.
func unknownValue(origins *originSet) *value {
	return &value{kind: kindUnknown, origins: origins}
}

// unknownScalar is unknownValue for a value that is certain not to be a list.
func unknownScalar(origins *originSet) *value {
	return &value{kind: kindUnknown, origins: origins, notSequence: true}
}

// cannotTell returns the value of something that the forecast cannot evaluate.
// Unlike a failure, it is not caught by try.
func cannotTell(at hcl.Range, why string) *value {
	return doubtValue(Doubt{Reason: why, At: at})
}

func doubtValue(doubt Doubt) *value {
	return unknownValue(&originSet{doubt: &doubt, pastLimit: doubt.Kind == PastLimit})
}

// unknownChoice returns a value that will be one of the candidates, once origins
// are applied. An example is the result of a conditional with an unknown condition.
func unknownChoice(origins *originSet, candidates ...*value) *value {
	return newUnknown(origins, candidates, nil)
}

// unknownCollection returns a collection whose length and keys are unknown until
// origins are applied, and whose elements will be like the given ones.
func unknownCollection(origins *originSet, possibleElements ...*value) *value {
	return newUnknown(origins, nil, possibleElements)
}

// newUnknown combines unknownChoice and unknownCollection. It drops candidates and
// elements that have failed, because those are branches that will not be taken.
func newUnknown(origins *originSet, candidates, possibleElements []*value) *value {
	v := unknownValue(origins)
	v.notSequence = len(candidates) > 0 && len(possibleElements) == 0

	for _, candidate := range candidates {
		if candidate.kind == kindFailed {
			continue
		}
		if candidate.maybeSequence() {
			v.notSequence = false
		}
		if v.fillPlaceholders == nil {
			v.fillPlaceholders = candidate.withPlaceholders
		}

		if candidate.kind != kindUnknown {
			v.candidates = append(v.candidates, candidate)
			continue
		}

		// A choice between choices is flattened, so no candidate is itself unknown.
		v.origins = v.origins.union(candidate.origins)
		v.candidates = append(v.candidates, candidate.candidates...)
		v.possibleElements = append(v.possibleElements, candidate.possibleElements...)
	}

	for _, element := range possibleElements {
		if element.kind != kindFailed {
			v.possibleElements = append(v.possibleElements, element)
		}
	}

	v.limitAlternatives()

	return v
}

// limitAlternatives merges the candidates or possible elements of a new unknown
// value if there are too many. That loses precision, but keeps every origin.
func (v *value) limitAlternatives() {
	const maxAlternatives = 8

	if len(v.candidates) > maxAlternatives {
		for _, candidate := range v.candidates {
			v.origins = v.origins.union(candidate.shapeOrigins())
			v.possibleElements = append(v.possibleElements, unknownValue(candidate.allOrigins()))
		}
		v.candidates = nil
	}

	if len(v.possibleElements) > maxAlternatives {
		v.possibleElements = []*value{unknownValue(allOriginsOf(v.possibleElements...))}
	}
}

// shapeOrigins returns what must be applied before the length and the keys of the
// value are known. That is all that the for_each of a map needs.
func (v *value) shapeOrigins() *originSet {
	switch {
	case v.kind == kindList && v.isSet:
		return v.allOrigins()

	case v.hasUnlistedAttributes():
		return v.otherAttribute("").origins

	case v.kind == kindUnknown:
		origins := v.origins
		for _, candidate := range v.candidates {
			origins = origins.union(candidate.shapeOrigins())
		}
		return origins

	default:
		return nil
	}
}

// allOrigins returns what must be applied before every part of the value is known.
func (v *value) allOrigins() *originSet {
	v.summarize()

	return v.deepOrigins
}

func allOriginsOf(values ...*value) *originSet {
	var origins *originSet
	for _, v := range values {
		origins = origins.union(v.allOrigins())
	}

	return origins
}

// isWhollyKnown reports whether every part of the value is known. If so, v.cty is
// set when it returns.
func (v *value) isWhollyKnown() bool {
	if v.kind == kindKnown {
		return true
	}

	v.summarize()

	return v.whollyKnown
}

// summarize computes, once, everything that depends on all parts of a value. This
// evaluates every attribute of a lazy object.
func (v *value) summarize() {
	if v.summarized || v.kind == kindKnown || v.kind == kindFailed {
		return
	}
	v.summarized = true
	v.size = 1

	if v.kind == kindUnknown {
		v.deepOrigins = v.origins.union(allOriginsOf(v.candidates...)).union(allOriginsOf(v.possibleElements...))
		return
	}

	parts := v.elements()

	v.deepOrigins = allOriginsOf(parts...)
	v.whollyKnown = !v.hasUnlistedAttributes()
	if v.hasUnlistedAttributes() {
		v.deepOrigins = v.deepOrigins.union(v.otherAttribute("").allOrigins())
	}

	for _, part := range parts {
		v.whollyKnown = v.whollyKnown && part.isWhollyKnown()
		v.size = min(v.size+part.weight(), maxWeight+1)
		v.innerMarks |= part.allMarks()
	}

	if v.whollyKnown {
		v.cty = v.assemble(parts, func(part *value) cty.Value { return part.cty })
	}
}

// assemble builds the cty form of a list or object from its elements.
func (v *value) assemble(elements []*value, toCty func(*value) cty.Value) cty.Value {
	if v.kind == kindList {
		items := make([]cty.Value, len(elements))
		for n, element := range elements {
			items[n] = toCty(element)
		}

		return cty.TupleVal(items)
	}

	attrs := make(map[string]cty.Value, len(elements))
	for n, element := range elements {
		attrs[v.keys[n]] = toCty(element)
	}

	return cty.ObjectVal(attrs)
}
