package addrs

import (
	"slices"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
)

func mustTarget(t *testing.T, text string) Target {
	t.Helper()
	target, err := ParseTarget(text)
	if err != nil {
		t.Fatal(err)
	}
	return target
}

var validAddresses = []string{
	"a.b", "data.a.b[0]", "ephemeral.a.b", "module.m", `module.m["x"].module.n[2].a.b["y"]`, "module.m[*].a.b[*]",
	`a.b["say \"hi\"; \\ \n é"]`, `a.b["$${x} %%{y} $x"]`, `a.b["a.b[0]"]`, `a.b["\u0001"]`,
	"a.module", "module.module.a.data",
}

func TestAddressesReadBackAsWritten(t *testing.T) {
	for _, text := range validAddresses {
		if got := mustTarget(t, text).String(); got != text {
			t.Errorf("%s reads back as %s", text, got)
		}
	}
	if got := mustTarget(t, "resource.a.b").String(); got != "a.b" {
		t.Errorf("resource.a.b reads back as %s", got)
	}
}

func TestWhatIsNoAddressIsRefused(t *testing.T) {
	for _, text := range []string{
		"", "a", "a.b.c", "a[0].b", "module", "module[0].m",
		"a.b[x]", "a.b[-1]", `a.b["x]`, "a.b[0]x", "a..b", "a.0", `a.b["\x41"]`, "a.b\xff",
	} {
		if target, err := ParseTarget(text); err == nil {
			t.Errorf("%q reads as %s", text, target)
		}
	}
}

func TestContainsFollowsTerraformAndMatchesIsLoose(t *testing.T) {
	for _, c := range []struct {
		target, instance  string
		contains, matches bool
	}{
		{"a.b", `a.b["x"]`, true, true},
		{`a.b["x"]`, `a.b["y"]`, false, false},
		{`a.b["x"]`, `a.b[*]`, false, true},
		{"a.b", "data.a.b", false, false},
		{"a.b", "module.m.a.b", false, false},
		{"module.m", "module.m[0].module.n.a.b", true, true},
		{"module.m", "a.b", false, false},
		{"module.m", "module.mm.a.b", false, false},
		{"module.m[1]", "module.m[0].a.b", false, false},
		{"module.m.a.b", "module.m[0].a.b", false, true},
		{"module.m.module.n", "module.m[0].module.n.a.b", false, true},
	} {
		target, instance := mustTarget(t, c.target), Instance(mustTarget(t, c.instance))
		contains := target.Contains(instance)
		matches := target.Matches(instance)
		if contains != c.contains || matches != c.matches {
			t.Errorf("%s and %s: Contains is %v, Matches is %v", c.target, c.instance, contains, matches)
		}
	}
}

func TestOrder(t *testing.T) {
	var want []Target
	for _, text := range []string{
		"a.b",
		"a.b[2]",
		"a.b[10]",
		`a.b["a"]`,
		"data.a.a",
		"module.a",
		"module.a.z.z",
		"module.a.module.b.a.a",
		"module.a[0].a.a",
		"module.b.a.a",
	} {
		want = append(want, mustTarget(t, text))
	}
	got := slices.Clone(want)
	slices.Reverse(got)
	slices.SortFunc(got, Target.Compare)
	if !slices.Equal(got, want) {
		t.Errorf("sorted as %v", got)
	}
}

func FuzzParseTarget(f *testing.F) {
	for _, text := range validAddresses {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if target, err := ParseTarget(text); err == nil && mustTarget(t, target.String()) != target {
			t.Errorf("%q is written %s, which is another address", text, target)
		}
	})
}

// Terraform reads a target with HCL's parser, so quoting is checked against that.
func FuzzKeysReadBackInHCL(f *testing.F) {
	for _, key := range []string{
		"", "it's", `"`, `\`, "${a}", "$${a}", "%{if}", "$", "\n\t\x00", "é\U0001F600\u200b",
	} {
		f.Add(key)
	}
	f.Fuzz(func(t *testing.T, key string) {
		key = cty.StringVal(string([]rune(key))).AsString()
		address := Instance{Resource: Resource{Type: "a", Name: "b"}, Key: StringKey(key)}
		if got := mustTarget(t, address.String()); got != address.Target() {
			t.Errorf("%q reads back as %s", key, got)
		}
		traversal, diags := hclsyntax.ParseTraversalAbs([]byte(address.String()), "", hcl.InitialPos)
		if diags.HasErrors() {
			t.Fatalf("HCL refuses %s: %v", address, diags)
		}
		if index, _ := traversal[2].(hcl.TraverseIndex); index.Key.AsString() != key {
			t.Errorf("HCL reads %s as %q, not %q", address, index.Key.AsString(), key)
		}
	})
}
