package funcs_test

import (
	"testing"

	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/funcs"
)

func TestEqualAgreesWithCty(t *testing.T) {
	var values []cty.Value
	for _, source := range []string{
		`null`, `tostring(null)`, `1`, `1.0`, `"1"`,
		`[]`, `{}`, `[null]`, `[tostring(null)]`, `["a"]`, `["a", "b"]`, `["b", "a"]`,
		`tolist(["a"])`, `tolist(["a", "b"])`, `toset(["a", "b"])`, `toset(["b", "a"])`,
		`{a = [1]}`, `{a = [2]}`, `{b = [1]}`, `tomap({a = 1})`, `tomap({b = 1})`, `tomap({a = 1, b = null})`,
	} {
		v, err := evaluate(t, ".", source, nil)
		if err != nil {
			t.Fatal(err)
		}
		values = append(values, v)
	}
	for _, a := range values {
		for _, b := range values {
			if got, want := funcs.Equal(a, b), a.Equals(b); !want.RawEquals(cty.BoolVal(got)) {
				t.Errorf("%#v == %#v: got %t, want %#v", a, b, got, want)
			}
		}
	}
}
