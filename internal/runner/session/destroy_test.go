package session

import (
	"os"
	"path/filepath"
	"testing"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

func TestDestroyGoesWithoutRefreshOnlyForWhatDoesNotExist(t *testing.T) {
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(`
provider "kubernetes" { host = "a" }
provider "kubernetes" {
  alias = "unused"
  host  = "b"
}
resource "kubernetes_manifest" "made" {}
resource "kubernetes_manifest" "absent" {}
resource "kubernetes_manifest" "elsewhere" { provider = kubernetes.unused }
`), 0o644); err != nil {
		t.Fatal(err)
	}
	c, err := config.RootModule{Dir: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}
	manifest := func(name string) addrs.Instance {
		return addrs.Instance{Resource: addrs.Resource{Type: "kubernetes_manifest", Name: name}}
	}
	used, unused := planjson.Provider{Type: "kubernetes"}, planjson.Provider{Type: "kubernetes", Alias: "unused"}
	missingKind, unconfigured := planjson.Class{Cause: planjson.MissingKind}, planjson.Class{Cause: planjson.ProviderUnconfigured}
	state := []planjson.Object{{Address: manifest("made"), Provider: used}}
	for _, test := range []struct {
		planjson.Diagnostic
		want bool
	}{
		{planjson.Diagnostic{Class: missingKind, Address: manifest("absent")}, true},
		{planjson.Diagnostic{Class: missingKind, Address: manifest("made")}, false},
		{planjson.Diagnostic{Class: unconfigured, Address: manifest("elsewhere")}, true},
		{planjson.Diagnostic{Class: unconfigured, Address: manifest("absent")}, false},
		{planjson.Diagnostic{Class: unconfigured, Provider: unused}, true},
		{planjson.Diagnostic{Class: unconfigured, Provider: used}, false},
		{planjson.Diagnostic{}, false},
	} {
		if got := concernsNothingIn(state, c, test.Diagnostic); got != test.want {
			t.Errorf("%+v: got %v", test.Diagnostic, got)
		}
	}
}
