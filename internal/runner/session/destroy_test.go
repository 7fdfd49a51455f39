package session

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/google/go-cmp/cmp"

	"tfsplit/internal/terraform/addrs"
	"tfsplit/internal/terraform/config"
	"tfsplit/planjson"
)

const twoClusters = `
resource "terraform_data" "login" {}
data "http" "endpoint" {}
data "http" "other" {}
locals { token = terraform_data.login.output }

provider "kubernetes" {
  host  = data.http.endpoint.response_body
  token = local.token
}
provider "kubernetes" {
  alias = "unused"
  host  = "b"
}

resource "kubernetes_manifest" "made" {}
resource "kubernetes_manifest" "absent" {}
resource "kubernetes_manifest" "elsewhere" { provider = kubernetes.unused }
`

var (
	usedProvider   = planjson.Provider{Type: "kubernetes"}
	unusedProvider = planjson.Provider{Type: "kubernetes", Alias: "unused"}

	missingKind  = planjson.Class{Cause: planjson.MissingKind}
	unconfigured = planjson.Class{Cause: planjson.ProviderUnconfigured}
)

func instance(t *testing.T, text string) addrs.Instance {
	t.Helper()

	address, err := addrs.ParseInstance(text)
	if err != nil {
		t.Fatal(err)
	}

	return address
}

// newInventory returns twoClusters with a state that holds kubernetes_manifest.made, and these further objects.
func newInventory(t *testing.T, addresses ...string) inventory {
	t.Helper()

	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, "main.tf"), []byte(twoClusters), 0o600); err != nil {
		t.Fatal(err)
	}

	cfg, err := config.RootModule{Dir: dir}.Load()
	if err != nil {
		t.Fatal(err)
	}

	state := []planjson.Object{{Address: instance(t, "kubernetes_manifest.made"), Provider: usedProvider}}
	for _, address := range addresses {
		state = append(state, planjson.Object{Address: instance(t, address)})
	}

	return inventory{config: cfg, state: state}
}

func TestErrorThatConcernsNothingInTheState(t *testing.T) {
	existing := newInventory(t)
	manifest := func(name string) addrs.Instance { return instance(t, "kubernetes_manifest."+name) }

	for _, test := range []struct {
		err  planjson.Diagnostic
		want bool
	}{
		{err: planjson.Diagnostic{Class: missingKind, Address: manifest("absent")}, want: true},
		{err: planjson.Diagnostic{Class: missingKind, Address: manifest("made")}},
		{err: planjson.Diagnostic{Class: unconfigured, Address: manifest("elsewhere")}, want: true},
		{err: planjson.Diagnostic{Class: unconfigured, Address: manifest("absent")}},
		{err: planjson.Diagnostic{Class: unconfigured, Provider: unusedProvider}, want: true},
		{err: planjson.Diagnostic{Class: unconfigured, Provider: usedProvider}},
		{err: planjson.Diagnostic{}},
	} {
		if got := existing.concernsNothing(test.err); got != test.want {
			t.Errorf("%+v: got %t", test.err, got)
		}
	}
}

func TestFailedLookupThatADestroyCanDoWithout(t *testing.T) {
	for _, test := range []struct {
		address string
		class   planjson.Class
		state   []string
		want    bool
	}{
		{address: "data.http.other", want: true},
		{address: "data.http.other", class: unconfigured},
		{address: "data.http.other", class: planjson.Class{Unreachable: true}},
		{address: "data.http.endpoint"},
		{address: "data.http.endpoint", state: []string{"data.http.endpoint"}, want: true},
		{address: "kubernetes_manifest.made"},
	} {
		failure := planjson.Diagnostic{Address: instance(t, test.address), Class: test.class}

		if got := newInventory(t, test.state...).isFailedLookup(failure); got != test.want {
			t.Errorf("%+v: got %t", test, got)
		}
	}
}

func TestProviderHasSourcesOnlyIfTheStateHoldsThemAll(t *testing.T) {
	sources := func(state ...string) []string {
		existing := newInventory(t, state...)
		return existing.sourcesOf(existing.providerOf(planjson.Diagnostic{Provider: usedProvider}))
	}

	complete := sources("terraform_data.login", "data.http.endpoint")
	if diff := cmp.Diff([]string{"terraform_data.login"}, complete); diff != "" {
		t.Error(diff)
	}
	if got := sources("terraform_data.login"); got != nil {
		t.Errorf("without the endpoint: %v", got)
	}
}
