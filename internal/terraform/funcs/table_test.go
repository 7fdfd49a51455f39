package funcs_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/function/stdlib"
)

// Terraform and OpenTofu each have a table of expressions in testdata, and a recording of its answers.
var engines = []string{"terraform", "tofu"}

// leftOut are the functions that the package does not offer.
var leftOut = strings.Fields(`bcrypt can ephemeralasnull issensitive nonsensitive plantimestamp sensitive
	templatefile templatestring timestamp try uuid`)

// unrecorded are the functions that no installable provider has yet. Each has a test of its own.
var unrecorded = []string{"provider::kubernetes::manifest_decode_map"}

type recording struct {
	Functions string            `json:"functions"`
	Answers   map[string]string `json:"answers"`
}

// failed is the answer to an expression that fails. Any other is "TYPE = JSON".
const failed = "error"

func expressions(t *testing.T, engine string) []string {
	t.Helper()
	table, err := os.ReadFile(filepath.Join("testdata", engine+".txt"))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for line := range strings.Lines(string(table)) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			all = append(all, line)
		}
	}
	return all
}

func recorded(t *testing.T, engine string) recording {
	t.Helper()
	var r recording
	data, err := os.ReadFile(filepath.Join("testdata", engine+".json"))
	if err == nil {
		err = json.Unmarshal(data, &r)
	}
	if err != nil {
		t.Fatal(err)
	}
	return r
}

// evaluate returns the error of the function that failed, not a diagnostic.
func evaluate(t testing.TB, dir, source string, variables map[string]cty.Value) (cty.Value, error) {
	t.Helper()
	expr, diagnostics := hclsyntax.ParseExpression([]byte(source), "table", hcl.InitialPos)
	if diagnostics.HasErrors() {
		t.Fatal(diagnostics)
	}
	value, diagnostics := expr.Value(&hcl.EvalContext{Functions: hclFunctions(dir), Variables: variables})
	if !diagnostics.HasErrors() {
		return value, nil
	}

	call, ok := hcl.DiagnosticExtra[hclsyntax.FunctionCallDiagExtra](diagnostics[0])
	if ok && call.FunctionCallError() != nil {
		return value, call.FunctionCallError()
	}
	return value, diagnostics
}

// typeName writes a type as the console does, without white space or last commas.
func typeName(ty cty.Type) string {
	var parts []string
	switch {
	case ty.IsCollectionType():
		kind, _, _ := strings.Cut(ty.FriendlyName(), " ")
		return kind + "(" + typeName(ty.ElementType()) + ")"
	case ty.IsTupleType():
		for _, element := range ty.TupleElementTypes() {
			parts = append(parts, typeName(element))
		}
		return "tuple([" + strings.Join(parts, ",") + "])"
	case ty.IsObjectType():
		for _, name := range slices.Sorted(maps.Keys(ty.AttributeTypes())) {
			parts = append(parts, name+":"+typeName(ty.AttributeType(name)))
		}
		return "object({" + strings.Join(parts, ",") + "})"
	}
	return ty.FriendlyName()
}

func checkAgainst(t *testing.T, engine string, want recording) {
	t.Helper()
	library := hclFunctions("testdata")
	for name := range strings.FieldsSeq(want.Functions) {
		if _, offered := library[name]; offered == slices.Contains(leftOut, name) {
			t.Errorf("%s has %s, which must be either in the library or left out", engine, name)
		}
	}
	for _, source := range expressions(t, engine) {
		got := failed
		value, err := evaluate(t, "testdata", source, nil)
		if err == nil {
			encoded, err := stdlib.JSONEncode(value)
			if err != nil || !encoded.IsKnown() {
				t.Errorf("%s gave %#v, which has no JSON", source, value)
				continue
			}
			got = typeName(value.Type()) + " = " + encoded.AsString()
		}
		if got != want.Answers[source] {
			t.Errorf("%s\n got %s (%v)\nwant %s", source, got, err, want.Answers[source])
		}
	}
}

func TestRecordedAnswers(t *testing.T) {
	for _, engine := range engines {
		t.Run(engine, func(t *testing.T) { checkAgainst(t, engine, recorded(t, engine)) })
	}
}

func TestTablesCoverEveryFunction(t *testing.T) {
	var all []string
	for _, engine := range engines {
		all = append(all, expressions(t, engine)...)
	}
	for name := range hclFunctions(".") {
		calls := func(source string) bool {
			return strings.HasPrefix(source, name+"(") || strings.Contains(source, "("+name+"(")
		}
		isExempt := strings.HasPrefix(name, "core::") || slices.Contains(unrecorded, name)
		if !isExempt && !slices.ContainsFunc(all, calls) {
			t.Errorf("no expression calls %s", name)
		}
	}
}
