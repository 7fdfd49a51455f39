package funcs_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/zclconf/go-cty/cty"

	"tfsplit/internal/terraform/funcs"
)

func aliasBomb() string {
	text := "a0: &a0 [x, x]\n"
	for i := 1; i < 40; i++ {
		text += fmt.Sprintf("a%d: &a%[1]d [*a%d, *a%[2]d]\n", i, i-1)
	}
	return text
}

func largeValues() map[string]cty.Value {
	return map[string]cty.Value{
		"megabyte": cty.StringVal(strings.Repeat("x", 1<<20)),
		"lines":    cty.StringVal(strings.Repeat("a\n", funcs.MaxElements+1)),
		"nested":   cty.StringVal(strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)),
		"bomb":     cty.StringVal(aliasBomb()),
	}
}

func TestRefusesWhatIsTooLarge(t *testing.T) {
	if testing.Short() {
		t.Skip("its input is large")
	}

	variables := largeValues()
	for _, source := range []string{
		`range(1e9)`,
		`range(0, 1, 1e-9)`,
		`range(0, -1e9, -1)`,
		`setproduct(range(1000), range(1000), range(1000))`,
		`setproduct([for i in range(100) : [1, 2]]...)`,
		`setproduct([megabyte], range(1000))`,
		`format("%9999999999s", "")`,
		`format("%-099999999999999999999999d", 1)`,
		`format("%.9999999999f", 1)`,
		`format(join("", [for i in range(100) : "%[1]s"]), megabyte)`,
		`format("%v", 1e1000000)`,
		`formatlist("%1000000d", range(1000))`,
		`formatlist("%s%s", range(1000), megabyte)`,
		`indent(1e12, "")`,
		`indent(1000, lines)`,
		`join(megabyte, range(1000))`,
		`replace(megabyte, "x", megabyte)`,
		`replace(megabyte, "", megabyte)`,
		`replace(megabyte, "/x/", megabyte)`,
		`replace(megabyte, "/.+/", join("", [for i in range(100) : "$0"]))`,
		`concat([for i in range(100) : [megabyte]]...)`,
		`flatten([for r in [range(1024)] : [for i in r : r]])`,
		`jsonencode([for i in range(100) : megabyte])`,
		`yamlencode([for i in range(100) : megabyte])`,
		`merge([for i in range(100) : { (i) = megabyte }]...)`,
		`split("", megabyte)`,
		`regexall("x", megabyte)`,
		`tostring(1e1000000)`,
		`toset(flatten([for i in range(30) : [range(1000), "a"]]))`,
		`ceil(1e1000000)`,
		`parseint(megabyte, 62)`,
		`csvdecode(lines)`,
		`jsondecode(nested)`,
		`yamldecode(nested)`,
		`yamldecode(bomb)`,
		`yamldecode(lines)`,
		`provider::kubernetes::manifest_decode_multi("a: 1\n---\n${bomb}")`,
		`provider::terraform::decode_tfvars("a = ${nested}")`,
	} {
		if _, err := evaluate(t, ".", source, variables); !errors.Is(err, funcs.ErrTooLarge) {
			t.Errorf("%s: got error %v, want ErrTooLarge", source, err)
		}
	}
}

func TestAllowsWhatIsMerelyLarge(t *testing.T) {
	variables := largeValues()
	for source, want := range map[string]int64{
		`setproduct(range(100), range(100))`:                    10_000,
		`setproduct(range(1000), range(1000), range(1000), [])`: 0,
		`split("y", replace(megabyte, "/y/", megabyte))`:        1,
		`regexall("x+", megabyte)`:                              1,
		`format("%%99999999999s")`:                              13,
		`formatlist("%s", [megabyte, megabyte])`:                2,
		`jsondecode(jsonencode([nested]))`:                      1,
		`distinct(flatten([for i in range(20) : range(1000)]))`: 1000,
	} {
		got, err := evaluate(t, ".", "length("+source+")", variables)
		if err != nil || !got.RawEquals(cty.NumberIntVal(want)) {
			t.Errorf("length(%s) = %#v, %v; want %d", source, got, err, want)
		}
	}
}

func BenchmarkLargeSet(b *testing.B) {
	for b.Loop() {
		const source = `toset(distinct(flatten([for i in range(100) : [for j in range(1000) : "${i}-${j}"]])))`
		if _, err := evaluate(b, ".", source, nil); err != nil {
			b.Fatal(err)
		}
	}
}
