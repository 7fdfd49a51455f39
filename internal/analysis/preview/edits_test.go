package preview

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/hashicorp/hcl/v2/hclsyntax"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, name, text string) *config.Config {
	t.Helper()
	dir := t.TempDir()
	check(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
	c, err := config.RootModule{Dir: dir}.Load()
	check(t, err)
	return c
}

// Each file has a block to drop, and another with references to wrap, a call around one, and a list to empty.
func TestEditsNestAndKeepLines(t *testing.T) {
	for name, c := range map[string]struct{ text, want string }{
		"main.tf": {
			text: "resource \"a\" \"gone\" {\r\n  x = var.v\r\n}\r\n" +
				"resource \"a\" \"kept\" {\r\n  x = \"é${f(var.v)}${var.v}\"\r\n  y = [\r\n    var.v,\r\n  ]\r\n}\r\n",
			want: "\n\n\r\nresource \"a\" \"kept\" {\r\n" +
				"  x = \"é${[f(g(var.v, \"q\"))]}${g(var.v, \"q\")}\"\r\n  y = []\n\n\r\n}\r\n",
		},
		"main.tf.json": {
			text: `{"resource": {"a": {"gone" : {` + "\n" +
				`"x": "${var.v}"}, "kept": {"x": "\u00e9\"${f(var.v)}${var.v}", "y": ["${var.v}"]}}}}`,
			want: `{"resource": {"a": {"gone" : null` + "\n" +
				`, "kept": {"x": "é\"${[f(g(var.v, \"q\"))]}${g(var.v, \"q\")}", "y": []}}}}`,
		},
	} {
		t.Run(name, func(t *testing.T) {
			root := load(t, name, c.text).Root
			all := edits{}
			all.drop(root.Blocks()[0])
			all.setLiteral(root.Resources[addrs.Resource{Type: "a", Name: "kept"}].Body.Attributes["y"], "[]")
			for _, block := range root.Blocks() {
				for _, reference := range findAll[*hclsyntax.ScopeTraversalExpr](block) {
					all.wrap(reference.Range(), "g(", `, "q")`)
				}
				for _, call := range findAll[*hclsyntax.FunctionCallExpr](block) {
					all.wrap(call.Range(), "[", "]")
				}
			}
			got, err := all.apply(name, []byte(c.text))
			check(t, err)
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if _, err := all.apply(name, []byte("{}")); err == nil {
				t.Error("a file that was cut short since it was read is no error")
			}
		})
	}
}
