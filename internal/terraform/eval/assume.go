package eval

// This file has OpenTofu's assume functions. Each returns its first argument, with a promise that lets a plan know
// something about it while it is still unknown.

import (
	"math"
	"slices"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/ctystrings"
)

// bounds are the least and the greatest length of an unknown collection, or value of an unknown number.
type bounds struct {
	least, greatest int
}

// evalAssumption evaluates a call of an assume function. It returns nil for any other function.
//
// It does not check the promise against a known value. OpenTofu reports a broken one itself.
func (ev evaluator) evalAssumption(name string, args []*value, at hcl.Range) *value {
	switch name {
	case "assumeequal":
		if len(args) != 2 {
			return invalidArguments(name, at)
		}
		return args[1]

	case "assumenotnull":
		if len(args) != 1 {
			return invalidArguments(name, at)
		}
		return refined(args[0], func(v *value) { v.notNull = true })

	case "assumestringprefix":
		if len(args) != 2 {
			return invalidArguments(name, at)
		}
		return assumePrefix(args[0], args[1])

	case "assumelistlength", "assumelistlengthmin", "assumelistlengthmax":
		return assumeLength(name, args, at)

	case "assumemaplength", "assumemaplengthmin", "assumemaplengthmax":
		return assumeLength(name, args, at)

	case "assumesetlength", "assumesetlengthmin", "assumesetlengthmax":
		if len(args) == 0 {
			return invalidArguments(name, at)
		}
		set := args[0]
		if set.kind != kindUnknown {
			set = ev.callFunction("toset", args[:1], at)
		}
		return assumeLength(name, slices.Concat([]*value{set}, args[1:]), at)

	default:
		return nil
	}
}

// refined returns a changed copy of an unknown value, and any other value as it is.
func refined(v *value, change func(*value)) *value {
	if v.kind != kindUnknown {
		return v
	}

	copied := *v
	change(&copied)

	return &copied
}

func assumePrefix(text, prefix *value) *value {
	prefixText, _ := prefix.asString()

	return refined(text, func(v *value) {
		v.notSequence = true
		if safe := ctystrings.SafeKnownPrefix(prefixText); len(safe) > len(v.prefix) {
			v.prefix = safe
		}
	})
}

func assumeLength(name string, args []*value, at hcl.Range) *value {
	assumed := bounds{greatest: math.MaxInt}

	limits := []*int{&assumed.least, &assumed.greatest}
	if strings.HasSuffix(name, "min") {
		limits = limits[:1]
	} else if strings.HasSuffix(name, "max") {
		limits = limits[1:]
	}
	if len(args) != 1+len(limits) {
		return invalidArguments(name, at)
	}

	for n, limit := range limits {
		number, isKnown := args[1+n].asInt()
		if !isKnown {
			return unknownValue(allOriginsOf(args...))
		}
		*limit = number
	}

	collection := args[0]
	if collection.length != nil {
		assumed.least = max(assumed.least, collection.length.least)
		assumed.greatest = min(assumed.greatest, collection.length.greatest)
	}

	if assumed.least < 0 || assumed.least > assumed.greatest {
		return invalidArguments(name, at)
	}

	// A list whose length is certain is a known list of unknown elements.
	isList := strings.HasPrefix(name, "assumelist")
	if collection.kind == kindUnknown && isList && assumed.least == assumed.greatest && assumed.least <= maxInstances {
		element := unknownValue(collection.allOrigins())
		return listValue(slices.Repeat([]*value{element}, assumed.least)).addMarks(collection.marks)
	}

	return refined(collection, func(v *value) { v.length = &assumed })
}

// lengthWithin returns the length of an unknown collection that has bounds.
func lengthWithin(collection *value) *value {
	if collection.length.least == collection.length.greatest {
		return intValue(collection.length.least)
	}

	length := unknownScalar(collection.shapeOrigins())
	length.number = collection.length

	return length
}

// compareWithinBounds returns the result of an operator if the bounds of an unknown number decide it, or else nil.
func compareWithinBounds(operation *hclsyntax.Operation, left, right *value) *value {
	if left.number == nil && right.number == nil {
		return nil
	}

	var operands []cty.Value
	for _, operand := range []*value{left, right} {
		switch {
		case operand.number != nil:
			least := cty.NumberIntVal(int64(operand.number.least))
			greatest := cty.NumberIntVal(int64(operand.number.greatest))
			operands = append(operands, cty.UnknownVal(cty.Number).Refine().NotNull().
				NumberRangeInclusive(least, greatest).NewValue())
		case operand.kind == kindKnown:
			operands = append(operands, operand.cty)
		default:
			return nil
		}
	}

	result, err := operation.Impl.Call(operands)
	if err != nil || !result.IsKnown() {
		return nil
	}

	return knownValue(result)
}

// startsWithKnownPrefix evaluates startswith if the prefix of an unknown string decides it, and otherwise returns nil.
func startsWithKnownPrefix(text, prefix *value) *value {
	wanted, isKnown := prefix.asString()
	if !isKnown || text.kind != kindUnknown || text.prefix == "" || len(text.prefix) < len(wanted) {
		return nil
	}

	return boolValue(strings.HasPrefix(text.prefix, wanted))
}

// withAssumptionsOf gives the result of a type conversion what was known about its unknown input.
func (v *value) withAssumptionsOf(input *value) *value {
	if !input.notNull && input.length == nil && input.prefix == "" {
		return v
	}

	return refined(v, func(converted *value) {
		converted.notNull = input.notNull
		converted.prefix = input.prefix
		converted.length = input.length
	})
}
