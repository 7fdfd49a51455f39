package cli

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
	"time"
)

func TestModulesThatNeedInit(t *testing.T) {
	const manifest = `{"Modules":[
	  {"Key":"local","Source":"./inner","Dir":"inner"},
	  {"Key":"git","Source":"git::https://example.com/m.git?ref=v1.10","Dir":"inner"},
	  {"Key":"registry","Source":"registry.example.com/a/b/c","Version":"2.3.0","Dir":"inner"},
	  {"Key":"removed","Source":"registry.example.com/a/b/c","Version":"2.3.0","Dir":"gone"}]}`
	for call, want := range map[string]bool{
		`"local" { source = "./inner/" }`:                               true,
		`"local" { source = "./other" }`:                                false,
		`"renamed" { source = "./inner" }`:                              false,
		`"git" { source = "git::https://example.com/m.git?ref=v1.10" }`: true,
		`"git" { source = "git::https://example.com/m.git?ref=v1.1" }`:  false,
		"\"registry\" {\nsource = \"a/b/c\"\nversion = \"~> 2.1\"\n}":   true,
		"\"registry\" {\nsource = \"a/b/c\"\nversion = \"~> 3.0\"\n}":   false,
		`"removed" { source = "a/b/c" }`:                                false,
	} {
		root, c := load(t, map[string]string{
			"main.tf": "module " + call, "inner/main.tf": "", "other/main.tf": "", ".terraform/modules/modules.json": manifest,
		})
		if got := hasModules(root, c); got != want {
			t.Errorf("module %s: installed is %v, want %v", call, got, want)
		}
	}
}

func TestProvidersThatNeedInit(t *testing.T) {
	for locked, want := range map[string]bool{"3.9.0": true, "3.9.1": false} {
		root, c := load(t, map[string]string{
			"main.tf":             "resource \"random_pet\" \"a\" {}\nresource \"terraform_data\" \"a\" {}",
			".terraform.lock.hcl": "provider \"example.com/hashicorp/random\" {\nversion = \"" + locked + "\"\nhashes = []\n}",
			".terraform/providers/example.com/hashicorp/random/3.9.0/" + runtime.GOOS + "_" + runtime.GOARCH + "/program": "",
		})
		if got := hasProviders(root, c); got != want {
			t.Errorf("locked at %s: installed is %v, want %v", locked, got, want)
		}
	}
}

func TestFolderThatIsUnchangedSinceInit(t *testing.T) {
	provider := ".terraform/providers/example.com/hashicorp/random/3.9.0/" + runtime.GOOS + "_" + runtime.GOARCH + "/program"
	for touched, want := range map[string]bool{"README.md": true, "main.tf": false, "inner/main.tf": false} {
		root, _ := load(t, map[string]string{
			"README.md": "", "main.tf": "", "inner/main.tf": "", provider: "",
			".terraform/modules/modules.json": `{"Modules":[{"Key":"inner","Dir":"inner"}]}`,
		})
		check(t, os.Chtimes(root.DataPath("providers"), time.Time{}, time.Now().Add(time.Hour)))
		check(t, os.Chtimes(filepath.Join(root.Dir, touched), time.Time{}, time.Now().Add(2*time.Hour)))
		if got := unchangedSinceInit(root); got != want {
			t.Errorf("with a newer %s: got %v", touched, got)
		}
	}
}
