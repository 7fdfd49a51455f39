package funcs

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function"
)

// The limits lie well above real use. Each is checked before the memory for a
// result is taken.
const (
	// MaxBytes bounds a file that is read, and the text in a value.
	MaxBytes = 32 << 20
	// MaxHashedBytes bounds a file that is only hashed, and so never held.
	MaxHashedBytes = 1 << 30
	// MaxElements bounds the elements of a value, counted at all depths.
	MaxElements = 1_000_000
	// MaxMixedElements bounds a tuple or object with elements of several types
	// that is made into a collection, which takes quadratic time.
	MaxMixedElements = 20_000
	// MaxDepth bounds the nesting of a value.
	MaxDepth = 256
	// MaxDigits bounds the digits of a number, written out in full.
	MaxDigits = 10_000
	// MaxRange is the engines' own limit on the result of range.
	MaxRange = 1024
	// MaxFileSetEntries bounds the folder entries that one fileset looks at.
	MaxFileSetEntries = 200_000
)

// ErrTooLarge is wrapped by the error of a call that would pass a limit.
var ErrTooLarge = errors.New("too large to evaluate")

func tooLarge(limit int, unit string) error {
	return fmt.Errorf("%w: more than %d %s", ErrTooLarge, limit, unit)
}

// size measures a value. It counts in floats, so that no product overflows.
type size struct {
	bytes, elements float64
}

func (s *size) check() error {
	switch {
	case s.bytes > MaxBytes:
		return tooLarge(MaxBytes, "bytes")
	case s.elements > MaxElements:
		return tooLarge(MaxElements, "elements")
	}
	return nil
}

func checkBytes(n float64) error    { return (&size{bytes: n}).check() }
func checkElements(n float64) error { return (&size{elements: n}).check() }

// add counts v in. It stops at the first limit, since a value that shares its
// parts can be far larger than the memory that it takes.
func (s *size) add(v cty.Value, depth int) error {
	s.elements++
	switch {
	case depth > MaxDepth:
		return tooLarge(MaxDepth, "levels of nesting")
	case v.IsNull() || !v.IsKnown():
	case v.Type() == cty.String:
		s.bytes += float64(len(v.AsString()))
	case v.Type() == cty.Number:
		const bitsPerDigit = 3.32
		exponent := v.AsBigFloat().MantExp(nil)
		digits := float64(max(exponent, -exponent)) / bitsPerDigit
		if digits > MaxDigits {
			return tooLarge(MaxDigits, "digits")
		}
		s.bytes += digits + 1
	case v.CanIterateElements():
		for key, element := range v.Elements() {
			if isMapping(v.Type()) {
				s.bytes += float64(len(key.AsString()))
			}
			if err := s.add(element, depth+1); err != nil {
				return err
			}
		}
	}
	return s.check()
}

func measure(values ...cty.Value) (size, error) {
	var total size
	for _, v := range values {
		if err := total.add(v, 0); err != nil {
			return total, err
		}
	}
	return total, nil
}

// A check foresees from the arguments whether the result would pass a limit.
// It leaves arguments that are simply wrong for the function to refuse.
type check func(args []cty.Value) error

// limited returns f, refusing arguments that together pass a limit or that
// fail a check. With no check it suits a function whose result is at most a
// small multiple of its arguments.
func limited(f function.Function, checks ...check) function.Function {
	return defineVariadic(func(args []cty.Value) (cty.Value, error) {
		if _, err := measure(args...); err != nil {
			return cty.NilVal, err
		}
		for _, check := range checks {
			if err := check(args); err != nil {
				return cty.NilVal, err
			}
		}
		return f.Call(args)
	}, f.VarParam(), f.Params()...)
}
