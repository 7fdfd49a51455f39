package load

import (
	"fmt"
	"os"
	"path/filepath"
	"testing"

	"tfsplit/internal/terraform/config"
)

func TestAnErrorIsPlacedByTheAttributeThatItNames(t *testing.T) {
	dir := t.TempDir()
	err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`resource "kubernetes_manifest" "w" {}`), 0o600)
	if err != nil {
		t.Fatal(err)
	}
	configuration, err := config.RootModule{Dir: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}

	cases := []struct{ text, want string }{
		{
			text: `Provider "registry.terraform.io/hashicorp/kubernetes" planned an invalid value for ` +
				`kubernetes_manifest.w.manifest: planned value`,
			want: "[kubernetes_manifest.w]",
		},
		{text: `for kubernetes_manifest.w["a.b"].object.spec.id: planned`, want: `[kubernetes_manifest.w["a.b"]]`},
		{text: `for kubernetes_manifest.absent.manifest: planned`, want: "[]"},
	}
	for _, testCase := range cases {
		got := fmt.Sprint(instanceNamedIn(configuration, testCase.text))
		if got != testCase.want {
			t.Errorf("%s: got %s, want %s", testCase.text, got, testCase.want)
		}
	}
}
