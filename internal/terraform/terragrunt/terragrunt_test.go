package terragrunt

import (
	"errors"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

func TestDocumentAmongWhatHooksPrint(t *testing.T) {
	const state = "{\n  \"version\": 4,\n  \"resources\": []\n}"
	for stdout, want := range map[string]string{
		state: state,
		"[INFO] checking\n{\"ok\": 1}\n" + state + "\n{ done": state,
		"Initializing the backend...\n":                       "",
	} {
		if got := string(JSONDocument([]byte(stdout))); got != want {
			t.Errorf("%q: got %q", stdout, got)
		}
	}
}

func TestSourceNames(t *testing.T) {
	top := t.TempDir()
	files := "-- modules/app/main.tf --\n-- modules/app/own.tf --\n-- modules/common/é.tofu --\n-- live/own.tf --\n"
	if err := txtar.Write(txtar.Parse([]byte(files)), top); err != nil {
		t.Fatal(err)
	}
	cache := filepath.Join(top, "live", ".terragrunt-cache", "a", "b")
	const local = "../modules/app/main.tf:3 ../modules/common/é.tofu own.tf generated.tf ../modules/app/main.tf"
	for source, want := range map[string]string{
		"../modules//app":                 local,
		filepath.Join(top, "modules/app"): local,
		"git::https://example.com/m.git":  "main.tf:3 ../common/é.tofu own.tf generated.tf main.tf",
	} {
		u := Layout{Dir: filepath.Join(top, "live"), WorkDir: cache, Source: source}
		got := u.SourceNames("main.tf:3 ../common/é.tofu own.tf generated.tf " + filepath.Join(cache, "main.tf"))
		if got != want {
			t.Errorf("from %s: got %s", source, got)
		}
	}
}

func TestMissingOutputs(t *testing.T) {
	const stderr = `* resolving dependency "dep" outputs: /live/my dep/terragrunt.hcl is a dependency of ` +
		`/live/unit/terragrunt.hcl but detected no outputs. Either`
	err := MissingOutputs(stderr)
	if !errors.Is(err, ErrNoOutputs) || !strings.Contains(err.Error(), "Apply /live/my dep first") {
		t.Errorf("got %v", err)
	}
	if err := MissingOutputs("Error: Unknown variable"); err != nil {
		t.Errorf("another error became %v", err)
	}
}

func TestOldVersionsAreRefused(t *testing.T) {
	for output, isRefused := range map[string]bool{
		"terragrunt version v0.67.16\n":                 true,
		"shim 2.0.0\nterragrunt version 0.79.3\n":       true,
		"terragrunt version v" + oldestVersion.String(): false,
		"terragrunt version v1.0.6\n":                   false,
		"terragrunt version latest\n":                   false,
	} {
		if err := refuseOldVersion(output); (err != nil) != isRefused {
			t.Errorf("%q: got %v", output, err)
		}
	}
}
