package funcs

import (
	"errors"
	"fmt"

	"github.com/zclconf/go-cty/cty"
)

// These limits are well above real use. A call that exceeds one fails with ErrTooLarge.
const (
	// MaxBytes limits the size of a file that is read, and the text in a value.
	MaxBytes = 32 << 20

	// MaxHashedBytes limits the size of a file that is only hashed, and so is never held
	// in memory.
	MaxHashedBytes = 1 << 30

	// MaxElements limits the elements of a value, counted at all depths.
	MaxElements = 1_000_000

	// MaxMixedElements limits a tuple or object whose elements have different types when
	// it is converted to a collection, which takes quadratic time.
	MaxMixedElements = 20_000

	// MaxDepth limits the nesting of a value.
	MaxDepth = 256

	// MaxDigits limits the digits of a number when it is written out in full.
	MaxDigits = 10_000

	// MaxRange is Terraform's own limit on the result of range.
	MaxRange = 1024

	// MaxFileSetEntries limits the directory entries that one call of fileset examines.
	MaxFileSetEntries = 200_000
)

// ErrTooLarge is wrapped by the error of a call that exceeds a limit.
var ErrTooLarge = errors.New("too large to evaluate")

func tooLarge(limit int, unit string) error {
	return fmt.Errorf("%w: more than %d %s", ErrTooLarge, limit, unit)
}

// size is the actual or predicted size of a value. It counts in floats, so that no
// product can overflow.
type size struct {
	bytes    float64
	elements float64
}

// check returns an error if the size exceeds a limit.
func (s *size) check() error {
	if err := checkBytes(s.bytes); err != nil {
		return err
	}

	return checkElements(s.elements)
}

func checkBytes(count float64) error {
	if count > MaxBytes {
		return tooLarge(MaxBytes, "bytes")
	}

	return nil
}

func checkElements(count float64) error {
	if count > MaxElements {
		return tooLarge(MaxElements, "elements")
	}

	return nil
}

// measure returns the combined size of some values, or an error if that exceeds a limit.
func measure(values ...cty.Value) (size, error) {
	var total size
	for _, v := range values {
		if err := total.add(v, 0); err != nil {
			return total, err
		}
	}

	return total, nil
}

// add adds the size of a value. It stops at the first limit, because a value whose
// parts are shared can be far larger than the memory that it occupies.
func (s *size) add(v cty.Value, depth int) error {
	const bitsPerDigit = 3.32

	if depth > MaxDepth {
		return tooLarge(MaxDepth, "levels of nesting")
	}

	s.elements++

	switch {
	case v.IsNull() || !v.IsKnown():
		// It counts as one element.

	case v.Type() == cty.String:
		s.bytes += float64(len(v.AsString()))

	case v.Type() == cty.Number:
		exponent := v.AsBigFloat().MantExp(nil)

		digits := float64(max(exponent, -exponent)) / bitsPerDigit
		if digits > MaxDigits {
			return tooLarge(MaxDigits, "digits")
		}
		s.bytes += digits + 1

	case v.CanIterateElements():
		for key, element := range v.Elements() {
			if isMapOrObject(v.Type()) {
				s.bytes += float64(len(key.AsString()))
			}
			if err := s.add(element, depth+1); err != nil {
				return err
			}
		}
	}

	return s.check()
}

// checkResult returns an error if the result of a function exceeds a limit.
func checkResult(result cty.Value) error {
	// Iterating over a set sorts it, which takes longer than most functions do. A set of
	// strings is only counted, because no function returns one with much more text than
	// its arguments have.
	if result.Type().Equals(cty.Set(cty.String)) && result.IsKnown() && !result.IsNull() {
		return checkElements(float64(result.LengthInt()))
	}

	_, err := measure(result)

	return err
}
